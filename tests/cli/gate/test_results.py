"""The results of benchmark harnesses, from the file to the verdict."""

import json
import random
import shutil
from collections import Counter

from support import FIXTURES, Case

HEADER = "goos: linux\ngoarch: amd64\npkg: shop\n"
WOBBLE = (0.99, 1, 1.01, 0.995, 1.005)


def go(more="", **nanoseconds):
    lines = [
        f"Benchmark{name}-8\t1000\t{time * factor} ns/op\t{1e6 / time / factor} MB/s\n"
        for name, time in nanoseconds.items()
        for factor in WOBBLE
    ]
    return f"{HEADER}{''.join(lines)}{more}PASS\n"


def hyperfine(command, seconds, status=0):
    result = {"command": command, "times": [seconds * factor for factor in WOBBLE], "exit_codes": [0, 0, 0, 0, status]}
    return json.dumps({"results": [result]})


def google(*entries):
    return json.dumps({"context": {"num_cpus": 1}, "benchmarks": [{"run_type": "iteration"} | e for e in entries]})


def pytest(folder, seconds):
    stats = {"data": [seconds * factor for factor in WOBBLE]}
    entry = {"name": "test_sum", "fullname": f"{folder}/test_cart.py::test_sum", "stats": stats}
    return json.dumps({"machine_info": {}, "commit_info": {}, "benchmarks": [entry]})


class ResultsCase(Case):
    def gate(self, base, head, *options, status):
        self.write("base", base)
        self.write("head", head)
        return self.json("gate", "base", "head", *options, status=status)

    def blamed(self, base, head, *options):
        return [finding["function"] for finding in self.gate(base, head, *options, status=1)["findings"]]

    def values(self, text, *options):
        return {f["name"]: f["self"] for f in self.json("show", "-", *options, stdin=text.encode())["functions"]}


class Folders(ResultsCase):
    def test_a_benchmark_is_the_same_in_a_checkout_of_another_name(self):
        self.gate(pytest("old", 1), pytest("new", 1), status=0)
        self.assertEqual(self.blamed(pytest("old", 1), pytest("new", 2)), ["test_sum"])


