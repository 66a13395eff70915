#include "gate/results/judge.h"

#include "base/minmax.h"
#include "gate/results/series.h"
#include "gate/results/test.h"
#include "stats/mean.h"

#include <math.h>

static const double SLACK = 1 + 1e-9;     /* for ratios that differ in their last digits */
static const double USUAL_ALPHA = 0.01;   /* for saying what could be caught when the policy has none */
static const double MEAN_ALPHA = 0.2;     /* the geometric mean's part; the benchmarks have equal parts of the rest */
static const double LEAST_MENTION = 0.01; /* a smaller change that fails nothing is not worth a line */

struct judging {
    struct pg_arena *arena, *scratch;
    const struct pg_figures *figures;
    const struct pg_limits *limits;
    struct pg_result_model model;
    double alpha;
    bool rate; /* more is better */

    const struct pg_result_series **sides; /* the base, the head, then other days */
    size_t side_count;
    uint32_t *nodes;  /* per function */
    double *forgiven; /* per function: the factor of accepted growth in its cost, less 1 */
    double *room;     /* for one row */
    PG_VEC(struct pg_change) changes;
};

/* What a row answers to. */
struct terms {
    double share; /* of alpha */
    struct pg_bound bound;
    uint16_t allowance;
};

/* The relative growth in cost. A rate that halves has doubled it. */
static double worsening(const struct judging *j, double base, double head)
{
    return base == head ? 0 : (j->rate ? base / head : head / base) - 1;
}

static struct pg_delta delta_of(const struct judging *j, const struct pg_result_test *result, double share)
{
    const struct pg_test *t = &result->test;
    double delta = pg_growth(t), p = t->t * delta <= 0 ? 1 : t->se == 0 ? 0 : fmin(pg_test_p(t) / share, 1);
    double margin = pg_test_margin(t),
           factor = exp(pg_test_margin(&(struct pg_test){.se = result->spread, .df = t->df}));
    bool relative = t->base > 0 && t->head > 0 && isfinite(factor);
    return (struct pg_delta){.base = t->base,
                             .head = t->head,
                             .delta = delta,
                             .ratio = t->base > 0 ? delta / t->base : NAN,
                             .low = relative ? t->head / factor - t->base : delta - margin,
                             .high = relative ? t->head * factor - t->base : delta + margin,
                             .p_adjusted = p,
                             .significant = j->alpha == 0 ? t->t * delta > 0 : p <= j->alpha};
}

/* The test once the head's cost is divided by 1 + `growth`. */
static struct pg_result_test test_net_of(const struct judging *j, struct pg_result_row row, double growth)
{
    row.values = memcpy(j->room, row.values, pg_design_width(row.design) * sizeof *j->room);
    for (size_t i = row.design.base; i < row.design.base + row.design.head; i++)
        row.values[i] *= j->rate ? 1 + growth : 1 / (1 + growth);
    return pg_test_result(&j->model, &row);
}

/* PG_CHANGE_CONTRIBUTOR stands for "nothing to say". With `by_repeats`, a large change that only the repeats show is
 * told too, and does not pass if it is for the worse. */
static enum pg_change_kind kind_of(const struct judging *j, const struct pg_result_test *test, struct terms terms,
                                   bool by_repeats)
{
    struct pg_delta d = delta_of(j, test, terms.share);
    double worse = test->test.t == 0 ? 0 : worsening(j, d.base, d.head);
    bool over = worse > terms.bound.ratio * SLACK;
    if (d.significant && (over || fabs(worse) >= LEAST_MENTION))
        return over ? PG_CHANGE_OVER_LIMIT : worse > 0 ? PG_CHANGE_SLOWER : PG_CHANGE_FASTER;
    bool clear_in_repeats = by_repeats && test->naive_p <= j->alpha * terms.share;
    if (!over)
        return clear_in_repeats && worsening(j, d.head, d.base) > terms.bound.ratio ? PG_CHANGE_UNCONFIRMED
                                                                                    : PG_CHANGE_CONTRIBUTOR;
    return clear_in_repeats || worse > j->limits->unconfirmed * SLACK ? PG_CHANGE_DOUBTFUL : PG_CHANGE_UNCONFIRMED;
}

