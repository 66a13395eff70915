/* The runs on either side of a shift, put to the comparison that a gate makes. That knows what a single series
 * cannot: which of many frames is the cause, whether cost only moved, and what was code and what was machine. */
#include "diff/history/study.h"

#include "base/minmax.h"

#include <math.h>

enum { MOST_COMMITS = 2 * PG_LEAST_DAYS }; /* in a window */

struct pg_windows pg_windows_of(const struct pg_study *study, const struct pg_shift *shift)
{
    size_t end = shift->earliest, first = shift->latest;
    size_t width = shift->margin > 0 || study->timeline.untested ? MOST_COMMITS : 1;
    if (shift->gradual) {
        size_t foot = pg_min((shift->to - shift->from) / 4, width / 2);
        end = shift->from + foot + 1;
        first = shift->to - foot;
    }
    return (struct pg_windows){{end - pg_min(end - shift->first, width), first},
                               {end, pg_min(first + width, shift->end)}};
}

double pg_window_mean(const struct pg_study *study, const struct pg_windows *windows, size_t window, const double *runs)
{
    size_t first = study->timeline.starts[windows->first[window]], end = study->timeline.starts[windows->end[window]];
    double sum = 0;
    for (size_t r = first; r < end; r++)
        sum += runs[r];
    return sum / (double)(end - first);
}

struct reach {
    const struct pg_tests *tests;
    double ratio, share;
};

/* The series' own test has already decided that something happened, so this need not be significant. */
static bool is_within_reach(const struct pg_search *search, uint32_t quantity, const struct pg_test *test)
{
    const struct reach *reach = search->context;
    const struct pg_tests *t = reach->tests;
    return pg_exceeds(t, quantity, test, reach->ratio, reach->share) &&
           !(t->speed->corrected && t->measure->quantities.items[quantity].broad) &&
           (search->trace == PG_TO_ROOT_CAUSE_IF_IT_QUALIFIES || pg_is_significant(t, quantity, test));
}

static bool list_suspects(struct pg_arena *arena, const struct pg_evidence *e, const struct reach *reach,
                          struct pg_suspects *suspects)
{
    const struct pg_search searches[] = {
        {is_within_reach, reach, .most = SIZE_MAX},
        {is_within_reach, reach, MOST_COMMITS, .trace = PG_TO_ROOT_CAUSE_IF_IT_QUALIFIES}};
    struct pg_causes causes;
    if (!pg_blame(arena, e->figures, 1, &e->tests, searches, PG_COUNT(searches), &causes))
        return false;
    for (size_t i = 0; i < causes.count; i++) {
        const struct pg_cause *cause = &causes.items[i];
        const struct pg_quantity *q = &e->measure.quantities.items[cause->blamed];
        bool unattached = cause->no_caller || (cause->partial && q->broad);
        if (unattached) /* the series of its caller would not show it */
            q = &e->measure.quantities.items[cause->quantity];
        struct pg_suspect suspect = {q->function,
                                     unattached && cause->partial ? cause->deepest : cause->node,
                                     cause->deepest,
                                     .self_only = q->kind == PG_OWN && !q->is_new,
                                     .broad = q->broad && q->kind != PG_OWN && !q->is_new,
                                     .unattached = unattached,
                                     .amount = pg_delta_of(&e->tests, cause->quantity, &cause->test, cause->row)};
        while (suspect.node != PG_ROOT && e->figures->alignment->nodes[suspect.node].symbol != q->function)
            suspect.node = e->figures->alignment->nodes[suspect.node].parent;
        suspect.amount.significant |= pg_is_significant(&e->tests, cause->witness, &cause->witness_test);
        if (!PG_PUSH(arena, suspects, suspect))
            return false;
    }
    return true;
}

bool pg_compare_windows(struct pg_arena *arena, const struct pg_study *s, const struct pg_shift *shift,
                        struct pg_suspects *suspects)
{
    struct pg_windows windows = pg_windows_of(s, shift);
    struct pg_aligned_side sides[2];
    size_t head = shift->after > shift->before;
    double work[2];
    for (size_t window = 0; window < 2; window++) {
        size_t first = s->timeline.starts[windows.first[window]], end = s->timeline.starts[windows.end[window]];
        sides[window == head] = (struct pg_aligned_side){"", s->runs + first, end - first};
        work[window == head] = pg_window_mean(s, &windows, window, s->factors);
    }
    struct pg_alignment alignment = s->alignment;
    alignment.sides = sides;
    alignment.side_count = 2;
    struct pg_scaling scaling = s->request->scaling;
    scaling.work = work;
    struct pg_figures figures;
    if (!pg_figures_of(arena, &alignment, s->request->metric, &scaling, &figures, s->err))
        return false;

    struct pg_evidence evidence;
    const struct pg_series *series = &s->series.items[shift->series];
    double part = shift->gradual ? 0.5 : 1; /* the windows of a drift lie partly on its slope */
    struct reach reach = {&evidence.tests, series->least_ratio * part, series->least_share * part};
    struct pg_compare_options options = {.test = {s->timeline.untested ? 0 : 2 * PG_INTERVAL_TAIL, .alpha_share = 1},
                                         .tags = {.least_share = &reach.share},
                                         .total_spread = s->request->total_spread,
                                         .frame_spread = s->request->frame_spread};
    *suspects = (struct pg_suspects){0};
    return (pg_compare(arena, &figures, 1, &options, &evidence) && list_suspects(arena, &evidence, &reach, suspects)) ||
           pg_fail_memory(s->err);
}
