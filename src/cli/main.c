/* `profgate show FILE`: the functions of a profile's first run, as JSON. */
#include "read/read.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void text(const char *key, const char *s)
{
    printf("\"%s\":\"", key);
    for (; *s; s++)
        printf((unsigned char)*s < 32 || *s == '"' || *s == '\\' ? "\\u%04x" : "%c", *s);
    printf("\",");
}

static void number(const char *key, double value, char end)
{
    printf(isnan(value) ? "\"%s\":null" : "\"%s\":%.15g", key, value);
    putchar(end);
}

static bool show(struct pg_arena *arena, const struct pg_profile *p, size_t m)
{
    const struct pg_values *v = &p->values[m];
    double *self = PG_NEW(arena, double, p->symbol_count), *inclusive = PG_NEW(arena, double, p->symbol_count);
    size_t *seen = PG_NEW(arena, size_t, p->symbol_count);
    if (arena->failed)
        return false;
    for (size_t n = 1; v->self && n < p->node_count; n++) {
        self[p->nodes[n].symbol] += v->self[n];
        for (size_t a = n; v->self[n] > 0 && a != PG_ROOT; a = p->nodes[a].parent) {
            inclusive[p->nodes[a].symbol] += seen[p->nodes[a].symbol] == n ? 0 : v->self[n];
            seen[p->nodes[a].symbol] = n;
        }
    }
    printf("{\"schema\":1,");
    text("format", p->format);
    text("metric", p->metrics[m].name);
    text("unit", p->metrics[m].unit);
    number("total", v->total, ',');
    printf("\"warnings\":[");
    for (size_t i = 0; i < p->warning_count; i++)
        fprintf(stderr, "warning: %s\n", p->warnings[i]);
    printf("],\"functions\":[");
    for (size_t s = 0; s < p->symbol_count; s++) {
        printf(s ? ",\n{" : "\n{");
        text("name", p->symbols[s].name);
        text("module", p->symbols[s].module);
        number("self", v->self ? self[s] : NAN, ',');
        number("inclusive", p->has_stacks ? inclusive[s] : v->function_inclusive ? v->function_inclusive[s] : NAN, '}');
    }
    return puts("]}") >= 0;
}

int main(int argc, char **argv)
{
    struct pg_arena arena = {0};
    struct pg_error err = {0};
    struct pg_read_options options = {0};
    struct pg_side side;
    const char *metric = NULL;
    for (int i = 3; i < argc; i++) {
        options.lenient |= strcmp(argv[i], "--lenient") == 0;
        metric = strcmp(argv[i - 1], "--metric") == 0 ? argv[i] : metric;
        options.format = strcmp(argv[i - 1], "--input-format") == 0 ? argv[i] : options.format;
    }
    bool ok = argc > 2 && strcmp(argv[1], "show") == 0
                  ? pg_read_sides(&arena, (const char *const *)argv + 2, 1, &options, &side, &err)
                  : pg_fail(&err, NULL, 0, NULL, "usage: profgate show FILE");
    if (ok) {
        size_t m = metric ? pg_profile_find_metric(side.runs[0], metric) : side.runs[0]->default_metric;
        ok = m == PG_NOT_FOUND ? pg_fail(&err, argv[2], 0, NULL, "no such metric")
                               : show(&arena, side.runs[0], m) || pg_fail_memory(&err);
    }
    if (!ok)
        fprintf(stderr, "profgate: %s:%zu: %s; %s\n", err.file, err.line, err.cause, err.remedy ? err.remedy : "");
    pg_arena_release(&arena);
    return ok ? 0 : 2;
}
