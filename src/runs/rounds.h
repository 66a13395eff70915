/* How the runs of a run folder were made. It is kept beside base/ and head/, so that they read the same at any time.
 *
 * The run base/003 or head/003 is that of the third round which was not made alone. */
#ifndef PG_RUNS_ROUNDS_H
#define PG_RUNS_ROUNDS_H

#include "base/hash.h"
#include "model/profile.h"

#define PG_ROUNDS_FILE "rounds.csv"

/* Files in one folder whose names are this and a number make one run. */
#define PG_PART_PREFIX "profgate-part-"

enum { PG_RECORDED_SIDES = 2 };

/* "base" or "head". */
const char *pg_recorded_side_name(size_t side);

enum pg_round_kind {
    PG_ROUND_TURNS,
    PG_ROUND_TOGETHER,
    PG_ROUND_ALONE, /* each side has all the cores that it can use; it leaves no runs */
    PG_ROUND_KINDS,
};

/* What a command and all its descendants took, less the profiler where that is known. */
struct pg_usage {
    double cpu, wall; /* seconds */
    double idle;      /* seconds in which no thread was ready to run; a busy machine does not add to it */
    double threads;   /* how many were ready the rest of the time, on average, but no more than there are cores */
    double work;      /* what the run's values are to be divided by, such as how often the command was repeated */
    double memory;    /* bytes, the most that one of its processes held, a profiler too; 0 if unknown */
};

struct pg_round {
    enum pg_round_kind kind;
    struct pg_usage sides[PG_RECORDED_SIDES];
    bool to_cpu;        /* the runs' times are to be scaled to `cpu` */
    bool counted;       /* `work` holds even if the program is a harness that runs for a fixed time */
    double alpha_share; /* if the recording ended with this round of its kind, what the last look spent; else 0 */
    /* No profiler ran, and this program had read no profile yet: Linux counts its size in that of what it starts. */
    bool clean_memory;
    double memory_alpha_share; /* as alpha_share, for the last such round */
};

struct pg_rounds {
    const char *path; /* absolute */
    struct pg_round *items;
    size_t count, capacity;
    struct pg_strings edited; /* of rounds that were read: what pg_write_edited kept */
};

/* Rounded as the file has it, so that a recording and a later gate work with the same numbers. */
struct pg_usage pg_usage_as_kept(struct pg_usage usage);

bool pg_write_rounds(struct pg_arena *scratch, const struct pg_rounds *rounds, struct pg_error *err);

/* Keeps the names of the edited functions, if there are any, beside the list of rounds. */
bool pg_write_edited(struct pg_arena *scratch, const char *rounds_path, const struct pg_strings *names,
                     struct pg_error *err);

/* The run as its round says it should be read. NULL when memory runs out. */
struct pg_profile *pg_adjust_run(struct pg_arena *arena, const struct pg_profile *run, const struct pg_round *round,
                                 size_t side);

/* If `path` names a run of a run folder, adjusts *run and tells it its place. *known keeps the last file that was
 * read, and starts as NULL. */
bool pg_recall_round(struct pg_arena *arena, const char *path, const struct pg_rounds **known, struct pg_profile **run,
                     struct pg_error *err);

#endif
