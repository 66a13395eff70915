"""What counts as a run: the parts of one, files that are none, and runs of different benchmarks."""

import gzip
import json
import shutil
import subprocess

from support import Case, dump


def v8(**milliseconds):
    nodes = [{"id": 1, "callFrame": {"functionName": "(root)"}, "children": list(range(2, 2 + len(milliseconds)))}]
    nodes += [{"id": i, "callFrame": {"functionName": name, "url": "a.js"}} for i, name in enumerate(milliseconds, 2)]
    samples = [i for i, count in enumerate(milliseconds.values(), 2) for _ in range(count)]
    times = {"startTime": 0, "endTime": 1000 * len(samples), "timeDeltas": [1000] * len(samples)}
    return json.dumps({"nodes": nodes, "samples": samples} | times)


def counts(**costs):
    return "events: Ir\n" + "".join(f"fn={name}\n1 {cost}\n" for name, cost in costs.items())


class RunsCase(Case):
    def shown(self, side, *options):
        report = self.json("show", side, *options)
        return report["runs"], {f["name"]: f["self"] for f in report["functions"]}


class Parts(RunsCase):
    def test_dumps_are_one_run_however_it_is_named(self):
        self.write("runs/out.1", dump(7, 1, parse=500, emit=20))
        self.write("runs/out.2", dump(7, 2, parse=300))
        self.write("runs/out", dump(7, 3, last=True, emit=1))
        for side in ("runs", "runs/out", "runs/*", "runs/*t"):
            self.assertEqual(self.shown(side), (1, {"parse": 800, "emit": 21}))
        self.profgate("baseline", "add", "runs/out", "runs/out.1", "runs/out.2", "--commit", "a")
        self.assertEqual(self.shown("@a"), (1, {"parse": 800, "emit": 21}))
        self.assertEqual(self.shown("runs/out.2"), (1, {"parse": 300}))

    def test_packed_dumps_are_found(self):
        self.write("out.1.gz", gzip.compress(dump(7, 1, parse=500).encode()))
        self.write("out.gz", gzip.compress(dump(7, 2, last=True, parse=1).encode()))
        self.assertEqual(self.shown("out.gz"), (1, {"parse": 501}))

    def test_threads_are_one_run(self):
        self.write("runs/out", "")
        self.write("runs/out.1-01", dump(7, 1, thread=1, parse=500))
        self.write("runs/out-01", dump(7, 2, thread=1, last=True, parse=10))
        self.write("runs/out-02", dump(7, 2, thread=2, last=True, emit=70))
        for side in ("runs", "runs/out"):
            self.assertEqual(self.shown(side), (1, {"parse": 510, "emit": 70}))

    def test_an_empty_run_is_not_excused_by_a_name(self):
        self.write("runs/out", "")
        self.write("runs/out-01", "main;f 3\n")
        self.assertIn("runs/out: the file is empty", self.refusal("show", "runs"))

    def test_runs_in_containers_share_a_process_id(self):
        for run in (1, 2, 3):
            self.write(f"runs/out.{run}.1", dump(1, 1, parse=500))
            self.write(f"runs/out.{run}", dump(1, 2, last=True, parse=10))
        self.assertEqual(self.shown("runs"), (3, {"parse": 510}))

    def test_a_missing_part_is_refused(self):
        self.write("runs/a", dump(7, 2, last=True, parse=10))
        self.assertIn("part 1 is missing", self.refusal("show", "runs/a"))
        self.assertEqual(self.shown("runs/a", "--lenient"), (1, {"parse": 10}))
        self.write("runs/a.1", dump(7, 1, parse=500))
        self.write("runs/b.1", dump(8, 1, parse=500))
        self.assertIn("runs/b.1: this is a dump of process 8", self.refusal("show", "runs"))

    def test_node_workers_belong_to_their_process(self):
        for side, parse in (("base", 100), ("head", 270)):
            for run in range(5):
                main, worker = v8(parse=parse + run, emit=100, check=100, pack=100), v8(w1=100, w2=100 - run, w3=100)
                self.write(f"{side}/CPU.20260301.1000{run}0.7.0.001.cpuprofile", main)
                self.write(f"{side}/CPU.20260301.1000{run}1.7.1.002.cpuprofile", worker)
        report = self.json("gate", "base", "head", status=1)
        self.assertEqual((report["sides"][0]["runs"], report["findings"][0]["function"]), (5, "parse"))

    def test_perf_s_folder_is_one_run_and_its_old_file_is_none(self):
        def record(*options):
            words = ["perf", "record", "-q", *options, "sh", "-c", "seq 3000000 | sort -n >/dev/null"]
            if not shutil.which("perf") or subprocess.run(words, cwd=self.folder, check=False).returncode != 0:
                self.skipTest("perf cannot record here")

        (self.folder / "runs").mkdir()
        record("--threads", "-o", "runs/1")
        record("-o", "runs/2")
        record("-o", "runs/2")
        self.assertTrue((self.folder / "runs/2.old").exists())
        runs, functions = self.shown("runs/1")
        self.assertEqual((runs, self.shown("runs")[0]), (1, 2))
        self.assertGreater(sum(functions.values()), 0)


