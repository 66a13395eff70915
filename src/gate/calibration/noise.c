/* The noise in runs of unchanged code. */
#include "gate/calibration/calibration.h"

#include <math.h>

static const double NOTABLE_SHARE = 0.01;
static const double NOTABLE_SAMPLES = 10; /* a run; with fewer, nothing shows beyond counting noise */
static const double BROAD_SHARE = 0.9;    /* such a frame measures the machine, and so seems to have no noise */
static const double OUTLYING_Z = 3.5;     /* robust standard deviations (Iglewicz and Hoaglin) */
static const double LEAST_OUTLYING = 0.1;
enum { MOST_FOLLOWED = 2000, LEAST_RUNS_FOR_OUTLIERS = 5 };

struct surveyor {
    struct pg_arena *arena, *scratch;
    const struct pg_figures *figures;
    const struct pg_side_figures *side;
    struct pg_noise_survey *survey;
    size_t runs;
    double quantum; /* of one sample, or 0 */
    double whole;   /* the total or, if that is unknown, the largest function */

    PG_VEC(uint32_t) followed; /* the largest functions */
    double *inclusive;         /* a row of runs for each of them */
    const double *factors;     /* per run */
    double *shapes;            /* per run */
};

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double pg_quantile(double *values, size_t count, double part)
{
    pg_sort(values, count, sizeof *values, ascending);
    return count == 0 ? NAN : values[(size_t)fmax(ceil(part * (double)count) - 1, 0)];
}

/* `factors` may be NULL. */
static double spread_of(const double *row, const double *factors, size_t count, double *mean)
{
    double squares = 0;
    *mean = 0;
    for (size_t i = 0; i < count; i++) {
        double value = factors ? row[i] / factors[i] : row[i], step = value - *mean;
        *mean += step / (double)(i + 1);
        squares += step * (value - *mean);
    }
    return *mean == 0 ? 0 : sqrt(squares / (double)(count - 1)) / *mean;
}

static int largest_first(const void *left, const void *right, void *side)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    double size_a = pg_size_on(side, a), size_b = pg_size_on(side, b);
    return size_a != size_b ? (size_a < size_b) - (size_a > size_b) : (a > b) - (a < b);
}

static bool choose_functions(struct surveyor *s)
{
    for (uint32_t f = 0; f < s->figures->alignment->function_count; f++) {
        s->whole = fmax(s->whole, pg_size_on(s->side, f));
        if (pg_size_on(s->side, f) > 0 && !PG_PUSH(s->scratch, &s->followed, f))
            return false;
    }
    pg_sort_with(s->followed.items, s->followed.count, sizeof *s->followed.items, largest_first, s->side);
    s->followed.count = s->followed.count < MOST_FOLLOWED ? s->followed.count : MOST_FOLLOWED;
    return true;
}

static bool gather_rows(struct surveyor *s)
{
    const struct pg_alignment *alignment = s->figures->alignment;
    size_t functions = alignment->function_count;
    double *sums = PG_NEW(s->scratch, double, 2 * functions);
    s->inclusive = PG_NEW(s->scratch, double, s->followed.count * s->runs);
    s->shapes = PG_NEW(s->scratch, double, s->runs);
    if (s->scratch->failed)
        return false;
    for (size_t r = 0; r < s->runs; r++) {
        memset(sums, 0, 2 * functions * sizeof *sums);
        if (!pg_run_add(alignment, &alignment->sides[0].runs[r], s->figures->metric.name, s->side->run_scales[r],
                        &(struct pg_run_sums){.function_self = sums, .function_inclusive = sums + functions}))
            return false;
        for (size_t i = 0; i < s->followed.count; i++) {
            uint32_t f = s->followed.items[i];
            double self = fmax(sums[f], 0);
            s->inclusive[i * s->runs + r] = fmax(sums[functions + f], self);
            s->shapes[r] += fabs(self / s->side->run_totals[r] - s->side->function_self[f] / s->side->total) / 2;
        }
    }
    return true;
}

/* As a gate would. */
static bool measure_speed(struct surveyor *s)
{
    struct pg_setup setup = pg_setup_of(s->figures, 0, PG_INDEPENDENT, 0, 0); /* there are runs to show the spreads */
    struct pg_speed speed;
    if (!pg_speed_over(s->scratch, s->figures, &setup, (size_t[]){0, s->runs}, 1, &speed))
        return false;
    s->factors = speed.factors;
    s->survey->speed_corrected = speed.corrected;
    return true;
}

