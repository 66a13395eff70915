/* Profiles out again, in formats that other tools read. Names are written as they were read. */
#ifndef PG_WRITE_WRITE_H
#define PG_WRITE_WRITE_H

#include "base/output.h"
#include "model/profile.h"

struct pg_writer {
    const char *name; /* as typed after --to */
    bool binary;      /* not for a terminal */
    /* Writes every run of `side`. `metric` is NULL for every metric, or for the default one where the format holds
     * only one. Whatever can be refused is refused before anything is written. */
    bool (*write)(struct pg_arena *scratch, const struct pg_side *side, const char *metric, struct pg_output *out,
                  struct pg_error *err);
};

/* Writer number `index`, or NULL past the last. */
const struct pg_writer *pg_writer_at(size_t index);

#endif