class Verdicts(ResultsCase):
    def test_a_speed_up_hides_no_regression_however_small_the_benchmark(self):
        report = self.gate(go(Quick=10, Slow=1e9), go(Quick=15, Slow=1e8), status=1)
        self.assertEqual([(f["function"], f["ratio"]) for f in report["findings"]], [("BenchmarkQuick-8", 0.5)])
        self.assertAlmostEqual(report["comparisons"][0]["total"]["ratio"], 0.15**0.5 - 1)
        self.assertEqual(report["findings"][0]["path"], ["BenchmarkQuick-8"])
        self.assertEqual([side["runs"] for side in report["sides"]], [5, 5])

    def test_a_shift_in_all_is_not_taken_for_the_machine(self):
        base = {f"B{n}": 100 * n for n in range(1, 13)}
        self.assertEqual(len(self.blamed(go(**base), go(**{name: 1.5 * time for name, time in base.items()}))), 12)

    def test_the_mean_fails_where_no_benchmark_is_over_its_limit(self):
        base, head = ("".join(go(A=100 * f * by, B=900 * f * by) for f in WOBBLE) for by in (1, 1.08))
        self.assertEqual(self.blamed(base, head), [None])
        self.assertIn("the geometric mean is 8% slower", self.profgate("gate", "base", "head", status=1).stdout)

    def test_repeats_in_one_process_raise_a_doubt_and_more_processes_settle_it(self):
        self.assertIn("BenchmarkA-8 is up 12%", self.gate(go(A=100, B=5), go(A=112, B=5), status=3)["doubts"][0])
        base, head = ("".join(go(A=time * f, B=5 * f) for f in WOBBLE) for time in (100, 112))
        self.assertEqual(self.blamed(base, head), ["BenchmarkA-8"])

    def test_unchanged_code_seldom_fails(self):
        rng, statuses = random.Random(1), Counter()
        for trial in range(100):
            for side in "base", "head":
                processes = range(1 if trial % 2 else 4)
                self.write(side, "".join(go(**{n: rng.lognormvariate(5, 0.05) for n in "ABCDE"}) for _ in processes))
            statuses[self.profgate("gate", "base", "head", status=None).returncode] += 1
        self.assertLessEqual(statuses[1], 2)
        self.assertGreater(statuses[0], 60)

    def test_higher_is_better_for_a_rate(self):
        rate = "--metric", "MB/s"
        self.assertEqual(self.gate(go(A=100), go(A=200), *rate, status=1)["findings"][0]["ratio"], -0.5)
        self.assertEqual(self.gate(go(A=200), go(A=100), *rate, status=0)["other_changes"][0]["kind"], "faster")
        base, head = (f"Unit hits better=higher assume=exact\nBenchmarkA 1 {hits} hits\n" for hits in (100, 80))
        self.assertEqual(self.blamed(base, head), ["BenchmarkA"])
        self.gate(head, base, status=0)

    def test_a_first_allocation_fails(self):
        base, head = (f"BenchmarkA 9 50 ns/op {count} allocs/op\n" for count in (0, 1))
        self.assertEqual(self.blamed(base, head, "--metric", "alloc_objects"), ["BenchmarkA"])
        self.gate(base, base, "--metric", "alloc_objects", status=0)

    def test_rules_budgets_and_the_proposed_accept(self):
        base, head = go(A=100, B=100), go(A=200, B=100)
        for options in (), ("--metric", "MB/s"):
            self.write("profgate.ini", "")
            self.gate(base, head, *options, status=1)
            text = self.profgate("gate", "base", "head", *options, status=1).stdout
            self.write(
                "profgate.ini", "".join(line.strip() + "\n" for line in text[text.index("[accept") :].splitlines())
            )
            self.assertEqual(self.gate(base, head, *options, status=0)["other_changes"][0]["kind"], "accepted")
            self.gate(base, go(A=400, B=100), *options, status=1)
        self.write("profgate.ini", "[total]\nmax_increase = off\n[rule a]\nmatch = BenchmarkA*\nmax_increase = 150%\n")
        self.gate(base, head, status=0)
        self.write("profgate.ini", "[rule b]\nmatch = BenchmarkB*\nmax_value = 50ns\n")
        self.assertEqual(self.gate(base, base, status=1)["findings"][0]["kind"], "over_budget")

    def test_every_report_names_the_benchmark(self):
        self.gate(go(A=100, B=5), go(A=200, C=5), status=1)
        for name in "text", "markdown", "csv", "junit", "github", "html":
            self.assertIn("BenchmarkA-8", self.profgate("gate", "base", "head", "--format", name, status=1).stdout)

    def test_what_failed_or_went_missing_does_not_pass(self):
        whole, time = go(A=100, B=5), {"name": "A", "real_time": 5}
        for base, head, words in (
            (whole, go(A=100), "head has no time for BenchmarkB-8"),
            (whole, go("--- SKIP: BenchmarkB\n", A=100), "head has no time for BenchmarkB-8"),
            (whole, go("BenchmarkC-8  \t--- FAIL: BenchmarkC-8\n", A=100, B=5), "BenchmarkC-8 failed"),
            (whole, f"{whole}BenchmarkC-8  \tpanic: no\nFAIL\tshop\t1s\n", "BenchmarkC-8 failed"),
            (whole, f"{whole}FAIL\tshop/cart [build failed]\n", "shop/cart failed"),
            (hyperfine("a", 1), hyperfine("a", 0.1, status=1), "a failed"),
            (google(time), google(time | {"error_occurred": True, "error_message": "no input"}), "A failed"),
        ):
            with self.subTest(words):
                self.assertIn(words, self.gate(base, head, status=3)["doubts"][0])
        self.gate(whole, go(A=100), "--set", "normalize.drop=BenchmarkB*", status=0)
        self.gate(go(A=100), whole, status=0)
        skipped = google(time, {"name": "B", "skipped": True, "skip_message": "no GPU"})
        self.assertIn("B was skipped: no GPU", self.gate(skipped, skipped, status=0)["warnings"][0])

    def test_files_of_different_packages_make_one_side(self):
        for side, time in ("base", 100), ("head", 200):
            self.write(f"{side}/cart.txt", go(A=time))
            self.write(f"{side}/tax.txt", "BenchmarkB 9 50 ns/op 3 allocs/op\n")
        self.profgate("gate", "base", "head", "-o", "all.html", "--metric", "alloc_objects")
        report = self.json("gate", "base", "head", status=1)
        self.assertEqual([(f["function"], f["base"]) for f in report["findings"]], [("BenchmarkA-8", 1e-7)])

    def test_results_and_profiles_do_not_mix(self):
        self.write("base", "main;parse 100\n")
        self.write("head", go(A=1))
        self.assertIn("is a profile", self.refusal("gate", "base", "head"))


