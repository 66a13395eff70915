#include "store/record.h"

#include <inttypes.h>
#include <math.h>

static void put_known(struct pg_output *out, const double *values, size_t index)
{
    pg_sheet_put_value(out, values ? values[index] : NAN);
}

static void put_metric(struct pg_output *out, const struct pg_metric *metric)
{
    pg_puts(out, "metric");
    pg_sheet_put_text(out, metric->name);
    pg_sheet_put_text(out, metric->unit);
    pg_sheet_put_text(out, pg_noise_name(metric->noise));
    pg_sheet_put_count(out, metric->clocked);
    pg_sheet_put_value(out, metric->quantum);
    pg_putc(out, '\n');
}

static void put_symbol(struct pg_output *out, const struct pg_profile *p, size_t index)
{
    const struct pg_symbol *symbol = &p->symbols[index];
    pg_puts(out, "symbol");
    pg_sheet_put_text(out, symbol->name);
    pg_sheet_put_text(out, symbol->module);
    pg_sheet_put_text(out, symbol->alias);
    pg_sheet_put_text(out, symbol->file);
    pg_sheet_put_count(out, symbol->line);
    for (size_t m = 0; !p->has_stacks && m < p->metric_count; m++) {
        put_known(out, p->values[m].function_self, index);
        put_known(out, p->values[m].function_inclusive, index);
    }
    pg_putc(out, '\n');
}

/* `*stack` is the first that is not written yet. */
static void put_node(struct pg_output *out, const struct pg_profile *p, size_t index, size_t *stack)
{
    bool costs = *stack < p->stack_count && p->stacks[*stack] == index;
    pg_puts(out, index == PG_ROOT ? "root" : "frame");
    if (index != PG_ROOT) {
        pg_sheet_put_count(out, p->nodes[index].parent);
        pg_sheet_put_count(out, p->nodes[index].symbol);
    }
    for (size_t m = 0; m < p->metric_count; m++)
        pg_sheet_put_value(out, costs ? p->values[m].stack_self[*stack] : 0);
    *stack += costs;
    pg_putc(out, '\n');
}

static void put_edge(struct pg_output *out, const struct pg_profile *p, size_t index)
{
    pg_puts(out, "edge");
    pg_sheet_put_count(out, p->edges[index].caller);
    pg_sheet_put_count(out, p->edges[index].callee);
    for (size_t m = 0; m < p->metric_count; m++)
        put_known(out, p->values[m].edge_cost, index);
    pg_putc(out, '\n');
}

static void put_profile(struct pg_output *out, const struct pg_profile *p)
{
    pg_puts(out, p->has_stacks ? "profile,stacks" : "profile,functions");
    pg_sheet_put_count(out, p->default_metric);
    pg_putc(out, '\n');
    for (size_t i = 0; i < p->metric_count; i++)
        put_metric(out, &p->metrics[i]);
    for (size_t i = 0; i < p->symbol_count; i++)
        put_symbol(out, p, i);
    for (size_t i = 0, stack = 0; p->has_stacks && i < p->node_count; i++)
        put_node(out, p, i, &stack);
    for (size_t i = 0; i < p->edge_count; i++)
        put_edge(out, p, i);
}

uint64_t pg_function_key(const struct pg_symbol *symbol)
{
    struct pg_str module = pg_str_base_name(pg_str_of(symbol->module));
    return pg_hash(symbol->name, strlen(symbol->name), pg_hash(module.ptr, module.len, 0));
}

/* The reference's own cost in each function that `p` has too, indexed as in pg_run_origin. */
static const double *match_functions(struct pg_arena *arena, const struct pg_profile *p,
                                     const struct pg_profile *reference)
{
    struct pg_idmap symbols = {0};
    double *self = PG_NEW(arena, double, p->symbol_count * p->metric_count);
    uint32_t *match = PG_NEW(arena, uint32_t, reference->symbol_count);
    for (uint32_t s = 0; s < p->symbol_count; s++)
        (void)pg_idmap_put(arena, &symbols, pg_function_key(&p->symbols[s]), s);
    if (arena->failed)
        return NULL;
    for (size_t s = 0; s < reference->symbol_count; s++)
        match[s] = pg_idmap_get(&symbols, pg_function_key(&reference->symbols[s]));
    for (size_t m = 0; m < p->metric_count; m++) {
        size_t its = pg_profile_find_metric(reference, p->metrics[m].name);
        const double *values = its == PG_NOT_FOUND ? NULL : reference->values[its].stack_self;
        for (size_t s = 0; values && s < reference->stack_count; s++)
            if (reference->stacks[s] != PG_ROOT && match[pg_stack_leaf(reference, s)] != PG_NONE)
                self[match[pg_stack_leaf(reference, s)] * p->metric_count + m] += values[s];
    }
    return self;
}

