/* Whole gates on generated call trees whose truth is known. Prints the rates that it measured; for steadier ones:
 *
 *     SIMULATION_TRIALS=600 build/tests/test_simulation
 *
 * The limits on increases are 0 here, so nothing but the statistics stands between noise and an alarm. */
#include "support.h"

#include "gate/gate.h"
#include "model/builder.h"
#include "stats/test.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef __has_feature
#define __has_feature(feature) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
enum { USUAL_TRIALS = 8 };
#else
enum { USUAL_TRIALS = 100 };
#endif

enum { FUNCTIONS = 30, NODES = 50, MOST_RUNS = 10, TARGET = FUNCTIONS - 1 };
static const double SAMPLES = 10000; /* a run */
static const double TARGET_SHARE = 0.1;
static const double FUNCTION_SPREAD = 0.03; /* typical; each function has its own */
static const double QUIET = 0.02, NOISY = 0.15, WITHIN_A_PAIR = 0.02;
static const double LOOSE_ALPHA = 0.05, ALPHA = 0.01;
static const double LARGER = 1.5;

struct rate {
    double hits, count;
};

struct rates {
    struct rate alarms, loose_alarms;
    struct rate frames_covered, target_covered, total_covered;
    double frame_claim, total_claim; /* what could have been caught, on average */
    struct rate frame_caught, larger_caught, total_caught;
};

struct scenario {
    const char *name;
    enum pg_noise noise;
    bool paired;
    size_t runs[2];
    double machine;                    /* the spread of its speed */
    double frame_within, total_within; /* "could have caught" must be at most this much of the total */
    unsigned long seed;
    struct rates rates;
};

/* Node 0 is the outermost frame, and the last is the only call of TARGET. */
struct program {
    size_t parent[NODES], function[NODES];
    double cost[NODES];
    double spread[FUNCTIONS];
};

struct simulation {
    const struct scenario *scenario;
    gsl_rng *rng;
    struct pg_policy policy;
    double base_speed; /* of the latest trial, whose frame deltas are in terms of it */
};

static size_t trial_count(void)
{
    const char *text = getenv("SIMULATION_TRIALS");
    size_t count = text ? strtoul(text, NULL, 10) : USUAL_TRIALS;
    assert_true(count > 0);
    return count;
}

static double factor(gsl_rng *rng, double spread)
{
    return gsl_ran_lognormal(rng, -spread * spread / 2, spread);
}

static struct program random_program(gsl_rng *rng)
{
    struct program p = {0};
    double sum = 0;
    for (size_t n = 1; n < NODES; n++) {
        p.parent[n] = n < 4 ? 0 : gsl_rng_uniform_int(rng, n);
        p.function[n] = n == NODES - 1 ? TARGET : n < TARGET ? n : TARGET / 2 + gsl_rng_uniform_int(rng, TARGET / 2);
        p.cost[n] = n == NODES - 1 ? 0 : factor(rng, 1.2);
        sum += p.cost[n];
    }
    for (size_t n = 0; n < NODES; n++)
        p.cost[n] *= SAMPLES * (1 - TARGET_SHARE) / sum;
    p.cost[NODES - 1] = SAMPLES * TARGET_SHARE;
    for (size_t f = 0; f < FUNCTIONS; f++)
        p.spread[f] = FUNCTION_SPREAD * factor(rng, 0.4);
    return p;
}

static const struct pg_profile *record(const struct simulation *s, const struct program *p, double speed)
{
    bool sampled = s->scenario->noise == PG_NOISE_SAMPLED;
    struct pg_builder b;
    struct pg_error err;
    assert_true(pg_builder_init(&b, &test_arena, &err));
    uint32_t metric = pg_builder_metric(&b, sampled ? PG_METRIC_SAMPLES(1) : PG_METRIC_TIME(PG_NOISE_MEASURED, 0));
    uint32_t symbols[FUNCTIONS], nodes[NODES];
    double moods[FUNCTIONS];
    for (size_t f = 0; f < FUNCTIONS; f++) {
        const char name[] = {'f', (char)('a' + f / 10), (char)('a' + f % 10), 0};
        symbols[f] = pg_builder_symbol(&b, pg_str_of(f == TARGET ? "target" : name), pg_str_of(""));
        moods[f] = factor(s->rng, p->spread[f]);
    }
    for (size_t n = 0; n < NODES; n++) {
        double mean = p->cost[n] * speed * moods[p->function[n]];
        nodes[n] = pg_builder_child(&b, n == 0 ? PG_ROOT : nodes[p->parent[n]], symbols[p->function[n]]);
        assert_true(pg_builder_add(&b, nodes[n], metric, sampled ? gsl_ran_poisson(s->rng, mean) : mean));
    }
    const struct pg_profile *profile = pg_builder_finish(&b, "run", "simulated");
    assert_non_null(profile);
    return profile;
}

