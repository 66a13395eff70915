/* From the tasks of a run to paths: a tag, then a task's function below those of the tasks that started it.
 *
 * A task's time is from its begin to its end, as in chplvis: waiting counts, and nothing is taken off for children.
 * The main task has no records, so its serial code shows only in the clocks and the traffic of the tag itself. */
#include "read/chplvis/chplvis.h"

#include <stdio.h>

static const double MICROSECOND = 1e-6;

enum {
    TIME,
    CALLS,
    FIRST_CLOCK,
    FIRST_TRAFFIC = FIRST_CLOCK + PG_CHPL_CLOCKS,
    COMMS = FIRST_TRAFFIC + PG_CHPL_TRAFFIC
};

/* A generated function, by what stays the same from one build to the next. */
struct construct {
    struct pg_str kind;
    int64_t file, line;
    size_t function;
};

struct building {
    struct pg_reading *r;
    const struct pg_chpl_run *run;
    size_t *ranks;     /* per function */
    uint32_t *symbols; /* per function; PG_NONE until a task runs it */
    uint32_t *nodes;   /* per task; PG_NONE for VisualDebug's own */
    struct pg_idmap tag_nodes;
    size_t timed, untimed;
};

static bool add_metrics(struct pg_builder *b)
{
    const struct pg_metric metrics[] = {
        [TIME] = PG_METRIC_TIME(PG_NOISE_MEASURED, MICROSECOND),
        [CALLS] = PG_METRIC_CALLS,
        [FIRST_CLOCK + PG_CHPL_WALL] = {"wall_time", "seconds", PG_NOISE_MEASURED, true, MICROSECOND},
        [FIRST_CLOCK + PG_CHPL_USER] = {"user_time", "seconds", PG_NOISE_MEASURED, true, MICROSECOND},
        [FIRST_CLOCK + PG_CHPL_SYSTEM] = {"system_time", "seconds", PG_NOISE_MEASURED, true, MICROSECOND},
        [FIRST_TRAFFIC + PG_CHPL_GETS] = {"gets", "count", PG_NOISE_EXACT, false, 0},
        [FIRST_TRAFFIC + PG_CHPL_PUTS] = {"puts", "count", PG_NOISE_EXACT, false, 0},
        [FIRST_TRAFFIC + PG_CHPL_FORKS] = {"forks", "count", PG_NOISE_EXACT, false, 0},
        [FIRST_TRAFFIC + PG_CHPL_BYTES] = {"comm_bytes", "bytes", PG_NOISE_EXACT, false, 0},
        [COMMS] = {"comms", "count", PG_NOISE_EXACT, false, 0},
    };
    for (size_t i = 0; i < PG_COUNT(metrics); i++)
        if (pg_builder_metric(b, metrics[i]) == PG_NONE)
            return false;
    return true;
}

/* "wrapcoforall_fn_chpl37" and "wrapcoforall_fn14" are both a "coforall". */
static struct pg_str kind_of(struct pg_str name)
{
    while (name.len > 0 && pg_is_digit(name.ptr[name.len - 1]))
        name.len--;
    pg_str_cut_suffix(&name, "_chpl");
    if (pg_str_cut_suffix(&name, "_fn"))
        pg_str_cut_prefix(&name, "wrap");
    return name;
}

static int by_file_and_kind(const struct construct *a, const struct construct *b)
{
    if (a->file != b->file)
        return a->file < b->file ? -1 : 1;
    if (a->kind.len != b->kind.len)
        return a->kind.len < b->kind.len ? -1 : 1;
    return memcmp(a->kind.ptr, b->kind.ptr, a->kind.len);
}

static int by_place(const void *left, const void *right)
{
    const struct construct *a = left, *b = right;
    int order = by_file_and_kind(a, b);
    return order ? order : (a->line > b->line) - (a->line < b->line);
}

/* Numbers the lines that hold each kind in each file, from 1. Instances of a generic loop share a line. */
static bool rank_functions(struct building *b)
{
    size_t count = b->run->functions.count;
    struct construct *all = PG_NEW(b->r->scratch, struct construct, count);
    b->ranks = PG_NEW(b->r->scratch, size_t, count);
    b->symbols = PG_NEW(b->r->scratch, uint32_t, count);
    if (!all || !b->ranks || !b->symbols)
        return false;
    for (size_t i = 0; i < count; i++) {
        const struct pg_chpl_function *function = &b->run->functions.items[i];
        all[i] = (struct construct){kind_of(function->name), function->file, function->line, i};
        b->symbols[i] = PG_NONE;
    }
    pg_sort(all, count, sizeof *all, by_place);
    for (size_t i = 0, rank = 0; i < count; i++) {
        rank = i > 0 && by_file_and_kind(&all[i - 1], &all[i]) == 0 ? rank + (all[i - 1].line != all[i].line) : 1;
        b->ranks[all[i].function] = rank;
    }
    return true;
}

static struct pg_str text_of(const struct pg_chpl_run *run, const struct pg_idmap *table, int64_t number)
{
    uint32_t id = pg_idmap_get(table, (uint64_t)number);
    return id == PG_NONE ? PG_STR("") : run->texts.list.items[id];
}

