/* Two versions of a repository in, a result for each benchmark out. docs/check.md describes it from outside.
 *
 *     prepare.h   snapshots and their builds
 *     lacking.h   a benchmark that is newer than the base
 *     loan.h      its files, for older commits
 *     check.c     the recording, and all that must be let go afterwards
 *     relocate.h  the snapshots' paths, out of the results
 *
 * Nothing here prints. */
#ifndef PG_CHECK_CHECK_H
#define PG_CHECK_CHECK_H

#include "git/sources.h"
#include "record/record.h"

enum { PG_BASE_SIDE, PG_HEAD_SIDE };

/* Files of the working tree that commits are given, so that they can run a benchmark which is newer than they are. */
struct pg_loan {
    const struct pg_sources *work;
    struct pg_paths always;     /* the benchmark itself, which must be the same everywhere */
    struct pg_paths if_missing; /* what else it needs; a commit's own version may be what is measured */
};

struct pg_check_request {
    const struct pg_repository *repository;
    const char *commits[PG_RECORDED_SIDES]; /* hashes; NULL for the working tree */
    const char *never_lent;                 /* NULL, or a folder of the working tree, spelt like `prefix` */
    struct pg_loan loan;                    /* may be empty */

    const struct pg_benchmark_section *benchmarks; /* a name is NULL for one that no policy holds */
    size_t benchmark_count;
    const char *prefix;      /* where their commands run, from the top: "" or ending with a slash */
    const char *policy_name; /* NULL, or the file in that folder that they come from */

    const char *out_dir;             /* for the runs; NULL keeps them in the cache until the next check */
    struct pg_record_request record; /* all but its benchmarks and its folder */
};

enum pg_check_fault {
    PG_CHECK_OTHER,   /* no side's code is to blame */
    PG_CHECK_BUILD,   /* a side does not build */
    PG_CHECK_RUN,     /* a benchmark failed on a side */
    PG_CHECK_LACKING, /* the base lacks every benchmark */
};

struct pg_checked {
    /* Each benchmark that both sides have, in the order of the request. The results have their names. */
    struct pg_recorded *recorded;
    size_t count;
    struct pg_texts lacking; /* a sentence on each of the others */
    struct pg_texts warnings;
    bool same_files; /* the two versions do not differ at all */

    /* Set with the error. */
    enum pg_check_fault fault;
    size_t side;
    int signal; /* as in pg_recording */
};

/* `git` points at the repository, and gives the arena and the error. */
bool pg_check(struct pg_git *git, const struct pg_check_request *request, struct pg_checked *checked);

#endif
