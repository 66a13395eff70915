"""Every fixture goes through `convert` and is read back."""

import shutil
import subprocess
import unittest

from read_support import RESULT_FORMATS, all_cases
from support import ENVIRONMENT, FIXTURES, PROFGATE, Case


def sums(shown, field):
    totals = {}
    for function in shown["functions"]:
        if function[field]:
            totals[function["name"]] = totals.get(function["name"], 0) + function[field]
    return totals


class Convert(Case):
    def convert(self, path, target, *options):
        command = [PROFGATE, "convert", str(path), "--to", target, *options]
        return subprocess.run(command, capture_output=True, env=ENVIRONMENT, check=False)

    def test_every_fixture_keeps_its_figures(self):
        for path, case in all_cases():
            if case["format"] in RESULT_FORMATS:
                self.assertIn(b"a harness's results", self.convert(path, "csv").stderr)
                continue
            before = self.json("show", path, "--raw-names", "--metric", case["metric"])
            for target in ("folded", "pprof", "csv"):
                with self.subTest(file=path.name, metric=case["metric"], target=target):
                    done = self.convert(path, target, "--metric", case["metric"])
                    if before["total"] is None and target != "csv":
                        self.assertEqual((done.returncode, done.stdout), (2, b""))
                        self.assertIn(b"only inclusive values", done.stderr)
                        continue
                    self.assertEqual(done.returncode, 0, done.stderr)
                    if before["total"] != 0:
                        self.assert_same(before, self.json("show", "-", "--raw-names", stdin=done.stdout), target)

    def assert_same(self, before, after, target):
        self.assertEqual(after["format"], target)
        slack = (before["total"] or 0) * 1e-9 + 1e-9  # pprof counts whole nanoseconds
        self.assertAlmostEqual(after["total"], before["total"], delta=slack)
        if target == "folded":
            return
        self.assertEqual((after["metric"], after["unit"]), (before["metric"], before["unit"]))
        for field in ("self", "inclusive") if target == "csv" else ("self",):
            got = sums(after, field)
            for name, value in sums(before, field).items():
                self.assertAlmostEqual(got.get(name, 0), value, delta=16 * slack, msg=name)

    def test_an_unknown_metric_is_refused(self):
        message = self.refusal("convert", FIXTURES / "csv/functions.csv", "--to", "csv", "--metric", "joules")
        self.assertIn("time, calls", message)

    @unittest.skipUnless(shutil.which("go"), "needs Go, which .ci/run installs")
    def test_pprof_opens_the_output(self):
        path = self.write("out.pb.gz", self.convert(FIXTURES / "csv/paths.tsv", "pprof").stdout)
        done = subprocess.run(["go", "tool", "pprof", "-top", path], capture_output=True, text=True, check=True)
        self.assertRegex(done.stdout, r"30samples +75.00% .* parse")
