/* The commits of a suite, one benchmark at a time. */
#ifndef PG_TRACK_SPLIT_H
#define PG_TRACK_SPLIT_H

#include "store/store.h"

/* The commits that have a benchmark, oldest first. Each entry's format and origins are those of its side. */
struct pg_track {
    const char *benchmark; /* "" if it has no name */
    struct pg_entry *entries;
    struct pg_side *sides;
    size_t count;
    const char *unlike; /* NULL, or a sentence on runs that are no repeats and that no name tells apart */
};

struct pg_tracks {
    struct pg_track *items;
    size_t count, capacity;
};

/* Takes loaded entries. Runs that were only added are named by their files, as in a gate; if those do not tell, they
 * continue the one benchmark that there is, provided they resemble it. The newest commit's benchmarks come first. */
bool pg_split_benchmarks(struct pg_arena *arena, const struct pg_entry *entries, const struct pg_side *sides,
                         size_t count, bool equal_work, struct pg_tracks *tracks, struct pg_error *err);

/* The commits whose runs all have the metric, in its unit. False when memory runs out. */
bool pg_narrow_track(struct pg_arena *arena, const struct pg_track *track, const struct pg_metric *metric,
                     struct pg_track *narrowed);

#endif
