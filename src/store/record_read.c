#include "base/bounds.h"
#include "base/quota.h"
#include "model/builder.h"
#include "model/metric_names.h"
#include "store/record.h"

#include <math.h>

enum { SYMBOL_CELLS = 6 };

struct reading {
    struct pg_sheet *sheet;
    struct pg_builder builder;
    const char *format;
    bool has_stacks;
    uint32_t metrics[PG_MAX_METRICS], metric_count; /* the builder's id for each column of values */
    bool renamed;
    /* The builder's id for each row. Rows that differ only in what it redacts share one. */
    PG_VEC(uint32_t) symbols, nodes;
    double *reference_self;
};

static bool read_metric(struct reading *r)
{
    struct pg_sheet *sheet = r->sheet;
    struct pg_metric metric = {.noise = PG_NOISE_SAMPLED};
    uint32_t clocked;
    if (!pg_sheet_expect(sheet, "metric", 6) || !pg_sheet_count(sheet, 4, 2, &clocked) ||
        !pg_sheet_value(sheet, 5, &metric.quantum))
        return false;
    while (metric.noise != PG_NOISE_EXACT && !pg_str_is(sheet->cells[3], pg_noise_name(metric.noise)))
        metric.noise++;
    if (!pg_str_is(sheet->cells[3], pg_noise_name(metric.noise)) || isnan(metric.quantum))
        return pg_sheet_fail(sheet, "the metric lacks its kind of noise or its quantum");
    struct pg_str name = pg_current_metric_name(r->format, sheet->cells[1]);
    r->renamed |= !pg_str_same(name, sheet->cells[1]);
    if (!(metric.name = pg_arena_strndup(r->builder.arena, name.ptr, name.len)))
        return pg_fail_memory(sheet->err);
    if (r->metric_count == PG_MAX_METRICS)
        return pg_sheet_fail(sheet, "there are too many metrics");
    metric.unit = sheet->cells[2].ptr;
    metric.clocked = clocked;
    size_t expected = r->builder.metrics.count;
    uint32_t id = r->metrics[r->metric_count++] = pg_builder_metric(&r->builder, metric);
    return id != PG_NONE && (id == expected || r->renamed || pg_sheet_fail(sheet, "the metric is given twice"));
}

static bool read_function_values(struct reading *r, uint32_t symbol)
{
    for (uint32_t m = 0; m < r->metric_count; m++) {
        double self, inclusive;
        if (!pg_sheet_value(r->sheet, SYMBOL_CELLS + 2 * m, &self) ||
            !pg_sheet_value(r->sheet, SYMBOL_CELLS + 2 * m + 1, &inclusive) ||
            !(isnan(self) || pg_builder_add_self(&r->builder, symbol, r->metrics[m], self)) ||
            !(isnan(inclusive) || pg_builder_add_inclusive(&r->builder, symbol, r->metrics[m], inclusive)))
            return false;
    }
    return true;
}

/* Reads a cell that holds the number of an earlier row. */
static bool read_id(struct reading *r, size_t cell, const uint32_t *ids, size_t count, uint32_t *id)
{
    if (!pg_sheet_count(r->sheet, cell, count, id))
        return false;
    *id = ids[*id];
    return true;
}

static bool read_symbol(struct reading *r)
{
    struct pg_builder *b = &r->builder;
    const struct pg_str *cells = r->sheet->cells;
    size_t expected = b->symbols.count;
    uint32_t line;
    if (!pg_sheet_expect(r->sheet, "symbol", SYMBOL_CELLS + (r->has_stacks ? 0 : 2 * (size_t)r->metric_count)) ||
        !pg_sheet_count(r->sheet, 5, UINT64_MAX, &line))
        return false;
    uint32_t id = pg_builder_symbol(b, cells[1], cells[2]);
    return pg_builder_alias(b, id, cells[3]) && pg_builder_locate(b, id, cells[4], line) &&
           (id == expected || b->redacted || pg_sheet_fail(r->sheet, "the symbol is given twice")) &&
           (PG_PUSH(b->arena, &r->symbols, id) || pg_fail_memory(b->err)) &&
           (r->has_stacks || read_function_values(r, id));
}

static bool read_self_values(struct reading *r, uint32_t node, size_t first_cell)
{
    for (uint32_t m = 0; m < r->metric_count; m++) {
        double value;
        if (!pg_sheet_value(r->sheet, first_cell + m, &value) ||
            !(value == 0 || pg_builder_add(&r->builder, node, r->metrics[m], value)))
            return false;
    }
    return true;
}

