#include "diff/view.h"

#include "diff/align/outermost.h"

#include <math.h>

/* A function is tested from half of this share of the total, or of its limit's if that is less: a smaller one
 * cannot have grown by that much. */
static const double TESTED_SHARE = 0.01;
/* A function that the other side should have shown this many samples of is not missing there by chance. */
static const double TELLING_SAMPLES = 3;
/* A path with more of its function's cost than this is tested as that function. */
static const double NEARLY_ALL_PATHS = 0.9;

struct maker {
    struct pg_arena *arena;
    const struct pg_figures *figures;
    const struct pg_alignment *alignment;
    const struct pg_side_figures *sides[2];
    size_t head;
    const struct pg_compare_options *options;
    const struct pg_setup *setup;
    struct pg_view *view;
    double total;
    bool has_self, has_inclusive;

    double *sizes;          /* per function */
    bool *alone;            /* per function */
    uint32_t *plain_labels; /* per function: its label under limit 0 with no allowance, or 0 */
    struct pg_idmap other_labels;
};

static double size_on(const struct pg_side_figures *side, size_t function)
{
    return fmax(fmax(side->function_inclusive[function], side->function_self[function]), 0); /* skips NAN */
}

static void measure_functions(struct maker *m)
{
    struct pg_design d = m->setup->design;
    m->has_self = m->sides[0]->node_inclusive && m->sides[1]->node_inclusive;
    m->total = m->has_self ? (m->sides[0]->total + m->sides[1]->total) / 2 : 0;
    bool inclusive[2] = {false, false};
    for (size_t f = 0; f < m->alignment->function_count; f++) {
        double base = size_on(m->sides[0], f), head = size_on(m->sides[1], f);
        double missed = m->sides[0]->present[f] ? base * (double)d.head : head * (double)d.base;
        m->sizes[f] = (base + head) / 2;
        m->alone[f] = m->sides[0]->present[f] != m->sides[1]->present[f]
                          ? !m->setup->counted || missed >= TELLING_SAMPLES * m->setup->quantum
                          : !m->sides[0]->present[f];
        m->total = m->has_self ? m->total : fmax(m->total, m->sizes[f]);
        for (size_t s = 0; s < 2; s++)
            inclusive[s] |= m->sides[s]->function_inclusive[f] > 0;
    }
    m->has_inclusive = inclusive[0] && inclusive[1];
}

static bool large_enough(const struct maker *m, double size, uint16_t limit)
{
    double runs = (double)(m->setup->design.base + m->setup->design.head);
    return size > 0 && size >= fmin(m->options->limits[limit].share, TESTED_SHARE) / 2 * m->total &&
           (!m->setup->counted || limit > 0 || m->options->alpha == 0 ||
            size * runs >= TELLING_SAMPLES * m->setup->quantum);
}

/* The node's label, 0 if it needs none, or PG_NONE when memory runs out. */
static uint32_t label_of(struct maker *m, size_t node)
{
    uint32_t f = m->alignment->nodes[node].symbol;
    struct pg_label label = {f, m->options->limit_of ? m->options->limit_of[node] : 0,
                             m->options->allowance_of ? m->options->allowance_of[node] : 0, m->alone[f]};
    uint32_t tags = (uint32_t)label.limit << 16 | label.allowance;
    if (tags == 0 && m->plain_labels[f] != PG_NONE)
        return m->plain_labels[f];
    uint32_t id = tags == 0 ? PG_NONE : pg_idmap_get(&m->other_labels, pg_pair_key(f, tags));
    if (id != PG_NONE)
        return id;
    id = label.allowance > 0 || large_enough(m, m->sizes[f], label.limit) ? (uint32_t)m->view->labels.count : 0;
    if (id > 0 && !PG_PUSH(m->arena, &m->view->labels, label))
        return PG_NONE;
    if (tags == 0)
        m->plain_labels[f] = id;
    return tags == 0 || pg_idmap_put(m->arena, &m->other_labels, pg_pair_key(f, tags), id) ? id : PG_NONE;
}

