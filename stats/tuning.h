/* Every number in diff/ and stats/ that was chosen and could have been chosen otherwise. What mathematics fixes,
 * and bounds on work (docs/limits.md), stand where they are used. "Most" always means more than half. */
#ifndef PG_STATS_TUNING_H
#define PG_STATS_TUNING_H

/* Evidence, in standard errors. Neither decides a verdict, which takes a test at its share of alpha. */

/* Enough to act on: noise gives it once in 160 tries, and a wrong step only costs some power. */
#define PG_CLEAR_T 2.5
/* Enough where there were many to pick from, such as all the parts of a subtree or all the commits. */
#define PG_SURE_T 3.5

/* Sizes. */

/* A part this large stands for the whole: what is left is too small to tell the two apart by. */
#define PG_NEARLY_ALL 0.9
/* A part this small is what a rare path or a stray unwinding leaves behind of something that is gone. */
#define PG_TRACE 0.05
/* Of the total. It is the default of min_share, below which people do not want to hear of a function. */
#define PG_NOTABLE_SHARE 0.01
/* A function with this many samples is missing from the other side by chance once in 3,000 times. */
#define PG_TELLING_SAMPLES 8.0

/* Noise. */

/* The variance of a count over its mean: as most profilers give it, as those that sample in bursts do, and the
 * least to believe, since a timer at a fixed rate is steadier than chance and runs can agree by luck. */
#define PG_USUAL_DISPERSION 1.25
#define PG_HIGH_DISPERSION 2.0
#define PG_LEAST_DISPERSION 0.1
/* With fewer records or commits than this, their spread is too rough to use and is assumed, and a climb is
 * made of steps and no drift. */
#define PG_LEAST_DAYS 5
/* The functions that it takes to show a trend in their variances. They overlap, so it takes as many for each degree
 * of freedom that they lend. */
#define PG_LEAST_PEERS 8
/* The most degrees of freedom that such a trend, or an assumed spread, is worth: functions are never all alike. */
#define PG_MOST_PRIOR_DF 30.0
/* A function's cost goes with the machine's speed to a power near 1, as memory and I/O do not slow down with the
 * processor. This is the spread of that power. */
#define PG_RESPONSE_SPREAD 0.2

/* Shares of alpha. */

/* For the total. It is one test against hundreds, but the only one that sees an even slowdown. */
#define PG_TOTAL_ALPHA 0.4
/* A function's part of the rest grows with its share of the total, where a regression is likelier and matters more.
 * It stops here, so that the few largest leave enough for the others. */
#define PG_FULL_WEIGHT_SHARE 0.15
/* For all interim checks of a run together, which leaves the last one nearly its full power. */
#define PG_INTERIM_ALPHA 0.3

/* Structure. */

/* Costs within this factor of each other can be one function under two names, since a rename may bring a
 * regression. Beyond it the verdict is the same, but "new" and "gone" are the truer words. */
#define PG_RENAME_FACTOR 2.5
/* If this much of a subtree stood still, then its top is not the cause: a loop that runs more often spares nothing.
 * It takes as much beside a subtree to measure the machine on. */
#define PG_STILL_PART 0.3

/* History. */

/* Large counts vary by about this fraction, and small ones with their square root; the scale passes from one to the
 * other accordingly. */
#define PG_SCALE_SPREAD 0.1
/* A step between two others can be placed in more ways than a lone one; this factor keeps simulations within alpha. */
#define PG_BOUNDED_TESTS 6.0
/* The most that neighbouring commits are taken to resemble each other. Nearer to 1, no step could ever show. */
#define PG_MOST_CORRELATION 0.8
/* A ramp is never quite straight, and strays from a staircase by this much of a step even without noise. */
#define PG_CROOKEDNESS 0.12

/* The weight of a sample, where a file does not say. */

/* Real profiles have at least this many stacks, and one in so many of those was hit by just one sample. Numbers that
 * someone typed do not look like that. */
#define PG_MANY_STACKS 20
#define PG_SINGLES_ONE_IN 5
/* Below this, weights that share no step are likelier to be counts than periods that vary: perf at its highest
 * usual rate has several hundred thousand cycles between samples. */
#define PG_LEAST_VARYING_PERIOD 100000.0

#endif
