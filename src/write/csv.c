/* A row for each call path that has a cost, or for each function where the profile has no stacks. Rows stand alone,
 * so a spreadsheet may sort and filter them. The headers spell out each metric, for read/csv_heading.h:
 *
 *   run,path,module,"time (seconds, sampled, clocked, quantum 0.01)"
 *   1,"main;parse","main.c;parse.c",0.25 */
#include "write/csv_cell.h"
#include "write/selection.h"

#include <math.h>

struct table {
    struct pg_output *out;
    struct pg_output cell; /* collects the text of one */
    struct pg_selection selection;
    bool has_self[PG_MAX_METRICS], has_inclusive[PG_MAX_METRICS];
    uint32_t *path; /* NULL if the rows are functions */
};

static void end_cell(struct table *t)
{
    struct pg_str text;
    pg_putc(t->out, ',');
    if (pg_output_text(&t->cell, &text))
        pg_put_csv_cell(t->out, text);
    else
        pg_output_fail_memory(t->out);
    t->cell.buffer.count = 0;
}

static void put_heading(struct table *t, const struct pg_metric *metric, bool inclusive)
{
    pg_printf(&t->cell, "%s (%s, %s%s%s", metric->name, metric->unit, inclusive ? "inclusive, " : "",
              pg_noise_name(metric->noise), metric->clocked ? ", clocked" : "");
    if (metric->quantum > 0)
        pg_printf(&t->cell, ", quantum %.12g", metric->quantum);
    pg_putc(&t->cell, ')');
    end_cell(t);
}

static void put_header(struct table *t)
{
    pg_puts(t->out, t->path ? "run,path,module" : "run,function,module,file,line");
    for (size_t m = 0; m < t->selection.count; m++) {
        if (t->has_self[m])
            put_heading(t, &t->selection.metrics[m], false);
        if (t->has_inclusive[m])
            put_heading(t, &t->selection.metrics[m], true);
    }
    pg_putc(t->out, '\n');
}

/* A semicolon in a name gets a backslash, and backslashes just before any semicolon are doubled. */
static void put_frame(struct pg_output *cell, struct pg_str name, bool last)
{
    for (bool inner = true; inner;) {
        inner = pg_str_find_char(name, ';') != PG_NOT_FOUND;
        struct pg_str piece = pg_str_take_until(&name, ';');
        pg_put(cell, piece);
        while ((inner || !last) && pg_str_cut_suffix(&piece, "\\"))
            pg_putc(cell, '\\');
        pg_puts(cell, inner ? "\\;" : last ? "" : ";");
    }
}

static void put_path(struct table *t, const struct pg_profile *run, uint32_t node)
{
    size_t depth = pg_path_of(run, node, t->path), bare = 0; /* frames at the leaf end that have no module */
    for (size_t i = depth; i-- > 0;)
        put_frame(&t->cell, pg_str_of(run->symbols[t->path[i]].name), i == 0);
    end_cell(t);
    while (bare < depth && run->symbols[t->path[bare]].module[0] == '\0')
        bare++;
    for (size_t i = depth; i-- > bare;)
        put_frame(&t->cell, pg_str_of(run->symbols[t->path[i]].module), i == bare);
    end_cell(t);
}

static void put_value(struct table *t, double value)
{
    pg_putc(t->out, ',');
    pg_put_csv_number(t->out, value);
}

/* `stack` may be PG_NOT_FOUND, for a root that has no cost. */
static void put_stack(struct table *t, const struct pg_profile *run, size_t number, const struct pg_values *values,
                      size_t stack)
{
    pg_printf(t->out, "%zu", number);
    put_path(t, run, stack == PG_NOT_FOUND ? PG_ROOT : run->stacks[stack]);
    for (size_t m = 0; m < t->selection.count; m++)
        put_value(t, stack == PG_NOT_FOUND ? 0 : values[m].stack_self[stack]);
    pg_putc(t->out, '\n');
}

/* The root comes last. A run that cost nothing keeps that row, and so is still a run. */
static void put_paths(struct table *t, const struct pg_profile *run, size_t number, const struct pg_values *values)
{
    size_t rows = 0, first = run->stack_count > 0 && run->stacks[0] == PG_ROOT;
    for (size_t i = 0; i < run->stack_count; i++) {
        size_t stack = (first + i) % run->stack_count;
        if (pg_stack_costs(values, t->selection.count, stack)) {
            put_stack(t, run, number, values, stack);
            rows++;
        }
    }
    if (rows == 0)
        put_stack(t, run, number, values, PG_NOT_FOUND);
}

static void put_functions(struct table *t, const struct pg_profile *run, size_t number, const struct pg_values *values)
{
    static const struct pg_symbol nobody = {.name = "", .module = ""};
    for (size_t s = 0; s < run->symbol_count || s == 0; s++) {
        const struct pg_symbol *symbol = run->symbol_count > 0 ? &run->symbols[s] : &nobody;
        const char *texts[] = {symbol->name, symbol->module, symbol->file ? symbol->file : ""};
        pg_printf(t->out, "%zu", number);
        for (size_t i = 0; i < PG_COUNT(texts); i++) {
            pg_putc(t->out, ',');
            pg_put_csv_cell(t->out, pg_str_of(texts[i]));
        }
        pg_putc(t->out, ',');
        if (symbol->line > 0)
            pg_put_csv_number(t->out, symbol->line);
        for (size_t m = 0; m < t->selection.count; m++) {
            if (t->has_self[m])
                put_value(t, symbol == &nobody || !values[m].function_self ? NAN : values[m].function_self[s]);
            if (t->has_inclusive[m])
                put_value(t, values[m].function_inclusive ? values[m].function_inclusive[s] : NAN);
        }
        pg_putc(t->out, '\n');
    }
}

static bool csv_write_side(struct pg_arena *scratch, const struct pg_side *side, const char *metric,
                           struct pg_output *out, struct pg_error *err)
{
    struct table t = {.out = out};
    struct pg_values values[PG_MAX_METRICS];
    bool paths = false;
    for (size_t i = 0; i < side->run_count; i++)
        paths |= side->runs[i]->has_stacks;
    pg_output_to_memory(&t.cell, scratch);
    if (!pg_select(scratch, side, metric, paths, &t.selection, err))
        return false;
    if (paths && !(t.path = pg_path_buffer(scratch, &t.selection, err)))
        return false;
    for (size_t i = 0; i < side->run_count; i++) {
        pg_selected_values(&t.selection, side->runs[i], values);
        for (size_t m = 0; m < t.selection.count; m++) {
            t.has_self[m] |= values[m].stack_self != NULL;
            t.has_inclusive[m] |= !paths && values[m].function_inclusive;
        }
    }
    put_header(&t);
    for (size_t i = 0; i < side->run_count; i++) {
        pg_selected_values(&t.selection, side->runs[i], values);
        (paths ? put_paths : put_functions)(&t, side->runs[i], i + 1, values);
    }
    return true;
}

const struct pg_writer pg_writer_csv = {.name = "csv", .write = csv_write_side};