static bool build_frames(struct maker *m)
{
    struct pg_view *view = m->view;
    const struct pg_node *nodes = m->alignment->nodes;
    memset(m->plain_labels, 0xFF, m->alignment->function_count * sizeof *m->plain_labels);
    if (!pg_tree_init(m->arena, &view->tree) ||
        !PG_PUSH(m->arena, &view->labels, (struct pg_label){.function = PG_NONE}))
        return false;
    for (size_t n = 1; n < m->alignment->node_count; n++) {
        uint32_t label = label_of(m, n);
        if (label == PG_NONE)
            return false;
        view->frame_of[n] = label == 0 ? PG_NONE : label;
    }
    if (!pg_tree_merge(m->arena, &view->tree, nodes, m->alignment->node_count, view->frame_of))
        return false;
    pg_tree_seal(m->arena, &view->tree);
    if (!pg_view_order(m->alignment, view))
        return false;

    size_t count = view->tree.nodes.count;
    view->frames = PG_NEW(m->arena, struct pg_frame, count);
    view->outermost = pg_find_outermost(m->arena, view->tree.nodes.items, count, view->labels.count);
    view->sums = PG_NEW(m->arena, double, count);
    view->touched = PG_NEW(m->arena, uint32_t, count);
    view->marks = PG_NEW(m->arena, bool, count);
    if (m->arena->failed || !view->outermost)
        return false;
    view->frames[PG_ROOT] = (struct pg_frame){.crown = PG_NONE, .path = PG_NONE};
    for (size_t f = 1; f < count; f++) {
        struct pg_node node = view->tree.nodes.items[f];
        struct pg_frame above = view->frames[node.parent];
        view->frames[f] = (struct pg_frame){node.symbol, PG_NONE, .path = PG_NONE};
        if (view->labels.items[node.symbol].alone)
            view->frames[f] =
                (struct pg_frame){above.host, above.crown == PG_NONE ? node.symbol : above.crown, .path = PG_NONE};
    }
    return true;
}

/* Per node: an entry's `leaf`. */
static uint32_t *find_leaves(struct maker *m)
{
    const struct pg_node *nodes = m->alignment->nodes;
    uint32_t *leaves = PG_NEW(m->arena, uint32_t, m->alignment->node_count);
    for (size_t n = 1; leaves && n < m->alignment->node_count; n++)
        leaves[n] = m->alone[nodes[n].symbol] ? leaves[nodes[n].parent] : nodes[n].symbol + 1;
    return leaves;
}

/* `place` is the run's in a row of a matrix. */
static bool add_entries(struct maker *m, const uint32_t *leaves, size_t side, size_t run, uint32_t place, double weight,
                        double size_weight)
{
    struct pg_view *view = m->view;
    const struct pg_aligned_run *aligned = &m->alignment->sides[side].runs[run];
    const struct pg_profile *p = aligned->profile;
    const double *self = p->values[pg_profile_find_metric(p, m->figures->metric.name)].self;
    weight *= m->figures->sides[side].run_scales[run];
    for (size_t n = 0; m->has_self && self && n < p->node_count; n++) {
        uint32_t node = aligned->nodes[n];
        if (self[n] == 0 || node == PG_NONE)
            continue;
        uint32_t frame = view->frame_of[node];
        uint32_t host = view->frames[frame].host;
        bool own = leaves[node] == view->labels.items[host].function + 1;
        struct pg_entry entry = {frame, pg_self_column(host) + !own, place, leaves[node], self[n] * weight};
        view->frames[frame].size += entry.value * size_weight;
        if (!PG_PUSH(m->arena, &view->entries, entry))
            return false;
    }
    return true;
}

/* Each of the other days enters as one run: the mean of its own. */
static bool collect_entries(struct maker *m)
{
    struct pg_view *view = m->view;
    const struct pg_aligned_side *sides = m->alignment->sides;
    const uint32_t *leaves = find_leaves(m);
    uint32_t place = 0;
    bool ok = leaves != NULL;
    for (size_t which = 0; which < 2; which++) {
        size_t side = which == 0 ? 0 : m->head;
        for (size_t r = 0; ok && r < sides[side].run_count; r++)
            ok = add_entries(m, leaves, side, r, place++, 1, 0.5 / (double)sides[side].run_count);
    }
    for (size_t side = m->alignment->side_count - m->setup->design.days; ok && side < m->alignment->side_count;
         side++) {
        for (size_t r = 0; ok && r < sides[side].run_count; r++)
            ok = add_entries(m, leaves, side, r, place, 1 / (double)sides[side].run_count, 0);
        place++;
    }
    for (size_t f = view->tree.nodes.count; ok && f-- > 1;)
        view->frames[view->tree.nodes.items[f].parent].size += view->frames[f].size;
    return ok;
}