/* Gates a new program whose head has grown by these shares of the total: in the target, and evenly everywhere. */
static struct pg_result trial(struct simulation *s, double alpha, double in_target, double everywhere)
{
    const struct scenario *c = s->scenario;
    pg_arena_release(&test_arena);
    struct program programs[2];
    programs[0] = programs[1] = random_program(s->rng);
    programs[1].cost[NODES - 1] += in_target * SAMPLES;

    const struct pg_profile *runs[2][MOST_RUNS];
    s->base_speed = 0;
    for (size_t r = 0; r < MOST_RUNS; r++) {
        double shared = c->paired ? factor(s->rng, c->machine) : 1;
        for (size_t side = 0; side < 2; side++) {
            if (r >= c->runs[side])
                continue;
            double speed = shared * factor(s->rng, c->paired ? WITHIN_A_PAIR : c->machine);
            runs[side][r] = record(s, &programs[side], side == 0 ? speed : speed * (1 + everywhere));
            s->base_speed += side == 0 ? speed / (double)c->runs[0] : 0;
        }
    }
    struct pg_side sides[] = {{"base", runs[0], c->runs[0]}, {"head", runs[1], c->runs[1]}};
    struct pg_request request = {PG_TASK_GATE, &s->policy, sides, 2, .pairing = c->paired ? PG_PAIRED : PG_INDEPENDENT};
    struct pg_result result;
    struct pg_error err;
    s->policy.gate.alpha.value = alpha;
    assert_true(pg_evaluate(&test_arena, &request, &result, &err));
    return result;
}

static void tally(struct rate *rate, bool hit)
{
    rate->hits += hit;
    rate->count++;
}

static void tally_cover(struct rate *rate, const struct pg_delta *delta, double truth)
{
    if (delta)
        tally(rate, delta->low <= truth && truth <= delta->high);
}

static void try_unchanged(struct simulation *s, size_t trials, struct rates *r)
{
    for (size_t i = 0; i < trials; i++) {
        tally(&r->loose_alarms, trial(s, LOOSE_ALPHA, 0, 0).verdict == PG_VERDICT_FAIL);
        struct pg_result result = trial(s, ALPHA, 0, 0);
        const struct pg_comparison *c = result.metrics[0].comparisons;
        tally(&r->alarms, result.verdict == PG_VERDICT_FAIL);
        for (uint32_t f = 0; f < result.alignment.function_count; f++) {
            tally_cover(&r->frames_covered, pg_self_delta(c, f), 0);
            tally_cover(&r->frames_covered, pg_inclusive_delta(c, f), 0);
        }
        r->frame_claim += c->detectable_frame / (double)trials;
        r->total_claim += c->detectable_total / (double)trials;
    }
}

/* A caller that holds little else may take the blame, and then shows the target below it. */
static bool blames_target(const struct pg_result *result)
{
    /* On a machine that happened to be faster, it can only be a doubt. */
    const struct pg_findings *list = result->verdict == PG_VERDICT_FAIL ? &result->findings : &result->others;
    const struct pg_finding *first = list->items;
    if (result->verdict == PG_VERDICT_PASS || list->count == 0 || !first->function || !first->amount.significant)
        return false;
    const char *deepest = first->chain.count > 0 ? first->chain.items[first->chain.count - 1] : first->function->name;
    return strcmp(deepest, "target") == 0;
}

