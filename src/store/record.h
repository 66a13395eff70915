/* One record: runs and their stamp, as the rows of a sheet. */
#ifndef PG_STORE_RECORD_H
#define PG_STORE_RECORD_H

#include "store/sheet.h"

struct pg_stored_run {
    /* Depends on the run's content and pairing alone, and on how many equal runs came before it in the same side. */
    uint64_t id;
    const char *source, *format;
    const struct pg_profile *profile; /* NULL if only the head was read */
    struct pg_run_origin origin;
    struct pg_str rows; /* only for writing */
};

struct pg_record {
    struct pg_stamp stamp;
    PG_VEC(struct pg_stored_run) runs;
};

/* Spells out every run of `side` and gives it its id. */
bool pg_record_make(struct pg_arena *arena, const struct pg_stamp *stamp, const struct pg_side *side,
                    struct pg_record *record, struct pg_error *err);

/* The whole text of a record from pg_record_make, less any runs that were taken out since. */
bool pg_record_spell(struct pg_arena *arena, const struct pg_record *record, struct pg_str *text, uint64_t *checksum,
                     struct pg_error *err);

enum pg_depth { PG_HEAD_ONLY, PG_WHOLE };

/* Both check the checksum, and that `file` is named for what it holds. */
bool pg_record_parse(struct pg_arena *arena, const struct pg_store_file *file, struct pg_str text, enum pg_depth depth,
                     struct pg_record *record, struct pg_error *err);
bool pg_record_read(struct pg_arena *arena, const struct pg_store_file *file, enum pg_depth depth,
                    struct pg_record *record, struct pg_error *err);

#endif
