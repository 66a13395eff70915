#include "gate/calibration/splits.h"

#include "base/output.h"
#include "gate/gate.h"
#include "gate/notes.h"

#include <math.h>

enum { LEAST_RUNS = 4, LEAST_EXACT_RUNS = 2, AMPLE_RUNS = 10, USUAL_RUNS = 5, MOST_WIDENINGS = 3 };
static const size_t SIZES[PG_SPLIT_SIZES] = {1, 3, 5, 10, 20};
static const double LEAST_SPREAD = 0.01;
static const double WIDENING = 1.3;
/* One spread stands for all frames. Beyond both of these, a few wild ones would blind the gate to the others. */
static const double BEARABLE_FRAME_SPREAD = 0.2, MOST_TIMES_MEDIAN = 2;
static const double FEW_SAMPLES = 500;

struct calibrator {
    struct pg_arena *arena;
    struct pg_calibration *c;
    struct pg_splitter splitter;
    bool exact;
    size_t reference; /* the size of split that limits are advised for, as an index */
    struct pg_error *err;
};

/* To two significant digits, and to a hundredth of a percent at most, so that the printed value is the one tried. */
static double round_up(double fraction)
{
    double step = fmax(pow(10, floor(log10(fraction)) - 1), 1e-4);
    return ceil(fraction / step * (1 - 1e-12)) * step;
}

/* More than luck would give at this rate. */
static bool is_too_often(size_t hits, size_t count, double rate)
{
    double expected = rate * (double)count;
    return (double)hits > expected + 2 * sqrt(expected);
}

static bool fails_too_often(const struct calibrator *k, const struct pg_splits *splits)
{
    return is_too_often(splits->failed, splits->count, pg_bearable_alarms(k->c->policy));
}

static bool survey(struct calibrator *k)
{
    struct pg_calibration *c = k->c;
    struct pg_result *shown = PG_NEW(k->arena, struct pg_result, 1);
    struct pg_request request = {.task = PG_TASK_SHOW, .policy = c->policy, .sides = k->splitter.side, .side_count = 1};
    if (!(shown || pg_fail_memory(k->err)) || !pg_evaluate(k->arena, &request, shown, k->err))
        return false;
    c->metric = shown->metrics[0].figures.metric;
    c->warnings = shown->warnings;
    k->exact = c->metric.noise == PG_NOISE_EXACT;
    size_t least = k->exact ? LEAST_EXACT_RUNS : LEAST_RUNS;
    if (c->run_count < least)
        return pg_fail(k->err, c->label, 0, "record the same code ten times or more, into one folder",
                       "calibrating needs at least %zu runs, to set some against others, and this is only %zu", least,
                       c->run_count);
    for (size_t i = 0; i < c->policy->warnings.count; i++)
        if (!pg_say(k->arena, &c->warnings, k->err, "%s", c->policy->warnings.items[i]))
            return false;
    return (pg_survey_noise(k->arena, &shown->metrics[0].figures, &c->noise) || pg_fail_memory(k->err)) &&
           (shown->judged_count == 1 ||
            pg_say(k->arena, &c->warnings, k->err,
                   "the rates are for all gated metrics, but the other figures for %s alone; see others with --metric",
                   c->metric.name));
}

static void raise_limit(struct pg_limit *limit, double needed)
{
    if (needed > 0 && (!limit->on || needed >= limit->value))
        *limit = (struct pg_limit){.on = true, .value = round_up(needed * 1.001)};
}

/* Raising one limit can uncover findings that gave way to it, so this goes on until the splits pass. */
static bool advise_limits(struct calibrator *k, struct pg_splits splits, struct pg_needed_limits needed)
{
    struct pg_policy *advised = &k->c->advised;
    for (size_t round = 0; round < MOST_WIDENINGS; round++) {
        bool alarms = fails_too_often(k, &splits) && needed.total_increase + needed.frame_share > 0;
        bool doubts =
            is_too_often(splits.inconclusive, splits.count, PG_BEARABLE_DOUBT) && needed.total_unconfirmed > 0;
        if (!alarms && !doubts)
            break;
        raise_limit(&advised->total.max_increase, alarms ? needed.total_increase : 0);
        raise_limit(&advised->frames.min_share, alarms ? needed.frame_share : 0);
        raise_limit(&advised->total.max_unconfirmed, doubts ? needed.total_unconfirmed : 0);
        if (!pg_split(&k->splitter, advised, splits.runs, &splits, &needed, k->err))
            return false;
    }
    return true;
}

static bool split_all(struct calibrator *k)
{
    struct pg_calibration *c = k->c;
    struct pg_needed_limits needed[PG_SPLIT_SIZES];
    for (size_t i = 0; i < PG_SPLIT_SIZES; i++) {
        if (!pg_split(&k->splitter, c->policy, SIZES[i], &c->splits[i], &needed[i], k->err))
            return false;
        if (!k->exact && SIZES[i] <= USUAL_RUNS && c->splits[i].count > 0)
            k->reference = i;
    }
    /* One run a side rests on the assumed spreads, which are the thing to mend then. */
    bool assumed = SIZES[k->reference] == 1 && !k->exact && c->policy->gate.alpha.on;
    return assumed || advise_limits(k, c->splits[k->reference], needed[k->reference]);
}

/* A spread from few runs may be too low, so it is raised by one standard error; and further, while gates of one run
 * against another still fail too often. */