/* Plants regressions of the size that the reports on unchanged code said they could have caught. */
static void try_regressions(struct simulation *s, size_t trials, struct rates *r)
{
    for (size_t i = 0; i < trials; i++) {
        struct pg_result result = trial(s, ALPHA, r->frame_claim, 0);
        tally(&r->frame_caught, blames_target(&result));

        result = trial(s, ALPHA, LARGER * r->frame_claim, 0);
        tally(&r->larger_caught, blames_target(&result));
        for (uint32_t f = 0; f < result.alignment.function_count; f++)
            if (strcmp(result.alignment.functions[f].name, "target") == 0)
                tally_cover(&r->target_covered, pg_self_delta(result.metrics[0].comparisons, f),
                            LARGER * r->frame_claim * SAMPLES * s->base_speed);

        result = trial(s, ALPHA, 0, r->total_claim);
        tally(&r->total_caught, result.verdict == PG_VERDICT_FAIL);
        tally_cover(&r->total_covered, &result.metrics[0].comparisons->total, r->total_claim * SAMPLES);
    }
}

static double percent(struct rate rate)
{
    return 100 * rate.hits / rate.count;
}

/* Fails if so many hits, or so few, would be a one in 5000 chance for any true rate between the bounds. */
#define assert_rate(rate, least, most) check_rate(rate, least, most, #rate)
static void check_rate(struct rate rate, double least, double most, const char *name)
{
    const double chance = 2e-4;
    double as_few = 0, as_many = 0;
    for (unsigned k = 0; k <= (unsigned)rate.count; k++) {
        as_few += k <= rate.hits ? gsl_ran_binomial_pdf(k, least, (unsigned)rate.count) : 0;
        as_many += k >= rate.hits ? gsl_ran_binomial_pdf(k, most, (unsigned)rate.count) : 0;
    }
    if (as_few < chance || as_many < chance || (least > 0 && rate.hits == 0))
        fail_msg("%s is %.1f%%, not %g%% to %g%%", name, percent(rate), 100 * least, 100 * most);
}

static void simulate(void **state)
{
    struct scenario *c = *state;
    struct rates *r = &c->rates;
    const char *const settings[] = {"frames.max_increase=0%", "frames.min_share=0%", "total.max_increase=0%"};
    struct pg_policy_source source = {"/dev/null", settings, PG_COUNT(settings), "2026-01-01"};
    struct simulation s = {.scenario = c, .rng = gsl_rng_alloc(gsl_rng_mt19937)};
    struct pg_arena lasting = {0};
    struct pg_error err;
    assert_true(s.rng && pg_policy_load(&lasting, &source, &s.policy, &err));
    gsl_rng_set(s.rng, c->seed);
    try_unchanged(&s, trial_count(), r);
    try_regressions(&s, trial_count(), r);
    gsl_rng_free(s.rng);
    pg_arena_release(&lasting);

    assert_rate(r->alarms, 0, ALPHA);
    assert_rate(r->loose_alarms, 0, LOOSE_ALPHA);
    assert_true(percent(r->frames_covered) > 90);
    assert_rate(r->total_covered, 0.9, 0.97);
    /* The target is noisier than most frames of its size, which hold several functions; the claim is for those. */
    assert_rate(r->target_covered, c->runs[1] > 1 ? 0.9 : 0.85, 1);
    assert_rate(r->frame_caught, 0.6, 1);
    assert_rate(r->larger_caught, 0.85, 1);
    assert_rate(r->total_caught, 0.55, 0.85);
    double slack = 1 + 1 / sqrt((double)trial_count()); /* the claims are means over the trials */
    assert_true(r->frame_claim <= c->frame_within * slack && r->total_claim <= c->total_within * slack);
}

static void add_rate(struct rate *sum, struct rate rate)
{
    sum->hits += rate.hits;
    sum->count += rate.count;
}