/* A change fails only if it is surely beyond its allowance. Returns the growth that the allowance covers. */
static double apply_allowance(const struct judging *j, const struct pg_result_row *row, struct terms terms,
                              struct pg_change *change)
{
    struct pg_allowance allowance = j->limits->allowances[terms.allowance];
    double base = change->amount.base, worse = worsening(j, base, change->amount.head);
    double amount = j->rate ? -fmin(allowance.amount, base) : allowance.amount;
    double allowed = fmax(allowance.ratio, worsening(j, base, base + amount));
    bool within = base > 0 ? worse <= allowed * SLACK : isinf(allowance.ratio) || change->amount.head <= amount;
    change->allowed = true;
    change->limit = terms.allowance;
    if (within) {
        change->kind = PG_CHANGE_ACCEPTED;
    } else if (base > 0) {
        struct pg_result_test excess = test_net_of(j, *row, allowed);
        terms.bound.ratio = 0;
        enum pg_change_kind kind = kind_of(j, &excess, terms, false);
        change->kind = kind <= PG_CHANGE_DOUBTFUL ? kind : PG_CHANGE_ACCEPTED;
    }
    return fmin(allowed, worse);
}

/* `change` says whose row it is. */
static bool judge_row(struct judging *j, const struct pg_result_row *row, const struct pg_result_test *test,
                      struct terms terms, struct pg_change change)
{
    double forgiven = 0;
    struct pg_change over_budget = change;
    change.amount = over_budget.amount = delta_of(j, test, terms.share);
    change.kind = kind_of(j, test, terms, change.function != PG_NONE);
    over_budget.kind = PG_CHANGE_OVER_BUDGET;
    if (terms.allowance > 0 && change.kind != PG_CHANGE_CONTRIBUTOR &&
        worsening(j, change.amount.base, change.amount.head) > 0) {
        struct pg_change allowed = change;
        forgiven = apply_allowance(j, row, terms, &allowed);
        if (change.kind <= PG_CHANGE_DOUBTFUL)
            change = allowed;
    }
    if (change.function != PG_NONE)
        j->forgiven[change.function] = isfinite(forgiven) ? forgiven : 0;
    if (change.kind == PG_CHANGE_DOUBTFUL || change.kind == PG_CHANGE_UNCONFIRMED)
        change.runs_needed = pg_test_runs_needed(&test->test, row->design, j->alpha * terms.share);
    double least = (j->alpha > 0 ? test->least_head : test->test.head) / (1 + forgiven);
    return (j->rate || !(least > terms.bound.budget * SLACK) || PG_PUSH(j->arena, &j->changes, over_budget)) &&
           (change.kind == PG_CHANGE_CONTRIBUTOR || PG_PUSH(j->arena, &j->changes, change));
}

static bool is_compared(const struct judging *j, size_t function)
{
    return j->sides[0][function].values.count > 0 && j->sides[1][function].values.count > 0;
}

static bool row_of(const struct judging *j, size_t function, struct pg_result_row *row)
{
    const struct pg_result_series *base = &j->sides[0][function], *head = &j->sides[1][function];
    struct pg_design d = {base->values.count, head->values.count, 0};
    double *values = PG_NEW(j->scratch, double, d.base + d.head + j->side_count), df = base->df + head->df;
    if (!values)
        return false;
    memcpy(values, base->values.items, d.base * sizeof *values);
    memcpy(values + d.base, head->values.items, d.head * sizeof *values);
    for (size_t s = 2; s < j->side_count; s++)
        if (!isnan(j->sides[s][function].mean))
            values[d.base + d.head + d.days++] = j->sides[s][function].mean;
    *row = (struct pg_result_row){values, d, df > 0 ? (base->squares + head->squares) / df : NAN, df,
                                  (base->repeats + head->repeats) / (double)(d.base + d.head)};
    return true;
}

static double detectable(const struct judging *j, const struct pg_result_test *test, double share)
{
    return expm1(pg_t_detectable((j->alpha > 0 ? j->alpha : USUAL_ALPHA) * share, test->test.df) * test->spread);
}

