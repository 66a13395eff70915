#include "model/builder.h"

#include "base/bounds.h"
#include "model/estimate.h"
#include "model/redact.h"
#include "model/results.h"

#include <math.h>

static uint32_t no_memory(struct pg_builder *b)
{
    (void)pg_fail_memory(b->err);
    return PG_NONE;
}

bool pg_builder_init(struct pg_builder *b, struct pg_arena *arena, struct pg_error *err)
{
    *b = (struct pg_builder){.arena = arena, .err = err};
    return pg_tree_init(arena, &b->tree) || pg_fail_memory(err);
}

uint32_t pg_builder_metric(struct pg_builder *b, struct pg_metric metric)
{
    for (uint32_t i = 0; i < b->metrics.count; i++)
        if (strcmp(b->metrics.items[i].name, metric.name) == 0)
            return i;
    if (b->metrics.count == PG_MAX_METRICS) {
        pg_error_set(b->err, NULL, 0, "record fewer events", "more than %zu metrics", PG_MAX_METRICS);
        return PG_NONE;
    }
    metric.name = pg_arena_strdup(b->arena, metric.name);
    metric.unit = pg_arena_strdup(b->arena, metric.unit);
    if (!metric.name || !metric.unit || !PG_PUSH(b->arena, &b->values, (struct pg_builder_values){0}) ||
        !PG_PUSH(b->arena, &b->metrics, metric))
        return no_memory(b);
    return (uint32_t)(b->metrics.count - 1);
}

/* Adds `text`, fit to be shown, to the end of b->key, and leaves room for one more byte. A zero byte becomes a blank:
 * PHP has one in the name of each anonymous class, and py-spy can read a name while the program rewrites it. */
static bool append_clean(struct pg_builder *b, struct pg_str text)
{
    if (text.len > PG_MAX_NAME_BYTES)
        return pg_fail(b->err, NULL, 0, "the file is damaged or not a profile; record it again",
                       "a name is longer than %zu bytes", PG_MAX_NAME_BYTES);
    if (!PG_RESERVE(b->arena, &b->key, b->key.count + text.len + 1))
        return pg_fail_memory(b->err);
    char *copy = memcpy(b->key.items + b->key.count, text.ptr, text.len);
    for (char *zero = copy; (zero = memchr(zero, '\0', text.len - (size_t)(zero - copy)));)
        *zero = ' ';
    size_t length = pg_redact(copy, text.len);
    b->redacted |= length < text.len;
    b->key.count += length;
    return true;
}

/* The result lasts until the next call. */
static bool clean(struct pg_builder *b, struct pg_str *text)
{
    b->key.count = 0;
    if (!append_clean(b, *text))
        return false;
    *text = (struct pg_str){b->key.items, b->key.count};
    return true;
}

/* A symbol is interned as "name", or as "name\0module", so that the one copy serves as both strings. */
uint32_t pg_builder_symbol(struct pg_builder *b, struct pg_str name, struct pg_str module)
{
    if (name.len == 0)
        name = PG_STR("[unknown]");
    if (!clean(b, &name))
        return PG_NONE;
    if (module.len > 0) {
        b->key.items[b->key.count++] = '\0';
        if (!append_clean(b, module))
            return PG_NONE;
        module.len = b->key.count - name.len - 1;
    }
    struct pg_str key = {b->key.items, b->key.count};
    uint32_t id = pg_strings_intern(b->arena, &b->symbol_keys, key);
    if (id == PG_NONE)
        return no_memory(b);
    if (id < b->symbols.count)
        return id;
    b->name_bytes += key.len;
    if (b->name_bytes > PG_MAX_ALL_NAMES_BYTES) { /* a table of strings lets a small file pair each with each */
        pg_error_set(b->err, NULL, 0, "the file is damaged or not a profile; record it again",
                     "the names of the functions add up to more than %zu MiB", PG_MAX_ALL_NAMES_BYTES >> 20);
        return PG_NONE;
    }
    const char *copy = b->symbol_keys.list.items[id].ptr;
    struct pg_symbol symbol = {.name = copy, .module = copy + key.len - module.len};
    return PG_PUSH(b->arena, &b->symbols, symbol) ? id : no_memory(b);
}

static const char *keep_file(struct pg_builder *b, struct pg_str cleaned)
{
    uint32_t id = pg_strings_intern(b->arena, &b->files, cleaned);
    if (id != PG_NONE)
        return b->files.list.items[id].ptr;
    no_memory(b);
    return NULL;
}

const char *pg_builder_file(struct pg_builder *b, struct pg_str file)
{
    return clean(b, &file) ? keep_file(b, file) : NULL;
}

