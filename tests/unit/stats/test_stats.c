/* Expected figures come from limma and SciPy, by the scripts in reference/. */
#include "support.h"

#include "stats/frames.h"
#include "stats/quantum.h"
#include "stats/total.h"

#include <math.h>

static const double DIGITS = 1e-7;

static void t_tails_and_their_inverse(void **state)
{
    (void)state;
    const double tails[][3] = {
        {0.5, 1, 0.35241638235},
        {2.0, 4, 0.0580582617584},
        {-1.3, 8, 0.885098187541},
        {4.5, 7.5, 0.00117716163965},
        {12.0, 24, 6.24934577517e-12},
        {40.0, 3, 1.71903403946e-05},
        {6.0, INFINITY, 9.86587645038e-10},
    };
    for (size_t i = 0; i < PG_COUNT(tails); i++) {
        assert_close(pg_t_tail(tails[i][0], tails[i][1]), tails[i][2], DIGITS);
        assert_close(pg_t_critical(tails[i][2], tails[i][1]), tails[i][0], DIGITS);
    }
    assert_true(isnan(pg_t_tail(NAN, 4)) && isnan(pg_t_tail(2, 0)) && isnan(pg_t_critical(0.01, NAN)));
    assert_true(pg_t_tail(INFINITY, 4) == 0 && pg_t_tail(-INFINITY, 4) == 1);
}

static void runs_needed_follow_the_noncentral_t(void **state)
{
    (void)state;
    const double effects[] = {0.5, 1, 2}, runs[] = {100, 27, 9};
    for (size_t i = 0; i < PG_COUNT(effects); i++) {
        struct pg_test test = {.se = 1, .df = 2, .t = effects[i]};
        double needed = (double)pg_test_runs_needed(&test, (struct pg_design){2, 2, 0}, 0.004);
        assert_close(needed, runs[i], 1 / runs[i] + 0.05);
    }
    struct pg_test faint = {.se = 1, .df = 8, .t = 0.01};
    assert_int_equal(pg_test_runs_needed(&faint, (struct pg_design){5, 5, 0}, 0.004), 0);
}

static const double VARIANCES[] = {0.31, 0.05, 1.9, 0.22, 0.8, 4.1, 0.12, 1.3, 9.5, 0.9, 2.6, 31};

static double check_moderation(const double *sizes, const double *variances, size_t count, size_t terms,
                               const double *wanted)
{
    struct pg_prior prior = pg_prior_fit(sizes, variances, count, 8, terms);
    for (size_t i = 0; i < count; i++)
        assert_close(pg_moderated_variance(&prior, sizes[i], variances[i], 8), wanted[i], DIGITS);
    return prior.df;
}