class Reports(RunsCase):
    def setUp(self):
        super().setUp()
        for side in ("base", "head"):
            self.write(f"{side}/1", counts(parse=900, emit=100))

    def test_reports_among_the_runs_are_left_out(self):
        outputs = [word for kind in ("csv", "json", "md", "html", "xml") for word in ("-o", f"head/gate.{kind}")]
        self.profgate("show", "head", "-o", "head/show.csv", "-o", "head/show.md")
        for _ in range(2):
            self.assertEqual(self.json("gate", "base", "head", *outputs)["sides"][1]["runs"], 1)

    def test_no_output_replaces_an_input(self):
        table = self.write("head.csv", "function,Ir\nparse,900\nemit,100\n")
        policy = self.write("policy.txt", "[gate]\n")
        (self.folder / "link.csv").symlink_to("head.csv")
        before = table.read_bytes(), policy.read_bytes()
        for words in (
            ("diff", "head.csv", "head.csv", "-o", "./head.csv"),
            ("show", "*d.csv", "-o", "link.csv"),
            ("convert", "head.csv", "--to", "csv", "-o", "head.csv"),
            ("show", "base", "--config", "policy.txt", "-o", "policy.txt"),
        ):
            self.assertIn("is an input", self.refusal(*words))
        self.assertEqual((table.read_bytes(), policy.read_bytes()), before)

    def test_convert_adds_no_run(self):
        self.assertIn("one more run", self.refusal("convert", "head/", "--to", "csv", "-o", "head/all.csv"))

    def test_reports_name_no_home_folder(self):
        home = self.folder.resolve()
        policy = self.write("ci/policy.ini", "[rule idle]\nmatch = absent\n[baseline]\nstore = kept\n")
        options = ("--config", policy.resolve())
        env = {"HOME": str(home)}
        self.profgate("baseline", "add", home / "base", "--commit", "a", *options, env=env)
        listed = self.json("baseline", "list", *options, env=env)["records"][0]["files"][0]
        self.assertTrue(listed.startswith("ci/kept/") and (self.folder / listed).exists())
        copy = "cp base/1 {out}"
        for kind in ("json", "csv", "markdown", "html", "junit"):
            for words in (
                ("gate", home / "base", home / "base/1"),
                ("run", "--base", copy, "--head", copy, "--out-dir", home / kind),
            ):
                self.assertNotIn(str(home), self.profgate(*words, *options, "--format", kind, env=env).stdout)
        self.folder /= "ci"
        self.assertEqual(self.json("show", home / "base", env=env)["label"], "~/base")


