"""`bisect`, on histories whose costs are exact."""

from check_support import COMMAND, STOPPING_BUILD, CheckCase

BUILD = 'echo "$(git rev-parse HEAD)" >>"$LOG"; test ! -e broken'


def benchmark(command):
    return "--set", f'benchmark.b.record="{command}"', "--set", "benchmark.b.schedule=turns", "--warmup", "0"


class BisectCase(CheckCase):
    def setUp(self):
        super().setUp()
        self.good = self.git("rev-parse", "HEAD")

    def extend(self, count, costs=None, **files):
        """Adds commits, the first of which brings the changes, and returns the hashes. None removes a file."""
        for name, text in (files | ({"costs": costs} if costs else {})).items():
            if text is None:
                (self.folder / name).unlink()
            else:
                self.write(name, text)
        hashes = []
        for _ in range(count):
            self.commit()
            hashes.append(self.git("rev-parse", "HEAD"))
        return hashes

    def bisect(self, *arguments, command=COMMAND, **options):
        return self.json("bisect", self.good, *arguments, *benchmark(command), **options)

    def assert_names(self, report, commit, function="parse"):
        self.assertEqual((report["commit"], report["findings"][0]["function"]), (commit, function))


class Search(BisectCase):
    def test_it_follows_the_function_though_the_total_fell_meanwhile(self):
        self.extend(2)
        self.extend(3, "parse 1000\nsort 5000\n")
        before, (guilty, *_) = self.git("rev-parse", "HEAD"), self.extend(3, "parse 1500\nsort 5000\n")
        self.git("bisect", "start", "HEAD", self.good, "--no-checkout")
        self.write("costs", "edited")
        state = self.git("status", "--short"), self.git("bisect", "log"), self.git("for-each-ref")
        report = self.bisect("--build", BUILD, "-o", self.outside / "report.txt")
        self.assert_names(report, guilty)
        self.assertEqual((report["steps"][0]["before"], report["subject"]), (before, "Work"))
        self.assertEqual(report["findings"][0]["changed"], {"file": "costs", "line": 1})
        self.assertIn({"commit": guilty, "verdict": "fail"}, report["tested"])
        self.assertLessEqual(len(report["tested"]), 4)
        self.assertEqual(len(self.logged()), len(set(self.logged())), "each commit is built once")
        self.assertEqual(state, (self.git("status", "--short"), self.git("bisect", "log"), self.git("for-each-ref")))
        self.assertRegex((self.outside / "report.txt").read_text(), f"(?s){guilty[:12]} Work.*parse.*costs:1")

    def test_two_steps_that_are_each_within_the_limit(self):
        (first, *_), (second, _) = self.extend(3, "parse 1040\nsort 9000\n"), self.extend(2, "parse 1100\nsort 9000\n")
        report = self.bisect("--set", "frames.max_increase=8%")
        self.assertEqual(
            [(step["commit"], round(step["part"], 2)) for step in report["steps"]], [(second, 0.6), (first, 0.4)]
        )

    def test_two_functions_in_two_commits(self):
        (first, _), (second,) = self.extend(2, "parse 1500\nsort 9000\n"), self.extend(1, "parse 1500\nsort 12000\n")
        found = [(step["commit"], step["findings"][0]["function"]) for step in self.bisect()["steps"]]
        self.assertEqual(found, [(second, "sort"), (first, "parse")])

    def test_a_commit_that_misleads_does_not_lose_the_search(self):
        """It is slow only in its first comparison."""
        self.extend(1)
        self.extend(1, fluke="")
        self.extend(1, fluke=None)
        (guilty,) = self.extend(1, "parse 1500\nsort 9000\n")
        fluke = "if [ -e fluke ] && mkdir $LOG.d; then echo parse 500 >>costs; fi; "
        report = self.bisect(command=fluke + COMMAND + "; git checkout -q costs")
        self.assertEqual([step["commit"] for step in report["steps"]], [guilty])
        self.assertGreater([tested["verdict"] for tested in report["tested"]].count("fail"), 1)

    def test_a_rename_on_the_way(self):
        (guilty, _) = self.extend(2, "parse 1500\nsort 9000\n")
        self.extend(2, "parse_all 1500\nsort 9000\n")
        self.assert_names(self.bisect(), guilty)

    def test_a_merged_branch_is_searched(self):
        self.git("switch", "-c", "topic")
        self.extend(1)
        (guilty, _) = self.extend(2, "parse 1500\nsort 9000\n")
        self.git("switch", "change")
        self.extend(1, other="")
        self.git("merge", "topic")
        report = self.bisect()
        self.assertEqual([(s["commit"], s["merge"]) for s in report["steps"]], [(guilty, self.git("rev-parse", "@"))])

    def test_commits_that_do_not_build(self):
        self.extend(1)
        (broken,) = self.extend(1, broken="")
        (mended,) = self.extend(1, broken=None)
        (guilty,) = self.extend(1, "parse 1500\nsort 9000\n")
        report = self.bisect("--build", BUILD)
        self.assert_names(report, guilty)
        self.assertIn({"commit": broken, "verdict": "skipped"}, report["tested"])
        self.git("reset", "--hard", broken)
        (mended,) = self.extend(1, "parse 1500\nsort 9000\n", broken=None)
        report = self.bisect("--build", BUILD, status=3)
        self.assertEqual((report["commit"], report["range"]), (None, [broken, mended]))

    def test_it_goes_on_after_an_interruption(self):
        (guilty,) = self.extend(1, "parse 1500\nsort 9000\n", stop="")
        (middle, *_) = self.extend(3, stop=None)
        command = f"git rev-parse HEAD >>$LOG; {COMMAND}"
        self.interrupt("bisect", self.good, "--build", STOPPING_BUILD, *benchmark(command))
        self.assertIn(middle, self.logged())
        self.log.unlink()
        self.assert_names(self.bisect("--build", STOPPING_BUILD, command=command), guilty)
        self.assertNotIn(middle, self.logged())
        self.assertEqual(list(self.cache.glob("bisect-*")), [])


