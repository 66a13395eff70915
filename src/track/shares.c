#include "track/shares.h"

#include "base/hash.h"
#include "stats/tuning.h"

#include <math.h>

struct share {
    double sum, runs;
};

/* The usual share of each of the reference's functions. */
struct model {
    struct pg_arena scratch;
    struct pg_idmap by_key;
    PG_VEC(struct share) shares;
};

static bool has_shares(const struct pg_paired_run *round)
{
    const struct pg_profile *run = *round->run;
    return round->origin->self && run->metrics[round->metric].clocked && run->values[round->metric].stack_self;
}

static double reference_share(const struct pg_paired_run *round, size_t symbol)
{
    const struct pg_run_origin *origin = round->origin;
    return fmin(origin->self[symbol * (*round->run)->metric_count + round->metric] / origin->totals[round->metric], 1);
}

static bool add_share(struct model *model, const struct pg_symbol *symbol, double share)
{
    uint64_t key = pg_function_key(symbol);
    uint32_t id = pg_idmap_get(&model->by_key, key);
    if (id >= model->shares.count)
        return pg_idmap_put(&model->scratch, &model->by_key, key, (uint32_t)model->shares.count) &&
               PG_PUSH(&model->scratch, &model->shares, (struct share){share, 1});
    model->shares.items[id].sum += share;
    model->shares.items[id].runs++;
    return true;
}

/* From the run itself, or from its reference. */
static bool learn(struct model *model, const struct pg_paired_run *round, bool own)
{
    const struct pg_profile *run = *round->run;
    const struct pg_values *values = &run->values[round->metric];
    struct pg_arena scratch = {0};
    double *self = PG_NEW(&scratch, double, run->symbol_count);
    bool ok = self != NULL;
    for (size_t s = 0; ok && own && s < run->stack_count; s++)
        if (run->stacks[s] != PG_ROOT)
            self[pg_stack_leaf(run, s)] += values->stack_self[s] / values->total;
    for (size_t s = 0; ok && s < run->symbol_count; s++) {
        double share = own ? self[s] : reference_share(round, s);
        ok = !(share > 0) || add_share(model, &run->symbols[s], share);
    }
    pg_arena_release(&scratch);
    return ok;
}

/* The share of a small function is mostly chance, so its factor is held near 1. What that leaves of the machine's
 * effect is less than the floor, and so too small to report. */
static double factor_of(double usual, double seen, double floor)
{
    return (fmax(usual, 0) + floor) / (fmax(seen, 0) + floor);
}

/* Functions that the reference lacks go with those of its own that the run lacks, which they may have replaced. */
static void find_factors(const struct model *model, const struct pg_paired_run *round, double *factors)
{
    const struct pg_profile *run = *round->run;
    double sample = run->metrics[round->metric].quantum / run->values[round->metric].total;
    double floor = fmax(PG_NOTABLE_SHARE, fmin(PG_TELLING_SAMPLES * sample, 1)), usual_rest = 1, seen_rest = 1;
    for (size_t s = 0; s < run->symbol_count; s++) {
        uint32_t id = pg_idmap_get(&model->by_key, pg_function_key(&run->symbols[s]));
        double seen = reference_share(round, s);
        factors[s] = NAN;
        if (id >= model->shares.count || seen == 0)
            continue;
        double usual = model->shares.items[id].sum / model->shares.items[id].runs;
        factors[s] = factor_of(usual, seen, floor);
        usual_rest -= usual;
        seen_rest -= seen;
    }
    for (size_t s = 0; s < run->symbol_count; s++)
        factors[s] = isnan(factors[s]) ? factor_of(usual_rest, seen_rest, floor) : factors[s];
}

static bool divide_anew(struct pg_arena *arena, struct model *model, const struct pg_paired_run *round)
{
    const struct pg_profile *old = *round->run;
    const struct pg_values *before = &old->values[round->metric];
    struct pg_profile *run = PG_NEW(arena, struct pg_profile, 1);
    struct pg_values *values = PG_NEW(arena, struct pg_values, old->metric_count);
    double *self = PG_NEW(arena, double, old->stack_count), sum = 0;
    double *factors =
        run && values && self ? pg_arena_resize(&model->scratch, NULL, old->symbol_count + 1, sizeof *factors) : NULL;
    if (!factors)
        return false;
    find_factors(model, round, factors);
    for (size_t s = 0; s < old->stack_count; s++) {
        self[s] =
            before->stack_self[s] / before->total * (old->stacks[s] == PG_ROOT ? 1 : factors[pg_stack_leaf(old, s)]);
        sum += self[s];
    }
    for (size_t s = 0; s < old->stack_count; s++)
        self[s] = self[s] / sum * before->total;
    pg_arena_free(&model->scratch, factors);
    *run = *old;
    run->values = memcpy(values, old->values, old->metric_count * sizeof *values);
    values[round->metric].stack_self = self;
    *round->run = run;
    return true;
}

bool pg_line_up_shares(struct pg_arena *arena, const struct pg_paired_runs *own, const struct pg_paired_runs *paired)
{
    struct model model = {0};
    const struct pg_paired_runs *teachers = own->count > 0 ? own : paired;
    bool ok = true;
    for (size_t i = 0; ok && i < teachers->count; i++)
        ok = !has_shares(&teachers->items[i]) || learn(&model, &teachers->items[i], teachers == own);
    for (size_t i = 0; ok && i < paired->count; i++)
        ok = !has_shares(&paired->items[i]) || divide_anew(arena, &model, &paired->items[i]);
    pg_arena_release(&model.scratch);
    return ok;
}
