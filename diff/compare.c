#include "diff/compare.h"

#include "diff/refactor.h"

#include <math.h>

/* Tests of every column on all its entries, for tables and flame graphs. These show a function's self value without
 * the functions that were charged to it, and call its change significant only if it is so both ways. */
static struct pg_delta *all_deltas(struct pg_arena *arena, struct pg_trial *t, size_t *test_count)
{
    struct pg_delta *deltas = PG_NEW(arena, struct pg_delta, t->view.columns.count);
    pg_trial_reset_own(t);
    for (uint32_t c = 0; deltas && c < t->view.columns.count; c++) {
        if (!t->view.columns.items[c].testable)
            continue;
        const double *row = pg_row(t, t->full, c), *own = pg_row(t, t->own, t->view.columns.items[c].label);
        struct pg_test test = pg_trial_test(t, c, row);
        deltas[c] = pg_trial_delta(t, &test, pg_trial_share(t, c), row);
        deltas[c].significant &= !t->moved[c];
        if (pg_is_part(&t->view, c) && memcmp(row, own, t->view.width * sizeof *row) != 0) {
            struct pg_delta charged = deltas[c];
            test = pg_trial_test(t, c, own);
            deltas[c] = pg_trial_delta(t, &test, pg_trial_share(t, c), own);
            deltas[c].significant &= charged.significant && charged.delta * deltas[c].delta > 0;
        }
        ++*test_count;
    }
    return deltas;
}

/* Where limits split a function into several labels, the largest speaks for it. */
static void index_function(const struct pg_view *view, uint32_t column, uint32_t *index)
{
    const struct pg_view_column *columns = view->columns.items;
    if (columns[column].testable && (*index == PG_NONE || columns[column].size > columns[*index].size))
        *index = column;
}

/* A node shows the test of its path, or that of its function if it holds most of that. */
static uint32_t column_of_node(const struct pg_trial *t, uint32_t node)
{
    const struct pg_view *view = &t->view;
    uint32_t frame = view->frame_of[node];
    if (frame == view->frame_of[t->figures->alignment->nodes[node].parent])
        return PG_NONE;
    uint32_t column = view->frames[frame].path;
    if (column == PG_NONE)
        column = pg_inclusive_column(view, view->tree.nodes.items[frame].symbol);
    double size = t->figures->sides[0].node_inclusive[node] + t->figures->sides[t->head].node_inclusive[node];
    return view->columns.items[column].testable && size >= view->columns.items[column].size / 2 ? column : PG_NONE;
}

static bool publish_deltas(struct pg_arena *arena, struct pg_trial *t, struct pg_comparison *c)
{
    const struct pg_alignment *alignment = t->figures->alignment;
    size_t functions = alignment->function_count, count = 2 * functions + alignment->node_count;
    uint32_t *indexes = pg_arena_resize(arena, NULL, count, sizeof *indexes);
    c->deltas = all_deltas(arena, t, &c->test_count);
    if (!indexes || !c->deltas)
        return false;
    memset(indexes, 0xFF, count * sizeof *indexes);
    for (uint32_t l = 1; l < t->view.labels.count; l++) {
        uint32_t f = t->view.labels.items[l].function;
        index_function(&t->view, pg_self_column(l), &indexes[f]);
        index_function(&t->view, pg_inclusive_column(&t->view, l), &indexes[functions + f]);
    }
    for (uint32_t n = 1; t->view.entries.count > 0 && n < alignment->node_count; n++)
        indexes[2 * functions + n] = column_of_node(t, n);
    c->self_delta = indexes;
    c->inclusive_delta = indexes + functions;
    c->path_delta = indexes + 2 * functions;
    return true;
}

static int most_important_first(const void *left, const void *right, void *functions)
{
    const struct pg_change *a = left, *b = right;
    const struct pg_function *named = functions;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    if (a->function == PG_NONE || b->function == PG_NONE)
        return (a->function == PG_NONE) - (b->function == PG_NONE);
    if (fabs(a->amount.delta) != fabs(b->amount.delta))
        return fabs(a->amount.delta) > fabs(b->amount.delta) ? -1 : 1;
    return pg_function_order(&named[a->function], &named[b->function]);
}

static bool publish_changes(struct pg_arena *arena, const struct pg_trial *t, struct pg_comparison *c)
{
    struct pg_change *changes = PG_NEW(arena, struct pg_change, t->causes.count);
    if (!changes)
        return false;
    for (size_t i = 0; i < t->causes.count; i++)
        changes[i] = t->causes.items[i].change;
    pg_sort_with(changes, t->causes.count, sizeof *changes, most_important_first, t->figures->alignment->functions);
    c->changes = changes;
    c->change_count = t->causes.count;
    return true;
}

static bool compare(struct pg_arena *arena, struct pg_trial *t, struct pg_comparison *c)
{
    static const char *const faster[] = {
        "nearly everything ran faster in the head, which is taken for faster code and not a faster machine; if it was "
        "the machine, some functions did get slower: compare shares with --scale total"};
    if (!pg_trial_start(t) || !pg_find_machine_speed(t))
        return false;
    pg_find_partners(t);
    *c = (struct pg_comparison){.head = t->head,
                                .speed_corrected = t->corrected,
                                .speed = pg_trial_mean(t, t->factors, 1, false),
                                .spread_assumed =
                                    pg_frame_model_assumes(&t->model) ||
                                    (t->setup.other_day && !t->setup.exact && t->setup.design.days < PG_LEAST_DAYS),
                                .warnings = faster,
                                .warning_count = t->looks_faster};
    if (!pg_find_causes(t))
        return false;
    c->cut_short = t->cut_short;
    return pg_judge_total(t, c) && pg_locate_causes(t, c->speed) && publish_changes(arena, t, c) &&
           publish_deltas(arena, t, c) && pg_explain_refactorings(arena, t, c);
}

bool pg_compare(struct pg_arena *arena, const struct pg_figures *figures, size_t head,
                const struct pg_compare_options *options, struct pg_comparison *comparison, struct pg_error *err)
{
    struct pg_arena scratch = {0};
    struct pg_trial trial = {.scratch = &scratch, .figures = figures, .head = head, .options = options};
    bool ok = compare(arena, &trial, comparison) || pg_fail_memory(err);
    pg_arena_release(&scratch);
    return ok;
}
