"""`baseline record`, and `history` on what it stores. $SPEED and $MEMORY say how slow the machine is."""

import csv
import io

from check_support import COMMAND, STOPPING_BUILD, CheckCase
from support import FIXTURES

SAMPLED = r"""
test "$(cat name)" != "${BANNED-}"
awk -v speed="${SPEED-1}" -v memory="${MEMORY-1}" \
    '{ printf "main;%s %d\n", $1, $2 * speed * ($1 == "sort" ? memory : 1) }' "$2" >"$1"
"""
BUILD = "test ! -e broken"


class RecordCase(CheckCase):
    def setUp(self):
        super().setUp()
        self.store = ("--store", self.outside / "store")
        self.policy(parse=COMMAND)

    def policy(self, more="", **benchmarks):
        sections = [f"[benchmark {name}]\nrecord = {run}\nschedule = turns\n" for name, run in benchmarks.items()]
        self.write("profgate.ini", "".join(sections) + more)

    def extend(self, **files):
        """Adds a commit. None removes a file."""
        for name, text in files.items():
            if text is None:
                (self.folder / name).unlink()
            else:
                self.write(name, text)
        self.commit()
        return self.git("rev-parse", "HEAD")

    def record(self, commits, *more, **options):
        return self.profgate(
            "baseline", "record", commits, *self.store, "--warmup", "0", "--runs", "2", *more, **options
        )

    def history(self, *more):
        return self.json("history", *self.store, *more)

    @staticmethod
    def steps(history):
        return [(change["commit"], change["function"]) for change in history["changes"]]


class Range(RecordCase):
    def test_it_skips_what_it_has_and_what_does_not_build(self):
        first, broken = self.extend(), self.extend(broken="")
        self.git("switch", "-c", "topic")
        self.extend(broken=None, costs="parse 1200\nsort 9000\n")
        self.git("switch", "change")
        self.git("merge", "--no-ff", "topic")
        self.assertIn("Recorded 1 commit", self.record(first, "--build", BUILD).stdout)
        done = self.record("main..", "--build", BUILD)
        self.assertRegex(done.stdout, "Recorded 1 commit .* had 1 already; 1 did not build")
        self.assertRegex(done.stderr, f"warning: {broken[:12]} .* skipped: .* does not build")
        history, merge = self.history(), self.git("rev-parse", "HEAD")
        records = [(r["commit"], r["reference"], round(r["relative"], 9), r["total"]) for r in history["records"]]
        self.assertEqual(records, [(first, first, 1, 10000), (merge, first, 1.02, 10200)])
        self.assertEqual(self.steps(history), [(merge, "parse")])

    def test_refusals(self):
        self.assertIn('no commit or range "v9..HEAD"', self.refusal("baseline", "record", "v9..HEAD"))
        self.assertIn("goes after --", self.refusal("baseline", "record", "HEAD", "./bench"))
        self.assertIn("is for `baseline record`", self.refusal("baseline", "list", "--build", "make"))
        self.assertIn("no side is stored", self.refusal("show", "costs", "--benchmark", "parse"))
        self.assertIn("does not build", self.record("HEAD", "--build", "false", status=2).stderr)

    def test_an_interruption_keeps_the_finished_commits(self):
        first, _ = self.extend(), self.extend(stop="")
        self.interrupt("baseline", "record", "main..HEAD", *self.store, "--runs", "2", "--build", STOPPING_BUILD)
        self.assertEqual([record["commit"] for record in self.history()["records"]], [first])

    def test_a_benchmark_that_is_newer_than_the_commits(self):
        slower = self.extend(costs="parse 1500\nsort 9000\n")
        self.write("measure.sh", (self.folder / "bench.sh").read_text())
        self.policy(parse="sh measure.sh {out} costs")
        self.store = ()
        self.record("main")
        self.assertRegex(self.record("HEAD").stderr, "working tree supplied measure.sh\n")
        self.assertEqual(self.steps(self.history()), [(slower, "parse")])

    def test_each_benchmark_stands_by_itself(self):
        drift = "[drift year]\npin = release\nmax_increase = 1%\n"
        self.policy(drift, one=COMMAND, two="sh bench.sh {out} other")
        first, second = self.extend(other="parse 1000\nsort 9000\n"), self.extend(other="parse 1500\nsort 9000\n")
        self.record(first, "--benchmark", "one")
        self.record("main..")
        history = self.history()
        self.assertEqual(
            [(c["benchmark"], c["commit"], c["delta"]) for c in history["changes"]], [("two", second, 500)]
        )
        self.assertEqual([history["benchmark"], *(other["benchmark"] for other in history["others"])], ["one", "two"])
        self.assertEqual(self.history("--benchmark", "one")["changes"], [])
        self.profgate("baseline", "pin", "release", first, *self.store)
        self.assertIn("choose one with --benchmark", self.refusal("gate", "@release", "@latest", *self.store))
        self.profgate("gate", "@release", "@latest", "--benchmark", "one", *self.store)
        self.profgate("gate", "@release", "@latest", "--benchmark", "two", *self.store, status=1)
        report = self.json("check", "--base", "HEAD", "--warmup", "0", *self.store, status=1)
        self.assertEqual({finding["benchmark"] for finding in report["findings"]}, {"two"})


