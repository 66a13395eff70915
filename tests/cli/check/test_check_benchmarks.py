"""[benchmark] sections: what runs, how failures are told apart, and the one report of them all."""

import csv
import io
import re
from xml.etree import ElementTree

from check_support import COMMAND, SLOW, CheckCase


def section(name, **keys):
    keys = {"record": f"sh bench.sh {{out}} {name}"} | keys
    return f"[benchmark {name}]\n" + "".join(f"{key} = {value}\n" for key, value in keys.items())


class OneVerdict(CheckCase):
    def setUp(self):
        super().setUp()
        limit = "[total]\nmax_increase = 5%\n"
        self.write("profgate.ini", limit + section("load") + section("quiet") + section("save"))
        self.write("load", "read 1000\nhash 1000\nrest 98000\n")
        self.write("quiet", "idle 500\n")
        self.write("save", "hash 100\nwrite 900\n")
        self.commit_to_main()
        self.write("load", "read 3000\nhash 2500\nrest 98000\n")
        self.write("save", "hash 200\nwrite 900\n")

    def test_findings_span_all_benchmarks_by_importance(self):
        report = self.check(command=None, status=1)
        self.assertEqual(
            [(finding["benchmark"], finding["function"], finding["file"]) for finding in report["findings"]],
            [("save", "hash", "save"), ("load", "read", "load"), ("load", "hash", "load"), ("save", None, None)],
        )
        self.assertEqual(
            [(b["name"], b["verdict"], b["sides"][1]["total"]) for b in report["benchmarks"]],
            [("save", "fail", 1100), ("load", "fail", 103500), ("quiet", "pass", 500)],
        )

    def test_every_format_has_them_all_and_no_path_of_a_snapshot(self):
        names = ["r.txt", "r.md", "r.html", "r.xml", "r.github", "r.csv", "r.json"]
        self.profgate("check", *(f"--output={self.outside / name}" for name in names), status=1)
        reports = {name: (self.outside / name).read_text() for name in names}
        for name, text in reports.items():
            with self.subTest(name):
                self.assertNotIn("/tree", text)
                words = re.sub(r"</?\w+[^>]*>|`" if name == "r.html" else "`", "", text).replace("%25", "%")
                for claim in (
                    [] if name == "r.json" else ["hash +100% in benchmark save", "read +200% in benchmark load"]
                ):
                    self.assertIn(claim, words)
                self.assertIn("quiet", text)
        rows = csv.DictReader(io.StringIO(reports["r.csv"]))
        self.assertEqual(
            {(row["benchmark"], row["name"]) for row in rows if row["head_rule"]},
            {("save", "hash"), ("load", "read"), ("load", "hash")},
        )
        tests = {t.get("name"): t.find("failure") for t in ElementTree.fromstring(reports["r.xml"]).iter("testcase")}
        self.assertIsNotNone(tests["benchmark load, Ir: read"])
        self.assertIsNone(tests["benchmark quiet, Ir: all functions"])

    def test_the_proposed_accepts_cover_all_benchmarks(self):
        report = self.profgate("check", "--format", "markdown", status=1).stdout
        with (self.folder / "profgate.ini").open("a") as policy:
            policy.write(re.search(r"```ini\n(.*?)```", report, re.DOTALL)[1])
        self.check(command=None)

    def test_benchmarks_are_chosen_by_name(self):
        self.check("--benchmark", "quiet", command=None)
        report = self.check("--benchmark", "LOAD", "--benchmark=quiet", command=None, status=1)
        self.assertEqual([b["name"] for b in report["benchmarks"]], ["load", "quiet"])
        self.assertIn("the benchmarks are: load quiet save", self.refusal("check", "--benchmark", "lode"))
        self.assertIn("both --benchmark and a command", self.refusal("check", "--benchmark", "load", "save"))


