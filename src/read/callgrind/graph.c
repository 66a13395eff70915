/* Inclusive costs, with recursion counted once.
 *
 * A function's own cost plus that of its calls counts work twice if the function is on the stack twice. Valgrind
 * names the inner activations apart, so leaving those out gives the exact figure. For other writers the figure of a
 * function in a cycle is what it certainly cost: the calls that enter the cycle through it, or its own work and the
 * calls that leave the cycle, whichever is more. */
#include "read/callgrind/graph.h"

#include "read/callgrind/names.h"

#include <math.h>

struct figures {
    double self;
    double outermost; /* self and calls, of the pieces that are not nested */
    double entering, leaving;
    double cycle; /* all that the cycle cost, kept at its leader */
    double inclusive;
};

struct build {
    const struct pg_callgrind_graph *graph;
    struct pg_builder *out;
    struct pg_arena *scratch;
    const struct pg_callgrind_owner *owners;
    uint32_t *leader; /* per symbol: the same for all in one cycle */
    bool *in_cycle;   /* per leader: it has company */
    bool marked;      /* all recursion shows in the names */
    struct figures *figures;
};

/* The calls of each symbol as linked lists, which a search uses up. */
struct links {
    uint32_t *first, *next, *target;
};

static bool make_links(const struct build *b, bool backwards, struct links *links)
{
    links->first = PG_NEW(b->scratch, uint32_t, b->out->symbols.count);
    links->next = PG_NEW(b->scratch, uint32_t, b->graph->calls.count + 1);
    links->target = PG_NEW(b->scratch, uint32_t, b->graph->calls.count + 1);
    if (!links->first || !links->next || !links->target)
        return false;
    for (uint32_t i = 1; i <= b->graph->calls.count; i++) {
        struct pg_callgrind_call call = b->graph->calls.items[i - 1];
        uint32_t from = b->owners[backwards ? call.callee : call.caller].symbol;
        links->target[i] = b->owners[backwards ? call.caller : call.callee].symbol;
        links->next[i] = links->first[from];
        links->first[from] = i;
    }
    return true;
}

struct search {
    struct links links;
    uint32_t *stack, *finished, *reached_from; /* the last is PG_NONE until a symbol is reached */
    size_t finished_count;
};

static bool start_search(const struct build *b, bool backwards, struct search *search)
{
    size_t count = b->out->symbols.count;
    *search = (struct search){.stack = PG_NEW(b->scratch, uint32_t, count),
                              .finished = PG_NEW(b->scratch, uint32_t, count),
                              .reached_from = PG_NEW(b->scratch, uint32_t, count)};
    if (!search->stack || !search->finished || !search->reached_from)
        return false;
    memset(search->reached_from, 0xFF, count * sizeof *search->reached_from);
    return make_links(b, backwards, &search->links);
}

static void search_from(struct search *s, uint32_t start)
{
    if (s->reached_from[start] != PG_NONE)
        return;
    s->reached_from[start] = s->stack[0] = start;
    for (size_t depth = 1; depth > 0;) {
        uint32_t *link = &s->links.first[s->stack[depth - 1]];
        if (*link == 0) {
            s->finished[s->finished_count++] = s->stack[--depth];
            continue;
        }
        uint32_t target = s->links.target[*link];
        *link = s->links.next[*link];
        if (s->reached_from[target] == PG_NONE) {
            s->reached_from[target] = start;
            s->stack[depth++] = target;
        }
    }
}

/* Kosaraju's algorithm. */
static bool find_cycles(struct build *b)
{
    size_t count = b->out->symbols.count;
    struct search forwards, backwards;
    b->in_cycle = PG_NEW(b->scratch, bool, count);
    if (!b->in_cycle || !start_search(b, false, &forwards) || !start_search(b, true, &backwards))
        return false;
    for (uint32_t s = 0; s < count; s++)
        search_from(&forwards, s);
    for (size_t i = count; i-- > 0;)
        search_from(&backwards, forwards.finished[i]);
    b->leader = backwards.reached_from;
    for (uint32_t s = 0; s < count; s++)
        b->in_cycle[b->leader[s]] |= b->leader[s] != s;
    return true;
}

static double value_at(const struct pg_column *column, size_t index)
{
    return index < column->count ? column->items[index] : 0;
}

/* Returns the total. */
static double gather(const struct build *b, const struct pg_callgrind_costs *costs)
{
    double total = 0;
    memset(b->figures, 0, b->out->symbols.count * sizeof *b->figures);
    for (size_t i = 0; i < costs->self.count; i++) {
        uint32_t symbol = b->owners[i].symbol;
        double cost = costs->self.items[i];
        b->figures[symbol].self += cost;
        b->figures[symbol].outermost += b->owners[i].nested ? 0 : cost;
        b->figures[b->leader[symbol]].cycle += cost;
        total += cost;
    }
    for (size_t i = 0; i < costs->call.count; i++) {
        struct pg_callgrind_owner from = b->owners[b->graph->calls.items[i].caller];
        uint32_t to = b->owners[b->graph->calls.items[i].callee].symbol;
        double cost = costs->call.items[i];
        b->figures[from.symbol].outermost += from.nested ? 0 : cost;
        if (b->leader[from.symbol] == b->leader[to])
            continue;
        b->figures[from.symbol].leaving += cost;
        b->figures[b->leader[from.symbol]].cycle += cost;
        b->figures[to].entering += cost;
    }
    return total;
}