class Benchmarks(RunsCase):
    def suite(self, pattern, slow, names=("parse", "print", "sort")):
        for name, cost in zip(names, (900000, int(4000 * slow), 100000), strict=False):
            self.write(pattern.format(name), counts(main=100, **{f"do_{name}": cost}))

    def test_benchmarks_are_matched_by_name(self):
        self.suite("base/{}.out", 1)
        self.suite("same/{}.out", 1)
        self.suite("head/{}.out", 1.4)
        self.profgate("gate", "base", "same")
        report = self.json("gate", "base", "head", status=1)
        self.assertEqual((report["findings"][0]["function"], report["findings"][0]["head"]), ("do_print", 5600))
        self.assertEqual(report["sides"][1]["label"], "head (print)")
        self.assertEqual(
            [(b["name"], b["verdict"]) for b in report["benchmarks"]],
            [("print", "fail"), ("parse", "pass"), ("sort", "pass")],
        )
        self.assertEqual(self.json("diff", "base", "head")["findings"][0]["function"], "do_print")

    def test_names_may_hold_the_side_and_a_count(self):
        for run in (1, 2):
            self.suite(f"base-{{}}-{run}.out", 1)
            self.suite(f"head-{{}}-{run + 5}.out", 1.4)
        report = self.json("gate", "base-*", "head-*", status=1)
        self.assertEqual((report["findings"][0]["function"], report["sides"][0]["runs"]), ("do_print", 2))

    def test_sizes_of_one_benchmark_are_matched_too(self):
        for side, slow in (("base", 1), ("head", 1.4)):
            for size, cost in ((10, int(1000 * slow)), (100, 10000), (1000, 100000)):
                self.write(f"{side}/sort-{size}", counts(sort=cost))
        self.assertEqual(self.json("gate", "base", "head", status=1)["findings"][0]["head"], 1400)

    def test_named_benchmarks_that_share_most_code_stay_apart(self):
        for side, slow in (("base", 1), ("head", 1.4)):
            self.write(f"{side}/read", counts(start=90000, read=int(5000 * slow)))
            self.write(f"{side}/write", counts(start=90000, write=6000))
        self.assertEqual(self.json("gate", "base", "head", status=1)["findings"][0]["function"], "read")

    def test_a_stored_base_and_a_pin_are_matched(self):
        self.suite("base/{}", 1)
        self.suite("head/{}", 1.4)
        self.profgate("baseline", "add", "base", "--commit", "a")
        self.profgate("baseline", "pin", "release", "a")
        self.assertEqual(self.json("gate", "@a", "head", status=1)["findings"][0]["function"], "do_print")
        report = self.json("gate", "head", "head", "--set", "drift.d.pin=release", status=1)
        self.assertEqual((report["findings"][0]["function"], report["findings"][0]["rule"]), ("do_print", "drift d"))

    def test_a_benchmark_that_one_side_lacks_is_no_pass(self):
        self.suite("base/{}", 1)
        self.suite("head/{}", 1, names=("parse",))
        self.assertIn(
            'head has no run of the benchmark "print"', self.json("gate", "base", "head", status=3)["doubts"][0]
        )

    def test_unlike_runs_that_cannot_be_matched_are_no_pass(self):
        for side, numbers in (("base", (1, 2, 3)), ("head", (4, 5, 6))):
            for number, name in zip(numbers, ("parse", "print", "sort"), strict=True):
                self.write(f"{side}/{number}", f"main;{name};eval 1000\n")
        self.assertIn("base/1 and base/2 are too unlike", self.json("gate", "base", "head", status=3)["doubts"][0])
        self.assertIn("too unlike", self.json("show", "base")["warnings"][0])
        self.assertIn("too unlike", self.profgate("baseline", "add", "base", "--commit", "a").stderr)

    def test_calibrate_wants_one_benchmark(self):
        self.suite("base/{}", 1)
        self.assertIn("one benchmark at a time", self.refusal("calibrate", "base"))

    def test_repeats_stay_repeats_whatever_they_are_called(self):
        for side in ("base", "head"):
            for index, name in enumerate(("monday", "tuesday", "friday")):
                lambda_ = f"App$$Lambda$1{index}/0x0000000800c0{index}a00.run"
                self.write(f"{side}/{name}", f"main;{lambda_} {900 + 9 * index}\nmain;emit 500\nmain;rare{index} 5\n")
        self.assertEqual(self.json("gate", "base", "head")["sides"][0]["runs"], 3)


class Options(RunsCase):
    def test_each_metric_that_is_named_is_gated(self):
        self.write("base", "events: Ir Dr\nfn=f\n1 1000 1000\n")
        self.write("head", "events: Ir Dr\nfn=f\n1 2000 1000\n")
        self.profgate("gate", "base", "head", "--metric", "Ir", "--metric", "Dr", status=1)
