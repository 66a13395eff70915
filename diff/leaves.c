#include "diff/trial.h"

#include <math.h>

/* Standard errors: for a loss elsewhere to be likely, and for leaves to vouch for a change on their own. */
static const double LIKELY_T = 2, VOUCHING_T = 3;
/* A leaf with no more samples than this in all runs can be in one place only by chance. */
static const double FEW_SAMPLES = 10;

/* Entries come run by run, so those of one cell stand together in their leaf's group. */
static bool add_cells(struct pg_arena *arena, const struct pg_view *view, const struct pg_groups *by_leaf,
                      uint32_t leaf, struct pg_leaves *leaves)
{
    uint32_t run = PG_NONE;
    PG_FOR_GROUP (e, by_leaf, leaf) {
        const struct pg_entry *entry = &view->entries.items[*e];
        if (entry->run != run && !PG_PUSH(arena, &leaves->cells, (struct pg_cell){.run = entry->run}))
            return false;
        run = entry->run;
        leaves->cell_of[*e] = (uint32_t)leaves->cells.count - 1;
        leaves->cells.items[leaves->cell_of[*e]].full += entry->value;
    }
    leaves->first_cell[leaf + 1] = (uint32_t)leaves->cells.count;
    return true;
}

bool pg_leaves_of(struct pg_arena *arena, const struct pg_view *view, size_t function_count, struct pg_leaves *leaves)
{
    size_t count = function_count + 1;
    *leaves = (struct pg_leaves){.first_cell = PG_NEW(arena, uint32_t, count + 1),
                                 .cell_of = PG_NEW(arena, uint32_t, view->entries.count)};
    if (!leaves->first_cell || !leaves->cell_of || !pg_set_init(arena, &leaves->asked, count))
        return false;
    struct pg_arena scratch = {0};
    struct pg_groups by_leaf;
    for (size_t e = 0; e < view->entries.count; e++) /* the key, for now */
        leaves->cell_of[e] = view->entries.items[e].leaf;
    bool ok = pg_groups_of(&scratch, leaves->cell_of, view->entries.count, count, &by_leaf);
    for (uint32_t leaf = 0; ok && leaf < count; leaf++)
        ok = add_cells(arena, view, &by_leaf, leaf, leaves);
    pg_arena_release(&scratch);
    return ok;
}

struct sums {
    double inside, outside; /* among the chosen entries, and among the others */
};

static struct sums sums_of(const struct pg_cell *cell)
{
    return (struct sums){cell->chosen, pg_less(cell->rest, cell->chosen, cell->full)};
}

/* Over the runs of the base and the head: the leaf's change, or else its plain values. */
static struct sums tally(const struct pg_trial *t, uint32_t leaf, bool change)
{
    struct pg_design d = t->setup.design;
    struct sums sums = {0, 0};
    for (size_t i = t->leaves.first_cell[leaf]; i < t->leaves.first_cell[leaf + 1]; i++) {
        const struct pg_cell *cell = &t->leaves.cells.items[i];
        if (cell->run >= d.base + d.head)
            break;
        double weight =
            change ? 1 / t->factors[cell->run] / (cell->run < d.base ? -(double)d.base : (double)d.head) : 1;
        sums.inside += sums_of(cell).inside * weight;
        sums.outside += sums_of(cell).outside * weight;
    }
    return sums;
}

static struct pg_testimony ask_exact_leaves(const struct pg_trial *t, double growth)
{
    double made_up = 0;
    PG_FOR_SET (leaf, &t->leaves.asked) {
        struct sums change = tally(t, leaf, true);
        made_up += fmax(fmin(change.inside / growth, -change.outside / growth), 0);
    }
    return (struct pg_testimony){fmin(made_up, 1), true, true};
}

/* Each leaf counts by the part of it that lies inside the column, since that is how much it can tell. */
static struct pg_testimony ask_noisy_leaves(const struct pg_trial *t, double growth)
{
    size_t width = t->view.width;
    double *inside = memset(t->row, 0, 2 * width * sizeof *inside), *outside = inside + width;
    PG_FOR_SET (leaf, &t->leaves.asked) {
        struct sums size = tally(t, leaf, false);
        double weight = size.inside / (size.inside + size.outside + FEW_SAMPLES * t->setup.quantum);
        for (size_t i = t->leaves.first_cell[leaf]; size.inside > 0 && i < t->leaves.first_cell[leaf + 1]; i++) {
            const struct pg_cell *cell = &t->leaves.cells.items[i];
            inside[cell->run] += sums_of(cell).inside * weight;
            outside[cell->run] += sums_of(cell).outside * weight;
        }
    }
    struct pg_test in = pg_frame_test(&t->model, inside), out = pg_frame_test(&t->model, outside);
    for (size_t j = 0; j < width; j++)
        inside[j] += outside[j];
    struct pg_test all = pg_frame_test(&t->model, inside);
    double sign = growth > 0 ? 1 : -1, made_up = sign * pg_growth(&in) > 0 ? -pg_growth(&out) / pg_growth(&in) : 1;
    return (struct pg_testimony){fmin(fmax(made_up, 0), 1), -sign * out.t >= LIKELY_T, sign * all.t >= VOUCHING_T};
}

struct pg_testimony pg_ask_leaves(struct pg_trial *t, uint32_t column)
{
    struct pg_leaves *leaves = &t->leaves;
    if (t->view.entries.count == 0)
        return (struct pg_testimony){0, false, true};
    t->steps += pg_view_choose(&t->view, column, t->gone, &t->chosen);
    pg_set_clear(&leaves->asked);
    PG_FOR_SET (e, &t->chosen) {
        leaves->cells.items[leaves->cell_of[e]].chosen += t->view.entries.items[e].value;
        pg_set_add(&leaves->asked, t->view.entries.items[e].leaf);
    }
    double growth = pg_growth(&t->tests[column]);
    struct pg_testimony testimony = t->setup.exact ? ask_exact_leaves(t, growth) : ask_noisy_leaves(t, growth);
    PG_FOR_SET (e, &t->chosen) {
        leaves->cells.items[leaves->cell_of[e]].chosen = 0;
        t->steps++;
    }
    return testimony;
}
