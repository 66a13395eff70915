#include "read/gprof/report.h"

#include "read/gprof/rows.h"

#include <math.h>

struct cycle {
    double time;
    uint32_t entrance; /* the member that is called from outside */
    size_t entrances;
};

struct join {
    struct pg_gprof_report *report;
    struct pg_reading *r;
    uint32_t time, calls; /* metrics */
    uint32_t *symbol_of;  /* per function of the graph */
    double *inclusive;    /* per function of the graph */
};

static uint64_t figures_key(const struct pg_gprof_function *f)
{
    const double figures[] = {f->self, f->calls};
    return pg_hash(figures, sizeof figures, f->name);
}

/* Gives each flat row to its entry in the graph, or adds it as a function without one. Static functions may share
 * a name, and are then known by their figures. The flat figures win, as the graph can be told to leave time out. */
static bool merge_flat_rows(struct pg_gprof_report *report, struct pg_arena *arena)
{
    struct pg_idmap by_figures = {0};
    size_t count = report->graph.count;
    uint32_t *twin = PG_NEW(arena, uint32_t, count);
    uint32_t *namesake = PG_NEW(arena, uint32_t, report->names.list.count);
    size_t *namesakes = PG_NEW(arena, size_t, report->names.list.count);
    bool *taken = PG_NEW(arena, bool, count);
    if (!twin || !namesake || !namesakes || !taken)
        return false;
    for (uint32_t i = (uint32_t)count; i-- > 0;) {
        const struct pg_gprof_function *f = &report->graph.items[i];
        namesake[f->name] = i;
        namesakes[f->name]++;
        twin[i] = pg_idmap_get(&by_figures, figures_key(f));
        if (!pg_idmap_put(arena, &by_figures, figures_key(f), i))
            return false;
    }
    for (size_t i = 0; i < report->flat.count; i++) {
        struct pg_gprof_function row = report->flat.items[i];
        uint32_t match = pg_idmap_get(&by_figures, figures_key(&row));
        if (match == PG_NONE && namesakes[row.name] == 1)
            match = namesake[row.name];
        if (match == PG_NONE || taken[match]) {
            if (!PG_PUSH(arena, &report->graph, row))
                return false;
            continue;
        }
        taken[match] = true;
        report->graph.items[match].self = row.self;
        report->graph.items[match].calls = row.calls;
        if (twin[match] != PG_NONE && !pg_idmap_put(arena, &by_figures, figures_key(&row), twin[match]))
            return false;
    }
    return true;
}

static struct pg_gprof_place place_of(const struct pg_gprof_report *report, const struct pg_gprof_function *f)
{
    struct pg_gprof_place place = pg_gprof_place_of(report->names.list.items[f->name]);
    if (place.file.len == 0 && f->file != PG_NONE)
        place.file = report->names.list.items[f->file];
    return place;
}

/* With -l, inlined code puts one function in several files. Only a function's first row has calls, so two such rows
 * show that a name is shared, and only then may the file tell functions apart. */
static bool find_shared_names(const struct pg_gprof_report *report, struct pg_arena *arena, struct pg_strings *shared)
{
    struct pg_strings called = {0};
    for (size_t i = 0; i < report->graph.count; i++) {
        struct pg_str name = place_of(report, &report->graph.items[i]).function;
        if (report->graph.items[i].calls > 0 &&
            pg_strings_intern(arena, pg_strings_find(&called, name) == PG_NONE ? &called : shared, name) == PG_NONE)
            return false;
    }
    return true;
}

static bool add_functions(struct join *j)
{
    struct pg_builder *b = j->r->out;
    struct pg_strings shared = {0};
    if (j->report->per_line && !find_shared_names(j->report, j->r->scratch, &shared))
        return pg_fail_memory(j->r->err);
    for (size_t i = 0; i < j->report->graph.count; i++) {
        const struct pg_gprof_function *f = &j->report->graph.items[i];
        struct pg_gprof_place place = place_of(j->report, f);
        bool by_file = !j->report->per_line || pg_strings_find(&shared, place.function) != PG_NONE;
        uint32_t symbol = pg_builder_symbol(b, place.function, by_file ? pg_str_base_name(place.file) : PG_STR(""));
        if (!pg_builder_locate(b, symbol, place.file, place.line) ||
            !pg_builder_add_self(b, symbol, j->time, f->self) || !pg_builder_add_self(b, symbol, j->calls, f->calls))
            return false;
        j->symbol_of[i] = symbol;
    }
    return true;
}