/* A lone benchmark is its own mean, and so answers to the stricter of the two limits, unless a rule names it. */
static bool judge_benchmark(struct judging *j, uint32_t function, double share, struct pg_comparison *comparison,
                            struct pg_delta *delta)
{
    const struct pg_limits *limits = j->limits;
    uint32_t node = j->nodes[function];
    struct pg_terms own = limits->terms[limits->tags.of_node ? limits->tags.of_node[node] : 0];
    struct terms terms = {share, limits->bounds[own.bound], own.allowance};
    struct pg_change change = {
        .function = function, .node = node, .deepest = node, .most_growth = NAN, .limit = own.bound, .via = PG_NONE};
    if (comparison->test_count == 1 && own.bound == 0 && limits->total.ratio <= terms.bound.ratio) {
        terms.bound.ratio = limits->total.ratio;
        terms.allowance = own.allowance > 0 ? own.allowance : limits->total_allowance;
        change.limit = PG_NONE;
    }
    struct pg_result_row row;
    if (!row_of(j, function, &row))
        return false;
    struct pg_result_test test = pg_test_result(&j->model, &row);
    *delta = delta_of(j, &test, share);
    comparison->spread_assumed |= test.assumed;
    comparison->detectable_frame = fmax(comparison->detectable_frame, PG_TYPICAL_FRAME * detectable(j, &test, share));
    return judge_row(j, &row, &test, terms, change);
}

/* Invocation by invocation, as far as all benchmarks have one. What disturbs one benchmark may disturb all, so their
 * repeats' variance is averaged and not divided. *forgiven is the mean of the accepted growth. */
static bool row_of_mean(const struct judging *j, size_t head, struct pg_result_row *mean, double *forgiven)
{
    const struct pg_figures *figures = j->figures;
    struct pg_design d = {SIZE_MAX, SIZE_MAX, j->side_count - 2};
    double count = 0;
    *mean = (struct pg_result_row){0};
    for (size_t f = 0; f < figures->alignment->function_count; f++) {
        if (!pg_is_in_mean(figures, f))
            continue;
        d.base = pg_min(d.base, j->sides[0][f].values.count);
        d.head = pg_min(d.head, j->sides[1][f].values.count);
        count++;
    }
    double *values = count > 0 ? PG_NEW(j->scratch, double, pg_design_width(d)) : NULL, squares = 0;
    if (!values)
        return count == 0;
    *mean = (struct pg_result_row){.values = values, .design = d};
    for (size_t f = 0; f < figures->alignment->function_count; f++) {
        const struct pg_result_series *base = &j->sides[0][f], *other = &j->sides[1][f];
        for (size_t i = 0; pg_is_in_mean(figures, f) && i < pg_design_width(d); i++) {
            size_t day = 2 + i - d.base - d.head;
            double value = i < d.base            ? base->values.items[i] / base->mean
                           : i < d.base + d.head ? other->values.items[i - d.base] / other->mean
                                                 : j->sides[day][f].mean / base->mean;
            values[i] += value > 0 ? log(value) / count : 0;
        }
        if (!pg_is_in_mean(figures, f))
            continue;
        squares += base->squares + other->squares;
        mean->df += base->df + other->df;
        mean->repeats += (base->repeats + other->repeats) / (double)(base->values.count + other->values.count) / count;
        *forgiven = (1 + *forgiven) * pow(1 + j->forgiven[f], 1 / count) - 1;
    }
    mean->variance = mean->df > 0 ? squares / mean->df : NAN;
    for (size_t i = 0; i < pg_design_width(d); i++)
        values[i] = exp(values[i]);
    double scales[] = {figures->sides[0].total / pg_mean(values, d.base),
                       figures->sides[head].total / pg_mean(values + d.base, d.head)};
    for (size_t i = 0; i < pg_design_width(d); i++)
        values[i] *= scales[i >= d.base && i < d.base + d.head];
    return true;
}

/* Beside a benchmark that fails, a rise in the mean says nothing new. */
static bool judge_mean(struct judging *j, double share, struct pg_comparison *comparison)
{
    struct pg_result_row row;
    struct terms terms = {share, j->limits->total, j->limits->total_allowance};
    double forgiven = 0;
    if (!row_of_mean(j, comparison->head, &row, &forgiven))
        return false;
    if (!row.values)
        return true;
    struct pg_result_test test = pg_test_result(&j->model, &row);
    comparison->total = delta_of(j, &test, share);
    comparison->detectable_total = detectable(j, &test, share);
    bool told = comparison->test_count == 1;
    for (size_t i = 0; i < j->changes.count; i++)
        told |= j->changes.items[i].kind == PG_CHANGE_OVER_LIMIT;
    for (size_t i = row.design.base; i < row.design.base + row.design.head; i++)
        row.values[i] *= j->rate ? 1 + forgiven : 1 / (1 + forgiven);
    test = pg_test_result(&j->model, &row);
    size_t kept = j->changes.count;
    if (!judge_row(j, &row, &test, terms,
                   (struct pg_change){.function = PG_NONE, .most_growth = NAN, .limit = PG_NONE, .via = PG_NONE}))
        return false;
    for (size_t i = kept; i < j->changes.count; i++)
        if (!told || j->changes.items[i].kind == PG_CHANGE_OVER_BUDGET)
            j->changes.items[kept++] = j->changes.items[i];
    j->changes.count = kept;
    return true;
}