static bool read_root(struct reading *r)
{
    return pg_sheet_expect(r->sheet, "root", 1 + r->metric_count) && read_self_values(r, PG_ROOT, 1) &&
           (PG_PUSH(r->builder.arena, &r->nodes, PG_ROOT) || pg_fail_memory(r->builder.err)) && pg_sheet_next(r->sheet);
}

static bool read_frame(struct reading *r)
{
    struct pg_builder *b = &r->builder;
    size_t expected = b->tree.nodes.count;
    uint32_t parent, symbol;
    if (!pg_sheet_expect(r->sheet, "frame", 3 + r->metric_count) ||
        !read_id(r, 1, r->nodes.items, r->nodes.count, &parent) ||
        !read_id(r, 2, r->symbols.items, r->symbols.count, &symbol))
        return false;
    uint32_t node = pg_builder_child(b, parent, symbol);
    return node != PG_NONE &&
           (node == expected || b->redacted || pg_sheet_fail(r->sheet, "the frame is given twice")) &&
           (PG_PUSH(b->arena, &r->nodes, node) || pg_fail_memory(b->err)) && read_self_values(r, node, 3);
}

static bool read_edge(struct reading *r)
{
    struct pg_builder *b = &r->builder;
    uint32_t caller, callee;
    if (!pg_sheet_expect(r->sheet, "edge", 3 + r->metric_count) ||
        !read_id(r, 1, r->symbols.items, r->symbols.count, &caller) ||
        !read_id(r, 2, r->symbols.items, r->symbols.count, &callee))
        return false;
    for (uint32_t m = 0; m < r->metric_count; m++) {
        double cost;
        if (!pg_sheet_value(r->sheet, 3 + m, &cost) ||
            !(isnan(cost) || pg_builder_add_edge(b, caller, callee, r->metrics[m], cost)))
            return false;
    }
    return true;
}

static bool read_warning(struct reading *r)
{
    return pg_sheet_expect(r->sheet, "warning", 2) && pg_builder_warn(&r->builder, "%s", r->sheet->cells[1].ptr);
}

static inline bool read_rows(struct reading *r, const char *tag, bool (*read_row)(struct reading *))
{
    while (pg_sheet_at(r->sheet, tag))
        if (!read_row(r) || !pg_sheet_next(r->sheet))
            return false;
    return true;
}

static bool add_reference_values(struct reading *r, size_t first_cell, double *sums)
{
    for (uint32_t m = 0; m < r->metric_count; m++) {
        double value;
        if (!pg_sheet_value(r->sheet, first_cell + m, &value))
            return false;
        sums[r->metrics[m]] += value > 0 ? value : 0;
    }
    return true;
}

static bool read_reference_self(struct reading *r)
{
    uint32_t symbol;
    return pg_sheet_expect(r->sheet, "reference-self", 2 + r->metric_count) &&
           read_id(r, 1, r->symbols.items, r->symbols.count, &symbol) &&
           add_reference_values(r, 2, r->reference_self + symbol * r->builder.metrics.count);
}

static bool read_reference(struct reading *r, struct pg_run_origin *origin)
{
    const struct pg_builder *b = &r->builder;
    double *totals = PG_NEW(b->arena, double, b->metrics.count);
    if (r->has_stacks)
        origin->self = r->reference_self = PG_NEW(b->arena, double, b->symbols.count * b->metrics.count);
    origin->totals = totals;
    if (!totals || (r->has_stacks && !origin->self))
        return pg_fail_memory(b->err);
    return pg_sheet_expect(r->sheet, "reference-total", 1 + r->metric_count) && add_reference_values(r, 1, totals) &&
           pg_sheet_next(r->sheet) && (!r->has_stacks || read_rows(r, "reference-self", read_reference_self));
}

