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

static void put_node(struct pg_output *out, const struct pg_profile *p, size_t index)
{
    pg_puts(out, index == PG_ROOT ? "root" : "frame");
    if (index != PG_ROOT) {
        pg_sheet_put_count(out, p->nodes[index].parent);
        pg_sheet_put_count(out, p->nodes[index].symbol);
    }
    for (size_t m = 0; m < p->metric_count; m++)
        put_known(out, p->values[m].self, index);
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
    for (size_t i = 0; p->has_stacks && i < p->node_count; i++)
        put_node(out, p, i);
    for (size_t i = 0; i < p->edge_count; i++)
        put_edge(out, p, i);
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
        if (!pg_output_text(&out, &run.rows))
            return pg_fail_memory(err);
        uint64_t content = pg_hash(run.rows.ptr, run.rows.len, 0);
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
    pg_sheet_begin(out, PG_RECORD_KIND);
    pg_sheet_put_row(out, "commit", record->stamp.commit);
    pg_sheet_put_row(out, "time", pg_instant_exact(record->stamp.time).text);
    pg_sheet_put_row(out, "branch", record->stamp.branch);
    pg_sheet_put_row(out, "cpu", record->stamp.machine.cpu);
    pg_printf(out, "cores,%zu\n", record->stamp.machine.cores);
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
