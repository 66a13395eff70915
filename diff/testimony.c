#include "diff/trial.h"

#include <math.h>

/* Standard errors: for a loss elsewhere to be likely, and for keys to vouch for a change on their own. */
static const double LIKELY_T = 2, VOUCHING_T = 3;
/* A key with no more samples than this in all runs can be in one place only by chance. */
static const double FEW_SAMPLES = 10;

/* Entries come run by run, so those of one cell stand together in their key's group. */
static bool add_cells(struct pg_arena *arena, const struct pg_view *view, const struct pg_groups *groups, uint32_t key,
                      struct pg_ledger *ledger)
{
    uint32_t run = PG_NONE;
    PG_FOR_GROUP (e, groups, key) {
        const struct pg_entry *entry = &view->entries.items[*e];
        if (entry->run != run && !PG_PUSH(arena, &ledger->cells, (struct pg_cell){.key = key, .run = entry->run}))
            return false;
        run = entry->run;
        ledger->cell_of[*e] = (uint32_t)ledger->cells.count - 1;
        ledger->cells.items[ledger->cell_of[*e]].full += entry->value;
    }
    ledger->first_cell[key + 1] = (uint32_t)ledger->cells.count;
    return true;
}

bool pg_ledger_of(struct pg_arena *arena, const struct pg_view *view, enum pg_ledger_key by, struct pg_ledger *ledger)
{
    uint32_t *keys = PG_NEW(arena, uint32_t, view->entries.count), count = 0;
    for (size_t e = 0; keys && e < view->entries.count; e++) {
        const struct pg_entry *entry = &view->entries.items[e];
        keys[e] = by == PG_BY_LEAF ? entry->leaf : view->frames[entry->frame].place;
        count = keys[e] < count ? count : keys[e] + 1;
    }
    *ledger = (struct pg_ledger){.first_cell = PG_NEW(arena, uint32_t, (size_t)count + 1), .cell_of = keys};
    if (!keys || !ledger->first_cell || !pg_set_init(arena, &ledger->asked, count))
        return false;
    struct pg_arena scratch = {0};
    struct pg_groups groups;
    bool ok = pg_groups_of(&scratch, keys, view->entries.count, count, &groups);
    for (uint32_t key = 0; ok && key < count; key++)
        ok = add_cells(arena, view, &groups, key, ledger);
    pg_arena_release(&scratch);
    return ok;
}

void pg_ledger_reset(struct pg_ledger *ledger)
{
    for (size_t i = 0; i < ledger->cells.count; i++)
        ledger->cells.items[i].rest = ledger->cells.items[i].full;
}

void pg_ledger_take(struct pg_ledger *ledger, uint32_t entry, double value)
{
    if (ledger->cells.count == 0)
        return;
    struct pg_cell *cell = &ledger->cells.items[ledger->cell_of[entry]];
    cell->rest = pg_less(cell->rest, value, cell->full);
}

struct sums {
    double inside, outside; /* among the chosen entries, and among the others */
};

static struct sums sums_of(const struct pg_cell *cell)
{
    return (struct sums){cell->chosen, pg_less(cell->rest, cell->chosen, cell->full)};
}

/* Over the runs of the base and the head: the key's change, or else its plain values. */
static struct sums tally(const struct pg_trial *t, const struct pg_ledger *ledger, uint32_t key, bool change)
{
    struct pg_design d = t->setup.design;
    struct sums sums = {0, 0};
    for (size_t i = ledger->first_cell[key]; i < ledger->first_cell[key + 1]; i++) {
        const struct pg_cell *cell = &ledger->cells.items[i];
        if (cell->run >= d.base + d.head)
            break;
        double weight = change ? pg_trial_weight(t, cell->run) : 1;
        sums.inside += sums_of(cell).inside * weight;
        sums.outside += sums_of(cell).outside * weight;
    }
    return sums;
}

static struct pg_testimony ask_exact(const struct pg_trial *t, const struct pg_ledger *ledger, double growth)
{
    double made_up = 0;
    PG_FOR_SET (key, &ledger->asked) {
        struct sums change = tally(t, ledger, key, true);
        made_up += fmax(fmin(change.inside / growth, -change.outside / growth), 0);
    }
    return (struct pg_testimony){fmin(made_up, 1), true, true};
}

/* Each key counts by the part of it that lies inside the column, since that is how much it can tell. */
static struct pg_testimony ask_noisy(const struct pg_trial *t, const struct pg_ledger *ledger, double growth)
{
    size_t width = t->view.width;
    double *inside = memset(t->row, 0, 2 * width * sizeof *inside), *outside = inside + width;
    PG_FOR_SET (key, &ledger->asked) {
        struct sums size = tally(t, ledger, key, false);
        double weight = size.inside / (size.inside + size.outside + FEW_SAMPLES * t->setup.quantum);
        for (size_t i = ledger->first_cell[key]; size.inside > 0 && i < ledger->first_cell[key + 1]; i++) {
            const struct pg_cell *cell = &ledger->cells.items[i];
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

struct pg_testimony pg_ask(struct pg_trial *t, enum pg_ledger_key by, uint32_t column)
{
    struct pg_ledger *ledger = &t->ledgers[by];
    if (ledger->cells.count == 0)
        return (struct pg_testimony){0, false, true};
    t->steps += pg_view_choose(&t->view, column, t->gone, &t->chosen);
    pg_set_clear(&ledger->asked);
    PG_FOR_SET (e, &t->chosen) {
        struct pg_cell *cell = &ledger->cells.items[ledger->cell_of[e]];
        cell->chosen += t->view.entries.items[e].value;
        pg_set_add(&ledger->asked, cell->key);
    }
    struct pg_testimony testimony = (t->setup.exact ? ask_exact : ask_noisy)(t, ledger, pg_growth(&t->tests[column]));
    PG_FOR_SET (key, &ledger->asked) {
        for (size_t i = ledger->first_cell[key]; i < ledger->first_cell[key + 1]; i++)
            ledger->cells.items[i].chosen = 0;
        t->steps += ledger->first_cell[key + 1] - ledger->first_cell[key];
    }
    return testimony;
}
