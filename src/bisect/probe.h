/* One commit against an older one. Private to src/bisect. */
#ifndef PG_BISECT_PROBE_H
#define PG_BISECT_PROBE_H

#include "bisect/bisect.h"
#include "bisect/journal.h"
#include "check/quiet.h"

struct pg_bisector {
    struct pg_git *git;
    struct pg_check_request request; /* with the loan that the oldest commit needs */
    struct pg_bisection *out;
    struct pg_journal journal;
    struct pg_quiet_checker checker;

    /* The finding between the two ends that is being followed, and the result that it is from. */
    const struct pg_finding *followed;
    const struct pg_result *ends;
};

/* A step is worth naming from this part of the whole rise. */
#define PG_LEAST_STEP 0.25

/* In both, *broken is NULL, or the one of the commits that does not build or run, and then nothing else is set. */

/* Measures the followed cost, with further rounds while it is unclear on which side of `threshold` its rise lies. */
bool pg_probe(struct pg_bisector *b, const char *const commits[PG_RECORDED_SIDES], double threshold,
              struct pg_rise *rise, const char **broken);

/* A gate whose limits are low enough for the least step. The result has findings only if it shows one. */
bool pg_confirm(struct pg_bisector *b, const char *const commits[PG_RECORDED_SIDES], struct pg_rise *rise,
                struct pg_result *result, const char **broken);

/* Keeps the first word on each commit, unless that is that it cannot be tested. */
bool pg_note_tested(struct pg_bisector *b, const char *commit, enum pg_commit_state state);

/* A line of progress, from pg_git_printf. */
void pg_bisect_tell(const struct pg_bisector *b, const char *line);

#endif
