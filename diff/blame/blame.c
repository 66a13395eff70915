#include "diff/blame/remainder.h"

#include "base/tournament.h"

#include <math.h>

/* Examining a quantity takes a step for each stack in it. The search may take as many as this many passes over all
 * stacks, and about a second's worth more. Only stacks thousands of frames deep that changed at most levels do. */
static const size_t MOST_PASSES = 500, FREE_STEPS = 100000000, STEPS_OF_A_TEST = 50;

struct blamer {
    struct pg_arena *arena, *scratch;
    const struct pg_alignment *alignment;
    struct pg_remainder rest;
    struct pg_causes *causes;
    struct pg_tournament candidates; /* the quantities that qualified when they were last tested */
    bool *done;                      /* per quantity: the present search has dealt with it */
    uint32_t *cause_of;              /* per inclusive quantity: the latest cause that blames it, plus 1 */
    const uint32_t *owners;          /* see pg_find_owners; NULL until a library is at fault */
    double *growths;                 /* room for one for each quantity; all 0 between uses */
};

static const struct pg_quantity *quantity_of(const struct blamer *b, uint32_t quantity)
{
    return &b->rest.measure->quantities.items[quantity];
}

static double growth_in(const struct blamer *b, const double *row)
{
    struct pg_cost means = pg_means_of(b->rest.tests, row);
    return means.head - means.base;
}

/* Single precision lets quantities that differ only by the order of their sums tie. */
static void consider(struct blamer *b, const struct pg_search *search, uint32_t id)
{
    const struct pg_quantity *q = quantity_of(b, id);
    const struct pg_test *test = &b->rest.of[id];
    /* Where paths are estimates, so is what remains of an inclusive value once most of its change is set aside. */
    bool guessed =
        b->rest.measure->estimated && q->kind != PG_OWN && 2 * pg_growth(test) / pg_growth(&b->rest.tests->of[id]) < 1;
    if (q->testable && !b->done[id] && test->t * pg_growth(test) > 0 && !guessed && search->qualifies(search, id, test))
        pg_tournament_enter(&b->candidates, id, (float)(search->trace == PG_AS_IT_IS ? test->head : fabs(test->t)));
    else
        pg_tournament_withdraw(&b->candidates, id);
}

static void set_selection_aside(struct blamer *b, const struct pg_search *search)
{
    struct pg_remainder *r = &b->rest;
    PG_FOR_SET (e, &r->selection.entries)
        r->gone[e] = true;
    PG_FOR_SET (q, &r->selection.quantities) {
        double *row = r->matrix + q * r->measure->width;
        for (size_t j = 0; j < r->measure->width; j++)
            row[j] = row[j] - pg_selected(r, q)[j] > PG_ROUNDING * pg_row_of(r->measure, q)[j]
                         ? row[j] - pg_selected(r, q)[j]
                         : 0;
        if (quantity_of(b, q)->testable) {
            r->selection.steps += STEPS_OF_A_TEST;
            r->of[q] = pg_test_row(r->tests, q, row);
            consider(b, search, q);
        }
    }
}

const uint32_t *pg_find_owners(struct pg_arena *arena, const struct pg_alignment *alignment, const struct pg_measure *m)
{
    uint32_t *owners = PG_NEW(arena, uint32_t, m->tree->frame_count);
    for (size_t f = 1; owners && f < m->tree->frame_count; f++) {
        uint32_t parent = m->tree->frames[f].parent, whole = m->frames[parent].whole;
        uint32_t caller = m->quantities.items[whole].function;
        bool ours = caller != PG_NONE && !alignment->functions[caller].library && !alignment->functions[caller].unknown;
        owners[f] = ours ? whole : owners[parent];
    }
    return owners;
}

/* Calls `visit` on each selected entry of the quantity, with the owner of the quantity's frame that it lies under. */
static void visit_owners(struct blamer *b, uint32_t id, uint32_t *best,
                         void (*visit)(struct blamer *b, uint32_t entry, uint32_t owner, uint32_t *best))
{
    const struct pg_measure *m = b->rest.measure;
    const struct pg_quantity *q = quantity_of(b, id);
    PG_FOR_GROUP (f, pg_frames_of(m, id), q->kind == PG_PATH ? id : q->whole) {
        const uint32_t *first = m->depth_first + m->stretches[*f].first;
        for (const uint32_t *e = first; e < first + pg_entry_count(m, id, *f); e++)
            if (!b->rest.gone[*e])
                visit(b, *e, b->owners[*f], best);
    }
}

