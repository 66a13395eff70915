"""`profgate calibrate`, on made-up runs whose noise is known."""

import json
import math
import random

from support import FIXTURES, Case

SHARES = {"parse": 0.2, "load": 0.2, "emit": 0.15, "sort": 0.15, "save": 0.1, "hash": 0.1, "jit": 0.1}


class Calibrate(Case):
    def record(self, folder, count, machine=0.1, jit=0.0, frames=0.0, slower=0.0, seed=1):
        """Runs of about 10,000 samples, with these spreads of the machine, of `jit` and of every frame."""
        dice = random.Random(seed)
        for run in range(count):
            speed, lines = dice.lognormvariate(0, machine), []
            for name, share in SHARES.items():
                mean = 10000 * share * speed * dice.lognormvariate(0, jit if name == "jit" and jit else frames)
                mean *= 1 + slower * (name == "hash")
                lines.append(f"main;{name} {round(dice.gauss(mean, math.sqrt(mean)))}\n")
            self.write(f"{folder}/{run:03}.folded", "".join(lines))

    def test_the_noise_is_measured(self):
        self.record("runs", 60, jit=0.3, frames=0.05)
        report = self.json("calibrate", "runs")
        self.assertEqual((report["schema"], report["runs"], report["warnings"]), (1, 60, []))
        self.assertAlmostEqual(report["samples"], 10000, delta=500)
        self.assertAlmostEqual(report["total_spread"], 0.107, delta=0.025)
        self.assertAlmostEqual(report["frame_spread"], 0.05, delta=0.015)
        self.assertEqual(report["functions"][0]["name"], "jit")
        self.assertAlmostEqual(report["functions"][0]["excess_spread"], 0.3, delta=0.07)

    def test_outliers_are_named(self):
        self.record("runs", 12, machine=0.02)
        self.write("runs/stalled", "".join(f"main;{name} {int(20000 * share) + 1}\n" for name, share in SHARES.items()))
        self.write("runs/other", "main;parse 5003\nmain;load 4999\n")
        sources = [run["source"] for run in self.json("calibrate", "runs")["outliers"]]
        self.assertEqual(sources, ["runs/other", "runs/stalled"])
        self.assertRegex(self.profgate("calibrate", "runs").stdout, r"runs/stalled: its total is \+\d+%")

    def test_what_it_says_could_be_caught_is_caught(self):
        self.record("runs", 12, frames=0.04)
        gates = {gate["runs"]: gate for gate in self.json("calibrate", "runs")["gates"]}
        self.assertEqual([gate["splits"] > 0 for gate in gates.values()], [True, True, True, False, False])
        self.assertIsNone(gates[10]["false_alarm_rate"])
        promised = gates[10]["detectable_frame_increase"]
        for slower, least, most in ((1.2 * promised, 13, 20), (promised / 2, 0, 8)):
            caught = 0
            for trial in range(20):
                self.record("base", 10, frames=0.04, seed=100 + trial)
                self.record("head", 10, frames=0.04, slower=slower, seed=200 + trial)
                caught += (
                    self.profgate(
                        "gate",
                        "base",
                        "head",
                        "--set",
                        "frames.max_increase=1%",
                        "--set",
                        "frames.min_share=0.1%",
                        status=None,
                    ).returncode
                    == 1
                )
            self.assertTrue(least <= caught <= most, (slower, caught))

    def check_advice(self, runs, *policy):
        """The lines are those of the text, parse, and have the effect that was claimed. Returns the gate before."""
        text = self.profgate("calibrate", "runs", "-o", "c.json", *policy).stdout
        report = json.loads((self.folder / "c.json").read_text())
        self.assertTrue(text.endswith("\n\n" + report["ini"]))
        self.write("profgate.ini", report["ini"])
        before = next(gate for gate in report["gates"] if gate["runs"] == runs)
        after = next(gate for gate in self.json("calibrate", "runs", *policy)["gates"] if gate["runs"] == runs)
        self.assertEqual({key: after[key] for key in before["with_ini"]}, before["with_ini"])
        self.assertLessEqual(after["false_alarm_rate"], 0.025)
        return before

    def test_advised_spreads_end_false_alarms_of_single_runs(self):
        self.record("runs", 20, machine=0.4, frames=0.25)
        self.assertGreater(self.check_advice(1)["false_alarm_rate"], 0.05)

    def test_one_wild_frame_does_not_set_the_spread_of_all(self):
        self.record("runs", 20, jit=1.0, frames=0.03)
        report = self.json("calibrate", "runs")
        self.assertGreater(report["high_frame_spread"], 0.6)
        self.assertRegex(report["ini"], "frame_spread = [12]0%")
        self.assertIn("one run a side", " ".join(report["warnings"]))

    def test_samples_that_stray_between_leaves_are_no_noise_of_their_callers(self):
        dice = random.Random(1)
        for run in range(20):
            speed, strayed, lines = dice.lognormvariate(0, 0.1), dice.uniform(0, 0.5), []
            for name, share in SHARES.items():
                cost = 100000 * share * speed
                lost = round(cost * strayed) if name != "parse" else 0
                lines.append(f"main;{name};{name}_loop {round(cost) - lost}\nmain;{name};preempt {lost + 1}\n")
            self.write(f"runs/{run:03}.folded", "".join(lines))
        spreads = {function["name"]: function["spread"] for function in self.json("calibrate", "runs")["functions"]}
        self.assertLess(max(spread for name, spread in spreads.items() if name in SHARES), 0.02)

    def test_the_text_fits_the_terminal(self):
        self.record("runs", 4)
        text = self.profgate("calibrate", "runs", env={"COLUMNS": "60"}).stdout
        self.assertLessEqual(max(map(len, text.splitlines())), 60)

    def test_limits_are_advised_where_thresholds_alone_judge(self):
        self.record("runs", 20)
        self.assertGreater(self.check_advice(5, "--set", "gate.alpha=off")["false_alarm_rate"], 0.05)

    def test_a_quiet_machine_needs_no_new_limits(self):
        self.record("runs", 10, machine=0.02)
        self.assertRegex(self.json("calibrate", "runs")["ini"], r"\A\[noise]\ntotal_spread = .*\nframe_spread = .*\n\Z")

    def test_only_the_seed_changes_the_result(self):
        self.record("runs", 12)
        first, second, third = (
            self.json("calibrate", "runs", "--threads", threads, "--seed", seed)["gates"]
            for threads, seed in ((1, 5), (3, 5), (1, 6))
        )
        self.assertEqual(first, second)
        self.assertNotEqual(first, third)

    def test_exact_runs_need_no_advice(self):
        for name in "ab":
            self.write(f"runs/{name}", (FIXTURES / "callgrind" / "plain.callgrind").read_bytes())
        report = self.json("calibrate", "runs")
        self.assertEqual((report["ini"], report["total_spread"], report["gates"][0]["false_alarm_rate"]), ("", 0, 0))

    def test_every_format_can_be_calibrated(self):
        for fixture in ("csv/inclusive-only.csv", "gprof/flat.txt", "pstats/python-3.13.pstats", "julia/flat.txt"):
            for name in "abcd":
                self.write(f"runs/{name}", (FIXTURES / fixture).read_bytes())
            self.assertEqual(self.json("calibrate", "runs")["gates"][0]["false_alarm_rate"], 0)
            self.assertNotIn("?", self.profgate("calibrate", "runs").stdout.replace("length?", ""))

    def test_refusals(self):
        self.record("runs", 3)
        self.assertIn("at least 4 runs", self.refusal("calibrate", "runs"))
        self.record("runs", 4)
        self.assertIn("rough", self.json("calibrate", "runs")["warnings"][0])
        self.assertIn("no html report", self.refusal("calibrate", "runs", "-o", "c.html"))
        self.write("runs/empty", "main;parse 0\n")
        self.assertIn("runs/empty: the profile has no samples", self.refusal("calibrate", "runs"))
