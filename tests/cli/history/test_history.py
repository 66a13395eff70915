"""`profgate history` on stores of simulated runs, whose true changes are known."""

import csv
import io
import math
import random
import unittest

from support import Case

PROGRAM = {
    "main;parse": 60,
    "main;parse;lex": 200,
    "main;parse;build": 120,
    "main;parse;build;copy": 40,
    "main;check": 50,
    "main;check;infer": 260,
    "main;check;unify": 190,
    "main;emit": 80,
    "main;emit;encode": 240,
    "main;emit;copy": 60,
    "main;link": 150,
    "main;link;sort": 170,
    "main;pack;deflate": 230,
    "main;load;read": 150,
}


def scaled(stacks, frame, factor):
    """Every stack through `frame` costs `factor` times as much."""
    return {stack: cost * (factor if frame in stack.split(";") else 1) for stack, cost in stacks.items()}


def respelled(stacks, old, new):
    result = {}
    for stack, cost in stacks.items():
        key = stack.replace(old, new)
        result[key] = result.get(key, 0) + cost
    return result


def callgrind(costs):
    return "events: Ir\n" + "".join(f"fn={name}\n1 {cost}\n" for name, cost in costs.items())


class HistoryCase(Case):
    def add(self, index, texts):
        for run, text in enumerate(texts):
            self.write(f"runs{index}/{run}.txt", text)
        time = f"2026-03-{index + 1:02}"
        self.profgate("baseline", "add", f"runs{index}", "--commit", f"c{index}", "--branch", "main", "--time", time)

    def record(self, programs, runs=4, day_spread=0.05):
        """One commit for each program, on a machine whose speed changes from run to run and from day to day."""
        dice = random.Random(1)
        for index, stacks in enumerate(programs):
            day = math.exp(dice.gauss(0, day_spread))
            self.add(index, [self.draw(dice, stacks, day * math.exp(dice.gauss(0, 0.05))) for _ in range(runs)])

    @staticmethod
    def draw(dice, stacks, speed):
        means = {stack: cost * speed for stack, cost in stacks.items()}
        return "".join(f"{stack} {max(1, round(dice.gauss(mean, mean**0.5)))}\n" for stack, mean in means.items())

    def found(self, *arguments):
        self.history = self.json("history", *arguments)
        steps = [(change["commit"], change["function"]) for change in self.history["changes"]]
        return steps + [("drift", drift["function"]) for drift in self.history["drifts"]]