static int most_important_first(const void *left, const void *right, void *functions)
{
    const struct pg_change *a = left, *b = right;
    double lead = fabs(a->amount.delta) * b->amount.base - fabs(b->amount.delta) * a->amount.base; /* as ratios */
    return pg_change_order(a, b, lead, functions);
}

static bool gather(struct judging *j, size_t head)
{
    const struct pg_alignment *alignment = j->figures->alignment;
    size_t days = j->model.pairing == PG_STORED ? alignment->day_count : 0;
    j->side_count = 2 + days;
    j->sides = PG_NEW(j->scratch, const struct pg_result_series *, j->side_count);
    j->nodes = PG_NEW(j->scratch, uint32_t, alignment->function_count);
    j->forgiven = PG_NEW(j->scratch, double, alignment->function_count);
    j->room = PG_NEW(j->scratch, double, alignment->sides[0].run_count + alignment->sides[head].run_count + days);
    for (size_t s = 0; !j->scratch->failed && s < j->side_count; s++)
        j->sides[s] =
            pg_result_series_of(j->scratch, j->figures, s < 2 ? s * head : alignment->side_count - days + s - 2);
    for (uint32_t n = 1; j->nodes && n < alignment->node_count; n++)
        j->nodes[alignment->nodes[n].symbol] = n;
    return !j->scratch->failed;
}

static bool judge(struct judging *j, const struct pg_test_options *options, struct pg_comparison *comparison)
{
    const struct pg_alignment *alignment = j->figures->alignment;
    size_t count = alignment->function_count;
    struct pg_delta *deltas = PG_NEW(j->arena, struct pg_delta, count);
    uint32_t *indexes = PG_NEW(j->arena, uint32_t, count + alignment->node_count);
    if (!deltas || !indexes || !gather(j, comparison->head) || !PG_RESERVE(j->arena, &j->changes, 1))
        return false;
    for (uint32_t f = 0; f < count; f++) {
        indexes[f] = is_compared(j, f) ? f : PG_NONE;
        comparison->test_count += indexes[f] != PG_NONE;
    }
    for (size_t n = 0; n < alignment->node_count; n++)
        indexes[count + n] = n == PG_ROOT ? PG_NONE : indexes[alignment->nodes[n].symbol];
    bool lone = comparison->test_count == 1;
    double for_mean = options->alpha_share * (lone ? 1 : MEAN_ALPHA);
    double for_all = options->alpha_share - (options->total_judged && !lone ? for_mean : 0);
    for (uint32_t f = 0; f < count; f++)
        if (indexes[f] != PG_NONE &&
            !judge_benchmark(j, f, for_all / (double)comparison->test_count, comparison, &deltas[f]))
            return false;
    if (!judge_mean(j, for_mean, comparison))
        return false;
    pg_sort_with(j->changes.items, j->changes.count, sizeof *j->changes.items, most_important_first,
                 alignment->functions);
    comparison->changes = j->changes.items;
    comparison->change_count = j->changes.count;
    comparison->deltas = deltas;
    comparison->self_delta = comparison->inclusive_delta = indexes;
    comparison->path_delta = indexes + count;
    return true;
}

bool pg_judge_results(struct pg_arena *arena, const struct pg_figures *figures, size_t head,
                      const struct pg_compare_options *options, const struct pg_limits *limits, double process_spread,
                      struct pg_comparison *comparison, struct pg_error *err)
{
    struct pg_arena scratch = {0};
    struct judging j = {.arena = arena,
                        .scratch = &scratch,
                        .figures = figures,
                        .limits = limits,
                        .model = {pg_results_in(figures->alignment), &figures->metric, options->pairing,
                                  options->total_spread, process_spread},
                        .alpha = options->test.alpha,
                        .rate = pg_higher_is_better(&figures->metric)};
    *comparison = (struct pg_comparison){.head = head,
                                         .speed = 1,
                                         .trunk = PG_NONE,
                                         .total = {0, 0, NAN, NAN, NAN, NAN, NAN, false},
                                         .detectable_total = NAN,
                                         .detectable_frame = NAN};
    bool ok = judge(&j, &options->test, comparison);
    pg_arena_release(&scratch);
    return ok || pg_fail_memory(err);
}