static double novelty(double overlap, double size, double other_size)
{
    return size > 0 && other_size > 0 ? pg_test_novelty(overlap / sqrt(size * other_size)) : 1;
}

static void describe_labels(struct maker *m, uint32_t *heaviest, uint32_t *depths)
{
    struct pg_view *view = m->view;
    const struct pg_node *nodes = view->tree.nodes.items;
    struct pg_view_column *inclusive = view->columns.items + pg_inclusive_column(view, 0);
    inclusive[0].size = m->total;
    for (uint32_t f = 1; f < view->tree.nodes.count; f++) {
        uint32_t label = nodes[f].symbol;
        depths[f] = depths[nodes[f].parent] + 1;
        inclusive[label].size += view->outermost[f] ? view->frames[f].size : 0;
        if (heaviest[label] == PG_ROOT || view->frames[f].size > view->frames[heaviest[label]].size)
            heaviest[label] = f;
    }
    for (uint32_t l = 1; l < view->labels.count; l++) {
        struct pg_label label = view->labels.items[l];
        double own = (m->sides[0]->function_self[label.function] + m->sides[1]->function_self[label.function]) / 2;
        double size = m->has_self ? inclusive[l].size : m->sizes[label.function];
        double caller = inclusive[pg_caller_of(view, heaviest[l])].size;
        bool under_root = nodes[heaviest[l]].parent == PG_ROOT || !m->has_inclusive;
        inclusive[l] = (struct pg_view_column){l, depths[heaviest[l]], size,
                                               under_root ? 1 : novelty(view->frames[heaviest[l]].size, size, caller),
                                               (m->has_inclusive || label.alone) && large_enough(m, size, label.limit)};
        view->columns.items[pg_self_column(l)] =
            (struct pg_view_column){l, depths[heaviest[l]] + 1, 0,
                                    m->has_inclusive ? novelty(fmin(own, size), fmin(own, size), size) : 1, false};
        view->columns.items[pg_self_column(l) + 1].label = l;
    }
}

static void describe_parts(struct maker *m)
{
    struct pg_view *view = m->view;
    struct pg_design d = m->setup->design;
    for (size_t e = 0; e < view->entries.count && view->entries.items[e].run < d.base + d.head; e++) {
        const struct pg_entry *entry = &view->entries.items[e];
        view->columns.items[entry->part].size += entry->value / 2 / (double)(entry->run < d.base ? d.base : d.head);
    }
    for (uint32_t l = 1; l < view->labels.count; l++) {
        struct pg_view_column *self = &view->columns.items[pg_self_column(l)];
        self->testable = large_enough(m, self->size, view->labels.items[l].limit);
    }
}

static bool add_path_columns(struct maker *m, const uint32_t *depths)
{
    struct pg_view *view = m->view;
    const struct pg_node *nodes = view->tree.nodes.items;
    size_t count = view->tree.nodes.count;
    struct pg_tree paths;
    uint32_t *path_of = PG_NEW(m->arena, uint32_t, count), *column_of = PG_NEW(m->arena, uint32_t, count);
    double *sizes = PG_NEW(m->arena, double, count);
    bool *rootless = PG_NEW(m->arena, bool, count);
    if (m->arena->failed || !pg_tree_init(m->arena, &paths))
        return false;
    for (size_t f = 1; f < count; f++) {
        struct pg_label label = view->labels.items[nodes[f].symbol];
        bool skipped =
            label.alone || (path_of[nodes[f].parent] == PG_ROOT && m->alignment->functions[label.function].unknown);
        path_of[f] = skipped ? path_of[nodes[f].parent]
                             : pg_tree_child(m->arena, &paths, path_of[nodes[f].parent], nodes[f].symbol);
        if (path_of[f] == PG_NONE)
            return false;
        view->frames[f].place = path_of[f];
        sizes[path_of[f]] += skipped ? 0 : view->frames[f].size;
    }
    for (size_t f = 1; f < count; f++) {
        uint32_t path = path_of[f], label = nodes[f].symbol;
        double size = sizes[path], whole = view->columns.items[pg_inclusive_column(view, label)].size;
        /* A path that starts in a function which is mostly called from somewhere has lost its root. */
        rootless[f] = path_of[nodes[f].parent] == PG_ROOT ? size < whole / 2 : rootless[nodes[f].parent];
        if (path == path_of[nodes[f].parent] || rootless[f] || size > NEARLY_ALL_PATHS * whole ||
            !large_enough(m, size, view->labels.items[label].limit))
            continue;
        if (column_of[path] == 0) {
            double above = sizes[paths.nodes.items[path].parent];
            struct pg_view_column column = {label, depths[f], size,
                                            novelty(size, size, above > 0 ? fmin(above, whole) : whole), true};
            column_of[path] = (uint32_t)view->columns.count;
            if (!PG_PUSH(m->arena, &view->columns, column))
                return false;
        }
        view->frames[f].path = column_of[path];
    }
    return true;
}