class NoCommit(BisectCase):
    def test_good_is_not_faster(self):
        self.extend(2, "parse 500\nsort 9000\n")
        report = self.bisect(status=3)
        self.assertEqual((report["commit"], report["findings"]), (None, []))
        self.assertIn("GOOD is not faster than BAD", report["reason"])

    def test_a_gradual_rise(self):
        for cost in range(1100, 1600, 100):
            self.extend(1, f"parse {cost}\nsort 9000\n")
        self.assertIn("steps too small to name", self.bisect(status=3)["reason"])

    def test_ends_that_will_not_do(self):
        self.extend(1, broken="")
        self.assertIn("give the older", self.refusal("bisect", "HEAD", self.good, "--", COMMAND))
        self.assertIn('no commit "v9"', self.refusal("bisect", "v9", "--", COMMAND))
        self.assertIn("goes after --", self.refusal("bisect", self.good, "HEAD", "./bench"))
        self.assertRegex(self.refusal("bisect", self.good, "--build", BUILD, "--", COMMAND), "does not build")


class NewerBenchmark(BisectCase):
    def test_every_commit_runs_the_newest(self):
        script = (self.folder / "bench.sh").read_text()
        (guilty,) = self.extend(1, "parse 1500\nsort 9000\n")
        self.extend(1, **{"measure.sh": "exit 1"})
        self.extend(1, **{"measure.sh": script})
        report = self.bisect(command="sh measure.sh {out} costs")
        self.assert_names(report, guilty)
        self.assertRegex(report["warnings"][0], "working tree supplied measure.sh$")

    def test_a_build_rule_that_was_never_committed(self):
        self.good, guilty = *self.extend(1, Makefile="all:\n"), *self.extend(1, "parse 1500\nsort 9000\n")
        self.write("Makefile", "timer:\n\tcp bench.sh timer\n")
        self.assert_names(self.bisect("--build", "make timer", command="sh timer {out} costs"), guilty)
