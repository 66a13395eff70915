#include "record/go_results.h"

#include "read/results/go_line.h"

#include <stdio.h>

static bool take_time(struct pg_go_line line, struct pg_go_result *result)
{
    double value;
    for (struct pg_str unit; pg_go_take_figure(&line.figures, &value, &unit);) {
        if (pg_str_is(unit, "ns/op") && value >= 0) {
            result->calls = line.calls;
            result->seconds = value / 1e9;
            return true;
        }
    }
    return false;
}

bool pg_read_go_results(struct pg_arena *arena, const char *log, struct pg_go_results *results, struct pg_error *err)
{
    char buffer[4096];
    struct pg_go_result next = {.package = ""};
    *results = (struct pg_go_results){0};
    FILE *file = fopen(log, "re");
    if (!file)
        return pg_fail_errno(err, log, "read");
    while (!arena->failed && fgets(buffer, sizeof buffer, file)) {
        struct pg_go_line line = pg_go_parse_line(pg_str_of(buffer));
        if (line.name.len > 0)
            next.name = pg_arena_strndup(arena, line.name.ptr, line.name.len);
        else if (pg_str_cut_prefix(&line.rest, PG_GO_PACKAGE))
            next.package = pg_arena_strndup(arena, line.rest.ptr, line.rest.len);
        if (next.name && take_time(line, &next) && PG_PUSH(arena, results, next))
            next.name = NULL;
    }
    fclose(file);
    return !arena->failed || pg_fail_memory(err);
}