class Commands(CheckCase):
    def test_arguments_reach_the_program_as_they_are(self):
        script = 'printf "%s\\n" "$1" >"$LOG"; sh bench.sh "$0" costs'
        self.profgate("check", "--", "sh", "-c", script, "{out}", "it's $HOME; *")
        self.assertEqual(self.logged(), ["it's $HOME; *"])

    def test_one_build_is_shared_and_different_ones_stay_apart(self):
        shared = 'echo built >>"$LOG"; cp costs program'
        record = "sh bench.sh {out} program"
        policy = section("a", build=shared, record=record) + section("b", build=shared, record=record)
        policy += section("c", build="echo parse 7 >program", record=record) + section("d", record=record)
        self.write("profgate.ini", policy)
        self.write("costs", SLOW)
        verdicts = {b["name"]: b["verdict"] for b in self.check(command=None, status=1)["benchmarks"]}
        self.assertEqual(verdicts, {"a": "fail", "b": "fail", "c": "pass", "d": "fail"})
        self.assertEqual(len(self.logged()), 2)

    def test_a_failed_build_names_its_side_and_shows_its_output(self):
        self.write("costs", SLOW)
        message = self.refusal("check", "--build", "echo oops; grep -q 1000 costs", COMMAND)
        self.assertIn("| oops\nprofgate: the working tree does not build: the command exited with status 1", message)
        self.assertEqual(self.snapshots(), [])
        message = self.refusal("check", "--build", "grep 1500 costs; cp costs program", "sh bench.sh {out} program")
        self.assertRegex(message, r"the base \(\w{12}\) does not build")

    def test_a_crash_names_its_benchmark_and_side(self):
        self.write("profgate.ini", section("costs", record=f"{COMMAND}; grep -q 1000 costs || kill -SEGV $$"))
        self.write("costs", SLOW)
        self.assertRegex(self.refusal("check"), 'the benchmark "costs" failed in the working tree: .*signal 11')

    def test_a_program_that_was_not_built(self):
        self.assertIn("with --build", self.refusal("check", "./bench {out}"))

    def test_a_benchmark_that_the_base_lacks_is_no_pass(self):
        self.write("profgate.ini", section("costs"))
        self.commit_to_main()
        self.write("new", "work 5\n")
        self.write("new.c", "")
        cases = {
            "it has no new;": section("new"),
            "it has no new.c;": section("new", build="cat new.c", record=COMMAND),
            "its profgate.ini has no such section": section("new", record="sh bench.sh {out} ne?"),
        }
        for sign, added in cases.items():
            with self.subTest(sign):
                self.write("profgate.ini", section("costs", build="true") + added)
                self.assertIn(f'lacks the benchmark "new": {sign}', self.check(command=None, status=3)["doubts"][0])
        self.assertIn("nothing to compare", self.refusal("check", "--benchmark", "new"))
        self.assertIn("lacks", self.check("--set", "baseline.on_missing=pass", command=None)["warnings"][0])
        self.write("costs", SLOW)
        self.assert_blames_parse(command=None)

    def test_a_new_section_for_old_code_is_compared(self):
        self.write("profgate.ini", section("costs"))
        self.commit_to_main()
        self.write("profgate.ini", section("new", record=COMMAND))
        self.write("costs", SLOW)
        self.assert_blames_parse(command=None)


class Init(CheckCase):
    def test_benchmarks_are_proposed_from_the_repository(self):
        files = {
            "parse/a_test.go": "package parse\n\nfunc BenchmarkA(b *testing.B) {}\n",
            "parse/b_test.go": "func BenchmarkB(b *testing.B) {}\n",
            "plain/a_test.go": "func TestA(t *testing.T) {}\n",
            "vendor/x/a_test.go": "func BenchmarkA(b *testing.B) {}\n",
            "Cargo.toml": "",
            "benches/sort.rs": "criterion_main!(all);\n",
            "CMakeLists.txt": "add_executable(app app.c)\n",
            "perf/CMakeLists.txt": "add_executable(io_bench io.c)\nadd_executable(bench\n  b.c)\n",
            "Makefile": "bench: bench.c\n\tcc $< -o $@\n",
            "package.json": '{"scripts": {"bench": "node b.js"}, "devDependencies": {"benchmark": "^2.1.4"}}',
            "benchmarks/load.py": "if __name__ == '__main__':\n    pass\n",
            "benchmarks/__init__.py": "",
            "bench.mjs": "work();\n",
        }
        for name, text in files.items():
            self.write(name, text)
        self.assertIn("  sort: cargo bench --bench sort\n", self.profgate("init").stdout)
        policy = (self.folder / "profgate.ini").read_text()
        self.assertEqual(
            re.findall(r"^\[benchmark (.*)\]\n(?:build = .*\n)?run = (.*)", policy, re.MULTILINE),
            [
                ("go-parse", "go test -run '^$' -bench . ./parse/"),
                ("sort", "cargo bench --bench sort"),
                ("io_bench", "build/perf/io_bench"),
                ("bench", "build/perf/bench"),
                ("bench-2", "./bench"),
                ("npm-bench", "npm run bench"),
                ("benchmarks-load", "python3 benchmarks/load.py"),
                ("bench-3", "node bench.mjs"),
            ],
        )
        self.assertIn("the benchmarks are: go-parse sort", self.refusal("check", "--benchmark", "other"))