/* The scenarios together have enough trials to notice a correction that is only somewhat off. */
static void all_together(void **state)
{
    struct rates all = {0};
    for (const struct scenario *c = *state; c->name; c++) {
        add_rate(&all.alarms, c->rates.alarms);
        add_rate(&all.loose_alarms, c->rates.loose_alarms);
        add_rate(&all.frames_covered, c->rates.frames_covered);
        add_rate(&all.total_covered, c->rates.total_covered);
        add_rate(&all.frame_caught, c->rates.frame_caught);
        add_rate(&all.total_caught, c->rates.total_caught);
    }
    assert_rate(all.alarms, 0, ALPHA);
    assert_rate(all.loose_alarms, LOOSE_ALPHA / 2, LOOSE_ALPHA);
    assert_true(percent(all.frames_covered) > 94.5 && percent(all.frames_covered) < 97.5);
    assert_rate(all.total_covered, 0.935, 0.96);
    assert_rate(all.frame_caught, 0.75, 0.88);
    assert_rate(all.total_caught, 0.7, 0.85);
}

static void print_table(const struct scenario *scenarios)
{
    printf("\n%zu trials for each rate, in percent\n", trial_count());
    printf("%-30s  %-12s  %-22s  %-24s  %s\n", "", "false alarms", "95% intervals hold for", "frame: could have caught",
           "total: likewise");
    printf("%-30s  %5s %6s  %9s %6s %5s  %6s %7s %9s  %6s %7s\n", "", "at 1%", "at 5%", "unchanged", "slower", "total",
           "claim", "caught", "1.5 times", "claim", "caught");
    for (const struct scenario *c = scenarios; c->name; c++) {
        const struct rates *r = &c->rates;
        printf("%-30s  %5.1f %6.1f  %9.1f %6.1f %5.1f  %6.1f %7.0f %9.0f  %6.1f %7.0f\n", c->name, percent(r->alarms),
               percent(r->loose_alarms), percent(r->frames_covered), percent(r->target_covered),
               percent(r->total_covered), 100 * r->frame_claim, percent(r->frame_caught), percent(r->larger_caught),
               100 * r->total_claim, percent(r->total_caught));
    }
}

int main(void)
{
    struct scenario scenarios[] = {
        {"sampled, quiet, 5 v 5", PG_NOISE_SAMPLED, false, {5, 5}, QUIET, 0.021, .total_within = 0.09},
        {"sampled, noisy, 5 v 5", PG_NOISE_SAMPLED, false, {5, 5}, NOISY, 0.023, .total_within = 0.65},
        {"sampled, quiet, 5 v 5, paired", PG_NOISE_SAMPLED, true, {5, 5}, QUIET, 0.025, .total_within = 0.105},
        {"sampled, noisy, 5 v 5, paired", PG_NOISE_SAMPLED, true, {5, 5}, NOISY, 0.025, .total_within = 0.12},
        {"sampled, noisy, 3 v 3", PG_NOISE_SAMPLED, false, {3, 3}, NOISY, 0.039, .total_within = 1.6},
        {"sampled, noisy, 10 v 3", PG_NOISE_SAMPLED, false, {10, 3}, NOISY, 0.025, .total_within = 0.75},
        {"sampled, quiet, 8 v 1", PG_NOISE_SAMPLED, false, {8, 1}, QUIET, 0.05, .total_within = 0.16},
        {"sampled, noisy, 1 v 1", PG_NOISE_SAMPLED, false, {1, 1}, NOISY, 0.125, .total_within = 1.3},
        {"measured, quiet, 5 v 5", PG_NOISE_MEASURED, false, {5, 5}, QUIET, 0.013, .total_within = 0.08},
        {"measured, noisy, 5 v 5", PG_NOISE_MEASURED, false, {5, 5}, NOISY, 0.018, .total_within = 0.65},
        {"measured, quiet, 2 v 2", PG_NOISE_MEASURED, false, {2, 2}, QUIET, 0.036, .total_within = 0.45},
        {"measured, noisy, 3 v 8", PG_NOISE_MEASURED, false, {3, 8}, NOISY, 0.019, .total_within = 0.8},
        {0},
    };
    struct CMUnitTest tests[PG_COUNT(scenarios)];
    for (size_t i = 0; scenarios[i].name; i++) {
        scenarios[i].seed = i + 1;
        tests[i] = (struct CMUnitTest){scenarios[i].name, simulate, NULL, release_test_arena, &scenarios[i]};
    }
    tests[PG_COUNT(tests) - 1] = (struct CMUnitTest)cmocka_unit_test_prestate(all_together, scenarios);
    pg_stats_init();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    print_table(scenarios);
    return failures;
}
