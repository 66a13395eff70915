"""How the files of a Chapel run are found, and what is gated."""

import gzip
import os

from support import FIXTURES, Case

FIRST, SECOND = ((FIXTURES / "chplvis" / "two-locales" / f"heat-{locale}").read_bytes() for locale in (0, 1))


def another_run(log):
    return log.replace(b"seq 500.000", b"seq 501.000")


class Locales(Case):
    def assert_whole(self, side, **options):
        self.assertEqual(self.json("show", side, "--metric", "calls", **options)["total"], 4)

    def test_any_file_stands_for_the_run_whatever_its_name(self):
        self.write("run/z", FIRST)
        self.write("run/a.gz", gzip.compress(SECOND))
        for side in ("run", "run/z", "run/a.gz", "run/*"):
            with self.subTest(side=side):
                self.assert_whole(side)

    def test_other_files_beside_it_are_passed_over(self):
        self.write("heat-0", FIRST)
        self.write("heat-1", SECOND)
        self.write("earlier-1", another_run(SECOND))
        self.write("broken.gz", b"\x1f\x8b\x08")
        os.mkfifo(self.folder / "pipe")
        self.assert_whole("heat-1")

    def test_a_folder_of_folders_holds_several_runs(self):
        for name, log in {"a/0": FIRST, "a/1": SECOND, "b/0": another_run(FIRST), "b/1": another_run(SECOND)}.items():
            self.write(f"runs/{name}", log)
        self.profgate("show", "runs")
        (self.folder / "runs/b/0").unlink()
        self.assertIn("locale 0 is missing", self.refusal("show", "runs"))

    def test_logs_may_be_joined_in_any_order(self):
        self.assert_whole("-", stdin=SECOND + FIRST)
        self.assertIn("another run", self.refusal("show", "-", stdin=FIRST + another_run(SECOND)))

    def test_a_missing_locale_is_an_error(self):
        self.write("run/heat-0", FIRST)
        self.write("other/heat-1", SECOND)
        self.assertIn("locale 1 is missing", self.refusal("show", "run"))
        self.assertIn("locale 0 is missing", self.refusal("show", "other/heat-1"))
        self.assertIn("locale 1 is missing", self.refusal("show", "-", stdin=FIRST))

    def test_a_fault_in_another_locale_names_that_file(self):
        self.write("run/heat-0", FIRST)
        self.write("run/heat-1", SECOND.replace(b"Btask: 1700000007.000210 1 3", b"Btask: 1 3"))
        self.assertIn("heat-1:4:", self.refusal("show", "run"))

    def test_a_copy_of_a_locale_is_not_counted_twice(self):
        for name, log in {"0": FIRST, "1": SECOND, "1.bak": SECOND}.items():
            self.write(f"run/{name}", log)
        self.assertIn("second log of locale 1", self.refusal("show", "run"))


class SerialCode(Case):
    def test_is_gated_by_default(self):
        for side, seconds in ("base", 4.2), ("head", 6.2):
            for run in range(5):
                end = f"End: 1700000005.250000 {seconds + run / 1000:.6f}".encode()
                self.write(f"{side}/{run}/heat-0", FIRST.replace(b"End: 1700000005.250000 4.200000", end))
                self.write(f"{side}/{run}/heat-1", SECOND)
        findings = self.json("gate", "base", "head", status=1)["findings"]
        self.assertEqual({finding["metric"] for finding in findings}, {"user_time"})
