#include "diff/judge.h"

#include <math.h>

/* An increase that is not significant still makes a gate inconclusive from this share of the total, if it is this
 * many standard errors beyond counting noise and the runs themselves lean its way. */
static const double DOUBTFUL_SHARE = 0.05;
static const double DOUBTFUL_Z = 3;
static const double DOUBTFUL_T = 1.5;

/* Growth that lies this much in one function's own code must be this far beyond counting noise, if the head has too
 * few runs to show stalls: about 100 samples more in a function that had none. */
static const double IN_ONE_FUNCTION = 0.75, BEYOND_STALLS_Z = 7;

bool pg_is_significant(const struct pg_trial *t, uint32_t column, const struct pg_test *test)
{
    if (t->options->alpha == 0 || test->se == 0)
        return test->t != 0;
    return fabs(test->t) > 1 && pg_test_p(test) <= t->options->alpha * pg_trial_share(t, column);
}

bool pg_is_over_limit(const struct pg_trial *t, uint32_t column)
{
    struct pg_bound limit = t->options->limits[pg_label_of(t, column)->limit];
    const double *full = pg_row(t, t->full, column), slack = 1 + 1e-9; /* exactly 10% is not over 10% */
    double growth = pg_growth(&t->tests[column]);
    return isfinite(limit.ratio) && growth > 0 && growth > limit.ratio * pg_trial_mean(t, full, 0, true) * slack &&
           growth * slack >= limit.share * t->base_total;
}

bool pg_is_doubtful(const struct pg_trial *t, const struct pg_test *test)
{
    return pg_growth(test) >= DOUBTFUL_SHARE * t->base_total && pg_counting_z(&t->setup, test) >= DOUBTFUL_Z &&
           (pg_frame_model_assumes(&t->model) || test->t >= DOUBTFUL_T);
}

static bool stalls_would_show(const struct pg_trial *t)
{
    return t->setup.design.head > 2 || t->setup.exact || t->options->alpha == 0;
}

double pg_largest_stall(const struct pg_trial *t, double size)
{
    return stalls_would_show(t) ? 0 : pg_counting_reach(&t->setup, size, BEYOND_STALLS_Z);
}

/* A stall, or a JIT that compiles a function another way, drops a lump of samples on one function, and one or two
 * runs cannot show that. Only large growth that is spread over a subtree is no stall. The origin's entries are chosen.
 */
bool pg_may_be_a_stall(const struct pg_trial *t, uint32_t origin)
{
    const struct pg_test *test = &t->tests[origin];
    if (stalls_would_show(t) || pg_counting_z(&t->setup, test) >= BEYOND_STALLS_Z)
        return false;
    if (pg_growth(test) < DOUBTFUL_SHARE * t->base_total)
        return true;
    PG_FOR_SET (c, &t->overlapping) {
        uint32_t label = t->view.columns.items[c].label;
        const double *own = pg_row(t, t->overlap, c);
        if (label > 0 && c == pg_self_column(label) &&
            pg_trial_mean(t, own, 1, true) - pg_trial_mean(t, own, 0, true) > IN_ONE_FUNCTION * pg_growth(test))
            return true;
    }
    return false;
}

struct pg_cause pg_cause_for(const struct pg_trial *t, enum pg_change_kind kind, uint32_t column)
{
    const struct pg_label *label = pg_label_of(t, column);
    struct pg_change change = {
        .kind = kind,
        .function = label->function,
        .self_only = pg_is_part(&t->view, column),
        .one_path = pg_is_path(&t->view, column),
        .is_new = !t->figures->sides[0].present[label->function],
        .amount = pg_trial_delta(t, &t->tests[column], pg_trial_share(t, column), pg_row(t, t->rest, column)),
        .limit = label->limit,
        .via = PG_NONE};
    return (struct pg_cause){change, column};
}