bool pg_builder_locate(struct pg_builder *b, uint32_t symbol, struct pg_str file, uint64_t line)
{
    if (symbol == PG_NONE || (file.len > 0 && !clean(b, &file)))
        return false;
    struct pg_symbol *s = &b->symbols.items[symbol];
    if (file.len == 0 || (s->file && !pg_str_is(file, s->file)))
        return true;
    if (!s->file && !(s->file = keep_file(b, file)))
        return false;
    if (line > 0 && line <= UINT32_MAX && (s->line == 0 || line < s->line))
        s->line = (uint32_t)line;
    return true;
}

bool pg_builder_alias(struct pg_builder *b, uint32_t symbol, struct pg_str alias)
{
    if (symbol == PG_NONE || !clean(b, &alias))
        return false;
    struct pg_symbol *s = &b->symbols.items[symbol];
    if (s->alias || alias.len == 0)
        return true;
    s->alias = pg_arena_strndup(b->arena, alias.ptr, alias.len);
    return s->alias || pg_fail_memory(b->err);
}

bool pg_column_extend(struct pg_builder *b, struct pg_column *column, size_t count, double blank)
{
    if (!PG_RESERVE(b->arena, column, count))
        return pg_fail_memory(b->err);
    while (column->count < count)
        column->items[column->count++] = blank;
    return true;
}

static bool check_range(struct pg_builder *b, double value)
{
    return (value >= 0 && value <= PG_MAX_VALUE) ||
           pg_fail(b->err, NULL, 0, "the file is damaged; record it again", "a value is out of range");
}

bool pg_column_add(struct pg_builder *b, struct pg_column *column, uint32_t index, double value, double blank)
{
    if (value < 0)
        return pg_fail(b->err, NULL, 0, "give profgate the two profiles themselves, not their difference",
                       "a value is negative (%g)", value);
    if (!pg_column_extend(b, column, (size_t)index + 1, blank))
        return false;
    column->items[index] = (isnan(column->items[index]) ? 0 : column->items[index]) + value;
    return check_range(b, column->items[index]);
}

bool pg_builder_add_self(struct pg_builder *b, uint32_t symbol, uint32_t metric, double value)
{
    b->per_function = true;
    return symbol != PG_NONE && metric != PG_NONE &&
           pg_column_add(b, &b->values.items[metric].function_self, symbol, value, 0);
}

bool pg_builder_add_inclusive(struct pg_builder *b, uint32_t symbol, uint32_t metric, double value)
{
    b->per_function = true;
    return symbol != PG_NONE && metric != PG_NONE &&
           pg_column_add(b, &b->values.items[metric].function_inclusive, symbol, value, NAN);
}

static bool is_edge(const struct pg_builder *b, uint32_t edge, uint32_t caller, uint32_t callee)
{
    return edge < b->edges.count && b->edges.items[edge].caller == caller && b->edges.items[edge].callee == callee;
}

/* Readers give an edge's metrics together, or all edges in the same order for each metric: both spare a search. */
static uint32_t find_edge(struct pg_builder *b, uint32_t caller, uint32_t callee)
{
    if (is_edge(b, b->last_edge, caller, callee))
        return b->last_edge;
    if (is_edge(b, b->last_edge + 1, caller, callee))
        return b->last_edge + 1;
    uint64_t key = pg_pair_key(caller, callee);
    uint32_t edge = pg_idmap_get(&b->edge_ids, key);
    if (edge != PG_NONE)
        return edge;
    edge = (uint32_t)b->edges.count;
    if (!PG_PUSH(b->arena, &b->edges, (struct pg_edge){caller, callee}) ||
        !pg_idmap_put(b->arena, &b->edge_ids, key, edge))
        return no_memory(b);
    return edge;
}

bool pg_builder_add_edge(struct pg_builder *b, uint32_t caller, uint32_t callee, uint32_t metric, double cost)
{
    b->per_function = true;
    if (caller == PG_NONE || callee == PG_NONE || metric == PG_NONE)
        return false;
    b->last_edge = find_edge(b, caller, callee);
    return b->last_edge != PG_NONE && pg_column_add(b, &b->values.items[metric].edge_cost, b->last_edge, cost, 0);
}

bool pg_builder_warn(struct pg_builder *b, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = pg_arena_vprintf(b->arena, format, args);
    va_end(args);
    if (text)
        text[pg_redact(text, strlen(text))] = '\0';
    return (text && PG_PUSH(b->arena, &b->warnings, text)) || pg_fail_memory(b->err);
}

