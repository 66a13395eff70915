/* The baseline store: a folder of immutable records, with no index. docs/store.md gives the format.
 *
 * Each `baseline add` writes one record, whose file name holds its time and commit. All records of one commit make
 * an entry. Opening a suite reads only names; the usual order of calls is
 *
 *     pg_suite_open, pg_suite_order, then pg_entries_load on the entries that are wanted.
 *
 * Whatever reads a record checks it whole, and fails with the file's name if it is damaged. */
#ifndef PG_STORE_STORE_H
#define PG_STORE_STORE_H

#include "base/folder.h"
#include "base/instant.h"
#include "model/profile.h"
#include "store/machine.h"

#define PG_DEFAULT_STORE "baselines"
#define PG_DEFAULT_SUITE "default"

/* What the name of a record or a pin says. */
struct pg_store_file {
    const char *path;
    const char *subject; /* a record's commit, or a pin's name */
    pg_instant time;
    uint64_t checksum;
};

struct pg_store_files {
    struct pg_store_file *items;
    size_t count, capacity;
};

/* What a run was recorded together with. All is NULL for a run that was only added. */
struct pg_run_origin {
    const char *benchmark; /* "" if it has no name */
    const char *reference; /* the commit that ran in the same round */
    /* What that one cost, for each metric of this run; 0 if unknown. NULL while only the record's head is read. */
    const double *totals;
    const double *self; /* [symbol * metric_count + metric], in the function of that name; NULL without stacks */
};

/* Equal for the same function of two builds, in whatever folders they lie. */
uint64_t pg_function_key(const struct pg_symbol *symbol);

/* All that is recorded for one commit. */
struct pg_entry {
    const char *commit;
    pg_instant time;                     /* of its earliest record */
    const struct pg_store_file *records; /* oldest first */
    size_t record_count;

    /* Set by pg_entries_describe and pg_entries_load; the first three come from the earliest record. */
    const char *branch; /* "" if unknown */
    const char *format;
    struct pg_machine machine;
    size_t run_count;                    /* a run that is in several records counts once */
    const struct pg_run_origin *origins; /* per run */
};

struct pg_suite {
    const char *store, *name, *folder;
    struct pg_entry *entries; /* oldest first */
    size_t entry_count;
};

/* `store` and `name` may be NULL for the defaults. A suite that does not exist yet is empty. Orders by time. */
bool pg_suite_open(struct pg_arena *arena, const char *store, const char *name, struct pg_suite *suite,
                   struct pg_error *err);

/* Reorders the entries by ancestry, where git in the working folder knows them. The others fall in by time. */
bool pg_suite_order(struct pg_arena *arena, struct pg_suite *suite, struct pg_error *err);

/* The names of the folders in a store, which need not exist. */
bool pg_store_suites(struct pg_arena *arena, const char *store, struct pg_paths *names, struct pg_error *err);

/* "latest" and "merge-base", which no commit or pin may be called. */
bool pg_is_reserved_name(const char *name);

/* The entry of exactly this commit, or NULL. */
struct pg_entry *pg_suite_entry(const struct pg_suite *suite, const char *commit);

/* Fills in the branch, format, machine and run count, without building the profiles. `threads` as for pg_parallel. */
bool pg_entries_describe(struct pg_arena *arena, struct pg_entry *entries, size_t count, size_t threads,
                         struct pg_error *err);

/* Also reads the runs of entry i into sides[i], labelled with the commit. All that this sets, in the entries too,
 * lives in `arena`. With one entry it starts no thread, so a job of pg_parallel may call it with its own arena. */
bool pg_entries_load(struct pg_arena *arena, struct pg_entry *entries, size_t count, size_t threads,
                     struct pg_side *sides, struct pg_error *err);

/* Leaves in a loaded entry's side only what may be of this benchmark: its own runs or, if it has none, those that have
 * no name. False when memory runs out. */
bool pg_select_benchmark(struct pg_arena *arena, const struct pg_entry *entry, const char *benchmark,
                         struct pg_side *side);

/* Where and when runs were recorded. */
struct pg_stamp {
    const char *commit, *branch;
    pg_instant time;
    struct pg_machine machine;

    /* NULL unless they were paired; see pg_run_origin. */
    const char *benchmark, *reference;
    const struct pg_profile *const *reference_runs; /* one for each run; only for writing */
};

struct pg_added {
    const char *path; /* NULL if every run was there already */
    size_t new_runs, all_runs;
};

/* Writes one record with those runs of `side` that the commit lacks. Refuses a run that is empty or incomplete, and
 * runs that share no metric with each other or with the commit's. Reads the folder anew and leaves `suite` alone. */
bool pg_suite_add(struct pg_arena *arena, const struct pg_suite *suite, const struct pg_stamp *stamp,
                  const struct pg_side *side, struct pg_added *added, struct pg_error *err);

#endif
