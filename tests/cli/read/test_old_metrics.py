"""tests/fixtures/renamed/store is as version 0.1.0 wrote it, with metrics that have other names now."""

from support import FIXTURES, Case


class OldMetrics(Case):
    def test_an_old_record_compares_with_its_run(self):
        for suite, run, metric, total in (
            ("perf", "renamed/clusters.perf.txt", "cycles", 700),
            ("heap", "cpuprofile/node20.heapprofile", "inuse_space", 2631512),
        ):
            with self.subTest(suite=suite):
                store = ("--store", FIXTURES / "renamed" / "store", "--suite", suite)
                shown = self.json("diff", "@old", FIXTURES / run, *store)
                self.assertEqual((shown["metric"], [side["total"] for side in shown["sides"]]), (metric, [total] * 2))