class Steps(HistoryCase):
    def test_a_machine_that_varies_more_between_days_than_within_changes_nothing(self):
        self.record([PROGRAM] * 12, day_spread=0.25)
        self.assertEqual(self.found(), [])
        self.assertEqual([record["commit"] for record in self.history["records"]], [f"c{i}" for i in range(12)])
        self.assertEqual(self.history["records"][0]["time"], "2026-03-01T00:00:00Z")

    def test_a_subtree_that_grew_is_one_change(self):
        self.record([PROGRAM] * 6 + [scaled(PROGRAM, "parse", 1.5)] * 6)
        self.assertEqual(self.found(), [("c6", "parse")])
        change = self.history["changes"][0]
        self.assertEqual((change["path"], change["value"]), (["main", "parse"], "inclusive"))
        self.assertAlmostEqual(change["after"] / change["before"], 1.5, delta=0.08)
        self.assertLess(change["interval"][0], change["delta"])
        self.assertLess(change["p_adjusted"], 0.01)

    def test_steps_up_down_and_at_the_newest_commit(self):
        first = scaled(PROGRAM, "copy", 2)
        second = scaled(first, "check", 0.6)
        self.record([PROGRAM] * 4 + [first] * 4 + [second] * 4 + [scaled(second, "sort", 2)])
        self.assertEqual(self.found(), [("c4", "copy"), ("c8", "check"), ("c12", "sort")])
        self.assertEqual(self.found("--last", 7), [("c8", "check"), ("c12", "sort")])

    def test_a_large_speed_up_does_not_make_the_rest_look_slower(self):
        before = scaled(PROGRAM, "check", 6)
        self.record([before] * 6 + [scaled(before, "check", 0.5)] * 6)
        self.assertEqual(self.found(), [("c6", "check")])
        self.assertAlmostEqual(self.history["changes"][0]["ratio"], -0.5, delta=0.05)

    def test_a_slower_machine_shows_in_the_total_alone(self):
        self.record([PROGRAM] * 6 + [scaled(PROGRAM, "main", 1.6)] * 6)
        self.assertEqual(self.found(), [("c6", None)])
        self.assertEqual(self.history["changes"][0]["path"], [])
        self.assertIn("everything moved together", self.profgate("history").stdout)

    def test_a_faster_machine_hides_no_step(self):
        self.record([PROGRAM] * 6 + [scaled(scaled(PROGRAM, "main", 0.6), "link", 1.5)] * 6)
        self.assertEqual(self.found(), [("c6", "link"), ("c6", None)])

    def test_creep_is_one_drift(self):
        self.record([scaled(PROGRAM, "emit", 1.03**i) for i in range(16)])
        self.assertEqual(self.found(), [("drift", "emit")])
        self.assertAlmostEqual(self.history["drifts"][0]["ratio"], 1.03**15 - 1, delta=0.12)

    def test_creep_that_goes_on_ends_at_the_newest_commit(self):
        self.record([scaled(PROGRAM, "infer", 1 + i / 14) for i in range(30)])
        self.assertEqual(self.found(), [("drift", "infer")])
        self.assertEqual(self.history["drifts"][0]["last_commit"], "c29")

    def test_creep_that_stopped_ends_there(self):
        self.record([scaled(PROGRAM, "infer", 1 + min(i, 12) / 8) for i in range(30)])
        self.assertEqual(self.found(), [("drift", "infer")])
        self.assertAlmostEqual(int(self.history["drifts"][0]["last_commit"][1:]), 12, delta=2)

    def test_a_library_leaf_that_lost_its_caller_is_a_side_effect(self):
        before = PROGRAM | {"main;memcmp (/usr/include/string.h:1)": 80}
        after = scaled(before, "infer", 2) | {"main;memcmp (/usr/include/string.h:1)": 200}
        self.record([before] * 5 + [after] * 5 + [scaled(before, "infer", 2)] * 5)
        self.assertEqual(self.found(), [("c5", "infer"), ("c10", "memcmp")])

    def test_new_code_is_named(self):
        self.record([PROGRAM] * 6 + [PROGRAM | {"main;emit;audit": 200}] * 6)
        self.assertEqual(self.found(), [("c6", "audit")])
        self.assertIsNone(self.history["changes"][0]["ratio"])

    def test_the_collector_is_a_side_effect(self):
        before, after = PROGRAM | {"(garbage collector)": 100}, PROGRAM | {"(garbage collector)": 200}
        self.record([before] * 4 + [scaled(after, "parse", 1.6)] * 4 + [scaled(before, "parse", 1.6)] * 4)
        self.assertEqual(self.found(), [("c4", "parse"), ("c8", "(garbage collector)")])
        self.assertAlmostEqual(self.history["changes"][0]["collector_delta"], 100, delta=20)


class Refactorings(HistoryCase):
    def test_a_series_follows_a_rename(self):
        renamed = respelled(PROGRAM, "check", "verify")
        self.record([PROGRAM] * 4 + [renamed] * 4 + [scaled(renamed, "verify", 1.5)] * 4)
        self.assertEqual(self.found(), [("c8", "verify")])
        series = self.history["series"][1]
        self.assertEqual((series["function"], series["old_name"]), ("verify", "check"))
        self.assertGreater(min(series["raw"]), 350)

    def test_cost_that_moved_is_no_change(self):
        inlined = respelled(PROGRAM, "parse;lex", "parse")
        wrapped = respelled(inlined, "main;emit", "main;guard;emit")
        outlined = wrapped | {"main;link": 30, "main;link;resolve": 120}
        self.record([PROGRAM] * 4 + [inlined] * 4 + [wrapped] * 4 + [outlined] * 4)
        self.assertEqual(self.found(), [])