static bool advise_spreads(struct calibrator *k)
{
    struct pg_calibration *c = k->c;
    double caution = 1 + 1 / sqrt(2 * (double)(c->run_count - 1));
    double *total = &c->advised.noise.total_spread, *frame = &c->advised.noise.frame_spread;
    double widest = isnan(c->noise.frame_spread)
                        ? INFINITY
                        : fmax(MOST_TIMES_MEDIAN * c->noise.frame_spread * caution, BEARABLE_FRAME_SPREAD);
    if (!isnan(c->noise.total_spread) && c->policy->normalize.scale == PG_SCALE_BY_NONE)
        *total = round_up(fmax(c->noise.total_spread * caution, LEAST_SPREAD));
    if (!isnan(c->noise.high_frame_spread))
        *frame = round_up(fmin(fmax(c->noise.high_frame_spread * caution, LEAST_SPREAD), widest));
    struct pg_splits splits = {0};
    for (size_t round = 0; round < MOST_WIDENINGS && c->policy->gate.alpha.on; round++) {
        struct pg_needed_limits needed;
        if (!pg_split(&k->splitter, &c->advised, 1, &splits, &needed, k->err))
            return false;
        if (!fails_too_often(k, &splits))
            break;
        if (needed.total_increase > 0 || !c->noise.speed_corrected)
            *total = round_up(*total * WIDENING);
        if (needed.frame_share > 0)
            *frame = round_up(fmin(*frame * WIDENING, widest));
    }
    if (*frame >= widest && fails_too_often(k, &splits) && splits.failed >= c->splits[0].failed)
        *frame = c->policy->noise.frame_spread; /* it would cost power and cure nothing */
    return true;
}

/* [noise] is about runs that meet different moments of the machine. */
static bool advises_spreads(const struct calibrator *k)
{
    return !k->exact && !k->splitter.partners;
}

static bool differs(struct pg_limit a, struct pg_limit b)
{
    return a.on != b.on || a.value != b.value;
}

static bool write_ini(struct calibrator *k, bool *new_limits)
{
    const struct pg_policy *old = k->c->policy, *new = &k->c->advised;
    bool increase = differs(old->total.max_increase, new->total.max_increase),
         unconfirmed = differs(old->total.max_unconfirmed, new->total.max_unconfirmed),
         share = differs(old->frames.min_share, new->frames.min_share);
    struct pg_output out;
    struct pg_str text;
    pg_output_to_memory(&out, k->arena);
    if (advises_spreads(k))
        pg_printf(&out, "[noise]\ntotal_spread = %g%%\nframe_spread = %g%%\n", 100 * new->noise.total_spread,
                  100 * new->noise.frame_spread);
    if (increase || unconfirmed)
        pg_puts(&out, "[total]\n");
    if (increase)
        pg_printf(&out, "max_increase = %g%%\n", 100 * new->total.max_increase.value);
    if (unconfirmed)
        pg_printf(&out, "max_unconfirmed = %g%%\n", 100 * new->total.max_unconfirmed.value);
    if (share)
        pg_printf(&out, "[frames]\nmin_share = %g%%\n", 100 * new->frames.min_share.value);
    *new_limits = increase || unconfirmed || share;
    if (!pg_output_text(&out, &text))
        return pg_fail_memory(k->err);
    k->c->ini = text.ptr;
    return true;
}

static bool advise(struct calibrator *k)
{
    struct pg_calibration *c = k->c;
    bool new_limits;
    if ((advises_spreads(k) && !advise_spreads(k)) || !write_ini(k, &new_limits))
        return false;
    for (size_t i = 0; i < PG_SPLIT_SIZES; i++) {
        c->as_advised[i] = c->splits[i];
        bool affected = new_limits || (SIZES[i] == 1 && !k->exact);
        if (affected && c->splits[i].count > 0 &&
            !pg_split(&k->splitter, &c->advised, SIZES[i], &c->as_advised[i], NULL, k->err))
            return false;
    }
    return true;
}

static bool warn_if(struct calibrator *k, bool condition, const char *text)
{
    return !condition || pg_say(k->arena, &k->c->warnings, k->err, "%s", text);
}

static bool add_warnings(struct calibrator *k)
{
    const struct pg_calibration *c = k->c;
    return warn_if(k, !k->exact && c->run_count < AMPLE_RUNS,
                   "with so few runs all figures are rough; record ten or more") &&
           warn_if(k, !k->exact && c->noise.total_spread == 0 && c->policy->normalize.scale == PG_SCALE_BY_NONE,
                   "all runs have the same total; are they copies of one, or recordings of a fixed length?") &&
           warn_if(k, c->noise.samples < FEW_SAMPLES,
                   "the runs have few samples, so counting noise hides much; record for longer or at a higher rate") &&
           warn_if(k, SIZES[k->reference] > 1 && c->policy->gate.alpha.on && fails_too_often(k, &c->as_advised[0]),
                   "one run a side fails unchanged code too often, also with the advised lines; record several, so "
                   "that each function shows how much it varies") &&
           warn_if(
               k, fails_too_often(k, &c->as_advised[k->reference]),
               "unchanged code fails more often than alpha allows, and would with the advised lines too; check that "
               "these are runs of the same code, and the policy's own rules and budgets");
}

bool pg_calibrate(struct pg_arena *arena, const struct pg_policy *policy, const struct pg_side *side,
                  const struct pg_side *partners, uint64_t seed, size_t threads, struct pg_calibration *calibration,
                  struct pg_error *err)
{
    struct calibrator k = {arena, calibration, {side, seed, threads, partners}, .err = err};
    policy = partners ? pg_policy_for_pairs(arena, policy) : policy;
    if (!policy)
        return pg_fail_memory(err);
    *calibration = (struct pg_calibration){policy, side->label, side->run_count, seed, .advised = *policy};
    return survey(&k) && split_all(&k) && advise(&k) && add_warnings(&k);
}
