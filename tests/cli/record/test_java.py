"""`check` on Java, with a script in the JVM's place that hands over ready recordings."""

import os
import zipfile

from check_support import CheckCase
from jfr_support import PERIOD, chunk, sample

JAVA = r"""#!/bin/sh
printf "%s\n" "$*" >>"$LOG"
case "$JAVA_TOOL_OPTIONS" in *StartFlightRecording=filename=*) cp ready.jfr "$PROFGATE_OUT/1.jfr" ;; esac
while [ $# -gt 0 ]; do
    case $1 in
    -rff) cp trial.csv "$2" ;;
    -prof) mkdir "$PROFGATE_OUT/one"; cp ready.jfr "$PROFGATE_OUT/one/profile.jfr" ;;
    esac
    shift
done
"""
SOURCE = "class Cart {\n    long sum() {\n        return add(COUNT);\n    }\n}\n"
HEADING = '"Benchmark","Mode","Threads","Samples","Score","Score Error (99.9%)","Unit","Param: n"\r\n'


class Java(CheckCase):
    def record(self, source, count, rows):
        stacks = [f"shop/jmh_generated/Stub.run:1;shop/Cart.{place}" for place in ("sum:3", "tax:9")]
        stacks = stacks if rows else [stack.split(";")[1] for stack in stacks]
        self.write("ready.jfr", chunk(stacks, [PERIOD, *[sample(1)] * count, *[sample(2)] * 1000]))
        self.write(source, SOURCE.replace("COUNT", str(count)))
        self.write("trial.csv", HEADING + "".join(f'"{name}","avgt",1,1,{ns},NaN,"ns/op",1\r\n' for name, ns in rows))

    def assert_blamed(self, run, source, base_rows=(), head_rows=(), profiler="auto"):
        self.write("../bin/java", JAVA).chmod(0o755)
        self.env["PATH"] = f"{self.outside}/bin:{os.environ['PATH']}"
        self.write("profgate.ini", f"[benchmark app]\nrun = {run}\nprofiler = {profiler}\nschedule = turns\n")
        self.record(source, 1000, base_rows)
        self.commit_to_main()
        self.record(source, 2000, head_rows)
        report = self.check(command=None, status=1)
        first = report["findings"][0]
        self.assertEqual((first["function"], round(first["base"]), round(first["head"])), ("shop.Cart.sum", 10, 20))
        self.assertEqual((first["changed"]["file"], first["changed"]["line"]), (source, 3))
        return report

    def test_a_program_is_recorded_and_its_source_found_in_any_language(self):
        self.assert_blamed("java -jar app.jar", "src/main/kotlin/shop/Cart.kt", profiler="jfr")
        self.assertEqual(set(self.logged()), {"-jar app.jar"})

    def test_jmh_makes_the_same_calls_on_both_sides(self):
        with zipfile.ZipFile(self.folder / "bench.jar", "w") as jar:
            jar.writestr("META-INF/BenchmarkList", "")
        run = "java -jar bench.jar Cart -f 5 -wi=20 -jvmArgs '-Xmx1g -ea' -bm thrpt"
        base, head = [("shop.B.sum", 1000)], [("shop.B.sum", 1500), ("shop.B.sum", '"500,25"'), ("shop.B.new", 9)]
        report = self.assert_blamed(run, "src/main/java/shop/Cart.java", base, head)
        self.assertIn("shop.B.new is left out", "\n".join(report["notes"]))
        calls = {line.split(" -prof")[0] for line in self.logged() if "-rff" not in line}
        self.assertEqual(len(calls), 1)
        self.assertRegex(
            calls.pop(),
            r"^-jar bench.jar \S+shop.B.sum\S+ -jvmArgs -Xmx1g -ea -f 1 .* -bm ss -wi 5 -wbs 50000 -i 5 -bs 50000$",
        )
