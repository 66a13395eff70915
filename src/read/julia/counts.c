/* From the rows of a printout to stacks, or to figures for each function where the rows give no tree. */
#include "read/julia/julia.h"

#include <inttypes.h>
#include <math.h>

/* A row of the tree. Place 0 stands above the roots. */
struct place {
    uint32_t node;
    double overhead;
    double rest; /* its count less those of its children so far */
};

struct counting {
    struct pg_reading *r;
    const struct pg_julia_printout *p;
    uint32_t metric;
    uint32_t *symbols; /* per row */
    double total, idle;

    struct place *places;
    size_t place_count;
    size_t *path, path_length; /* the places from 0 down to the last row */
    double *with_siblings;     /* per row: its count and those of the siblings after it */
    size_t guessed;
};

static bool find_symbols(struct counting *c)
{
    c->symbols = PG_NEW(c->r->scratch, uint32_t, c->p->rows.count);
    if (!c->symbols)
        return pg_fail_memory(c->r->err);
    for (size_t i = 0; i < c->p->rows.count; i++) {
        const struct pg_julia_row *row = &c->p->rows.items[i];
        c->symbols[i] = pg_builder_symbol(c->r->out, row->name, row->file);
        if (!pg_builder_locate(c->r->out, c->symbols[i], row->file, row->line)) {
            pg_error_locate(c->r->err, c->r->in->name, row->input_line);
            return false;
        }
        c->idle += pg_str_is(row->name, "poptask") ? (double)row->overhead : 0;
    }
    return true;
}

/* Without indentation, the rows of a function can be added up only if none can lie below another. A row's subtree
 * certainly ends at the next larger count. */
static bool forget_nested(struct counting *c, double *inclusive)
{
    const struct pg_julia_row *rows = c->p->rows.items;
    size_t count = c->p->rows.count, *larger = PG_NEW(c->r->scratch, size_t, count);
    size_t *next_row = PG_NEW(c->r->scratch, size_t, c->r->out->symbols.count);
    if (!larger || !next_row)
        return pg_fail_memory(c->r->err);
    for (size_t i = count; i-- > 0;) {
        larger[i] = i + 1;
        while (larger[i] < count && rows[larger[i]].count <= rows[i].count)
            larger[i] = larger[larger[i]];
        uint32_t symbol = c->symbols[i];
        if (next_row[symbol] > 0 && next_row[symbol] < larger[i])
            inclusive[symbol] = NAN;
        next_row[symbol] = i;
    }
    return true;
}

static bool add_functions(struct counting *c)
{
    struct pg_builder *b = c->r->out;
    const struct pg_julia_printout *p = c->p;
    double *inclusive = PG_NEW(c->r->scratch, double, b->symbols.count);
    if (!inclusive)
        return pg_fail_memory(c->r->err);
    for (size_t i = 0; i < p->rows.count; i++) {
        inclusive[c->symbols[i]] += (double)p->rows.items[i].count;
        c->total += (double)p->rows.items[i].overhead;
        if (p->has_overhead && !pg_builder_add_self(b, c->symbols[i], c->metric, (double)p->rows.items[i].overhead))
            return false;
    }
    if (!p->flat && !forget_nested(c, inclusive))
        return false;
    size_t known = 0;
    for (uint32_t s = 0; s < b->symbols.count; s++) {
        if (isnan(inclusive[s]))
            continue;
        known++;
        if (!pg_builder_add_inclusive(b, s, c->metric, p->has_overhead ? fmin(inclusive[s], c->total) : inclusive[s]))
            return false;
    }
    if (known == 0 && !p->has_overhead)
        return pg_fail(c->r->err, c->r->in->name, 0, "use the file as Julia wrote it",
                       "the tree has lost its indentation, and no function's count is certain");
    const char *unknown = p->has_overhead ? "call paths" : "call paths, self counts and the total";
    if (p->flat)
        return pg_builder_warn(b,
                               "a flat table leaves %s unknown, and a function that is on a stack twice can count "
                               "twice in its inclusive value; print with format = :tree",
                               unknown);
    return pg_builder_warn(b,
                           "the tree has lost its indentation, so %s are unknown; inclusive counts are certain for %zu "
                           "of %zu functions; use the file as Julia wrote it",
                           unknown, known, b->symbols.count);
}

