/* All of a pprof profile but its samples, which refer to it and may come before it. Private to the pprof reader. */
#ifndef PG_READ_PPROF_TABLES_H
#define PG_READ_PPROF_TABLES_H

#include "base/bounds.h"
#include "model/pprof_schema.h"
#include "read/common/id_table.h"
#include "read/pprof/protobuf.h"
#include "read/reader.h"

/* Undecoded messages, by their id. */
struct pg_pprof_table {
    PG_VEC(struct pg_str) messages;
    struct pg_id_table index_of;
};

struct pg_pprof_type {
    struct pg_str name, unit;
};

struct pg_pprof_tables {
    struct pg_reading *r;
    PG_VEC(struct pg_str) strings;
    struct pg_pprof_table mappings, locations, functions;
    struct pg_pprof_type types[PG_MAX_METRICS], period_type;
    size_t type_count;
    double period;
    struct pg_str default_type, drop_frames, keep_frames;
};

/* The result points into `content`. Every string that a mapping or function refers to is known to exist. */
bool pg_pprof_tables_read(struct pg_pprof_tables *tables, struct pg_reading *r, struct pg_str content);

/* The index of the message with this id, or PG_NONE with the error set. `kind` names the table for that error. */
uint32_t pg_pprof_find(const struct pg_pprof_tables *tables, const struct pg_pprof_table *table, const char *kind,
                       uint64_t id);

/* Fails unless the string exists. */
bool pg_pprof_check_string(const struct pg_pprof_tables *tables, uint64_t index);

#define pg_pprof_fail_damaged(tables, what) \
    pg_reading_fail((tables)->r, "copy or record it again", "the pprof profile is damaged: %s", what)

/* One metric, and where its values stand in a sample. */
struct pg_pprof_column {
    size_t source;
    double divisor, total;
    bool borrows; /* its costs by line, from another metric */
};

/* Column `i` feeds metric `i`. */
struct pg_pprof_columns {
    struct pg_pprof_column items[PG_MAX_METRICS];
    size_t count;
};

bool pg_pprof_is_in_use(struct pg_pprof_type type);

/* Declares a metric for each sample type. The profile of an interval gets none for memory in use. */
bool pg_pprof_declare_metrics(const struct pg_pprof_tables *tables, bool is_interval, struct pg_pprof_columns *columns);

/* Once the totals are known. */
void pg_pprof_complete_metrics(const struct pg_pprof_tables *tables, const struct pg_pprof_columns *columns);

#endif