class Machines(RecordCase):
    def setUp(self):
        super().setUp()
        self.write("bench.sh", "set -e" + SAMPLED)

    def commits(self, costs):
        return [
            self.extend(name=str(index), costs=f"parse {cost}\nsort 40000\nemit 40000\n")
            for index, cost in enumerate(costs)
        ]

    def test_a_small_step_shows_across_machines_and_a_move_of_the_reference(self):
        commits = self.commits([20000] * 4 + [22000] * 3)
        self.record(f"main..{commits[1]}")
        self.record(f"main..{commits[2]}", env={"SPEED": "1.5", "MEMORY": "1.2"})
        done = self.record("main..", env={"SPEED": "0.8", "MEMORY": "0.9", "BANNED": "0"})
        self.assertIn(f"the reference moves to {commits[2][:12]}", done.stderr)
        history = self.history()
        self.assertEqual((self.steps(history), history["drifts"]), ([(commits[4], "parse")], []))
        self.assertEqual([round(r["relative"], 2) for r in history["records"]], [1] * 4 + [1.02] * 3)
        self.assertEqual([r["runs"] for r in history["records"]], [2, 4, 2, 2, 2, 2, 2])
        self.profgate("baseline", "prune", "--keep", "5", *self.store)
        self.assertEqual(self.steps(self.history()), [(commits[4], "parse")])

    def test_another_profiler_is_no_change(self):
        self.write(
            "bench.sh", "set -e" + SAMPLED + """[ -z "${BLIND-}" ] || printf 'function,samples\\nall,70000\\n' >"$1" """
        )
        commits = self.commits([20000] * 4)
        self.record(f"main..{commits[1]}")
        self.record("main..", env={"BLIND": "1"})
        history = self.history()
        self.assertEqual((history["changes"], [round(r["relative"], 2) for r in history["records"]]), ([], [1] * 4))
        self.assertIn("only the total is compared there", history["warnings"][-1])

    def test_shallow_clones(self):
        commits = self.commits([20000, 30000, 30000, 30000])
        self.record(f"main..{commits[1]}")
        origin = self.folder
        for depth, branch in (2, "second"), (1, "first"):
            self.git("branch", branch, commits[4 - depth], cwd=origin)
            self.folder = self.outside / branch
            self.git("clone", "--depth", depth, "--branch", branch, origin.as_uri(), self.folder, cwd=origin)
            done = self.record("HEAD", env={"SPEED": "2"})
        self.assertRegex(done.stderr, "does not line up with them; fetch the whole history")
        self.folder = origin
        history = self.history()
        self.assertEqual([round(r["relative"], 2) for r in history["records"]], [1, 1.1, 1.1, 1])
        self.assertIn(f"no reference links {commits[3][:12]}", history["warnings"][-1])


class SecondVersion(RecordCase):
    """Every release must read tests/fixtures/store-v2. Never write it anew."""

    def setUp(self):
        self.folder, self.env, self.store = FIXTURES, {}, ("--store", "store-v2")

    def test_a_drift_of_one_percent_a_commit(self):
        history = self.history()
        self.assertEqual((history["changes"], [drift["function"] for drift in history["drifts"]]), ([], ["parse"]))
        self.assertAlmostEqual(history["records"][-1]["relative"], 1.07, delta=0.01)

    def test_a_mixed_suite(self):
        self.assertIn("is sound", self.profgate("baseline", "verify", *self.store).stdout)
        history = self.history("--suite", "mixed")
        self.assertEqual([r["reference"] is None for r in history["records"]], [True, False, False])
        self.assertEqual((history["benchmark"], history["lined_up"], history["others"]), ("parse", False, []))
        rows = csv.DictReader(io.StringIO(self.profgate("history", *self.store, "--format", "csv").stdout))
        self.assertEqual({row["benchmark"] for row in rows}, {"parse"})
