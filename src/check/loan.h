/* Which files of the working tree make up a benchmark that old commits lack. Nothing says so for certain, so the
 * caller tries one guess after another, the smallest first, until the oldest commit runs it. */
#ifndef PG_CHECK_LOAN_H
#define PG_CHECK_LOAN_H

#include "check/check.h"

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

/* Says which files they are, for a warning. The loan is not empty. */
const char *pg_describe_loan(struct pg_git *git, const struct pg_loan *loan);

#endif