double pg_column_sum(const struct pg_column *column)
{
    double total = 0;
    for (size_t i = 0; i < column->count; i++)
        total += column->items[i];
    return total;
}

/* Every benchmark gets its node, however quick it is beside the others. */
static bool list_benchmarks(struct pg_builder *b, struct pg_values *values)
{
    for (uint32_t s = 0; s < b->symbols.count; s++)
        if (pg_builder_child(b, PG_ROOT, s) == PG_NONE)
            return false;
    for (size_t m = 0; m < b->metrics.count; m++) {
        double *self = PG_NEW(b->arena, double, b->symbols.count + 1);
        if (!self)
            return pg_fail_memory(b->err);
        for (size_t s = 0; values[m].function_self && s < b->symbols.count; s++)
            self[s + 1] = values[m].function_self[s];
        values[m].stack_self = self;
    }
    return true;
}

static bool finish_functions(struct pg_builder *b, struct pg_profile *profile, struct pg_values *values)
{
    if (b->tree.nodes.count > 1)
        return pg_fail(b->err, NULL, 0, "keep one kind in the file", "stacks are mixed with figures for each function");
    for (size_t m = 0; m < b->metrics.count; m++) {
        struct pg_builder_values *given = &b->values.items[m];
        bool has_inclusive = given->function_inclusive.count > 0;
        bool has_self = given->function_self.count > 0 || !has_inclusive;
        if ((has_self && !pg_column_extend(b, &given->function_self, b->symbols.count + 1, 0)) ||
            (has_inclusive && !pg_column_extend(b, &given->function_inclusive, b->symbols.count, NAN)) ||
            (given->edge_cost.count > 0 && !pg_column_extend(b, &given->edge_cost, b->edges.count, 0)))
            return false;
        values[m] = (struct pg_values){.total = has_self ? pg_column_sum(&given->function_self) : NAN,
                                       .function_self = given->function_self.items,
                                       .function_inclusive = given->function_inclusive.items,
                                       .edge_cost = given->edge_cost.items};
    }
    if (!(profile->results ? list_benchmarks(b, values)
                           : pg_estimate_paths(b->arena, profile, &b->tree, values, b->err)))
        return false;
    uint32_t *stacks = PG_NEW(b->arena, uint32_t, b->tree.nodes.count);
    for (profile->stacks = stacks; stacks && profile->stack_count < b->tree.nodes.count; profile->stack_count++)
        stacks[profile->stack_count] = (uint32_t)profile->stack_count;
    return stacks || pg_fail_memory(b->err);
}

const struct pg_profile *pg_builder_finish(struct pg_builder *b, const char *source, const char *format)
{
    if (b->metrics.count == 0) {
        pg_error_set(b->err, NULL, 0, "check that the profiler ran", "the profile holds no measurements");
        return NULL;
    }
    for (size_t m = 0; m < b->metrics.count; m++)
        if (!check_range(b, b->metrics.items[m].quantum))
            return NULL;
    struct pg_profile *profile = PG_NEW(b->arena, struct pg_profile, 1);
    struct pg_values *values = PG_NEW(b->arena, struct pg_values, b->metrics.count);
    const char *source_copy = pg_arena_strdup(b->arena, source);
    if (!profile || !values || !source_copy) {
        no_memory(b);
        return NULL;
    }
    *profile = (struct pg_profile){.source = source_copy,
                                   .format = format,
                                   .results = pg_results_kind_of(format),
                                   .has_stacks = !b->per_function,
                                   .incomplete = b->incomplete,
                                   .symbols = b->symbols.items,
                                   .symbol_count = b->symbols.count,
                                   .edges = b->edges.items,
                                   .edge_count = b->edges.count,
                                   .metrics = b->metrics.items,
                                   .values = values,
                                   .metric_count = b->metrics.count,
                                   .default_metric = b->default_metric < b->metrics.count ? b->default_metric : 0,
                                   .warnings = b->warnings.items,
                                   .warning_count = b->warnings.count};
    if (!(b->per_function ? finish_functions(b, profile, values) : pg_builder_finish_stacks(b, profile, values)) ||
        !pg_builder_check_depth(b) || !pg_builder_finish_sites(b, profile, values))
        return NULL;
    if (!pg_tree_seal(b->arena, &b->tree)) {
        no_memory(b);
        return NULL;
    }
    pg_arena_free(b->arena, b->symbol_keys.slots);
    pg_arena_free(b->arena, b->symbol_keys.list.items);
    pg_arena_free(b->arena, b->edge_ids.slots);
    profile->nodes = b->tree.nodes.items;
    profile->node_count = b->tree.nodes.count;
    return profile;
}