static bool add_symbol(struct building *b, uint32_t index)
{
    const struct pg_chpl_function *function = &b->run->functions.items[index];
    struct pg_str file = text_of(b->run, &b->run->file_texts, function->file), kind = kind_of(function->name);
    uint32_t symbol = b->symbols[index] = pg_builder_symbol(b->r->out, function->name, file);
    if (!pg_builder_locate(b->r->out, symbol, file, function->line > 0 ? (uint64_t)function->line : 0))
        return false;
    const char *alias = pg_arena_printf(b->r->scratch, "%.*s#%zu", (int)kind.len, kind.ptr, b->ranks[index]);
    return alias ? pg_builder_alias(b->r->out, symbol, pg_str_of(alias)) : pg_fail_memory(b->r->err);
}

static uint32_t symbol_of(struct building *b, uint32_t number)
{
    uint32_t index = pg_idmap_get(&b->run->function_ids, number);
    if (index == PG_NONE) {
        pg_error_set(b->r->err, b->r->in->name, 0, "use the files as Chapel wrote them",
                     "a task runs function %u, which no FIDname record of locale 0 names", number);
        return PG_NONE;
    }
    return b->symbols[index] != PG_NONE || add_symbol(b, index) ? b->symbols[index] : PG_NONE;
}

static uint32_t tag_node(struct building *b, int64_t tag)
{
    uint32_t node = pg_idmap_get(&b->tag_nodes, (uint64_t)tag);
    if (node != PG_NONE)
        return node;
    char nameless[32];
    struct pg_str name = tag == PG_CHPL_START ? PG_STR("Start") : text_of(b->run, &b->run->tag_texts, tag);
    if (name.len == 0)
        name = (struct pg_str){nameless, (size_t)snprintf(nameless, sizeof nameless, "tag %lld", (long long)tag)};
    node = pg_builder_child(b->r->out, PG_ROOT, pg_builder_symbol(b->r->out, name, PG_STR("")));
    if (node == PG_NONE || pg_idmap_put(b->r->scratch, &b->tag_nodes, (uint64_t)tag, node))
        return node;
    (void)pg_fail_memory(b->r->err);
    return PG_NONE;
}

static bool add_figures(struct building *b, const struct pg_chpl_task *task, uint32_t node)
{
    struct pg_builder *out = b->r->out;
    for (uint32_t i = 0; i < PG_CHPL_TRAFFIC; i++)
        if (!pg_builder_add(out, node, FIRST_TRAFFIC + i, task->traffic[i]) ||
            (i != PG_CHPL_BYTES && !pg_builder_add(out, node, COMMS, task->traffic[i])))
            return false;
    if (task->function == PG_NONE)
        return true;
    bool timed = task->begin > 0 && task->end >= task->begin;
    b->timed += timed;
    b->untimed += !timed;
    return pg_builder_add(out, node, CALLS, 1) &&
           (!timed || pg_builder_add(out, node, TIME, (double)(task->end - task->begin) * MICROSECOND));
}

static bool add_task(struct building *b, size_t index)
{
    const struct pg_chpl_task *task = &b->run->tasks.items[index];
    bool has_parent = task->parent != PG_NONE;
    b->nodes[index] = PG_NONE;
    if (task->internal || (has_parent && b->nodes[task->parent] == PG_NONE))
        return true;
    bool nested = has_parent && b->run->tasks.items[task->parent].tag == task->tag;
    uint32_t node = nested ? b->nodes[task->parent] : tag_node(b, task->tag);
    if (node != PG_NONE && task->function != PG_NONE)
        node = pg_builder_child(b->r->out, node, symbol_of(b, task->function));
    b->nodes[index] = node;
    return add_figures(b, task, node);
}

static bool warn_of_gaps(struct building *b)
{
    struct pg_builder *out = b->r->out;
    size_t locales = b->run->locales.count;
    out->incomplete = b->run->ended < locales;
    if (out->incomplete &&
        !pg_builder_warn(out,
                         "the run was killed or its log cut off: %zu of %zu locales have no End record; "
                         "let the program reach stopVdebug()",
                         locales - b->run->ended, locales))
        return false;
    if (b->untimed > 0 &&
        !pg_builder_warn(out, "the begin or end of %zu of %zu tasks is not in the log, so they add no time", b->untimed,
                         b->untimed + b->timed))
        return false;
    return b->timed > 0 || pg_builder_warn(out, "no task was timed; serial code shows only in the metrics wall_time, "
                                                "user_time and system_time");
}

bool pg_chpl_add_run(struct pg_reading *r, const struct pg_chpl_run *run)
{
    struct building b = {.r = r, .run = run, .nodes = PG_NEW(r->scratch, uint32_t, run->tasks.count)};
    if (!b.nodes || !rank_functions(&b))
        return pg_fail_memory(r->err);
    if (!add_metrics(r->out))
        return false;
    for (size_t i = 0; i < run->spans.count; i++) {
        const struct pg_chpl_span *span = &run->spans.items[i];
        uint32_t node = tag_node(&b, span->tag);
        for (uint32_t clock = 0; clock < PG_CHPL_CLOCKS; clock++)
            if (!pg_builder_add(r->out, node, FIRST_CLOCK + clock, (double)span->clocks[clock] * MICROSECOND))
                return false;
    }
    for (size_t i = 0; i < run->tasks.count; i++)
        if (!add_task(&b, i))
            return false;
    return warn_of_gaps(&b);
}
