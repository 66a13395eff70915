#include "diff/measure/measure.h"

#include "base/parallel.h"
#include "diff/measure/entries.h"

#include <math.h>

struct measurer {
    struct pg_arena *arena, *scratch;
    const struct pg_figures *figures;
    const struct pg_reconcile_options *options;
    const struct pg_common_tree *tree;
    struct pg_measure *m;
    struct pg_placed_runs runs;
    bool has_self, has_inclusive;
    struct pg_cost *below; /* per frame: inclusive, as measured */
    uint32_t *depths;      /* per frame */
};

static double size_of(struct pg_cost cost)
{
    return (cost.base + cost.head) / 2;
}

static void add_cost(struct pg_cost *sum, struct pg_cost cost)
{
    sum->base += cost.base;
    sum->head += cost.head;
}

/* Finds or adds the two quantities of the frame's function and tag. PG_NONE when memory runs out. */
static uint32_t whole_of(struct measurer *k, uint32_t frame, uint32_t *untagged, struct pg_idmap *tagged)
{
    uint32_t symbol = k->tree->frames[frame].symbol, tag = k->tree->tags[frame];
    uint32_t id = tag == 0 ? untagged[symbol] : pg_idmap_get(tagged, pg_pair_key(symbol, tag));
    if (id != PG_NONE)
        return id;
    id = (uint32_t)k->m->quantities.count;
    struct pg_quantity q = {PG_INCLUSIVE, k->tree->functions[symbol].function, tag, id,
                            .is_new = k->tree->functions[symbol].status == PG_ADDED};
    if (tag == 0)
        untagged[symbol] = untagged[symbol == PG_SYMBOL_ROOT ? PG_SYMBOL_SMALL : symbol] = id;
    bool ok = (tag == 0 || pg_idmap_put(k->scratch, tagged, pg_pair_key(symbol, tag), id)) &&
              PG_PUSH(k->arena, &k->m->quantities, q);
    q.kind = PG_OWN;
    return ok && PG_PUSH(k->arena, &k->m->quantities, q) ? id : PG_NONE;
}

static bool list_functions(struct measurer *k)
{
    const struct pg_common_tree *tree = k->tree;
    struct pg_node *nodes = PG_NEW(k->scratch, struct pg_node, tree->frame_count);
    uint32_t *untagged = PG_NEW(k->scratch, uint32_t, tree->function_count);
    struct pg_idmap tagged = {0};
    if (!nodes || !untagged)
        return false;
    memset(untagged, 0xFF, tree->function_count * sizeof *untagged);
    for (uint32_t f = 0; f < tree->frame_count; f++) {
        nodes[f] = (struct pg_node){tree->frames[f].parent, whole_of(k, f, untagged, &tagged)};
        k->depths[f] = f == PG_ROOT ? 0 : k->depths[nodes[f].parent] + 1;
        if (nodes[f].symbol == PG_NONE)
            return false;
    }
    const bool *outermost = tagged.count == 0
                                ? tree->outermost
                                : pg_find_outermost(k->scratch, nodes, tree->frame_count, k->m->quantities.count);
    for (size_t f = tree->frame_count; outermost && f-- > 0;) {
        struct pg_cost own = f < tree->measured_count ? tree->own[f] : (struct pg_cost){0};
        struct pg_quantity *whole = &k->m->quantities.items[nodes[f].symbol];
        bool counts = f == PG_ROOT || (outermost[f] && nodes[f].symbol != PG_TOTAL);
        k->m->frames[f] = (struct pg_measured_frame){nodes[f].symbol, PG_NONE, .outermost = counts};
        add_cost(&k->below[f], own);
        add_cost(&whole[PG_OWN].measured, own);
        if (counts)
            add_cost(&whole->measured, k->below[f]);
        if (f != PG_ROOT)
            add_cost(&k->below[nodes[f].parent], k->below[f]);
    }
    return outermost != NULL;
}

static bool is_large(const struct measurer *k, const struct pg_quantity *q, double size)
{
    double share = k->options->tags.least_share[q->tag],
           samples = size * (double)(k->m->design.base + k->m->design.head);
    return 2 * size >= fmin(share, PG_NOTABLE_SHARE) * k->tree->total && size > 0 && q->function != PG_NONE &&
           (q->tag != 0 || samples >= PG_TELLING_SAMPLES * k->options->sample);
}

