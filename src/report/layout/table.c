#include "report/layout/table.h"

#include "model/results.h"
#include "report/common/units.h"
#include "report/layout/paths.h"

struct builder {
    const struct pg_wording *w;
    const struct pg_metric_result *metric;
    struct pg_table table;
    bool of_results; /* so there is one figure to a row, and no share */
    bool has_trend, has_unknown;
};

/* One group of columns in one row. */
struct source {
    const double *const *sides;
    uint32_t index;
    const struct pg_delta *(*test)(const struct pg_comparison *, uint32_t); /* may be NULL */
    const bool *present;                                                    /* per side */
};

static void add_columns(struct builder *b, const char *group)
{
    struct pg_arena *arena = b->w->arena;
    if (b->w->result->task == PG_TASK_SHOW) {
        (void)PG_PUSH(arena, &b->table.columns, (struct pg_column){"", group});
        if (!b->of_results)
            (void)PG_PUSH(arena, &b->table.columns, (struct pg_column){"", "share"});
        return;
    }
    for (size_t side = 0; side < b->w->result->side_count; side++) {
        (void)PG_PUSH(arena, &b->table.columns, (struct pg_column){group, pg_say_side(b->w, side)});
        if (side > 0)
            (void)PG_PUSH(arena, &b->table.columns, (struct pg_column){group, "change"});
    }
}

static struct builder start_table(const struct pg_wording *w, const struct pg_metric_result *metric, const char *title)
{
    struct builder b = {w, metric, .table.title = title, .of_results = pg_results_in(&w->result->alignment)};
    if (w->result->judged_count > 1)
        b.table.title = pg_phrase(w->arena, "%s by %s", title, pg_say_name(w, metric->figures.metric.name));
    add_columns(&b, !b.of_results ? "self" : w->result->task == PG_TASK_SHOW ? "value" : "");
    if (!b.of_results)
        add_columns(&b, "inclusive");
    return b;
}

static struct pg_cell plain_cell(const struct builder *b, struct pg_figure figure)
{
    return (struct pg_cell){pg_phrase(b->w->arena, "%s", figure.text), PG_TREND_NONE};
}

static struct pg_cell change_cell(struct builder *b, const struct source *source, size_t side)
{
    double base = pg_value_at(source->sides[0], source->index), head = pg_value_at(source->sides[side], source->index);
    struct pg_cell cell = plain_cell(b, pg_signed_percent(base == head ? 0 : (head - base) / base));
    if (base == 0 && head > 0)
        cell.text = source->present[0] ? "from 0" : "new";
    else if (base > 0 && !source->present[side])
        cell.text = "gone";
    const struct pg_delta *test = source->test ? source->test(&b->metric->comparisons[side - 1], source->index) : NULL;
    if (test && test->significant && test->delta * (head - base) > 0) {
        cell.trend = (head > base) != pg_higher_is_better(&b->metric->figures.metric) ? PG_TREND_UP : PG_TREND_DOWN;
        b->has_trend = true;
    }
    return cell;
}

/* Returns the end of the cells that it wrote. */
static struct pg_cell *fill_cells(struct builder *b, const struct source *source, struct pg_cell *cell)
{
    const struct pg_figures *figures = &b->metric->figures;
    for (size_t side = 0; side < b->w->result->side_count; side++) {
        double value = pg_value_at(source->sides[side], source->index);
        b->has_unknown |= isnan(value);
        *cell++ = plain_cell(b, pg_short_amount(&figures->metric, value));
        if (b->w->result->task == PG_TASK_SHOW && !b->of_results)
            *cell++ = plain_cell(b, pg_percent(value == 0 ? 0 : value / figures->sides[0].total));
        else if (side > 0)
            *cell++ = change_cell(b, source, side);
    }
    return cell;
}

static void add_row(struct builder *b, struct pg_row row, const struct source *self, const struct source *inclusive)
{
    row.cells = PG_NEW(b->w->arena, struct pg_cell, b->table.columns.count);
    if (b->w->arena->failed)
        return;
    struct pg_cell *rest = fill_cells(b, self, row.cells);
    if (!b->of_results)
        fill_cells(b, inclusive, rest);
    (void)PG_PUSH(b->w->arena, &b->table.rows, row);
}

static struct pg_table finish_table(struct builder *b, size_t all, const char *noun)
{
    size_t shown = 0;
    for (size_t i = 0; i < b->table.rows.count; i++)
        shown += b->table.rows.items[i].cells != NULL;
    const char *more = all > shown ? pg_phrase(b->w->arena, " %zu of %zu %s; --top shows more.", shown, all, noun) : "";
    const char *note = pg_phrase(b->w->arena, "%s%s%s", b->has_trend ? " * marks a significant change." : "",
                                 b->has_unknown ? " ? is unknown." : "", more);
    b->table.footnote = *note ? note + 1 : NULL;
    return b->table;
}

