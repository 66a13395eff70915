"""Peak resident memory: always reported, and gated on request."""

from check_support import CheckCase

MIB = 1 << 20
POLICY = """[gate]
on_inconclusive = pass
[total]
max_increase = off
max_rss_increase = {limit}
[frames]
max_increase = off
[benchmark app]
run = sh app.sh
profiler = none
"""


class Resident(CheckCase):
    def edit(self, before, after, limit="10%", more=""):
        """The sizes are in KiB. Sleeping keeps the command from being repeated."""
        script = "dd if=/dev/zero of=/dev/null bs={}k count=1; sleep 0.5\n"
        self.write("profgate.ini", POLICY.format(limit=limit) + more)
        self.write("app.sh", script.format(before))
        self.commit_to_main()
        self.write("app.sh", script.format(after))

    def live(self, *arguments, **options):
        return self.check("--runs", "2", *arguments, command=None, **options)

    def test_growth_is_reported_but_not_gated_by_default(self):
        self.edit(65536, 81920, limit="off")  # Linux counts a smaller program as large as the one that starts it
        report = self.live()
        self.assertAlmostEqual(report["peak_rss"]["head"] - report["peak_rss"]["base"], 16 * MIB, delta=2 * MIB)
        self.assertFalse(report["peak_rss"]["gated"] or report["peak_rss"]["with_profiler"])
        self.assertIn("peak resident memory: base", str(report["notes"]))

    def test_growth_fails_then_and_later_unless_it_is_accepted(self):
        self.edit(8192, 40960)
        report = self.live("--out-dir", "../out", status=1)
        self.assertEqual([finding["metric"] for finding in report["findings"]], ["peak_rss"])
        again = self.json("gate", "../out/base", "../out/head", status=1)
        self.assertEqual(again["findings"][0] | {"benchmark": "app"}, report["findings"][0])
        self.assertEqual(again["peak_rss"], report["peak_rss"])
        markdown = self.profgate("gate", "../out/base", "../out/head", "--format", "markdown", status=1).stdout
        self.assertIn("total = yes\nmetric = peak_rss\n", markdown)
        accept = "[accept cache]\ntotal = yes\nmetric = peak_rss\nup_to = 40MiB\nreason = a cache\n"
        self.write("profgate.ini", POLICY.format(limit="10%") + accept)
        self.assertNotIn("not gated", str(self.json("gate", "../out/base", "../out/head")["warnings"]))

    def test_a_few_pages_pass(self):
        self.edit(4096, 4608, limit="1%")
        report = self.live()
        self.assertTrue(report["peak_rss"]["gated"])
        self.assertNotIn("peak_rss", [change["metric"] for change in report["other_changes"]])

    def test_a_profiler_is_not_gated(self):
        self.write("costs", "parse 1000\nsort 8000\n")
        report = self.check("--set", "total.max_rss_increase=10%")
        self.assertEqual((report["peak_rss"]["gated"], report["peak_rss"]["with_profiler"]), (False, True))
        self.assertIn("max_rss_increase is not applied", str(report["warnings"]))
