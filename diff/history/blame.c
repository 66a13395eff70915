/* One change shows in the series of all its ancestors and descendants. The strongest shift is put to a comparison
 * of its windows, which names the cause; the cause's own series then gives the commit and the size, and the shifts
 * that only echoed it are set aside. */
#include "diff/history/study.h"

#include <math.h>

struct blaming {
    struct pg_study *study;
    struct pg_culprits *culprits;
    const double *node_self; /* the mean over all runs; NULL if unknown */
    double *node_shared, *row_shared;
    bool *inside; /* per node */
    double *kin;  /* per series: the part of the row last looked at that it holds too; 0 unless they are kin */

    size_t round;    /* counts comparisons, from 1 */
    size_t earlier;  /* how many culprits the rounds before found */
    size_t *settled; /* per shift: the round that explained it; else 0 */
    bool *taken;     /* per shift: it is some culprit's own */
};

static double delta_of(const struct pg_shift *shift)
{
    return shift->after - shift->before;
}

static bool coincide(const struct pg_shift *a, const struct pg_shift *b)
{
    return a->earliest <= b->latest && b->earliest <= a->latest;
}

/* Whether two shifts go the same way at what could be the same time. */
static bool meet(const struct pg_shift *a, const struct pg_shift *b)
{
    return delta_of(a) * delta_of(b) > 0 && coincide(a, b);
}

/* How much of each row lies in the stacks of this one. */
static void share_out(struct blaming *b, const struct pg_study_row *row)
{
    const struct pg_study *s = b->study;
    const struct pg_alignment *a = &s->alignment;
    memset(b->row_shared, 0, s->rows.count * sizeof *b->row_shared);
    for (size_t n = 1; b->node_self && n < a->node_count; n++) {
        b->inside[n] = a->nodes[n].symbol == row->function || (!row->self_only && b->inside[a->nodes[n].parent]);
        b->node_shared[n] = b->inside[n] ? b->node_self[n] : 0;
        b->row_shared[s->functions[a->nodes[n].symbol].rows[1]] += b->node_shared[n];
    }
    for (size_t n = a->node_count; b->node_self && n-- > 1;) {
        b->node_shared[a->nodes[n].parent] += b->node_shared[n];
        b->row_shared[s->functions[a->nodes[n].symbol].rows[0]] += a->outermost[n] ? b->node_shared[n] : 0;
    }
}

/* Marks the series that are kin to the row, by more than a sliver of shared stacks, and says whether the user selected
 * one of them. */
static bool find_kin(struct blaming *b, const struct pg_study_row *row)
{
    const struct pg_study *s = b->study;
    bool wanted = !s->selected;
    share_out(b, row);
    memset(b->kin, 0, s->series.count * sizeof *b->kin);
    for (size_t i = 1; i < s->rows.count; i++) {
        const struct pg_study_row *other = &s->rows.items[i];
        if (other->function != row->function &&
            !(b->row_shared[i] > (1 - PG_NEARLY_ALL) * fmin(row->size, other->size)))
            continue;
        wanted |= s->functions[other->function].selected;
        if (other->series != PG_NONE)
            b->kin[other->series] =
                fmax(b->kin[other->series], other == row || !b->node_self ? 1 : b->row_shared[i] / row->size);
    }
    return wanted;
}

static bool is_open(const struct blaming *b, size_t shift)
{
    return !b->taken[shift] && (b->settled[shift] == 0 || b->settled[shift] == b->round);
}

/* A cause whose own series is too noisy to show a shift takes the time and the evidence of one that did. */
static struct pg_shift borrowed(const struct pg_study *s, const struct pg_shift *witness,
                                const struct pg_study_row *row, const struct pg_suspect *suspect)
{
    struct pg_windows windows = pg_windows_of(s, witness);
    struct pg_shift shift = *witness;
    shift.before = pg_window_mean(s, &windows, 0, row->corrected);
    shift.after = pg_window_mean(s, &windows, 1, row->corrected);
    shift.margin = witness->margin > 0 ? fmax(witness->margin, (suspect->amount.high - suspect->amount.low) / 2) : 0;
    return shift;
}

/* The shift that speaks for a cause: its own, else the strongest among its kin. PG_NOT_FOUND if there is none. */
static size_t find_witness(const struct blaming *b, const struct pg_shift *examined, const struct pg_study_row *row,
                           const struct pg_suspect *suspect)
{
    const struct pg_shifts *shifts = &b->study->shifts;
    size_t witness = PG_NOT_FOUND;
    for (size_t i = 0; i < shifts->count; i++) {
        const struct pg_shift *shift = &shifts->items[i];
        if (b->kin[shift->series] == 0 || !meet(shift, examined))
            continue;
        if (shift->series == row->series)
            return is_open(b, i) ? i : PG_NOT_FOUND;
        bool carried = suspect->amount.significant && suspect->amount.delta >= fabs(delta_of(shift)) / 2;
        if (witness == PG_NOT_FOUND && carried && is_open(b, i) && shift->gradual == examined->gradual)
            witness = i;
    }
    return witness;
}

