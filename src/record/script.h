/* From a job's command to the words that start it. Private to src/record. */
#ifndef PG_RECORD_SCRIPT_H
#define PG_RECORD_SCRIPT_H

#include "record/job.h"

struct pg_script {
    PG_VEC(const char *) argv; /* ends with NULL */
    char *scratch;             /* a new folder in TMPDIR, if the job needs one */
    const char *tmp;           /* in that, for the command; or NULL */
};

/* Release the script afterwards, also if this fails. */
bool pg_script_init(struct pg_script *script, struct pg_arena *arena, const struct pg_job_spec *job,
                    struct pg_error *err);
void pg_script_release(const struct pg_script *script);

#endif