static bool put_reference(struct pg_output *out, const struct pg_profile *p, const struct pg_profile *reference)
{
    pg_puts(out, "reference-total");
    for (size_t m = 0; m < p->metric_count; m++) {
        size_t its = pg_profile_find_metric(reference, p->metrics[m].name);
        pg_sheet_put_value(out, its == PG_NOT_FOUND ? NAN : reference->values[its].total);
    }
    pg_putc(out, '\n');
    if (!p->has_stacks)
        return true;
    struct pg_arena scratch = {0};
    const double *self = match_functions(&scratch, p, reference);
    for (size_t s = 0; self && s < p->symbol_count; s++) {
        const double *values = self + s * p->metric_count;
        size_t zeros = 0;
        while (zeros < p->metric_count && values[zeros] == 0)
            zeros++;
        if (zeros == p->metric_count)
            continue;
        pg_puts(out, "reference-self");
        pg_sheet_put_count(out, s);
        for (size_t m = 0; m < p->metric_count; m++)
            pg_sheet_put_value(out, values[m]);
        pg_putc(out, '\n');
    }
    pg_arena_release(&scratch);
    return self != NULL;
}

/* An exact run repeats, and must still count again for another benchmark or reference. */
static uint64_t seed_of(const struct pg_stamp *stamp)
{
    return stamp->reference ? pg_hash(stamp->reference, strlen(stamp->reference),
                                      pg_hash(stamp->benchmark, strlen(stamp->benchmark), 0))
                            : 0;
}

bool pg_record_make(struct pg_arena *arena, const struct pg_stamp *stamp, const struct pg_side *side,
                    struct pg_record *record, struct pg_error *err)
{
    struct pg_idmap repeats = {0};
    *record = (struct pg_record){.stamp = *stamp};
    for (size_t i = 0; i < side->run_count; i++) {
        const struct pg_profile *p = side->runs[i];
        struct pg_stored_run run = {
            .source = pg_str_base_name(pg_str_of(p->source)).ptr, .format = p->format, .profile = p};
        struct pg_output out;
        pg_output_to_memory(&out, arena);
        put_profile(&out, p);
        if ((stamp->reference && !put_reference(&out, p, stamp->reference_runs[i])) || !pg_output_text(&out, &run.rows))
            return pg_fail_memory(err);
        uint64_t content = pg_hash(run.rows.ptr, run.rows.len, seed_of(stamp));
        uint32_t earlier = pg_idmap_get(&repeats, content);
        earlier = earlier == PG_NONE ? 0 : earlier;
        run.id = content + earlier;
        if (!pg_idmap_put(arena, &repeats, content, earlier + 1) || !PG_PUSH(arena, &record->runs, run))
            return pg_fail_memory(err);
    }
    return true;
}

static void put_head(struct pg_output *out, const struct pg_record *record)
{
    pg_sheet_begin(out, PG_RECORD_KIND, record->stamp.reference ? PG_PAIRED_VERSION : PG_FIRST_VERSION);
    pg_sheet_put_row(out, "commit", record->stamp.commit);
    pg_sheet_put_row(out, "time", pg_instant_exact(record->stamp.time).text);
    pg_sheet_put_row(out, "branch", record->stamp.branch);
    pg_sheet_put_row(out, "cpu", record->stamp.machine.cpu);
    pg_printf(out, "cores,%zu\n", record->stamp.machine.cores);
    if (record->stamp.reference) {
        pg_sheet_put_row(out, "benchmark", record->stamp.benchmark);
        pg_sheet_put_row(out, "reference", record->stamp.reference);
    }
    for (size_t i = 0; i < record->runs.count; i++) {
        pg_printf(out, "run,%016" PRIx64, record->runs.items[i].id);
        pg_sheet_put_text(out, record->runs.items[i].source);
        pg_sheet_put_text(out, record->runs.items[i].format);
        pg_putc(out, '\n');
    }
}

bool pg_record_spell(struct pg_arena *arena, const struct pg_record *record, struct pg_str *text, uint64_t *checksum,
                     struct pg_error *err)
{
    struct pg_output out;
    pg_output_to_memory(&out, arena);
    put_head(&out, record);
    for (size_t i = 0; i < record->runs.count; i++) {
        const struct pg_stored_run *run = &record->runs.items[i];
        pg_put(&out, run->rows);
        for (size_t w = 0; w < run->profile->warning_count; w++)
            pg_sheet_put_row(&out, "warning", run->profile->warnings[w]);
    }
    return pg_sheet_end(&out, text, checksum, err);
}
