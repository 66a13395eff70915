"""Prints the SciPy figures in unit/test_stats.c. Run by hand (Debian: python3-scipy)."""

import math
from statistics import fmean

from scipy import stats  # type: ignore

BASE = [10.2, 9.7, 10.5, 9.9, 10.1]
HEAD = [11.0, 10.6, 11.9, 10.8, 11.3]
DRIFTING_BASE = [10.0, 14.1, 8.2, 12.3, 17.0]
DRIFTING_HEAD = [10.6, 14.7, 8.7, 12.9, 18.0]


def logs(values: list[float]) -> list[float]:
    return [math.log(value) for value in values]


def show(title: str, base: list[float], head: list[float], t: float, df: int) -> None:
    """The interval of the log ratio is carried over to the difference by the logarithmic mean."""
    se = (fmean(logs(head)) - fmean(logs(base))) / t
    margin = stats.t.isf(0.025, df) * se * (fmean(head) - fmean(base)) / math.log(fmean(head) / fmean(base))
    print(f"{title}: t, df, p, margin = {t:.10g}, {df}, {stats.t.sf(abs(t), df):.10g}, {margin:.10g}")


for t, df in ((0.5, 1), (2.0, 4), (-1.3, 8), (4.5, 7.5), (12.0, 24), (40.0, 3), (6.0, math.inf)):
    print(f"tail: {{{t}, {df}, {stats.norm.sf(t) if math.isinf(df) else stats.t.sf(t, df):.12g}}},")

show("pooled", BASE, HEAD, stats.ttest_ind(logs(HEAD), logs(BASE)).statistic, 8)
alone = stats.ttest_ind_from_stats(math.log(HEAD[0]), 0, 1, fmean(logs(BASE)), stats.tstd(logs(BASE)), len(BASE))
show("one head run", BASE, HEAD[:1], alone.statistic, 4)
welch = stats.ttest_ind(logs(DRIFTING_HEAD[:3]), logs(BASE), equal_var=False)
show("smaller side noisier", BASE, DRIFTING_HEAD[:3], welch.statistic, 6)
show("paired", DRIFTING_BASE, DRIFTING_HEAD, stats.ttest_rel(logs(DRIFTING_HEAD), logs(DRIFTING_BASE)).statistic, 4)
print(f"lower bound: {fmean(HEAD) * math.exp(-stats.t.isf(0.025, 4) * stats.sem(logs(HEAD))):.10g}")

roots = [[math.sqrt(count + 0.375) for count in side] for side in ([130, 151, 122, 160], [96, 110, 89, 104])]
frame = stats.ttest_ind(*roots, alternative="greater")
print(f"frame: t, p = {frame.statistic:.10g}, {frame.pvalue:.10g}")

for effect in (0.5, 1.0, 2.0):
    runs = 2
    while stats.nct.sf(stats.t.isf(0.004, 2 * runs - 2), 2 * runs - 2, effect * math.sqrt(runs / 2)) < 0.8:
        runs += 1
    print(f"runs for 80% power at level 0.004 and an effect of {effect} standard deviations: {runs}")