static void add_growth(struct blamer *b, uint32_t id, uint32_t owner, uint32_t *best)
{
    struct pg_entry_of_run entry = b->rest.measure->entries.items[id];
    struct pg_design d = b->rest.measure->design;
    double runs = entry.run < d.base ? -(double)d.base : entry.run < d.base + d.head ? (double)d.head : INFINITY;
    b->growths[owner] += entry.value / b->rest.tests->speed->factors[entry.run] / runs;
    *best = owner;
}

static void pick_owner(struct blamer *b, uint32_t entry, uint32_t owner, uint32_t *best)
{
    (void)entry;
    float lead = (float)fabs(b->growths[owner]) - (float)fabs(b->growths[*best]);
    *best = lead > 0 || (lead == 0 && owner < *best) ? owner : *best;
}

static void keep_owner(struct blamer *b, uint32_t entry, uint32_t owner,
                       uint32_t *best) // NOLINT(*-non-const-parameter)
{
    b->growths[owner] = 0;
    if (*best != PG_TOTAL && owner != *best)
        pg_set_remove(&b->rest.selection.entries, entry);
}

/* People can edit the call into a library, and not the library. So the project's function that makes the call is
 * blamed, and the selection cut down to its stacks, unless the growth is spread thinly over many of them. */
static bool blame_caller_of_library(struct blamer *b, struct pg_cause *cause)
{
    const struct pg_quantity *q = quantity_of(b, cause->quantity);
    if (!b->alignment->functions[q->function].library || q->tag != 0)
        return true;
    b->owners = b->owners ? b->owners : pg_find_owners(b->scratch, b->alignment, b->rest.measure);
    if (!b->owners)
        return false;
    uint32_t best = PG_TOTAL;
    visit_owners(b, cause->quantity, &best, add_growth);
    visit_owners(b, cause->quantity, &best, pick_owner);
    double growth = pg_growth(&cause->test), held = b->growths[best] * copysign(1, growth);
    cause->no_caller = best == PG_TOTAL;
    if (held < fmin(fabs(growth) / 2, PG_NOTABLE_SHARE * b->rest.measure->base_total))
        best = PG_TOTAL;
    visit_owners(b, cause->quantity, &best, keep_owner);
    cause->partial = best != PG_TOTAL;
    cause->blamed = cause->partial ? best : cause->blamed;
    pg_sum_selection(&b->rest.selection);
    return true;
}

/* Adds the selected stacks to the cause. */
static bool charge(struct blamer *b, struct pg_cause *cause, const double *row)
{
    const struct pg_remainder *r = &b->rest;
    for (size_t j = 0; j < r->measure->width; j++)
        cause->row[j] += row[j];
    PG_FOR_SET (id, &r->selection.quantities) {
        const struct pg_quantity *q = quantity_of(b, id);
        if (q->kind == PG_OWN && q->function != PG_NONE)
            cause->in_one_function = fmax(cause->in_one_function, growth_in(b, pg_selected(r, id)));
        if (q->tag != 0 && q->testable &&
            !PG_PUSH(b->arena, &cause->echoes, (struct pg_echo){id, r->of[id], growth_in(b, pg_selected(r, id))}))
            return false;
    }
    return true;
}

/* One function is one cause: a further change of it in the same direction joins the first if the same search found
 * it, and is otherwise the lesser and left out. */
static bool add_cause(struct blamer *b, struct pg_cause cause)
{
    const struct pg_remainder *r = &b->rest;
    const double *row = cause.partial ? pg_selected(r, PG_TOTAL) : r->matrix + cause.quantity * r->measure->width;
    uint32_t whole = quantity_of(b, cause.blamed)->whole, *place = &b->cause_of[whole];
    struct pg_cause *known = *place > 0 ? &b->causes->items[*place - 1] : NULL;
    if (known && pg_growth(&known->test) * pg_growth(&cause.test) > 0) {
        if (known->search != cause.search)
            return true;
        known->blamed = whole;
        known->partial = true;
        return charge(b, known, row);
    }
    *place = (uint32_t)b->causes->count + 1;
    cause.row = PG_NEW(b->arena, double, r->measure->width);
    return cause.row && charge(b, &cause, row) && PG_PUSH(b->arena, b->causes, cause);
}