class Policy(HistoryCase):
    def test_exact_metrics_need_one_run_and_obey_the_limits(self):
        for index, cost in enumerate([1000, 1000, 1040, 1040, 1500, 1040]):
            self.add(index, [callgrind({"parse": cost, "emit": 9000})])
        self.assertEqual(self.found(), [("c4", "parse"), ("c5", "parse")])
        change = self.history["changes"][0]
        self.assertEqual((change["before"], change["after"], change["p_adjusted"]), (1040, 1500, 0))
        self.write("profgate.ini", "[rule tight]\nmatch = parse\nmax_increase = 3%\n")
        self.assertEqual(self.found(), [("c2", "parse"), ("c4", "parse"), ("c5", "parse")])

    def test_two_typed_files(self):
        self.add(0, ["main;parse 1000\nmain;emit 500\n"])
        self.assertEqual(self.found(), [])
        self.add(1, ["main;parse 2000\nmain;emit 500\n"])
        self.assertEqual(self.found(), [("c1", "parse")])
        self.assertIn("fewer than five commits", self.history["warnings"][0])

    def test_match_selects_frames(self):
        self.record([PROGRAM] * 5 + [scaled(scaled(PROGRAM, "lex", 2), "link", 2)] * 5)
        self.assertEqual(self.found(), [("c5", "link"), ("c5", "lex")])
        self.assertEqual(self.found("--match", "parse"), [("c5", "lex")])
        self.assertEqual(self.found("--match", "emit;copy", "--match", "nothing"), [])
        total, copy = self.history["series"]
        self.assertEqual((total["function"], copy["function"]), (None, "copy"))
        self.assertAlmostEqual(sum(copy["raw"]) / 10, 60, delta=8)
        self.assertEqual(self.history["warnings"], ['--match "nothing" matches no frame'])

    def test_every_metric_is_followed(self):
        for index in range(4):
            misses = 50 if index < 2 else 80
            self.add(index, [f"events: Ir D1mr\nfn=parse\n1 1000 {misses}\nfn=sort\n1 9000 50\n"])
        self.assertEqual(self.found(), [("c2", "parse")])
        self.assertEqual(self.history["changes"][0]["metric"], self.history["others"][0]["metric"])
        self.assertEqual(self.found("--metric", self.history["metric"]), [])

    def test_benchmarks_are_not_averaged(self):
        for index in range(4):
            self.write(f"runs{index}/small.txt", callgrind({"parse": 1000 if index < 2 else 1300, "lex": 500}))
            self.write(f"runs{index}/large.txt", callgrind({"sort": 90000, "parse": 9000}))
            self.add(index, [])
        self.assertEqual(self.found(), [("c2", "parse")])
        self.assertEqual([self.history["changes"][0][key] for key in ("benchmark", "before")], ["small", 1000])

    def test_the_end_of_a_chain_that_holds_all_the_cost_is_shown(self):
        self.add(0, [";".join(f"load_{letter}" for letter in "abcdefghijklmnopqrstuvwxyz") + ";grow 1000\n"])
        self.assertEqual([series["function"] for series in self.json("history")["series"]], [None, "grow"])

    def test_commits_without_the_metric_are_left_out_aloud(self):
        self.add(0, ["main;parse 10\n"])
        self.add(1, [callgrind({"parse": 10})])
        self.assertEqual(self.found(), [])
        self.assertIn("left out 1 of 2 commits", self.history["warnings"][0])
        self.assertIn('no metric "heat"', self.refusal("history", "--metric", "heat"))

    def test_an_empty_or_damaged_store_is_refused(self):
        self.assertIn("baseline add", self.refusal("history"))
        self.add(0, ["main;parse 10\n"])
        self.assertIn("--last", self.refusal("history", "--last", 0))
        (record,) = (path for path in (self.folder / "baselines" / "default").rglob("*c0*"))
        record.write_bytes(record.read_bytes()[:-9])
        self.assertIn(record.name, self.refusal("history"))


class GateWindow(HistoryCase):
    def test_an_old_step_does_not_pass_for_noise(self):
        current = scaled(PROGRAM, "parse", 3)
        self.record([PROGRAM] * 6 + [current] * 6)
        dice = random.Random(2)
        for run in range(5):
            self.write(f"same/{run}.txt", self.draw(dice, current, 1))
            self.write(f"worse/{run}.txt", self.draw(dice, scaled(current, "parse", 1.4), 1))
        self.profgate("gate", "@latest", "same")
        self.assertEqual(self.json("gate", "@latest", "worse", status=1)["findings"][0]["function"], "parse")


class Reports(HistoryCase):
    NAME = '=pa"r,se\x1b[31m' + "r" * 90

    def setUp(self):
        super().setUp()
        for index in range(30):
            self.add(index, [f"main;{self.NAME} {1000 if index < 20 else 2000}\nmain;emit 500\n"])

    def test_text_fits_the_terminal(self):
        for width in (40, 60, 120):
            text = self.profgate("history", env={"COLUMNS": str(width)}).stdout
            self.assertLessEqual(max(map(len, text.splitlines())), width)
            self.assertNotIn("\x1b", text)
        self.assertIn("At c20 (2026-03-21):", text)
        line = next(line for line in text.splitlines() if line.startswith("total"))
        self.assertIn("▁" * 20 + "█" * 10, line)
        self.assertIn(" " * line.index("█") + "^", text.splitlines())

    def test_csv_has_a_row_for_each_series_and_commit(self):
        rows = list(csv.DictReader(io.StringIO(self.profgate("history", "--format", "csv").stdout)))
        self.assertEqual(len(rows), 30 * len(self.json("history")["series"]))
        (step,) = (row for row in rows if row["change"])
        self.assertEqual([step[key] for key in ("commit", "since", "before", "after")], ["c20", "c19", "1000", "2000"])
        self.assertTrue(step["function"].startswith("'=pa\"r,se"))


if __name__ == "__main__":
    unittest.main()
