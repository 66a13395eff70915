/* Folded stacks. They hold one metric, with no unit, modules or runs: the lines of several runs add up. */
#include "write/selection.h"

#include <math.h>

/* The format has no escapes. What would end a frame or a line is replaced, as FlameGraph's own scripts do, and an
 * underscore keeps a name from passing for a comment, the rest of the frame before it, or a second count. */
static void put_name(struct pg_output *out, const char *name)
{
    struct pg_str before_last = pg_str_of(name), last = pg_str_take_last_word(&before_last);
    double count;
    if (strchr(" )", name[0]) || pg_str_starts(pg_str_of(name), "::") || (name[0] == '#' && strchr(" #", name[1])))
        pg_putc(out, '_');
    while (*name) {
        size_t plain = strcspn(name, ";\n\r");
        pg_put(out, (struct pg_str){name, plain});
        name += plain;
        if (*name)
            pg_putc(out, *name++ == ';' ? ':' : ' ');
    }
    if (before_last.len > 0 && pg_parse_double(last, &count))
        pg_putc(out, '_');
}

static void put_stack(struct pg_output *out, const struct pg_profile *run, uint32_t node, uint32_t *path)
{
    size_t depth = pg_path_of(run, node, path);
    if (depth == 0)
        pg_puts(out, "[unknown]");
    for (size_t i = depth; i-- > 0;) {
        put_name(out, run->symbols[path[i]].name);
        if (i > 0)
            pg_putc(out, ';');
    }
}

/* flamegraph.pl takes a fraction but no exponent. */
static void put_count(struct pg_output *out, double whole, int decimals)
{
    pg_printf(out, " %.*f\n", decimals, whole / pow(10, decimals));
}

/* Viewers round counts and call them samples, so real samples serve them better than seconds. */
static const char *usual_metric(const struct pg_profile *run)
{
    const struct pg_metric *metric = &run->metrics[run->default_metric];
    size_t samples = pg_profile_find_metric(run, "samples");
    bool counted = samples != PG_NOT_FOUND && run->values[samples].total > 0;
    return counted && strcmp(metric->unit, "seconds") == 0 ? "samples" : metric->name;
}

static bool folded_write(struct pg_arena *scratch, const struct pg_side *side, const char *metric,
                         struct pg_output *out, struct pg_error *err)
{
    struct pg_selection selection;
    if (!pg_select(scratch, side, metric ? metric : usual_metric(side->runs[0]), true, &selection, err))
        return false;
    uint32_t *path = pg_path_buffer(scratch, &selection, err);
    if (!path)
        return false;
    int decimals = pg_decimals_needed(&selection, 0, 1e15);
    double scale = pow(10, decimals), carry = 0;
    for (size_t i = 0; i < side->run_count; i++) {
        struct pg_values values;
        pg_selected_values(&selection, side->runs[i], &values);
        for (size_t s = 0; s < side->runs[i]->stack_count; s++) {
            double count = pg_round_carrying(values.stack_self[s] * scale, &carry);
            if (count > 0) {
                put_stack(out, side->runs[i], side->runs[i]->stacks[s], path);
                put_count(out, count, decimals);
            }
        }
    }
    return true;
}

const struct pg_writer pg_writer_folded = {.name = "folded", .write = folded_write};
