/* What `go test -bench` prints. Private to src/record. */
#ifndef PG_RECORD_GO_RESULTS_H
#define PG_RECORD_GO_RESULTS_H

#include "base/arena.h"

struct pg_go_result {
    const char *package; /* from the last line that starts with PG_GO_PACKAGE, or "" */
    const char *name;
    double calls, seconds; /* how many were timed, and what one took */
};

#define PG_GO_PACKAGE "profgate-package "

struct pg_go_results {
    struct pg_go_result *items;
    size_t count, capacity;
};

/* Any other output gives none. */
bool pg_read_go_results(struct pg_arena *arena, const char *log, struct pg_go_results *results, struct pg_error *err);

#endif
