/* The runs of one commit, gathered from all its records. */
#ifndef PG_STORE_ENTRY_H
#define PG_STORE_ENTRY_H

#include "store/record.h"

/* Gives the entry as one record, with each run once, and describes it. */
bool pg_entry_read(struct pg_arena *arena, struct pg_entry *entry, enum pg_depth depth, struct pg_record *merged,
                   struct pg_error *err);

/* Takes out of `record` the runs whose ids are in `seen`, and adds the ids of the others. False if memory runs out. */
bool pg_keep_unseen_runs(struct pg_arena *arena, struct pg_idmap *seen, struct pg_record *record);

#endif
