/* Which files of the working tree make up a benchmark that old commits lack. Nothing says so for certain, so one
 * guess is tried after another, the smallest first, until the oldest commit runs it. */
#ifndef PG_CHECK_LOAN_H
#define PG_CHECK_LOAN_H

#include "check/quiet.h"

enum pg_loan_size {
    PG_LOAN_NOTHING,
    PG_LOAN_BENCHMARK,  /* new files that the commands name, that are untracked, or that have "bench" in their path */
    PG_LOAN_EVERYTHING, /* also every other new file, and the build's own files, such as a Makefile */
};

/* For the request's benchmarks, and commits from `oldest` on. `work` must outlast the loan. */
bool pg_choose_loan(struct pg_git *git, const struct pg_check_request *request, const struct pg_sources *work,
                    const char *oldest, enum pg_loan_size size, struct pg_loan *loan);

static inline size_t pg_loan_count(const struct pg_loan *loan)
{
    return loan->always.count + loan->if_missing.count;
}

/* Checks with loans from `least` on, and sets the request's to the smallest under which both commits run every
 * benchmark or, failing that, some. If none does, the error is that of the benchmark's own files: it says what the old
 * commit lacks, where a larger loan fails for reasons of its own. */
bool pg_check_with_loan(struct pg_quiet_checker *checker, struct pg_arena *arena, struct pg_check_request *request,
                        const struct pg_sources *work, const char *oldest, enum pg_loan_size least,
                        struct pg_checked *checked);

/* Says which files they are, for a warning. The loan is not empty. */
const char *pg_describe_loan(struct pg_git *git, const struct pg_loan *loan);

#endif