static bool build_columns(struct maker *m)
{
    struct pg_view *view = m->view;
    uint32_t *heaviest = PG_NEW(m->arena, uint32_t, view->labels.count);
    uint32_t *depths = PG_NEW(m->arena, uint32_t, view->tree.nodes.count);
    if (!heaviest || !depths || !PG_RESERVE(m->arena, &view->columns, 3 * view->labels.count))
        return false;
    view->columns.count = 3 * view->labels.count;
    memset(view->columns.items, 0, view->columns.count * sizeof *view->columns.items);
    describe_labels(m, heaviest, depths);
    describe_parts(m);
    return m->alignment->estimated_paths || add_path_columns(m, depths);
}

/* Where paths are estimates, the file's inclusive value is what gets tested. A function that limits have split
 * into several labels keeps the estimates. */
static bool note_stated(struct maker *m)
{
    struct pg_view *view = m->view;
    size_t functions = m->alignment->function_count, width = view->width, base = m->setup->design.base;
    double *matrix = PG_NEW(m->arena, double, width * view->columns.count);
    double *stated = PG_NEW(m->arena, double, functions);
    uint32_t *label_counts = PG_NEW(m->arena, uint32_t, functions);
    view->stated = PG_NEW(m->arena, double, width * view->labels.count);
    if (m->arena->failed)
        return false;
    pg_view_sum_all(view, matrix);
    for (size_t l = 1; l < view->labels.count; l++)
        label_counts[view->labels.items[l].function]++;
    for (size_t j = 0; j < width; j++) {
        size_t side = j < base ? 0 : m->head, run = j < base ? j : j - base;
        const double *values = stated;
        memset(stated, 0, functions * sizeof *stated);
        if (j >= base + m->setup->design.head)
            values = m->figures->sides[m->alignment->side_count - (width - j)].function_inclusive;
        else if (!pg_run_add(m->alignment, &m->alignment->sides[side].runs[run], m->figures->metric.name,
                             m->figures->sides[side].run_scales[run],
                             &(struct pg_run_sums){.function_inclusive = stated}))
            return false;
        for (uint32_t l = 1; l < view->labels.count; l++) {
            uint32_t f = view->labels.items[l].function;
            if ((label_counts[f] == 1 || !m->has_self) && !isnan(values[f]))
                view->stated[l * width + j] = values[f] - matrix[pg_inclusive_column(view, l) * width + j];
        }
    }
    return true;
}

bool pg_view_build(struct pg_arena *arena, const struct pg_figures *figures, size_t head,
                   const struct pg_compare_options *options, const struct pg_setup *setup, struct pg_view *view)
{
    const struct pg_alignment *alignment = figures->alignment;
    *view = (struct pg_view){.frame_of = PG_NEW(arena, uint32_t, alignment->node_count),
                             .width = pg_design_width(setup->design)};
    struct maker m = {.arena = arena,
                      .figures = figures,
                      .alignment = alignment,
                      .sides = {&figures->sides[0], &figures->sides[head]},
                      .head = head,
                      .options = options,
                      .setup = setup,
                      .view = view,
                      .sizes = PG_NEW(arena, double, alignment->function_count),
                      .alone = PG_NEW(arena, bool, alignment->function_count),
                      .plain_labels = PG_NEW(arena, uint32_t, alignment->function_count)};
    if (arena->failed)
        return false;
    measure_functions(&m);
    return build_frames(&m) && collect_entries(&m) && build_columns(&m) && pg_view_index(arena, view) &&
           (!alignment->estimated_paths || !m.has_inclusive || note_stated(&m));
}