static bool sum_siblings(struct counting *c)
{
    const struct pg_julia_row *rows = c->p->rows.items;
    size_t *later = PG_NEW(c->r->scratch, size_t, c->p->rows.count), count = 0;
    c->with_siblings = PG_NEW(c->r->scratch, double, c->p->rows.count);
    if (!later || !c->with_siblings)
        return false;
    for (size_t i = c->p->rows.count; i-- > 0;) {
        c->with_siblings[i] = (double)rows[i].count;
        if (rows[i].adrift)
            continue;
        while (count > 0 && rows[later[count - 1]].depth > rows[i].depth)
            count--;
        if (count > 0 && rows[later[count - 1]].depth == rows[i].depth)
            c->with_siblings[i] += c->with_siblings[later[--count]];
        later[count++] = i;
    }
    return true;
}

static bool has_room(const struct counting *c, uint64_t depth, double count)
{
    return depth < c->path_length && c->places[c->path[depth]].rest >= count;
}

/* Julia 1.0 prints an unknown frame at the margin, but always after its siblings. So either it leads down to row
 * `next`, the next with a known depth, or it is a leaf that lies deeper than that row. The counts mostly tell. */
static uint64_t depth_of_unknown(struct counting *c, size_t index, size_t next)
{
    double count = (double)c->p->rows.items[index].count;
    bool last = next == c->p->rows.count;
    uint64_t next_depth = last ? 0 : c->p->rows.items[next].depth, steps = next - index;
    bool leads =
        !last && next_depth >= steps && has_room(c, next_depth - steps, count) && c->with_siblings[index + 1] <= count;
    bool may_be_leaf = last || has_room(c, next_depth, c->with_siblings[next]);
    uint64_t depth = leads ? next_depth - steps : 0;
    size_t fits = leads;
    for (uint64_t at = c->path_length; may_be_leaf && fits < 2 && at-- > next_depth + !last;)
        if (has_room(c, at, count) && fits++ == 0)
            depth = at;
    c->guessed += fits != 1;
    return depth;
}

static bool place_row(struct counting *c, size_t index, uint64_t depth)
{
    const struct pg_julia_row *row = &c->p->rows.items[index];
    if (depth >= c->path_length)
        return pg_julia_malformed(c->r, row->input_line, "the row is indented as if its caller's row were missing");
    if (!c->p->has_overhead && !has_room(c, depth, (double)row->count))
        return pg_julia_malformed(c->r, row->input_line, "the row has more samples than its caller has left");
    size_t parent = c->path[depth];
    uint32_t node = pg_builder_child(c->r->out, c->places[parent].node, c->symbols[index]);
    c->places[parent].rest -= (double)row->count;
    c->total += depth == 0 ? (double)row->count : 0;
    c->path_length = depth + 1;
    c->path[c->path_length++] = c->place_count;
    c->places[c->place_count++] = (struct place){node, (double)row->overhead, (double)row->count};
    return node != PG_NONE;
}

static bool place_rows(struct counting *c)
{
    const struct pg_julia_row *rows = c->p->rows.items;
    size_t count = c->p->rows.count;
    c->places = PG_NEW(c->r->scratch, struct place, count + 1);
    c->path = PG_NEW(c->r->scratch, size_t, count + 1);
    if (!c->places || !c->path || !sum_siblings(c))
        return pg_fail_memory(c->r->err);
    c->places[0] = (struct place){.node = PG_ROOT, .rest = INFINITY};
    c->place_count = c->path_length = 1;
    for (size_t i = 0, next = 0; i < count; i++) {
        while (next < count && (next < i || rows[next].adrift))
            next++;
        if (!place_row(c, i, rows[i].adrift ? depth_of_unknown(c, i, next) : rows[i].depth))
            return false;
    }
    return c->guessed == 0 ||
           pg_builder_warn(c->r->out,
                           "Julia 1.0 prints unknown frames without their depth, and %zu fit in more than one place; "
                           "print without C = true",
                           c->guessed);
}

