#include "runs/likeness.h"

#include "diff/names/names.h"

#include <math.h>

/* A function is lacking if the other run has under a twentieth of its share. Only a function with a share of 1% and
 * 20 samples counts, since chance can take a smaller one out of a run. */
static const double TRACE = 0.05, LEAST_SHARE = 0.01, LEAST_SAMPLES = 20;
static const double ASSUMED_SAMPLES = 100; /* where the file does not say */

/* Shares of the run. `whole` is with callees, on the heaviest path: a lower bound that recursion cannot inflate. */
struct pg_sketch_function {
    uint32_t name;
    double self, whole;
};

static int by_name(const void *left, const void *right)
{
    const struct pg_sketch_function *a = left, *b = right;
    return (a->name > b->name) - (a->name < b->name);
}

static void add_up(const struct pg_profile *run, const struct pg_values *values, double *below,
                   struct pg_sketch_function *functions)
{
    for (size_t s = 0; s < run->stack_count; s++) {
        below[run->stacks[s]] = values->stack_self[s] / values->total;
        if (run->stacks[s] != PG_ROOT)
            functions[pg_stack_leaf(run, s)].self += below[run->stacks[s]];
    }
    for (size_t n = run->node_count; n-- > 1;) {
        struct pg_sketch_function *function = &functions[run->nodes[n].symbol];
        below[run->nodes[n].parent] += below[n];
        function->whole = below[n] > function->whole ? below[n] : function->whole;
    }
}

static const uint32_t NO_SYMBOL = PG_NONE - 1;

/* PG_NONE when memory runs out. */
static uint32_t name_of(struct pg_arena *arena, struct pg_sketch_names *names, const struct pg_symbol *symbol,
                        const char *format)
{
    uint64_t spelling = pg_hash(symbol->name, strlen(symbol->name), pg_hash(symbol->module, strlen(symbol->module), 0));
    uint32_t id = pg_idmap_get(&names->by_spelling, spelling);
    struct pg_stable_name stable;
    if (id != PG_NONE || !pg_stable_name(arena, symbol, format, &stable))
        return id;
    id = stable.unknown ? NO_SYMBOL : pg_strings_intern(arena, &names->stable, pg_str_of(stable.name));
    return id != PG_NONE && pg_idmap_put(arena, &names->by_spelling, spelling, id) ? id : PG_NONE;
}

static bool list_functions(struct pg_arena *arena, struct pg_sketch_names *names, struct pg_arena *scratch,
                           const struct pg_profile *run, struct pg_sketch *sketch)
{
    double *below = PG_NEW(scratch, double, run->node_count);
    struct pg_sketch_function *functions = PG_NEW(scratch, struct pg_sketch_function, run->symbol_count);
    if (!below || !functions)
        return false;
    add_up(run, &run->values[run->default_metric], below, functions);
    for (size_t s = 0; s < run->symbol_count; s++) {
        struct pg_sketch_function function = functions[s];
        function.whole = fmax(function.whole, function.self);
        if (function.whole < TRACE * LEAST_SHARE)
            continue;
        function.name = name_of(arena, names, &run->symbols[s], run->format);
        if (function.name == PG_NONE || (function.name != NO_SYMBOL && !PG_PUSH(arena, &sketch->functions, function)))
            return false;
    }
    return true;
}

static void join_namesakes(struct pg_sketch *sketch)
{
    struct pg_sketch_function *functions = sketch->functions.items;
    size_t kept = 0;
    pg_sort(functions, sketch->functions.count, sizeof *functions, by_name);
    for (size_t i = 0; i < sketch->functions.count; i++) {
        if (kept == 0 || functions[kept - 1].name != functions[i].name) {
            functions[kept++] = functions[i];
            continue;
        }
        functions[kept - 1].self += functions[i].self;
        functions[kept - 1].whole = fmax(fmax(functions[kept - 1].whole, functions[i].whole), functions[kept - 1].self);
    }
    sketch->functions.count = kept;
}

bool pg_sketch_of(struct pg_arena *arena, struct pg_sketch_names *names, const struct pg_profile *run,
                  struct pg_sketch *sketch)
{
    const struct pg_metric *metric = &run->metrics[run->default_metric];
    const struct pg_values *values = &run->values[run->default_metric];
    *sketch = (struct pg_sketch){.total = values->total, .samples = INFINITY};
    if (!values->stack_self || !(values->total > 0))
        return true;
    sketch->metric = metric;
    if (metric->noise == PG_NOISE_SAMPLED)
        sketch->samples = metric->quantum > 0 ? values->total / metric->quantum : ASSUMED_SAMPLES;
    struct pg_arena scratch = {0};
    bool ok = list_functions(arena, names, &scratch, run, sketch);
    pg_arena_release(&scratch);
    join_namesakes(sketch);
    return ok;
}

/* The share of `a`, at least, that lies in or below functions which `b` lacks. */
static double own_share(const struct pg_sketch *a, const struct pg_sketch *b)
{
    double least = fmax(LEAST_SHARE, LEAST_SAMPLES / fmin(a->samples, b->samples)), selves = 0, largest = 0;
    for (size_t i = 0, j = 0; i < a->functions.count; i++) {
        struct pg_sketch_function function = a->functions.items[i];
        while (j < b->functions.count && b->functions.items[j].name < function.name)
            j++;
        bool there = j < b->functions.count && b->functions.items[j].name == function.name;
        if (function.whole < least || (there && b->functions.items[j].whole >= TRACE * function.whole))
            continue;
        selves += function.self;
        largest = fmax(largest, function.whole);
    }
    return fmax(selves, largest);
}

/* Both must have code of their own: a cold cache, or a function that was inlined, adds some to one run only. */
bool pg_are_unlike(const struct pg_sketch *a, const struct pg_sketch *b, struct pg_unlikeness bar)
{
    if (!a->metric || !b->metric || strcmp(a->metric->name, b->metric->name) != 0)
        return false;
    double ratio = a->metric->noise == PG_NOISE_EXACT ? bar.exact_ratio
                   : a->metric->clocked               ? bar.clocked_ratio
                                                      : INFINITY;
    bool counted = fmin(a->samples, b->samples) >= LEAST_SAMPLES;
    return (counted && fmax(a->total, b->total) > ratio * fmin(a->total, b->total)) ||
           (own_share(a, b) >= bar.share && own_share(b, a) >= bar.share);
}