static bool examine(struct blamer *b, const struct pg_search *search, uint32_t witness)
{
    struct pg_remainder *r = &b->rest;
    uint32_t root = search->trace == PG_AS_IT_IS ? PG_NONE : pg_find_root_cause(r, witness);
    if (root == PG_NONE ||
        (search->trace == PG_TO_ROOT_CAUSE_IF_IT_QUALIFIES && !search->qualifies(search, root, &r->of[root])))
        pg_select_entries(&r->selection, root = witness, r->gone);
    struct pg_cause cause = {search, root, witness, r->of[root], r->of[witness], .blamed = root};
    if ((search->trace != PG_AS_IT_IS && !blame_caller_of_library(b, &cause)) || !add_cause(b, cause))
        return false;
    struct pg_cost taken = pg_means_of(r->tests, pg_selected(r, witness));
    b->done[root] |= !cause.partial;
    b->done[witness] |= !(taken.base + taken.head > 0);
    set_selection_aside(b, search);
    consider(b, search, root);
    consider(b, search, witness);
    return true;
}

/* A list that is long already is worth only a small part of the work that a verdict is. */
static bool has_enough(const struct blamer *b, const struct pg_search *search, size_t found)
{
    enum { LONG_LIST = 10, SMALL_PART = 20 };
    return found == search->most ||
           (found >= LONG_LIST && b->rest.selection.steps > b->rest.steps_allowed / SMALL_PART);
}

static bool run_search(struct blamer *b, const struct pg_search *search)
{
    size_t count = b->rest.measure->quantities.count;
    memset(b->done, 0, count * sizeof *b->done);
    for (uint32_t q = 0; q < count; q++)
        consider(b, search, q);
    for (size_t found = 0; found < search->most || search->counts;) {
        uint32_t witness = pg_tournament_winner(&b->candidates, 0, count);
        if (witness == PG_NONE)
            break;
        b->causes->enough = search->counts && has_enough(b, search, found);
        if (b->causes->enough || pg_is_spent(&b->rest)) {
            b->causes->cut_short = search;
            break;
        }
        size_t known = b->causes->count;
        if (!examine(b, search, witness))
            return false;
        found += !search->counts || (b->causes->count > known && search->counts(search, &b->causes->items[known]));
    }
    return true;
}

bool pg_blame(struct pg_arena *arena, const struct pg_figures *figures, size_t head, const struct pg_tests *tests,
              const struct pg_search *searches, size_t search_count, struct pg_causes *causes)
{
    const struct pg_measure *m = tests->measure;
    size_t count = m->quantities.count, cells = count * m->width;
    struct pg_arena scratch = {0};
    struct blamer b = {
        arena,
        &scratch,
        figures->alignment,
        .rest = {tests, m, .gone = PG_NEW(&scratch, bool, m->entries.count), .matrix = PG_NEW(&scratch, double, cells),
                 .of = PG_NEW(&scratch, struct pg_test, count), .row = PG_NEW(&scratch, double, m->width),
                 .steps_allowed = FREE_STEPS + MOST_PASSES * (m->entries.count + m->tree->frame_count + cells)},
        .causes = causes,
        .done = PG_NEW(&scratch, bool, count),
        .cause_of = PG_NEW(&scratch, uint32_t, count),
        .growths = PG_NEW(&scratch, double, count)};
    *causes = (struct pg_causes){0};
    bool ok = pg_tournament_init(&scratch, &b.candidates, count) && pg_selection_init(&scratch, m, &b.rest.selection);
    if (ok) {
        memcpy(b.rest.matrix, m->matrix, cells * sizeof *m->matrix);
        memcpy(b.rest.of, tests->of, count * sizeof *tests->of);
    }
    for (size_t i = 0; ok && i < search_count && !causes->cut_short; i++)
        ok = run_search(&b, &searches[i]);
    pg_arena_release(&scratch);
    return ok && pg_locate(figures, head, tests, causes->items, causes->count);
}
