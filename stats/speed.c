#include "stats/speed.h"

#include "stats/mean.h"

#include <math.h>

enum { ROUNDS = 4, LEAST_PARTS = 3 };
static const double LEAST_PART_SAMPLES = 5; /* a run */
static const double LEAST_PART_SHARE = 0.01;
static const double NEARLY_ALL = 0.85;
static const double ASSUMED_DF = 4;   /* how many runs the assumed noise of a part is worth beside its own */
static const double HUBER_FROM = 1.5; /* standard deviations, beyond which a value's pull stops growing */

bool pg_speed_identifiable(const struct pg_setup *setup, const double *rows, size_t count)
{
    size_t width = pg_design_width(setup->design), well_sampled = 0;
    double all = pg_sum(rows, count * width), least = LEAST_PART_SAMPLES * setup->quantum * (double)width;
    for (size_t i = 0; i < count; i++) {
        double part = pg_sum(rows + i * width, width);
        if (part > NEARLY_ALL * all)
            return false;
        well_sampled += part >= least && part >= LEAST_PART_SHARE * all;
    }
    /* Very many small parts are as good as a few large ones. */
    return well_sampled >= LEAST_PARTS || ((double)count > 1 / LEAST_PART_SHARE && all >= least * (double)count);
}

/* One step of quasi-likelihood for value = factor * size, adding this part's terms to each run's sums. */
static void weigh_part(const struct pg_setup *setup, const double *row, const double *factors, double factor_sum,
                       double *observed, double *expected)
{
    size_t width = pg_design_width(setup->design);
    double size = pg_sum(row, width) / factor_sum, pearson = 0;
    if (size <= 0)
        return;
    for (size_t j = 0; j < width; j++)
        pearson += (row[j] - factors[j] * size) * (row[j] - factors[j] * size) / (factors[j] * size);
    double assumed = setup->quantum + setup->frame_spread * setup->frame_spread * size;
    double dispersion = (pearson + ASSUMED_DF * assumed) / ((double)width - 1 + ASSUMED_DF);
    for (size_t j = 0; j < width; j++) {
        double stray = fabs(row[j] - factors[j] * size) / sqrt(dispersion * (factors[j] * size + setup->quantum));
        double weight = (stray > HUBER_FROM ? HUBER_FROM / stray : 1) / dispersion;
        observed[j] += weight * row[j];
        expected[j] += weight * size;
    }
}

static void normalise(const struct pg_setup *setup, double *factors)
{
    size_t width = pg_design_width(setup->design);
    double overall = pg_sum(factors, width) / (double)width;
    for (size_t j = 0; j < width; j++) /* a run with next to nothing in these parts says nothing of its speed */
        factors[j] = overall > 0 ? fmax(factors[j] / overall, 1e-3) : 1;
    double base = pg_sum(factors, setup->design.base) / (double)setup->design.base;
    for (size_t j = 0; j < width; j++)
        factors[j] /= base;
}

bool pg_speed_factors(const struct pg_setup *setup, const double *rows, size_t count, double *factors)
{
    size_t width = pg_design_width(setup->design);
    struct pg_arena scratch = {0};
    double *observed = PG_NEW(&scratch, double, 2 * width);
    if (!observed)
        return false;
    double *expected = observed + width;
    for (size_t j = 0; j < width; j++) {
        factors[j] = 0;
        for (size_t i = 0; i < count; i++)
            factors[j] += rows[i * width + j];
    }
    normalise(setup, factors);
    for (int round = 0; round < ROUNDS; round++) {
        double factor_sum = pg_sum(factors, width);
        for (size_t j = 0; j < width; j++)
            observed[j] = expected[j] = 0;
        for (size_t i = 0; i < count; i++)
            weigh_part(setup, rows + i * width, factors, factor_sum, observed, expected);
        for (size_t j = 0; j < width; j++)
            factors[j] = expected[j] > 0 ? observed[j] / expected[j] : 1;
        normalise(setup, factors);
    }
    pg_arena_release(&scratch);
    return true;
}