static bool add_edges(const struct join *j)
{
    for (size_t i = 0; i < j->report->arcs.count; i++) {
        const struct pg_gprof_arc *arc = &j->report->arcs.items[i];
        uint32_t caller = j->symbol_of[arc->caller], callee = j->symbol_of[arc->callee];
        if (!pg_builder_add_edge(j->r->out, caller, callee, j->calls, arc->calls) ||
            (!j->report->per_line && !pg_builder_add_edge(j->r->out, caller, callee, j->time, arc->time)))
            return false;
    }
    return true;
}

/* A member's own figure leaves out what it spent in the other members. That is known only where the cycle has one
 * entrance, which is then on the stack for all of the cycle's time. */
static bool credit_entrances(struct join *j)
{
    const struct pg_gprof_function *functions = j->report->graph.items;
    size_t count = j->report->graph.count;
    struct cycle *cycles = PG_NEW(j->r->scratch, struct cycle, count + 1);
    if (!cycles)
        return pg_fail_memory(j->r->err);
    for (size_t i = 0; i < count; i++)
        if (functions[i].cycle <= count)
            cycles[functions[i].cycle].time += j->inclusive[i];
    for (size_t i = 0; i < j->report->arcs.count; i++) {
        struct pg_gprof_arc arc = j->report->arcs.items[i];
        uint64_t number = functions[arc.callee].cycle;
        if (number > count || number == functions[arc.caller].cycle)
            continue;
        cycles[number].entrances += cycles[number].entrances == 0 || cycles[number].entrance != arc.callee;
        cycles[number].entrance = arc.callee;
    }
    for (size_t number = 1; number <= count; number++)
        if (cycles[number].entrances == 1)
            j->inclusive[cycles[number].entrance] = cycles[number].time;
    return true;
}

/* Two entries can be one symbol, as the variants of a destructor are, and one may call the other. */
static bool add_inclusive(struct join *j)
{
    struct figures {
        double self, inclusive;
        bool known;
    } *symbols = PG_NEW(j->r->scratch, struct figures, j->r->out->symbols.count);
    const struct pg_gprof_function *functions = j->report->graph.items;
    if (!symbols)
        return pg_fail_memory(j->r->err);
    for (size_t i = 0; i < j->report->graph.count; i++)
        j->inclusive[i] = functions[i].self + functions[i].children;
    if (!credit_entrances(j))
        return false;
    double total = 0;
    for (size_t i = 0; i < j->report->graph.count; i++) {
        struct figures *symbol = &symbols[j->symbol_of[i]];
        symbol->self += functions[i].self;
        symbol->inclusive += j->inclusive[i];
        symbol->known |= functions[i].has_entry;
        total += functions[i].self;
    }
    for (size_t i = 0; i < j->report->arcs.count; i++) {
        struct pg_gprof_arc arc = j->report->arcs.items[i];
        if (j->symbol_of[arc.caller] == j->symbol_of[arc.callee])
            symbols[j->symbol_of[arc.caller]].inclusive -= arc.time;
    }
    for (uint32_t s = 0; s < j->r->out->symbols.count; s++)
        if (symbols[s].known &&
            !pg_builder_add_inclusive(j->r->out, s, j->time, fmax(symbols[s].self, fmin(symbols[s].inclusive, total))))
            return false;
    return true;
}

bool pg_gprof_build(struct pg_gprof_report *report, struct pg_reading *r)
{
    struct join j = {.report = report, .r = r};
    j.time = pg_builder_metric(r->out, PG_METRIC_TIME(PG_NOISE_SAMPLED, report->period));
    j.calls = pg_builder_metric(r->out, PG_METRIC_CALLS);
    if (j.time == PG_NONE || j.calls == PG_NONE)
        return false;
    if (!merge_flat_rows(report, r->scratch))
        return pg_fail_memory(r->err);
    j.symbol_of = PG_NEW(r->scratch, uint32_t, report->graph.count);
    j.inclusive = PG_NEW(r->scratch, double, report->graph.count);
    if (!j.symbol_of || !j.inclusive)
        return pg_fail_memory(r->err);
    return add_functions(&j) && add_edges(&j) && (report->per_line || add_inclusive(&j));
}