class Formats(ResultsCase):
    def test_hyperfine_csv_goes_by_mean_and_spread(self):
        row = "command,mean,stddev,median,user,system,min,max\n./app,{},{},0.3,0.1,0.1,0.2,0.5\n"
        finding = self.gate(row.format(0.289, 0.030), row.format(0.465, 0.022), status=1)["findings"][0]
        self.assertEqual((finding["function"], finding["base"], finding["head"]), ("./app", 0.289, 0.465))

    def test_one_command_is_one_benchmark_under_any_name(self):
        self.assertEqual(self.blamed(hyperfine("./old", 1), hyperfine("./new", 1.2)), ["./new"])

    def test_units_convert(self):
        base, head = ({"name": "A", "real_time": time, "time_unit": unit} for time, unit in ((2, "ms"), (2000, "us")))
        self.assertEqual(self.gate(google(base), google(head), status=0)["functions"][0]["self"], [0.002, 0.002])
        base, head = (
            json.dumps([{"benchmark": "a", "primaryMetric": {"scoreUnit": unit, "rawData": [[s * f] for f in WOBBLE]}}])
            for s, unit in ((2000, "ops/s"), (1, "ops/ms"))
        )
        self.assertAlmostEqual(self.gate(base, head, status=1)["findings"][0]["ratio"], 1)

    def test_go_benchmarks_that_print(self):
        text = (
            f"{HEADER}BenchmarkA\nBenchmarkA/b-8 \t42\nok so\n  100\t 7 ns/op\nBenchmarkC-8 \tdone 100 9 ns/op\nPASS\n"
        )
        self.assertEqual(self.values(text), {"BenchmarkA/b-8": 7e-9, "BenchmarkC-8": 9e-9})

    def test_a_cut_go_file(self):
        self.assertIn("input:2:", self.refusal("show", "-", stdin=b"BenchmarkA 9 5 ns/op\nBenchmarkB 9 5"))
        shown = self.json("show", "-", stdin=go(A=1).removesuffix("PASS\n").encode())
        self.assertIn("may be cut off", shown["warnings"][0])

    def test_many_rounds_keep_their_mean(self):
        rounds = json.dumps({"benchmarks": [{"name": "a", "stats": {"data": list(range(1, 1238))}}]})
        shown = self.json("show", "-", stdin=rounds.encode())
        self.assertEqual((shown["runs"], shown["total"]), (100, 619))

    def test_too_many_runs_are_refused(self):
        self.assertIn("10000 runs", self.refusal("show", "-", stdin=b"BenchmarkA 9 5 ns/op\nPASS\n" * 10001))

    def test_copies_of_a_criterion_folder_are_invocations(self):
        for copy in "123":
            shutil.copytree(FIXTURES / "criterion" / "folder", self.folder / "runs" / copy)
        shutil.copytree(self.folder / "runs/1/hash/new", self.folder / "runs/1/hash/base")
        for side in "runs", "runs/*":
            self.assertIn(
                "30 runs a side, in 3 invocations", " ".join(self.profgate("gate", side, side).stdout.split())
            )


class Stored(ResultsCase):
    def test_the_store_and_history(self):
        rng = random.Random(2)
        for commit in range(12):
            times = {"Quick": 10 if commit < 7 else 15, "Slow": 1e9, "Other": 500}
            self.write("run", go(**{name: time * rng.gauss(1, 0.01) for name, time in times.items()}))
            self.profgate("baseline", "add", "run", "--commit", f"c{commit}")
        changes = self.json("history", "--metric", "time")["changes"]
        self.assertEqual([(c["commit"], c["function"]) for c in changes], [("c7", "BenchmarkQuick-8")])
        self.write("run", go(Quick=15, Slow=1e9, Other=700))
        findings = self.json("gate", "@latest", "run", status=1)["findings"]
        self.assertEqual([f["function"] for f in findings], ["BenchmarkOther-8"])