static double inclusive_of(const struct build *b, uint32_t symbol)
{
    const struct figures *f = &b->figures[symbol];
    double own = f->self + f->leaving, cycle = b->figures[b->leader[symbol]].cycle;
    if (!b->in_cycle[b->leader[symbol]])
        return own;
    if (b->marked && f->outermost <= cycle)
        return fmax(own, f->outermost);
    return fmax(own, fmin(f->entering, cycle));
}

static bool add_event(const struct build *b, uint32_t metric)
{
    const struct pg_callgrind_costs *costs = &b->graph->costs[metric];
    double total = gather(b, costs);
    for (uint32_t s = 0; s < b->out->symbols.count; s++) {
        b->figures[s].inclusive = fmin(inclusive_of(b, s), total);
        if (!pg_builder_add_self(b->out, s, metric, b->figures[s].self * costs->scale) ||
            (b->graph->calls.count > 0 &&
             !pg_builder_add_inclusive(b->out, s, metric, b->figures[s].inclusive * costs->scale)))
            return false;
    }
    for (size_t i = 0; i < b->graph->calls.count; i++) {
        struct pg_callgrind_call call = b->graph->calls.items[i];
        struct pg_callgrind_owner from = b->owners[call.caller], to = b->owners[call.callee];
        bool again = to.nested || from.symbol == to.symbol; /* an outer call already holds the cost */
        double cost = again ? 0 : fmin(value_at(&costs->call, i), b->figures[to.symbol].inclusive);
        if (!pg_builder_add_edge(b->out, from.symbol, to.symbol, metric, cost * costs->scale))
            return false;
    }
    return true;
}

static bool add_counts(const struct build *b)
{
    uint32_t metric = pg_builder_metric(b->out, PG_METRIC_CALLS);
    for (size_t i = 0; i < b->graph->calls.count; i++) {
        struct pg_callgrind_call call = b->graph->calls.items[i];
        uint32_t callee = b->owners[call.callee].symbol;
        if (!pg_builder_add_self(b->out, callee, metric, call.count) ||
            !pg_builder_add_edge(b->out, b->owners[call.caller].symbol, callee, metric, call.count))
            return false;
    }
    return true;
}

/* A call that leads back to its caller is left out: it holds the cost of the function's other lines again. */
static bool add_lines(const struct build *b)
{
    const struct pg_callgrind_graph *graph = b->graph;
    const char **files = PG_NEW(b->scratch, const char *, graph->strings.list.count);
    if (!files)
        return pg_fail_memory(b->out->err);
    for (size_t i = 0; i < graph->lines.count; i++) {
        struct pg_callgrind_line line = graph->lines.items[i];
        struct pg_str file = graph->strings.list.items[line.file];
        uint32_t symbol = b->owners[line.piece].symbol;
        bool is_call = line.callee != PG_NONE;
        if (!pg_callgrind_is_known(file) || (is_call && b->leader[b->owners[line.callee].symbol] == b->leader[symbol]))
            continue;
        if (!files[line.file] && !(files[line.file] = pg_builder_file(b->out, file)))
            return false;
        uint32_t site = pg_builder_site(b->out, (struct pg_site){symbol, line.line, files[line.file], NULL});
        if (site == PG_NONE)
            return false;
        for (uint32_t metric = 0; metric < b->out->metrics.count; metric++) {
            double cost = value_at(&graph->costs[metric].line, i) * graph->costs[metric].scale;
            if (cost > 0 && !pg_builder_add_site(b->out, site, metric,
                                                 (struct pg_site_cost){is_call ? 0 : cost, is_call ? cost : 0}))
                return false;
        }
    }
    return true;
}

/* With --separate-recs=1 Valgrind marks nothing, which shows when an outermost piece calls itself. */
static bool is_recursion_marked(const struct build *b)
{
    for (size_t i = 0; i < b->graph->calls.count; i++) {
        struct pg_callgrind_call call = b->graph->calls.items[i];
        if (call.caller == call.callee && !b->owners[call.callee].nested)
            return false;
    }
    return b->graph->marks_recursion;
}

bool pg_callgrind_build(const struct pg_callgrind_graph *graph, struct pg_builder *out, struct pg_arena *scratch)
{
    struct build b = {.graph = graph, .out = out, .scratch = scratch};
    b.owners = pg_callgrind_find_owners(graph, out, scratch);
    if (!b.owners)
        return false;
    b.figures = PG_NEW(scratch, struct figures, out->symbols.count);
    if (!b.figures || !find_cycles(&b))
        return pg_fail_memory(out->err);
    b.marked = is_recursion_marked(&b);
    for (uint32_t metric = 0; metric < out->metrics.count; metric++)
        if (!add_event(&b, metric))
            return false;
    return (graph->lines.count == 0 || add_lines(&b)) && (graph->calls.count == 0 || add_counts(&b));
}