/* Whether the shift is the cause's, as a series of its kin saw it. A noisier series may have put it at another
 * commit, or taken it for a drift; but then it has no other cut at that commit, and the size fits. */
static bool is_echo(const struct blaming *b, const struct pg_shift *shift, const struct pg_shift *cause)
{
    double share = b->kin[shift->series];
    if (share > 0 && shift->gradual == cause->gradual && meet(shift, cause))
        return true;
    return !cause->gradual && shift->first < cause->to && cause->to < shift->end &&
           share * delta_of(cause) / delta_of(shift) >= 0.5;
}

static bool is_known(const struct blaming *b, const struct pg_culprit *culprit)
{
    for (size_t i = 0; i < b->culprits->count; i++) {
        const struct pg_culprit *known = &b->culprits->items[i];
        if (known->row == culprit->row && is_echo(b, &culprit->shift, &known->shift))
            return true;
    }
    return false;
}

/* A lesser culprit from an earlier round may turn out to have been an echo too. */
static void settle_echoes(struct blaming *b, const struct pg_culprit *culprit)
{
    const struct pg_shifts *shifts = &b->study->shifts;
    for (size_t i = 0; i < shifts->count; i++)
        if (!b->settled[i] && is_echo(b, &shifts->items[i], &culprit->shift))
            b->settled[i] = b->round;
    for (size_t i = 0; i < b->earlier; i++) {
        struct pg_culprit *known = &b->culprits->items[i];
        double part = delta_of(&known->shift) / delta_of(&culprit->shift);
        known->unwanted |=
            part < 1 && part <= 2 * b->kin[known->shift.series] && is_echo(b, &known->shift, &culprit->shift);
    }
}

static bool charge(struct blaming *b, const struct pg_shift *examined, const struct pg_suspect *suspect)
{
    const struct pg_study *s = b->study;
    uint32_t index = s->functions[suspect->function].rows[suspect->self_only];
    const struct pg_study_row *row = &s->rows.items[index];
    if (index == 0)
        return true;
    bool wanted = find_kin(b, row);
    size_t witness = find_witness(b, examined, row, suspect);
    if (witness == PG_NOT_FOUND)
        return true;
    const struct pg_shift *shift = &s->shifts.items[witness];
    struct pg_culprit culprit = {shift->series == row->series ? *shift : borrowed(s, shift, row, suspect),
                                 index,
                                 suspect->node,
                                 suspect->deepest,
                                 .unattached = suspect->unattached,
                                 .unwanted = !wanted};
    if (!meet(&culprit.shift, shift) || is_known(b, &culprit))
        return true;
    b->taken[witness] = shift->series == row->series;
    settle_echoes(b, &culprit);
    return PG_PUSH(s->arena, b->culprits, culprit) || pg_fail_memory(s->err);
}

/* Blaming `main` says no more than the total does. */
static bool is_cause(const struct pg_study *s, const struct pg_suspect *suspect)
{
    return !suspect->broad || s->rows.items[0].series == PG_NONE ||
           s->functions[suspect->function].limit != &s->request->frames;
}

/* Shifts of other series that would lead to the very same comparison are not examined again. */
static void pass_over_likes(const struct blaming *b, const struct pg_shift *examined, bool *passed)
{
    const struct pg_study *s = b->study;
    struct pg_windows windows = pg_windows_of(s, examined);
    const struct pg_series *series = &s->series.items[examined->series];
    for (size_t i = 0; i < s->shifts.count; i++) {
        const struct pg_shift *shift = &s->shifts.items[i];
        const struct pg_series *other = &s->series.items[shift->series];
        if (shift->to != examined->to || !meet(shift, examined) || other->least_ratio != series->least_ratio ||
            other->least_share != series->least_share)
            continue;
        struct pg_windows its = pg_windows_of(s, shift);
        passed[i] |= memcmp(&its, &windows, sizeof its) == 0;
    }
}

static bool examine(struct blaming *b, const struct pg_shift *shift)
{
    struct pg_arena scratch = {0};
    struct pg_suspects suspects;
    bool ok = pg_compare_windows(&scratch, b->study, shift, &suspects);
    b->round++;
    b->earlier = b->culprits->count;
    for (size_t i = 0; ok && i < suspects.count; i++)
        ok = !is_cause(b->study, &suspects.items[i]) || charge(b, shift, &suspects.items[i]);
    pg_arena_release(&scratch);
    return ok;
}

/* The total is a change of its own only where the functions that were blamed leave much of it unexplained. */
static bool blame_total(struct blaming *b, const struct pg_shift *shift)
{
    const struct pg_study *s = b->study;
    double size = fabs(delta_of(shift)), explained = 0;
    for (size_t i = 0; i < b->culprits->count; i++) {
        const struct pg_culprit *culprit = &b->culprits->items[i];
        if (culprit->row != 0 && coincide(&culprit->shift, shift))
            explained += delta_of(&culprit->shift) * copysign(1, delta_of(shift));
    }
    double rest = size - explained, limit = s->request->total.ratio * fmin(shift->before, shift->after);
    if (explained > 0 && rest <= fmax(fmax(size / 4, 2 * shift->margin), limit))
        return true;
    struct pg_culprit culprit = {*shift, .moved_together = explained < size / 4};
    return PG_PUSH(s->arena, b->culprits, culprit) || pg_fail_memory(s->err);
}

