/* From @latest, @merge-base, @PIN or @COMMIT to an entry, and from there to the records of the days before. */
#ifndef PG_STORE_CHOOSE_H
#define PG_STORE_CHOOSE_H

#include "store/store.h"

struct pg_choice {
    struct pg_entry *entry;
    const char *position; /* "3 commits behind HEAD", or NULL if git cannot tell */
    bool missing;         /* set with the error when all is well but that nothing suitable is recorded yet */
};

/* `name` comes without its '@'; `target_branch` may be NULL. */
bool pg_choose(struct pg_arena *arena, const struct pg_suite *suite, const char *name, const char *target_branch,
               struct pg_choice *choice, struct pg_error *err);

struct pg_window_request {
    size_t most, threads;
    const char *const *metrics; /* that a record must have; with none, the chosen one's default metric */
    size_t metric_count;
    const char *benchmark; /* NULL, or as for pg_select_benchmark */
};

/* Oldest first; the last is the chosen entry. */
struct pg_window {
    struct pg_entry *entries;
    struct pg_side *sides;
    size_t count;
};

/* Loads the entries that lead up to `chosen`, whose runs are `side`, and that share its profiler and metrics. */
bool pg_load_window(struct pg_arena *arena, const struct pg_suite *suite, const struct pg_entry *chosen,
                    const struct pg_side *side, const struct pg_window_request *request, struct pg_window *window,
                    struct pg_error *err);

#endif