/* A row's self count is what its children leave. The Overhead column says the same, except that it misses one
 * sample in each table. Where they differ by more, Overhead is right: either rows were pruned, or recur = :flat
 * folded recursion, which lets children outgrow their parent. */
static bool add_stacks(struct counting *c)
{
    struct pg_builder *b = c->r->out;
    double missing = 0, overhead = 0;
    bool folded = false;
    for (size_t i = 1; c->p->has_overhead && i < c->place_count; i++) {
        missing += c->places[i].rest - c->places[i].overhead;
        overhead += c->places[i].overhead;
        folded |= c->places[i].rest < c->places[i].overhead;
    }
    if (overhead > c->total)
        return pg_fail(c->r->err, c->r->in->name, 0, "use the file as Julia wrote it",
                       "the Overhead column adds up to %.0f, but the roots to only %.0f", overhead, c->total);
    bool pruned = !folded && missing > (double)c->p->tables;
    uint32_t filler = pruned ? pg_builder_symbol(b, PG_STR("[pruned]"), PG_STR("")) : PG_NONE;
    for (size_t i = 1; i < c->place_count; i++) {
        const struct place *place = &c->places[i];
        double self = folded || pruned ? place->overhead : place->rest;
        if (!pg_builder_add(b, place->node, c->metric, self) ||
            (pruned && place->rest > self &&
             !pg_builder_add(b, pg_builder_child(b, place->node, filler), c->metric, place->rest - self)))
            return false;
    }
    if (folded)
        return pg_builder_warn(b, "children outnumber their callers, as with recur = :flat, so only the Overhead "
                                  "column is used and inclusive values can be too low; print without recur");
    return !pruned || pg_builder_warn(b,
                                      "%.0f of %.0f samples lie in rows that are not shown, and count as [pruned]; "
                                      "print without mincount, maxdepth and noisefloor",
                                      missing, c->total);
}

static bool has_tree(const struct pg_julia_printout *p)
{
    bool indented = p->has_overhead || p->rows.count == 1, squeezed = false;
    for (size_t i = 0; i < p->rows.count; i++) {
        indented |= p->rows.items[i].indent != p->rows.items[0].indent;
        squeezed |= p->rows.items[i].squeezed;
    }
    return !p->flat && indented && !squeezed;
}

/* A page may indent a whole tree of the older style. */
static void remove_margin(struct pg_julia_printout *p)
{
    uint64_t margin = p->has_overhead ? 0 : UINT64_MAX;
    for (size_t i = 0; i < p->rows.count; i++)
        if (p->rows.items[i].depth < margin)
            margin = p->rows.items[i].depth;
    for (size_t i = 0; i < p->rows.count; i++)
        p->rows.items[i].depth -= margin;
}

static bool check_total(struct counting *c)
{
    uint64_t snapshots = c->p->snapshots;
    if (snapshots > 0 && c->total > (double)snapshots)
        return pg_fail(c->r->err, c->r->in->name, 0, "keep one printout in the file, as Julia wrote it",
                       "the rows add up to %.0f samples, but only %" PRIu64 " were taken", c->total, snapshots);
    if (c->total * 2 < (double)snapshots &&
        !pg_builder_warn(c->r->out,
                         "only %.0f of %" PRIu64 " snapshots have a row; print with C = true and no mincount to see "
                         "the others",
                         c->total, snapshots))
        return false;
    return c->idle * 4 <= c->total ||
           pg_builder_warn(c->r->out,
                           "%.0f of %.0f samples are idle threads in poptask, which grows whenever anything else "
                           "does; run serial code with julia --threads=1,0",
                           c->idle, c->total);
}

bool pg_julia_add_counts(struct pg_reading *r, struct pg_julia_printout *p)
{
    struct counting c = {.r = r, .p = p, .metric = pg_builder_metric(r->out, PG_METRIC_SAMPLES(1))};
    if (c.metric == PG_NONE || p->rows.count == 0)
        return c.metric != PG_NONE;
    remove_margin(p);
    return find_symbols(&c) && (has_tree(p) ? place_rows(&c) && add_stacks(&c) : add_functions(&c)) && check_total(&c);
}
