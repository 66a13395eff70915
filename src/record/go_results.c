#include "record/go_results.h"

#include "base/str.h"

#include <stdio.h>

/* "NAME CALLS TIME ns/op ...". What the benchmark prints can come between the name and the rest. */
static bool parse_figures(struct pg_str line, struct pg_go_result *result)
{
    size_t unit = pg_str_find(line, " ns/op");
    if (unit == PG_NOT_FOUND)
        return false;
    line.len = unit;
    bool ok = pg_parse_double(pg_str_take_last_word(&line), &result->seconds) &&
              pg_parse_double(pg_str_take_last_word(&line), &result->calls);
    result->seconds /= 1e9;
    return ok && result->calls >= 1;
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
        struct pg_str line = pg_str_trim_right(pg_str_of(buffer));
        if (pg_str_cut_prefix(&line, PG_GO_PACKAGE)) {
            next.package = pg_arena_strndup(arena, line.ptr, line.len);
        } else if (pg_str_starts(line, "Benchmark")) {
            struct pg_str name = pg_str_take_word(&line);
            next.name = pg_arena_strndup(arena, name.ptr, name.len);
        }
        if (next.name && parse_figures(line, &next) && PG_PUSH(arena, results, next))
            next.name = NULL;
    }
    fclose(file);
    return !arena->failed || pg_fail_memory(err);
}