static bool read_profile(struct pg_arena *arena, struct pg_sheet *sheet, struct pg_stored_run *run)
{
    struct reading r = {.sheet = sheet, .format = run->format};
    if (!pg_sheet_expect(sheet, "profile", 3) || !pg_builder_init(&r.builder, arena, sheet->err) ||
        !pg_sheet_count(sheet, 2, PG_MAX_METRICS, &r.builder.default_metric))
        return false;
    r.has_stacks = pg_str_is(sheet->cells[1], "stacks");
    if (!r.has_stacks && !pg_str_is(sheet->cells[1], "functions"))
        return pg_sheet_fail(sheet, "a profile holds either \"stacks\" or \"functions\"");
    if (!pg_sheet_next(sheet) || !read_rows(&r, "metric", read_metric) || !read_rows(&r, "symbol", read_symbol) ||
        !(r.has_stacks ? read_root(&r) && read_rows(&r, "frame", read_frame) : read_rows(&r, "edge", read_edge)) ||
        (run->origin.reference && !read_reference(&r, &run->origin)) || !read_rows(&r, "warning", read_warning))
        return false;
    r.builder.default_metric = r.metrics[r.builder.default_metric];
    pg_arena_free(arena, r.symbols.items);
    pg_arena_free(arena, r.nodes.items);
    run->profile = pg_builder_finish(&r.builder, run->source, run->format);
    return run->profile != NULL;
}

static bool read_run_row(struct pg_arena *arena, struct pg_sheet *sheet, struct pg_record *record)
{
    struct pg_stored_run run = {.origin = {.benchmark = record->stamp.benchmark, .reference = record->stamp.reference}};
    if (!pg_sheet_expect(sheet, "run", 4))
        return false;
    if (!pg_parse_checksum(sheet->cells[1], &run.id))
        return pg_sheet_fail(sheet, "the run's id is not 16 hex digits");
    run.source = pg_arena_strdup(arena, sheet->cells[2].ptr);
    run.format = pg_arena_strdup(arena, sheet->cells[3].ptr);
    return run.source && run.format && PG_PUSH(arena, &record->runs, run) ? pg_sheet_next(sheet)
                                                                          : pg_fail_memory(sheet->err);
}

static bool read_head(struct pg_arena *arena, struct pg_sheet *sheet, const struct pg_store_file *file,
                      struct pg_record *record)
{
    uint32_t cores;
    *record = (struct pg_record){.stamp = {.commit = file->subject, .time = file->time}};
    if (!pg_sheet_take_identity(sheet, "commit", file) ||
        !pg_sheet_take(sheet, "branch", arena, &record->stamp.branch) ||
        !pg_sheet_take(sheet, "cpu", arena, &record->stamp.machine.cpu) || !pg_sheet_expect(sheet, "cores", 2) ||
        !pg_sheet_count(sheet, 1, UINT64_MAX, &cores) || !pg_sheet_next(sheet))
        return false;
    record->stamp.machine.cores = cores;
    if (sheet->version >= PG_PAIRED_VERSION && (!pg_sheet_take(sheet, "benchmark", arena, &record->stamp.benchmark) ||
                                                !pg_sheet_take(sheet, "reference", arena, &record->stamp.reference)))
        return false;
    do {
        if (!read_run_row(arena, sheet, record))
            return false;
    } while (pg_sheet_at(sheet, "run"));
    return true;
}

static bool read_profiles(struct pg_arena *arena, struct pg_sheet *sheet, struct pg_record *record)
{
    for (size_t i = 0; i < record->runs.count; i++) {
        if (!read_profile(arena, sheet, &record->runs.items[i])) {
            pg_error_locate(sheet->err, sheet->path, sheet->line);
            return false;
        }
    }
    return pg_sheet_expect_end(sheet);
}

bool pg_record_parse(struct pg_arena *arena, const struct pg_store_file *file, struct pg_str text, enum pg_depth depth,
                     struct pg_record *record, struct pg_error *err)
{
    struct pg_arena scratch = {0};
    struct pg_sheet sheet;
    bool ok = pg_sheet_open(&sheet, &scratch, file, PG_RECORD_KIND, text, err) &&
              read_head(arena, &sheet, file, record) && (depth == PG_HEAD_ONLY || read_profiles(arena, &sheet, record));
    pg_sheet_close(&sheet);
    pg_arena_release(&scratch);
    return ok;
}

bool pg_record_read(struct pg_arena *arena, const struct pg_store_file *file, enum pg_depth depth,
                    struct pg_record *record, struct pg_error *err)
{
    struct pg_arena scratch = {0};
    struct pg_quota quota;
    struct pg_str text;
    pg_quota_begin(&quota, arena, &scratch);
    bool ok =
        pg_sheet_slurp(&scratch, file->path, &text, err) && pg_record_parse(arena, file, text, depth, record, err);
    ok = pg_quota_end(&quota, ok, file->path, err);
    pg_arena_release(&scratch);
    return ok;
}