static void moderation_without_a_trend(void **state)
{
    (void)state;
    const double sizes[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, one_size[PG_COUNT(sizes)] = {0};
    const double wanted[] = {0.334722718,  0.1115413226, 1.69956279,  0.2574676196, 0.7553338093, 3.588020751,
                             0.1716286214, 1.1845288,    8.223326655, 0.8411728076, 2.300435777,  26.67871127};
    assert_close(check_moderation(sizes, VARIANCES, PG_COUNT(sizes), 1, wanted), 1.319773256, DIGITS);
    /* Frames of one size cannot carry a trend. */
    assert_close(check_moderation(one_size, VARIANCES, PG_COUNT(sizes), 3, wanted), 1.319773256, DIGITS);
}

static void moderation_towards_a_line(void **state)
{
    (void)state;
    const double sizes[] = {1, 1, 1, 1, 1, 1, 4, 4, 4, 4, 4, 4};
    const double wanted[] = {0.3013903442, 0.08000958387, 1.65521884,  0.2247585425, 0.7186079309, 3.528440658,
                             0.2572837643, 1.26201183,    8.244020424, 0.9214260452, 2.368915632,  26.55050637};
    assert_close(check_moderation(sizes, VARIANCES, PG_COUNT(sizes), 2, wanted), 1.395577092, DIGITS);
}

static void moderation_towards_a_parabola(void **state)
{
    (void)state;
    const double sizes[] = {1, 1, 1, 1, 2, 2, 2, 2, 4, 4, 4, 4};
    const double wanted[] = {0.2840379566, 0.07113814374, 1.586002197, 0.2103418675, 0.745092447, 3.447282379,
                             0.1882775518, 1.154515164,   8.324344647, 1.282273915,  2.674311153, 25.92952148};
    assert_close(check_moderation(sizes, VARIANCES, PG_COUNT(sizes), 3, wanted), 1.769853586, DIGITS);
}

static void frames_that_are_all_alike_take_the_trend(void **state)
{
    (void)state;
    const double sizes[] = {1, 1.5, 2.5, 3, 4}, variances[] = {1, 1.2, 2.1, 2.4, 4.2};
    const double wanted[] = {1.112087941, 1.413185484, 2.282018922, 2.899875, 4.682732517};
    assert_true(isinf(check_moderation(sizes, variances, PG_COUNT(sizes), 2, wanted)));
    struct pg_prior prior = pg_prior_fit(sizes, variances, PG_COUNT(sizes), 8, 2);
    assert_close(pg_prior_variance(&prior, 40), wanted[4], DIGITS);
}

#define BASE 10.2, 9.7, 10.5, 9.9, 10.1
#define HEAD 11.0, 10.6, 11.9, 10.8, 11.3

static struct pg_setup measured(size_t base, size_t head, bool paired)
{
    return (struct pg_setup){.design = {base, head, 0},
                             .total_spread = 0.15,
                             .frame_spread = 0.1,
                             .pairing = paired ? PG_INTERLEAVED : PG_INDEPENDENT};
}

static void check_total(struct pg_setup setup, const double *row, double t, double df, double p, double margin)
{
    struct pg_test test = pg_total_test(&setup, row);
    assert_close(test.t, t, DIGITS);
    assert_close(test.df, df, 0);
    assert_close(pg_test_p(&test), p, DIGITS);
    assert_close(pg_test_margin(&test), margin, DIGITS);
}

static void the_total_is_a_t_test_on_logarithms(void **state)
{
    (void)state;
    check_total(measured(5, 5, false), (double[]){BASE, HEAD}, 4.036488841, 8, 0.001877012152, 0.5913788293);
    check_total(measured(5, 5, false), (double[]){HEAD, BASE}, -4.036488841, 8, 0.001877012152, 0.5913788293);
    check_total(measured(5, 1, false), (double[]){BASE, 11.0}, 2.66462839, 4, 0.02805950889, 0.9625733462);
}

static void a_small_noisy_side_is_not_pooled(void **state)
{
    (void)state;
    check_total(measured(5, 3, false), (double[]){BASE, 10.6, 14.7, 8.7}, 0.6110384582, 6, 0.2817953788, 4.017778451);
}

static void rounds_are_compared_within_if_that_is_the_design(void **state)
{
    (void)state;
    const double drifting[] = {10.0, 14.1, 8.2, 12.3, 17.0, 10.6, 14.7, 8.7, 12.9, 18.0};
    check_total(measured(5, 5, true), drifting, 15.22814951, 4, 5.421874689e-05, 0.1217113836);
    struct pg_setup in_rounds = measured(5, 5, true), apart = measured(5, 5, false);
    assert_close(pg_total_test(&in_rounds, (double[]){BASE, 10.6, 11.9, 10.8, 11.3, 11.0}).df, 4, 0);
    assert_true(pg_total_test(&apart, drifting).t < 1);
}

static void one_run_a_side_assumes_the_spread(void **state)
{
    (void)state;
    struct pg_setup setup = measured(1, 1, false);
    assert_close(pg_total_test(&setup, (double[]){10, 20}).t, log(2) / (0.15 * sqrt(2)), DIGITS);
}

static void copies_of_a_run_do_not_make_a_count_certain(void **state)
{
    (void)state;
    struct pg_setup setup = {.design = {3, 3, 0}, .counted = true, .quantum = 1};
    struct pg_test test = pg_total_test(&setup, (double[]){100, 100, 100, 101, 101, 101});
    assert_true(pg_test_p(&test) > 0.01);
}

static void exact_values_differ_by_more_than_their_rounding(void **state)
{
    (void)state;
    struct pg_setup setup = {.design = {1, 1, 0}, .exact = true};
    struct pg_test one_more = pg_total_test(&setup, (double[]){1e9, 1e9 + 1});
    assert_true(one_more.t > 0 && pg_test_p(&one_more) == 0 && pg_test_margin(&one_more) == 0);
    setup.quantum = 1000;
    struct pg_test rounded = pg_total_test(&setup, (double[]){1e9, 1e9 + 1000});
    assert_true(pg_test_p(&rounded) == 1);
}

static void a_budget_is_held_against_the_interval(void **state)
{
    (void)state;
    struct pg_setup setup = measured(5, 5, false);
    assert_close(pg_head_lower_bound(&setup, (double[]){BASE, HEAD}), 10.51519276, DIGITS);
}

static void a_lone_frame_is_a_t_test_on_corrected_roots(void **state)
{
    (void)state;
    struct pg_setup setup = {.design = {4, 4, 0}, .counted = true, .quantum = 10};
    const double factors[] = {0.5, 1.5, 1, 1, 1, 1, 1.5, 0.5}, row[] = {480, 1650, 890, 1040, 1300, 1510, 1830, 800};
    struct pg_frame_model model = {.setup = &setup, .factors = factors};
    assert_true(pg_frame_model_fit(&model, (const double *[]){row}, 1));
    struct pg_test test = pg_frame_test(&model, row);
    assert_close(test.t, 4.248599138, DIGITS);
    assert_close(pg_test_p(&test), 0.002694224314, DIGITS);
    assert_close(test.head - test.base, 410, DIGITS);

    test.head = test.base + pg_counting_reach(&setup, test.base, 7);
    assert_close(pg_counting_z(&setup, &test), 7, DIGITS);
}

/* The counts of a profile's stacks, times a period that varies by up to `jitter`. */
static double quantum_of(double period, double jitter)
{
    double weights[] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 0, 4, 5, 7, 12, 30, 85, 410};
    for (size_t i = 0; i < PG_COUNT(weights); i++)
        weights[i] *= jitter == 0 ? period : round(period * (1 + jitter * sin((double)i)));
    return pg_infer_quantum(weights, PG_COUNT(weights));
}

