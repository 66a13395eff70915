#include "stats/quantum.h"

#include "stats/tuning.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

struct survey {
    size_t stacks;
    double least, greatest;
    bool whole;
    uint64_t divisor;
};

static uint64_t gcd(uint64_t a, uint64_t b)
{
    while (b != 0) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static struct survey survey_of(const double *weights, size_t count)
{
    struct survey s = {.least = INFINITY, .whole = true};
    for (size_t i = 0; i < count; i++) {
        double weight = weights[i];
        if (weight == 0)
            continue;
        s.stacks++;
        s.least = weight < s.least ? weight : s.least;
        s.greatest = weight > s.greatest ? weight : s.greatest;
        s.whole = s.whole && weight < 0x1p63 && weight == (double)(uint64_t)weight;
        if (s.whole && s.divisor != 1)
            s.divisor = gcd((uint64_t)weight, s.divisor);
    }
    return s;
}

/* Nobody types multiples of 1001001, and chance does not give them either. */
static bool is_odd_period(uint64_t divisor)
{
    while (divisor % 2 == 0)
        divisor /= 2;
    while (divisor % 5 == 0)
        divisor /= 5;
    return divisor > 1000;
}

static bool is_lattice(const double *weights, size_t count, const struct survey *s)
{
    size_t singles = 0, few = 0;
    for (size_t i = 0; i < count; i++) {
        double samples = weights[i] / s->least, nearest = round(samples);
        if (fabs(samples - nearest) > 1e-3 * nearest)
            return false;
        singles += nearest == 1;
        few += nearest == 2 || nearest == 3;
    }
    return singles * PG_SINGLES_ONE_IN >= s->stacks && few >= 2 && s->greatest > 3 * s->least;
}

/* Where the period varies, as perf's does with cycles, the stacks of one sample still crowd into one octave. */
static double crowded_octave(const double *weights, size_t count, size_t stacks)
{
    enum { STEPS = 128 }; /* half octaves */
    size_t counts[STEPS + 1] = {0}, best = 0;
    double sums[STEPS + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        if (weights[i] < 1)
            continue;
        size_t step = (size_t)fmin(2 * log2(weights[i]), STEPS - 1);
        counts[step]++;
        sums[step] += weights[i];
    }
    for (size_t step = 1; step < STEPS; step++)
        if (counts[step] + counts[step + 1] > counts[best] + counts[best + 1])
            best = step;
    size_t crowd = counts[best] + counts[best + 1];
    double period = crowd > 0 ? (sums[best] + sums[best + 1]) / (double)crowd : 0;
    size_t several = 0; /* stacks of several samples, which any real profile has too */
    for (size_t step = best + 3; step < STEPS; step++)
        several += counts[step];
    bool crowded = crowd * PG_SINGLES_ONE_IN >= stacks && several * 4 * PG_SINGLES_ONE_IN >= stacks;
    return crowded && period >= PG_LEAST_VARYING_PERIOD ? period : 0;
}

static bool mostly_large(const double *weights, size_t count, size_t stacks)
{
    size_t large = 0;
    for (size_t i = 0; i < count; i++)
        large += weights[i] >= PG_LEAST_VARYING_PERIOD;
    return large * 2 > stacks;
}

double pg_infer_quantum(const double *weights, size_t count)
{
    struct survey s = survey_of(weights, count);
    if (s.stacks == 0)
        return 1;
    if (s.whole && s.greatest > s.least && s.stacks >= 3 && is_odd_period(s.divisor))
        return (double)s.divisor;
    if (s.stacks >= PG_MANY_STACKS && s.least != 1 && is_lattice(weights, count, &s))
        return s.least;
    if (s.stacks >= PG_MANY_STACKS && s.divisor <= 1 && mostly_large(weights, count, s.stacks)) {
        double period = crowded_octave(weights, count, s.stacks);
        if (period > 0)
            return period;
    }
    return s.whole ? 1 : 0;
}
