/* The runs on either side of a shift, put to the comparison that a gate makes. That knows what a single series
 * cannot: which of many frames is the cause, whether cost only moved, and what was code and what was machine. */
#include "diff/history/study.h"

#include "diff/compare.h"

#include <math.h>

enum { MOST_COMMITS = 10 }; /* in a flank */
/* The series' own test has already decided that something happened, so the comparison need not be as strict. */
static const double BLAME_ALPHA = 0.05;
/* A shift of less of the total cannot bias the speed much, and a smaller bias is not worth mending. */
static const double BIASING_SHARE = 0.02, LEAST_BIAS = 0.01;

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

struct pg_flanks pg_flanks_of(const struct pg_study *study, const struct pg_shift *shift)
{
    size_t end = shift->earliest, first = shift->latest;
    size_t width = shift->margin > 0 || study->timeline.untested ? MOST_COMMITS : 1;
    if (shift->gradual) {
        size_t foot = least((shift->to - shift->from) / 4, width / 2);
        end = shift->from + foot + 1;
        first = shift->to - foot;
    }
    return (struct pg_flanks){{end - least(end - shift->first, width), first}, {end, least(first + width, shift->end)}};
}

double pg_flank_mean(const struct pg_study *study, const struct pg_flanks *flanks, size_t flank, const double *runs)
{
    size_t first = study->timeline.starts[flanks->first[flank]], end = study->timeline.starts[flanks->end[flank]];
    double sum = 0;
    for (size_t r = first; r < end; r++)
        sum += runs[r];
    return sum / (double)(end - first);
}

/* `head` is the flank to take for the head; `work` is NULL, or what to divide the base and the head by. */
static bool compare(struct pg_arena *arena, const struct pg_study *s, const struct pg_shift *shift, size_t head,
                    const double *work, struct pg_comparison *comparison)
{
    struct pg_flanks flanks = pg_flanks_of(s, shift);
    struct pg_aligned_side sides[2];
    for (size_t flank = 0; flank < 2; flank++) {
        size_t first = s->timeline.starts[flanks.first[flank]], end = s->timeline.starts[flanks.end[flank]];
        sides[flank == head] = (struct pg_aligned_side){"", s->runs + first, end - first};
    }
    struct pg_alignment alignment = s->alignment;
    alignment.sides = sides;
    alignment.side_count = 2;
    struct pg_scaling scaling = s->request->scaling;
    scaling.work = work;

    const struct pg_series *series = &s->series.items[shift->series];
    double reach = shift->gradual ? 0.5 : 1; /* the flanks of a drift lie partly on its slope */
    struct pg_bound limit = {series->least_ratio * reach, series->least_share * reach, INFINITY};
    struct pg_compare_options options = {.alpha = s->timeline.untested ? 0 : BLAME_ALPHA,
                                         .alpha_share = 1,
                                         .limits = &limit,
                                         .total = {s->request->total.ratio, 0, INFINITY},
                                         .total_spread = s->request->total_spread,
                                         .frame_spread = s->request->frame_spread};
    struct pg_figures figures;
    return pg_figures_of(arena, &alignment, s->request->metric, &scaling, &figures, s->err) &&
           pg_compare(arena, &figures, 1, &options, comparison, s->err);
}

bool pg_compare_flanks(struct pg_arena *arena, const struct pg_study *study, const struct pg_shift *shift,
                       struct pg_comparison *comparison)
{
    struct pg_flanks flanks = pg_flanks_of(study, shift);
    size_t head = shift->after > shift->before;
    const double work[] = {pg_flank_mean(study, &flanks, !head, study->factors),
                           pg_flank_mean(study, &flanks, head, study->factors)};
    return compare(arena, study, shift, head, work, comparison);
}

/* Scales the factors after the shift, so that they differ across it by what the comparison finds. The slower flank
 * is the head, because a comparison does not believe in a machine that got faster. */
static bool mend_across(struct pg_study *s, const struct pg_shift *shift, bool *mended)
{
    struct pg_arena scratch = {0};
    struct pg_comparison comparison;
    struct pg_flanks flanks = pg_flanks_of(s, shift);
    const double *totals = s->rows.items[0].raw;
    size_t head = pg_flank_mean(s, &flanks, 1, totals) > pg_flank_mean(s, &flanks, 0, totals);
    bool ok = compare(&scratch, s, shift, head, NULL, &comparison);
    pg_arena_release(&scratch);
    if (!ok)
        return false;
    double found = head ? comparison.speed : 1 / comparison.speed;
    double bias = log(pg_flank_mean(s, &flanks, 1, s->factors) / pg_flank_mean(s, &flanks, 0, s->factors) / found);
    if (!(fabs(bias) > LEAST_BIAS))
        return true;
    for (size_t i = shift->from + 1; i < s->timeline.commits; i++) {
        double mend = exp(-bias * fmin((double)(i - shift->from) / (double)(shift->to - shift->from), 1));
        for (size_t r = s->timeline.starts[i]; r < s->timeline.starts[i + 1]; r++)
            s->factors[r] *= mend;
    }
    *mended = true;
    return true;
}

static bool mend_all(struct pg_study *s, bool *done, bool *mended)
{
    for (const struct pg_shift *shift = s->shifts.items; shift < s->shifts.items + s->shifts.count; shift++) {
        size_t crossed = 0;
        for (size_t i = shift->earliest; i <= shift->latest; i++)
            crossed += done[i];
        if (crossed > 0 || shift->series == s->rows.items[0].series ||
            fabs(shift->after - shift->before) < BIASING_SHARE * s->timeline.totals[shift->from])
            continue;
        for (size_t i = shift->from + 1; i <= shift->to; i++)
            done[i] = true;
        if (!mend_across(s, shift, mended))
            return false;
    }
    return true;
}

bool pg_study_mend_speed(struct pg_study *study, bool *mended)
{
    *mended = false;
    if (!study->speed_corrected || study->timeline.untested || study->shifts.count == 0)
        return true;
    bool *done = PG_NEW(study->arena, bool, study->timeline.commits);
    if (!done)
        return pg_fail_memory(study->err);
    if (!mend_all(study, done, mended))
        return false;
    double mean = 0;
    for (size_t r = 0; r < study->run_count; r++)
        mean += study->factors[r] / (double)study->run_count;
    for (size_t r = 0; *mended && r < study->run_count; r++)
        study->factors[r] /= mean;
    return true;
}
