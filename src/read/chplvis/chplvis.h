/* The parts of the reader for Chapel's VisualDebug logs. */
#ifndef PG_READ_CHPLVIS_H
#define PG_READ_CHPLVIS_H

#include "read/reader.h"

/* Times are whole microseconds throughout: a double would blur a time since 1970 by more than short tasks bear. */
enum pg_chpl_clock { PG_CHPL_WALL, PG_CHPL_USER, PG_CHPL_SYSTEM, PG_CHPL_CLOCKS };
enum pg_chpl_traffic { PG_CHPL_GETS, PG_CHPL_PUTS, PG_CHPL_FORKS, PG_CHPL_BYTES, PG_CHPL_TRAFFIC };

#define PG_CHPL_START (-1) /* the tag in force before the first */

/* The first line of a locale's log. */
struct pg_chpl_header {
    int64_t version; /* in millionths; 0 if the line is from before there were versions */
    int64_t locales, locale, task, run;
    int64_t clocks[PG_CHPL_CLOCKS];
};

/* A task; or, with no function, what a task that has no record (the main one, say) did under one tag. */
struct pg_chpl_task {
    int64_t tag, begin, end; /* the times are 0 until seen */
    double traffic[PG_CHPL_TRAFFIC];
    uint32_t function; /* its number in the log, or PG_NONE */
    uint32_t parent;   /* an earlier task, or PG_NONE */
    bool internal;     /* VisualDebug's own */
};

/* The time that one locale spent under one tag. */
struct pg_chpl_span {
    int64_t tag, clocks[PG_CHPL_CLOCKS];
};

struct pg_chpl_function {
    struct pg_str name;
    int64_t file, line;
};

/* The logs of all locales read so far, in any order. Start it zeroed. It lives in the reading's scratch arena. */
struct pg_chpl_run {
    struct pg_chpl_header first;
    struct pg_idmap locales; /* those seen */
    size_t ended;            /* how many of them have an End record */
    PG_VEC(struct pg_chpl_task) tasks;
    PG_VEC(struct pg_chpl_span) spans;

    /* Locale 0's tables, by the numbers in the log. */
    struct pg_strings texts;
    struct pg_idmap file_texts, tag_texts, function_ids;
    PG_VEC(struct pg_chpl_function) functions;
};

/* chplvis_log.c. False if `line` is not a header. */
bool pg_chpl_parse_header(struct pg_str line, struct pg_chpl_header *header);
/* Adds the log in r->in to `run`, or the logs of several locales if they were joined. */
bool pg_chpl_read_log(struct pg_reading *r, struct pg_chpl_run *run);

/* chplvis_profile.c. Feeds the builder, once all locales are read. */
bool pg_chpl_add_run(struct pg_reading *r, const struct pg_chpl_run *run);

#endif