static double novelty(double overlap, double size, double other_size)
{
    return size > 0 && other_size > 0 ? pg_test_novelty(overlap / sqrt(size * other_size)) : 1;
}

/* A function's closest relative is its main caller, and that of its own code is the function. */
static bool describe_functions(struct measurer *k)
{
    struct pg_quantity *quantities = k->m->quantities.items;
    uint32_t *heaviest = PG_NEW(k->scratch, uint32_t, k->m->quantities.count);
    for (uint32_t f = 1; heaviest && f < k->tree->frame_count; f++) {
        uint32_t *best = &heaviest[k->m->frames[f].whole];
        *best = *best == PG_ROOT || (float)size_of(k->below[f]) > (float)size_of(k->below[*best]) ? f : *best;
    }
    for (size_t id = 2; heaviest && id < k->m->quantities.count; id += 2) {
        struct pg_quantity *q = &quantities[id];
        uint32_t frame = heaviest[id], caller = k->m->frames[k->tree->frames[frame].parent].whole;
        double size = size_of(q->measured), own = size_of(q[PG_OWN].measured);
        q->depth = k->depths[frame];
        q->novelty =
            caller == PG_TOTAL ? 1 : novelty(size_of(k->below[frame]), size, size_of(quantities[caller].measured));
        q[PG_OWN].depth = q->depth + 1;
        q[PG_OWN].novelty = k->has_inclusive ? novelty(own, own, size) : 1;
    }
    return heaviest != NULL;
}

/* How deep a recursion goes varies, so no path is followed into one. */
static bool list_paths(struct measurer *k)
{
    bool *recursive = PG_NEW(k->scratch, bool, k->tree->frame_count);
    for (size_t f = 1; recursive && f < k->tree->measured_count; f++) {
        struct pg_measured_frame *frame = &k->m->frames[f];
        const struct pg_quantity *of_whole = &k->m->quantities.items[frame->whole];
        uint32_t parent = k->tree->frames[f].parent;
        double size = size_of(k->below[f]), whole = size_of(of_whole->measured);
        recursive[f] = recursive[parent] | !frame->outermost;
        if (!is_large(k, of_whole, size) || recursive[f] || size > PG_NEARLY_ALL * whole)
            continue;
        struct pg_quantity q = *of_whole;
        q.measured = k->below[f];
        q.kind = PG_PATH;
        q.depth = k->depths[f];
        q.novelty = novelty(size, size, fmin(size_of(k->below[parent]), whole));
        frame->path = (uint32_t)k->m->quantities.count;
        if (!PG_PUSH(k->arena, &k->m->quantities, q))
            return false;
    }
    return recursive != NULL;
}

static bool group_frames(struct measurer *k)
{
    struct pg_measure *m = k->m;
    size_t count = k->tree->frame_count;
    uint32_t *keys = k->depths; /* which have done their work */
    for (size_t f = 0; f < count; f++)
        keys[f] = m->frames[f].whole;
    if (!pg_groups_of(k->arena, keys, count, m->quantities.count, &m->frames_of_whole))
        return false;
    for (size_t f = 0; f < count; f++)
        keys[f] = m->frames[f].path;
    return pg_groups_of(k->arena, keys, count, m->quantities.count, &m->frames_of_path);
}

/* Entries and quantities do not depend on each other. */
static bool list_in_parallel(void *measurer, size_t job, struct pg_arena *arena, struct pg_error *err)
{
    struct measurer k = *(const struct measurer *)measurer;
    if (job == 0) {
        k.runs.count = k.has_self ? k.runs.count : 0;
        return pg_list_entries(arena, k.runs, k.m) || pg_fail_memory(err);
    }
    struct pg_arena scratch = {0};
    k.arena = arena;
    k.scratch = &scratch;
    k.below = PG_NEW(&scratch, struct pg_cost, k.tree->frame_count);
    k.depths = PG_NEW(&scratch, uint32_t, k.tree->frame_count);
    bool ok = k.below && k.depths && list_functions(&k) && describe_functions(&k) &&
              (k.m->estimated || list_paths(&k)) && group_frames(&k);
    pg_arena_release(&scratch);
    return ok || pg_fail_memory(err);
}

/* Where paths are estimates, a function's inclusive value is the one that the file states. So the difference from
 * the estimate is added to its row, unless tags have split the function. */
