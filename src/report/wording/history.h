/* The sentences that the text and HTML reports of a history share. Each is a phrase, and "" if there is nothing to
 * say. Memory that runs out is handled as in wording.h. */
#ifndef PG_REPORT_WORDING_HISTORY_H
#define PG_REPORT_WORDING_HISTORY_H

#include "config/policy.h"
#include "diff/history/history.h"
#include "report/common/phrase.h"

struct pg_history_wording {
    struct pg_arena *arena;
    const struct pg_history *history;
    size_t name_columns; /* longer names lose their middle */
};

/* A hash is cut short, as git does; a tag or any other name is not. Without the marks of a name. */
const char *pg_short_commit(const struct pg_history_wording *w, size_t record);

const char *pg_say_commit(const struct pg_history_wording *w, size_t record);

/* The function's name, or "the total" for PG_NONE. */
const char *pg_say_followed(const struct pg_history_wording *w, uint32_t function);

/* "2 changes and 1 drift", or "No change"; with `all`, of the histories that follow too. */
const char *pg_say_moves(const struct pg_history_wording *w, bool all);

/* "time", or "time of parse" for a benchmark with a name. */
const char *pg_say_measured(const struct pg_history_wording *w);

/* That the garbage collector's cost moved too; that everything did. */
const char *pg_say_collector(const struct pg_history_wording *w, const struct pg_history_move *move);
const char *pg_say_together(const struct pg_history_wording *w, const struct pg_history_move *move);

/* Those of this history and all that follow, each once. They are plain text. */
struct pg_texts pg_history_warnings(struct pg_arena *arena, const struct pg_history *history);

/* What qualifies the commit of a change: others that it could be, a new machine, no later commit to confirm it. */
struct pg_caveats {
    const char *items[3];
    size_t count;
};
struct pg_caveats pg_say_caveats(const struct pg_history_wording *w, const struct pg_history_change *change);

#endif