static bool is_collector(const struct pg_study *s, const struct pg_culprit *culprit)
{
    static const char *const names[] = {"(garbage collector)", "runtime.gcBgMarkWorker", "runtime.gcAssistAlloc",
                                        "runtime.bgsweep",     "runtime.bgscavenge",     "GC"};
    for (uint32_t n = culprit->node; n != PG_ROOT; n = s->alignment.nodes[n].parent)
        for (size_t i = 0; i < PG_COUNT(names); i++)
            if (strcmp(s->alignment.functions[s->alignment.nodes[n].symbol].name, names[i]) == 0)
                return true;
    return false;
}

/* A collector has stacks of its own but works for the rest, and so does a library whose callers the stacks lost. The
 * shift of either beside a larger one is a side effect. */
static void fold_side_effects(const struct pg_study *s, struct pg_culprits *culprits)
{
    struct pg_culprit *end = culprits->items + culprits->count;
    for (struct pg_culprit *effect = culprits->items; effect < end; effect++) {
        bool collector = is_collector(s, effect);
        struct pg_culprit *cause = effect;
        for (struct pg_culprit *other = culprits->items; (collector || effect->unattached) && other < end; other++)
            if (other->row != 0 && !other->unwanted && other->shift.gradual == effect->shift.gradual &&
                (collector ? coincide : meet)(&other->shift, &effect->shift) && !is_collector(s, other) &&
                fabs(delta_of(&other->shift)) > fabs(delta_of(&cause->shift)))
                cause = other;
        if (cause != effect) {
            cause->collector += collector ? delta_of(&effect->shift) : 0;
            effect->unwanted = true;
        }
    }
}

static void drop_unwanted(struct pg_culprits *culprits)
{
    size_t kept = 0;
    for (size_t i = 0; i < culprits->count; i++)
        if (!culprits->items[i].unwanted)
            culprits->items[kept++] = culprits->items[i];
    culprits->count = kept;
}

/* Each benchmark answers for itself, and their mean only for a shift that none of them shows. */
static bool blame_benchmarks(struct pg_study *s, struct pg_culprits *culprits)
{
    const struct pg_shift *first = s->shifts.items, *end = first + s->shifts.count;
    for (uint32_t n = 1; n < s->alignment.node_count; n++) {
        uint32_t row = s->functions[s->alignment.nodes[n].symbol].rows[0];
        for (const struct pg_shift *shift = first;
             s->functions[s->alignment.nodes[n].symbol].selected && row > 0 && shift < end; shift++)
            if (shift->series == s->rows.items[row].series)
                (void)PG_PUSH(s->arena, culprits, (struct pg_culprit){*shift, .row = row, .node = n, .deepest = n});
    }
    for (const struct pg_shift *shift = first; shift < end; shift++) {
        bool told = shift->series != s->rows.items[0].series;
        for (size_t i = 0; !told && i < culprits->count; i++)
            told = coincide(&culprits->items[i].shift, shift);
        if (!told)
            (void)PG_PUSH(s->arena, culprits, (struct pg_culprit){*shift, .moved_together = true});
    }
    return !s->arena->failed || pg_fail_memory(s->err);
}

bool pg_study_blame(struct pg_study *study, struct pg_culprits *culprits)
{
    struct pg_arena *arena = study->arena;
    const struct pg_shifts *shifts = &study->shifts;
    if (shifts->count == 0)
        return true;
    if (pg_results_in(&study->alignment))
        return blame_benchmarks(study, culprits);
    struct blaming b = {.study = study,
                        .culprits = culprits,
                        .node_self = pg_figures_node_self(arena, &study->figures, 0),
                        .node_shared = PG_NEW(arena, double, study->alignment.node_count),
                        .row_shared = PG_NEW(arena, double, study->rows.count),
                        .inside = PG_NEW(arena, bool, study->alignment.node_count),
                        .kin = PG_NEW(arena, double, study->series.count),
                        .settled = PG_NEW(arena, size_t, shifts->count),
                        .taken = PG_NEW(arena, bool, shifts->count)};
    bool *passed = PG_NEW(arena, bool, shifts->count), ok = !arena->failed || pg_fail_memory(study->err);
    size_t total = study->rows.items[0].series;
    for (size_t i = 0; ok && i < shifts->count; i++) {
        if (shifts->items[i].series == total || b.settled[i] || passed[i])
            continue;
        ok = examine(&b, &shifts->items[i]);
        pass_over_likes(&b, &shifts->items[i], passed);
    }
    for (size_t i = 0; ok && i < shifts->count; i++)
        ok = shifts->items[i].series != total || blame_total(&b, &shifts->items[i]);
    if (culprits->count > 0)
        fold_side_effects(study, culprits);
    drop_unwanted(culprits);
    return ok;
}