static int noisiest_first(const void *left, const void *right)
{
    const struct pg_noisy_function *a = left, *b = right;
    double noise_a = a->beyond * a->share, noise_b = b->beyond * b->share;
    return noise_a != noise_b ? (noise_a < noise_b) - (noise_a > noise_b)
                              : (a->function > b->function) - (a->function < b->function);
}

static bool survey_frames(struct surveyor *s)
{
    struct pg_noise_survey *survey = s->survey;
    double *spreads = PG_NEW(s->scratch, double, s->followed.count);
    if (!spreads)
        return false;
    for (size_t i = 0; i < s->followed.count; i++) {
        const double *row = s->inclusive + i * s->runs;
        double mean, spread = spread_of(row, s->factors, s->runs, &mean), share = mean / s->whole;
        bool echo = i > 0 && memcmp(row, row - s->runs, s->runs * sizeof *row) == 0; /* a chain of single calls */
        if (echo || share < NOTABLE_SHARE || mean < NOTABLE_SAMPLES * s->quantum ||
            (share >= BROAD_SHARE && (survey->speed_corrected || s->figures->rescaled)))
            continue;
        double counting = sqrt(s->quantum / mean), beyond = sqrt(fmax(spread * spread - counting * counting, 0));
        struct pg_noisy_function function = {&s->figures->alignment->functions[s->followed.items[i]], share, spread,
                                             counting, beyond};
        spreads[survey->functions.count] = beyond;
        if (!PG_PUSH(s->arena, &survey->functions, function))
            return false;
    }
    survey->frame_spread = pg_quantile(spreads, survey->functions.count, 0.5);
    survey->high_frame_spread = pg_quantile(spreads, survey->functions.count, 0.9);
    pg_sort(survey->functions.items, survey->functions.count, sizeof *survey->functions.items, noisiest_first);
    return true;
}

/* The median, and how far from it a value must lie to be an outlier. */
static double median_and_reach(const double *values, size_t count, double *room, double *reach)
{
    const double deviation_per_mad = 1.4826;
    memcpy(room, values, count * sizeof *room);
    double median = pg_quantile(room, count, 0.5);
    for (size_t i = 0; i < count; i++)
        room[i] = fabs(values[i] - median);
    *reach = OUTLYING_Z * deviation_per_mad * pg_quantile(room, count, 0.5);
    return median;
}

static bool find_outliers(struct surveyor *s)
{
    const double *totals = s->side->run_totals;
    double *room = PG_NEW(s->scratch, double, s->runs), total_reach, shape_reach;
    if (!room)
        return false;
    double total = median_and_reach(totals, s->runs, room, &total_reach);
    double shape = median_and_reach(s->shapes, s->runs, room, &shape_reach);
    for (size_t r = 0; total > 0 && r < s->runs; r++) {
        struct pg_outlier run = {s->figures->alignment->sides[0].runs[r].profile->source, totals[r] / total - 1,
                                 s->shapes[r],
                                 .by_total = fabs(totals[r] - total) > fmax(total_reach, LEAST_OUTLYING * total),
                                 .by_shape = s->shapes[r] - shape > fmax(shape_reach, LEAST_OUTLYING)};
        if ((run.by_total || run.by_shape) && !PG_PUSH(s->arena, &s->survey->outliers, run))
            return false;
    }
    return true;
}

bool pg_survey_noise(struct pg_arena *arena, const struct pg_figures *figures, struct pg_noise_survey *survey)
{
    struct pg_arena scratch = {0};
    struct surveyor s = {arena,
                         &scratch,
                         figures,
                         &figures->sides[0],
                         survey,
                         figures->alignment->sides[0].run_count,
                         .whole = figures->sides[0].total};
    for (size_t r = 0; figures->metric.noise == PG_NOISE_SAMPLED && r < s.runs; r++)
        s.quantum += s.side->run_quanta[r] / (double)s.runs;
    *survey = (struct pg_noise_survey){.samples = s.quantum > 0 ? s.side->total / s.quantum : NAN};
    survey->total_spread = spread_of(s.side->run_totals, NULL, s.runs, &survey->total);
    bool ok = choose_functions(&s) && gather_rows(&s) && measure_speed(&s) && survey_frames(&s) &&
              (s.runs < LEAST_RUNS_FOR_OUTLIERS || !(s.side->total > 0) || find_outliers(&s));
    pg_arena_release(&scratch);
    return ok;
}