/* Functions that share a name are told apart by their module. */
static void add_modules(struct builder *b, const uint32_t *ids)
{
    struct pg_arena *arena = b->w->arena;
    struct pg_strings names = {0};
    size_t *uses = PG_NEW(arena, size_t, b->table.rows.count);
    for (size_t i = 0; i < b->table.rows.count && !arena->failed; i++) {
        uint32_t name = pg_strings_intern(arena, &names, pg_str_of(b->table.rows.items[i].name));
        if (name != PG_NONE)
            uses[name]++;
    }
    for (size_t i = 0; i < b->table.rows.count && !arena->failed; i++) {
        const struct pg_function *function = &b->w->result->alignment.functions[ids[i]];
        if (*function->module && uses[pg_strings_find(&names, pg_str_of(function->name))] > 1)
            b->table.rows.items[i].name = pg_phrase(arena, "%s (%s)", function->name, function->module);
    }
}

static bool differs(const double *const *sides, size_t side_count, uint32_t index)
{
    for (size_t side = 1; side < side_count; side++)
        if (fabs(pg_value_at(sides[side], index) - pg_value_at(sides[0], index)) > 0)
            return true;
    return false;
}

struct pg_table pg_function_table(const struct pg_wording *w, const struct pg_metric_result *metric, size_t top)
{
    size_t sides = w->result->side_count, count = w->result->alignment.function_count, listed = 0;
    size_t limit = top > 0 && top < count ? top : count;
    struct builder b = start_table(w, metric, pg_row_noun(w->result));
    struct pg_values_by_side values;
    bool *present = PG_NEW(w->arena, bool, sides);
    uint32_t *ids = PG_NEW(w->arena, uint32_t, limit);
    if (!pg_function_values(w->arena, w->result, &metric->figures, &values))
        return (struct pg_table){0};
    for (size_t i = 0; i < count; i++) {
        uint32_t id = metric->ranking[i];
        if (sides > 1 && !differs(values.self, sides, id) && !differs(values.inclusive, sides, id))
            continue;
        if (listed++ >= limit)
            continue;
        ids[listed - 1] = id;
        for (size_t side = 0; side < sides; side++)
            present[side] = metric->figures.sides[side].present[id];
        add_row(&b, (struct pg_row){.name = w->result->alignment.functions[id].name},
                &(struct source){values.self, id, pg_self_delta, present},
                &(struct source){values.inclusive, id, pg_inclusive_delta, present});
    }
    add_modules(&b, ids);
    return finish_table(&b, listed,
                        pg_phrase(w->arena, "%ss%s", pg_row_noun(w->result), sides > 1 ? " that differ" : ""));
}

struct pg_table pg_tree_table(const struct pg_wording *w, const struct pg_metric_result *metric, size_t top)
{
    const struct pg_alignment *alignment = &w->result->alignment;
    struct builder b = start_table(w, metric, alignment->estimated_paths ? "call path (estimated)" : "call path");
    struct pg_values_by_side values;
    struct pg_outline outline;
    bool *present = PG_NEW(w->arena, bool, w->result->side_count);
    if (!pg_path_values(w->arena, w->result, &metric->figures, &values) ||
        !pg_outline_of(w->arena, alignment, &values, top, &outline))
        return (struct pg_table){0};
    for (size_t i = 0; i < outline.count; i++) {
        const struct pg_outline_line *line = &outline.items[i];
        if (line->skipped > 0) {
            const char *name = pg_phrase(w->arena, "(%u more frames)", (unsigned)line->skipped);
            (void)PG_PUSH(w->arena, &b.table.rows, (struct pg_row){name, line->depth, NULL});
            continue;
        }
        for (size_t side = 0; side < w->result->side_count; side++)
            present[side] = pg_value_at(values.inclusive[side], line->node) != 0;
        add_row(&b, (struct pg_row){alignment->functions[alignment->nodes[line->node].symbol].name, line->depth, NULL},
                &(struct source){values.self, line->node, NULL, present},
                &(struct source){values.inclusive, line->node, pg_path_delta, present});
    }
    return finish_table(&b, alignment->node_count - 1, "paths");
}

bool pg_deserves_tables(const struct pg_result *result, size_t benchmark)
{
    const struct pg_result *part = pg_benchmark_at(result, benchmark);
    bool changed = benchmark == 0 || part->verdict != PG_VERDICT_PASS;
    for (size_t i = 0; !changed && i < part->others.count; i++)
        changed = part->others.items[i].amount.significant;
    return changed;
}