static bool add_stated(struct measurer *k)
{
    const struct pg_alignment *alignment = k->figures->alignment;
    struct pg_measure *m = k->m;
    size_t functions = alignment->function_count;
    double *stated = PG_NEW(k->scratch, double, functions);
    double *estimated = PG_NEW(k->scratch, double, alignment->node_count);
    uint32_t *wholes = PG_NEW(k->scratch, uint32_t, functions);
    if (k->scratch->failed)
        return false;
    for (size_t id = 2; id < m->quantities.count; id += 2)
        wholes[m->quantities.items[id].function] += k->has_self;
    for (const struct pg_placed_run *r = k->runs.items; r < k->runs.items + k->runs.count; r++) {
        memset(stated, 0, functions * sizeof *stated);
        memset(estimated, 0, alignment->node_count * sizeof *estimated);
        struct pg_run_sums sums = {.function_inclusive = stated, .node_inclusive = k->has_self ? estimated : NULL};
        if (!pg_run_add(alignment, r->run, k->figures->metric.name, r->weight, &sums))
            return false;
        for (size_t n = 1; n < alignment->node_count; n++)
            stated[alignment->nodes[n].symbol] -= alignment->outermost[n] ? estimated[n] : 0;
        for (size_t id = 2; id < m->quantities.count; id += 2) {
            struct pg_quantity *q = &m->quantities.items[id];
            double more = wholes[q->function] > 1 || isnan(stated[q->function]) ? 0 : stated[q->function];
            m->matrix[id * m->width + r->place] += more;
            if (r->place < m->design.base)
                q->measured.base += more / (double)m->design.base;
            else if (r->place < m->design.base + m->design.head)
                q->measured.head += more / (double)m->design.head;
        }
    }
    return true;
}

static bool fill_matrix(struct measurer *k)
{
    struct pg_measure *m = k->m;
    struct pg_entry_selection all;
    m->matrix = PG_NEW(k->arena, double, m->quantities.count * m->width);
    if (!m->matrix || !pg_selection_init(k->scratch, m, &all))
        return false;
    all.matrix = m->matrix;
    pg_select_entries(&all, PG_TOTAL, NULL);
    if (m->estimated && k->has_inclusive && !add_stated(k))
        return false;
    struct pg_cost total =
        k->has_self ? m->quantities.items[PG_TOTAL].measured : (struct pg_cost){k->tree->total, k->tree->total};
    m->base_total = total.base;
    for (struct pg_quantity *q = m->quantities.items; q < m->quantities.items + m->quantities.count; q++) {
        q->testable = is_large(k, q, size_of(q->measured)) && (q->kind == PG_OWN || k->has_inclusive);
        q->broad = q->measured.base >= PG_NEARLY_ALL * total.base && q->measured.head >= PG_NEARLY_ALL * total.head;
    }
    return true;
}

static bool has_inclusive(const struct pg_figures *figures, size_t side)
{
    for (size_t f = 0; f < figures->alignment->function_count; f++)
        if (figures->sides[side].function_inclusive[f] > 0)
            return true;
    return false;
}

bool pg_measure(struct pg_arena *arena, const struct pg_figures *figures, const struct pg_reconcile_options *options,
                const struct pg_common_tree *tree, struct pg_design design, struct pg_measure *measure)
{
    struct pg_arena scratch = {0};
    *measure = (struct pg_measure){.tree = tree,
                                   .design = design,
                                   .width = pg_design_width(design),
                                   .estimated = figures->alignment->estimated_paths,
                                   .frames = PG_NEW(arena, struct pg_measured_frame, tree->frame_count)};
    struct measurer k = {arena,
                         &scratch,
                         figures,
                         options,
                         tree,
                         measure,
                         .has_self = figures->sides[0].node_inclusive && figures->sides[options->head].node_inclusive,
                         .has_inclusive = has_inclusive(figures, 0) && has_inclusive(figures, options->head)};
    struct pg_error err;
    bool ok = measure->frames && pg_place_runs(&scratch, figures, options->head, design.days, &k.runs) &&
              pg_parallel(arena, 2, pg_threads_for(tree->frame_count), list_in_parallel, &k, &err) && fill_matrix(&k);
    pg_arena_release(&scratch);
    return ok;
}