static void many_stacks_show_the_weight_of_a_sample(void **state)
{
    (void)state;
    const double periods[] = {1, 10, 1000, 250000, 1001001, 10101010, 0.01, 0.00025};
    for (size_t i = 0; i < PG_COUNT(periods); i++)
        assert_close(quantum_of(periods[i], 0), periods[i], DIGITS);
    assert_close(quantum_of(730000, 0.2), 730000, 0.15);
}

static void a_few_weights_count_at_face_value(void **state)
{
    (void)state;
    assert_close(pg_infer_quantum((double[]){1000, 500}, 2), 1, 0);
    assert_close(pg_infer_quantum((double[]){1000, 2000, 3000, 1000, 9000}, 5), 1, 0);
    assert_close(pg_infer_quantum((double[]){0, 0}, 2), 1, 0);
    assert_close(pg_infer_quantum((double[]){3003003, 1001001, 8008008}, 3), 1001001, 0);
    assert_close(pg_infer_quantum((double[]){0.37, 1.52, 12.9}, 3), 0, 0);
}

static const double NO_CORRECTION[20] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};

static struct pg_test frame_test(struct pg_setup setup, const double *row)
{
    struct pg_frame_model model = {.setup = &setup, .factors = NO_CORRECTION};
    assert_true(pg_frame_model_fit(&model, &row, 1));
    return pg_frame_test(&model, row);
}

static void paired_frames_are_a_one_sample_test_on_roots(void **state)
{
    (void)state;
    double row[] = {10, 20, 30, 40, 11, 22, 33, 42}; /* the roots differ by 1, 2, 3 and 2 */
    for (size_t j = 0; j < PG_COUNT(row); j++)
        row[j] = row[j] * row[j] - PG_ANSCOMBE;
    struct pg_test test = frame_test((struct pg_setup){{4, 4, 0}, PG_PAIRED, .counted = true, .quantum = 1}, row);
    assert_close(test.t, 2 / sqrt(2.0 / 3 / 4), DIGITS);
    assert_close(test.df, 3, 0);
}

static void a_wide_spread_does_not_excuse_a_gap(void **state)
{
    (void)state;
    struct pg_setup setup = {.design = {6, 6, 0}, .counted = true, .quantum = 1};
    double row[] = {1000, 1030, 970, 1010, 985, 1020, 1700, 1650, 6000, 1720, 1690, 6100};
    struct pg_test every_run = frame_test(setup, row);
    assert_true(pg_test_p(&every_run) < 1e-5);
    row[6] = 1000;
    struct pg_test most_runs = frame_test(setup, row);
    assert_true(pg_test_p(&most_runs) > 0.01);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(t_tails_and_their_inverse),
        cmocka_unit_test(runs_needed_follow_the_noncentral_t),
        cmocka_unit_test(moderation_without_a_trend),
        cmocka_unit_test(moderation_towards_a_line),
        cmocka_unit_test(moderation_towards_a_parabola),
        cmocka_unit_test(frames_that_are_all_alike_take_the_trend),
        cmocka_unit_test(the_total_is_a_t_test_on_logarithms),
        cmocka_unit_test(a_small_noisy_side_is_not_pooled),
        cmocka_unit_test(rounds_are_compared_within_if_that_is_the_design),
        cmocka_unit_test(one_run_a_side_assumes_the_spread),
        cmocka_unit_test(copies_of_a_run_do_not_make_a_count_certain),
        cmocka_unit_test(exact_values_differ_by_more_than_their_rounding),
        cmocka_unit_test(a_budget_is_held_against_the_interval),
        cmocka_unit_test(a_lone_frame_is_a_t_test_on_corrected_roots),
        cmocka_unit_test(many_stacks_show_the_weight_of_a_sample),
        cmocka_unit_test(a_few_weights_count_at_face_value),
        cmocka_unit_test(paired_frames_are_a_one_sample_test_on_roots),
        cmocka_unit_test(a_wide_spread_does_not_excuse_a_gap),
    };
    pg_stats_init();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
