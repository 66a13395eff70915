/* Steps and slow drift in series of commits.
 *
 * The commit, not the run, is the unit: runs of one commit share a day and a machine, so they agree better than
 * commits do. A shift must stand out against both spreads. docs/history.md gives the method. */
#ifndef PG_STATS_CHANGEPOINT_H
#define PG_STATS_CHANGEPOINT_H

#include "base/arena.h"

/* What all series of one history share. */
struct pg_timeline {
    size_t commits;
    const size_t *starts; /* commit i has the runs from starts[i] up to starts[i + 1], at least one */
    const double *totals; /* per commit, for limits on shares */
    bool exact, counted;  /* as in setup.h */
    bool untested;        /* take every difference at face value */
    double quantum;
};

struct pg_series {
    const double *runs; /* finite, and not negative */
    double day_spread;  /* relative, to assume between commits while they are too few to show it */
    double level;       /* the chance of a false shift that this series may spend */
    /* A shift is reported if it is at least this much of the lower level, and this much of the total. */
    double least_ratio, least_share;
    bool has_peers; /* shares its kind of noise with the other series that say so */
};

/* A step, or a drift. Levels are means per run, in which outlying runs and commits count for less. */
struct pg_shift {
    size_t series;
    bool gradual;
    /* The old level holds from `first` to `from`, and the new one from `to` up to but not including `end`.
     * For a step, `to` is from + 1. */
    size_t first, from, to, end;
    size_t earliest, latest; /* the commits that could be a step's `to`, or that take part in a drift */
    double before, after;
    double margin;   /* half the width of the 95% interval of after - before */
    double p;        /* two-sided, and corrected for the search within this series; 0 if nothing was tested */
    double strength; /* ranks shifts: the size over its standard error */
};

struct pg_shifts {
    struct pg_shift *items;
    size_t count, capacity;
};

/* Appends the shifts, series by series. False when memory runs out. */
bool pg_find_shifts(struct pg_arena *arena, const struct pg_timeline *timeline, const struct pg_series *series,
                    size_t count, struct pg_shifts *shifts);

#endif
