/* The model is value = factor of the run * size of the part, with a variance in proportion to the value.
 *
 * Within a group of runs the code is the same, so all parts measure, and show how noisy each is. Between groups the
 * parts vote: the speed that fits most of them wins, and those that it does not fit have changed. The factors are
 * then fitted to the steady ones. */
#include "diff/speed/parts.h"

#include "stats/mean.h"
#include "stats/total.h"

#include <math.h>

enum { MOST_SPEEDS = 64 };              /* that a vote tries, evenly picked from those that the parts suggest */
enum { ROUNDS = 4 };                    /* of a fit, which then no longer moves */
static const double HUBER_FROM = 1.345; /* standard deviations; Huber's value for 95% efficiency */

struct estimator {
    struct pg_arena *scratch;
    const struct pg_setup *setup;
    struct pg_parts parts;
    const size_t *starts;
    size_t groups, width;
    double day_spread; /* of a part between groups, beyond what their runs show */

    double *factors, *observed, *expected;  /* per run */
    double *sizes;                          /* per part and group */
    bool *changed;                          /* likewise */
    double *dispersions, *reference, *room; /* per part; the last also per group */
    double spread;                          /* the relative variance of a typical part beyond counting */
};

struct pg_setup pg_setup_of(const struct pg_figures *figures, size_t head, enum pg_pairing pairing, double total_spread,
                            double frame_spread)
{
    const struct pg_alignment *alignment = figures->alignment;
    size_t n = alignment->sides[0].run_count, m = alignment->sides[head].run_count;
    double base = pg_mean(figures->sides[0].run_quanta, n), other = pg_mean(figures->sides[head].run_quanta, m);
    struct pg_setup setup = {.design = {n, head > 0 ? m : 0, pairing == PG_STORED ? alignment->day_count : 0},
                             .pairing = n == m || pairing == PG_STORED ? pairing : PG_INDEPENDENT,
                             .exact = figures->metric.noise == PG_NOISE_EXACT,
                             .counted = figures->metric.noise == PG_NOISE_SAMPLED && base > 0 && other > 0,
                             .quantum = fmax(base, other),
                             .total_spread = figures->rescaled ? frame_spread : total_spread,
                             .frame_spread = frame_spread};
    if (setup.counted) /* as each side's noise enters the difference */
        setup.quantum = (base * (double)m + other * (double)n) / (double)(n + m);
    else if (!setup.exact)
        setup.quantum = fmax(setup.quantum, fmax(figures->sides[0].total * PG_RESOLUTION, PG_ROUNDING));
    return setup;
}

bool pg_follows_machine(const struct pg_figures *figures)
{
    return figures->metric.clocked && figures->metric.noise != PG_NOISE_EXACT && !figures->rescaled;
}

static double runs_in(const struct estimator *e, size_t group)
{
    return (double)(e->starts[group + 1] - e->starts[group]);
}

static double sum_over(const struct estimator *e, const double *row, size_t group)
{
    return pg_sum(row + e->starts[group], e->starts[group + 1] - e->starts[group]);
}

static double raw_size(const struct estimator *e, size_t part, size_t group)
{
    return sum_over(e, e->parts.rows + part * e->width, group) / runs_in(e, group);
}

/* A size for each group, or else one for all in which the part is steady. */
static void fit_sizes(struct estimator *e, bool common)
{
    for (size_t i = 0; i < e->parts.count; i++) {
        double *sizes = e->sizes + i * e->groups, cost = 0, time = 0;
        for (size_t g = 0; g < e->groups; g++) {
            double sum = sum_over(e, e->parts.rows + i * e->width, g), factors = sum_over(e, e->factors, g);
            sizes[g] = sum / factors;
            cost += e->changed[i * e->groups + g] ? 0 : sum;
            time += e->changed[i * e->groups + g] ? 0 : factors;
        }
        for (size_t g = 0; common && g < e->groups; g++)
            sizes[g] = e->changed[i * e->groups + g] ? 0 : cost / time;
    }
}

/* Each part's own dispersion is pulled towards that of a typical part of its size, as if two more runs showed that. */
static void fit_dispersions(struct estimator *e)
{
    double df = (double)(e->width - e->groups), quantum = e->setup->quantum;
    size_t voters = 0;
    for (size_t i = 0; i < e->parts.count; i++) {
        const double *row = e->parts.rows + i * e->width;
        double squares = 0;
        for (size_t g = 0; g < e->groups; g++)
            for (size_t j = e->starts[g]; j < e->starts[g + 1] && e->sizes[i * e->groups + g] > 0; j++)
                squares += pow(row[j] - e->factors[j] * e->sizes[i * e->groups + g], 2) /
                           (e->factors[j] * e->sizes[i * e->groups + g]);
        e->dispersions[i] = squares;
        if (e->parts.of[i].vote > 0 && df >= 2)
            e->room[voters++] = fmax(squares / df - quantum, 0) / pg_mean(row, e->width);
    }
    e->spread = voters > 0 ? pg_median(e->room, voters) : pow(e->setup->frame_spread, 2);
    for (size_t i = 0; i < e->parts.count; i++) {
        double typical = quantum + e->spread * pg_mean(e->parts.rows + i * e->width, e->width);
        e->dispersions[i] = (e->dispersions[i] + 2 * typical) / (df + 2);
    }
}

/* One step of quasi-likelihood. A part that strays in one run, as with a stall, counts for less in that run. */
static void fit_factors(struct estimator *e)
{
    memset(e->observed, 0, e->width * sizeof *e->observed);
    memset(e->expected, 0, e->width * sizeof *e->expected);
    for (size_t cell = 0; cell < e->parts.count * e->groups; cell++) {
        size_t i = cell / e->groups, g = cell % e->groups;
        const double *row = e->parts.rows + i * e->width, size = e->sizes[cell], dispersion = e->dispersions[i];
        for (size_t j = e->starts[g]; size > 0 && j < e->starts[g + 1]; j++) {
            double stray = fabs(row[j] - e->factors[j] * size) / sqrt(dispersion * (e->factors[j] * size + dispersion));
            double weight = (stray > HUBER_FROM ? HUBER_FROM / stray : 1) / dispersion;
            e->observed[j] += weight * row[j];
            e->expected[j] += weight * size;
        }
    }
    for (size_t j = 0; j < e->width; j++) /* a run with nothing in these parts says nothing of its speed */
        e->factors[j] = e->observed[j] > 0 ? e->observed[j] / e->expected[j] : e->factors[j];
}

static void set_speed(struct estimator *e, size_t group, double speed)
{
    double mean = sum_over(e, e->factors, group) / runs_in(e, group);
    for (size_t j = e->starts[group]; j < e->starts[group + 1]; j++)
        e->factors[j] *= speed / mean;
}

static void fit_within_groups(struct estimator *e)
{
    for (size_t j = 0; j < e->width; j++) {
        e->factors[j] = e->setup->quantum;
        for (size_t i = 0; i < e->parts.count; i++)
            e->factors[j] += e->parts.rows[i * e->width + j];
    }
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t g = 0; g < e->groups; g++)
            set_speed(e, g, 1);
        fit_sizes(e, false);
        fit_dispersions(e);
        fit_factors(e);
    }
    for (size_t i = 0; i < e->parts.count; i++)
        e->reference[i] = raw_size(e, i, 0);
}

static void fit_to_steady_parts(struct estimator *e)
{
    for (int round = 0; round < ROUNDS; round++) {
        fit_sizes(e, true);
        fit_factors(e);
    }
    double first = sum_over(e, e->factors, 0) / runs_in(e, 0);
    for (size_t j = 0; j < e->width; j++)
        e->factors[j] /= first;
}

/* The squared standard errors by which the part misses the reference, if the group had this speed give or take
 * `error`. Square roots keep that sensible for a part that one of them lacks. */
static double misfit(const struct estimator *e, size_t part, size_t group, double speed, double error)
{
    double size = raw_size(e, part, group) / speed, reference = e->reference[part];
    double relative = 2 * pow(e->day_spread, 2) + pow(PG_RESPONSE_SPREAD * log(speed), 2) + error * error;
    double variance =
        e->dispersions[part] * (1 / runs_in(e, 0) + 1 / runs_in(e, group) / speed) + relative * (size + reference) / 2;
    return pow(sqrt(size) - sqrt(reference), 2) / (PG_POISSON * variance);
}

/* Sets the group's speed, and marks the parts that changed in it. A part that misses surely has changed, and costs
 * no more however far it misses. The machine has a vote too, for the speed that it had before. Returns whether most
 * voters agree. */
static bool vote(struct estimator *e, size_t group, double machine_error)
{
    double speed = 1, least = INFINITY, most = PG_SURE_T * PG_SURE_T;
    size_t count = 0;
    for (size_t i = 0; i < e->parts.count; i++) {
        e->room[count] = raw_size(e, i, group) / e->reference[i];
        count += e->parts.of[i].vote > 0 && isfinite(log(e->room[count]));
    }
    pg_sort_values(e->room, count);
    for (size_t i = 0; i < count; i += 1 + count / MOST_SPEEDS) {
        double candidate = e->room[i];
        double cost = fmin(pow(log(candidate) / machine_error, 2), most) + PG_RESOLUTION * fabs(log(candidate));
        for (size_t k = 0; k < e->parts.count; k++)
            cost += e->parts.of[k].vote * fmin(misfit(e, k, group, candidate, 0), most);
        speed = cost < least ? candidate : speed;
        least = fmin(cost, least);
    }
    double lead = 0;
    for (int round = 0; round < 2; round++) { /* the second is about the mean of those that agreed in the first */
        double observed = 0, expected = 0;
        lead = 0;
        for (size_t i = 0; i < e->parts.count; i++) {
            bool changed = e->changed[i * e->groups + group] = misfit(e, i, group, speed, 0) > PG_CLEAR_T * PG_CLEAR_T;
            observed += changed ? 0 : raw_size(e, i, group) / e->dispersions[i];
            expected += changed ? 0 : e->reference[i] / e->dispersions[i];
            lead += changed ? -e->parts.of[i].vote : e->parts.of[i].vote;
        }
        speed = observed > 0 && expected > 0 ? observed / expected : speed;
    }
    set_speed(e, group, speed);
    return lead > 0;
}

static bool take_parts(struct estimator *e, struct pg_branches *branches, const bool *apart)
{
    if (!pg_parts_of(e->scratch, branches, apart, &e->parts))
        return false;
    e->observed = PG_NEW(e->scratch, double, e->width);
    e->expected = PG_NEW(e->scratch, double, e->width);
    e->sizes = PG_NEW(e->scratch, double, e->parts.count * e->groups);
    e->changed = PG_NEW(e->scratch, bool, e->parts.count * e->groups);
    e->dispersions = PG_NEW(e->scratch, double, e->parts.count);
    e->reference = PG_NEW(e->scratch, double, e->parts.count);
    e->room = PG_NEW(e->scratch, double, e->parts.count + e->groups);
    if (e->scratch->failed)
        return false;
    fit_within_groups(e);
    return true;
}

/* A function that changed would pass for the machine within a large branch, or if all branches call it. So a first
 * vote finds those. The others go back into their branches, which are the steadier measure: a preemption handler or a
 * JIT shifts samples between the functions of a branch, but not out of it. */
static bool start(struct pg_arena *arena, struct estimator *e, const struct pg_figures *figures, size_t head,
                  bool voting)
{
    bool *apart = PG_NEW(e->scratch, bool, figures->alignment->function_count), rejoined = !voting;
    e->width = e->starts[e->groups];
    e->factors = PG_NEW(arena, double, e->width);
    if (!apart || !e->factors || e->setup->exact)
        return apart && e->factors;
    struct pg_branches *branches = pg_branches_of(e->scratch, figures, head, e->setup);
    if (!branches || (voting && !take_parts(e, branches, NULL)))
        return false;
    for (size_t g = 1; voting && g < e->groups; g++)
        (void)vote(e, g, sqrt(2) * e->setup->total_spread);
    for (size_t i = 0; voting && i < e->parts.count; i++) {
        double changes = 0;
        for (size_t g = 0; g < e->groups; g++) {
            changes += e->changed[i * e->groups + g];
            e->changed[i * e->groups + g] = false;
        }
        if (e->parts.of[i].function != PG_NONE)
            rejoined |= !(apart[e->parts.of[i].function] = changes > PG_TRACE * (double)e->groups);
    }
    return !rejoined || take_parts(e, branches, apart);
}

static void finish(struct estimator *e, bool corrected, struct pg_speed *speed)
{
    for (size_t j = 0; !corrected && j < e->width; j++)
        e->factors[j] = 1;
    *speed = (struct pg_speed){.corrected = corrected, .factors = e->factors, .ratio = 1};
}

/* A speed that is surely beyond how the machine varies is the code's doing, unless most parts agree on it and none
 * stayed as it was. A slower machine is no rarity, though, so against that only a sizeable part counts. Small parts
 * can stay as they were by chance, but not many of them. */
static bool is_the_machine(const struct estimator *e, const struct pg_test *machine, bool majority)
{
    double still = 0, still_votes = 0, all = pg_sum(e->reference, e->parts.count);
    if (pg_test_p(machine) > pg_t_tail(PG_SURE_T, INFINITY))
        return true;
    for (size_t i = 0; i < e->parts.count; i++) {
        if (e->changed[i * e->groups + 1] && misfit(e, i, 1, 1, machine->se) < PG_CLEAR_T * PG_CLEAR_T) {
            still += e->reference[i] >= PG_NOTABLE_SHARE * all ? e->reference[i] / all : 0;
            still_votes += e->parts.of[i].vote;
        }
    }
    return majority && still <= (machine->t > 0 ? 1 - PG_NEARLY_ALL : 0) &&
           still_votes < fmax(PG_LEAST_VOTERS, (1 - PG_NEARLY_ALL) * e->parts.votes);
}

/* How much the log of the ratio of the sides' speeds varies. */
static struct pg_test machine_spread(struct estimator *e)
{
    for (size_t j = 0; j < e->width; j++) {
        e->observed[j] = e->setup->quantum;
        for (size_t i = 0; i < e->parts.count; i++)
            e->observed[j] += e->parts.rows[i * e->width + j];
    }
    struct pg_test totals = pg_total_test(e->setup, e->observed);
    return (struct pg_test){.se = totals.se / sqrt(totals.base * totals.head), .df = totals.df};
}

static void compare(struct estimator *e, bool correct, struct pg_speed *speed)
{
    const struct pg_setup *setup = e->setup;
    struct pg_test machine = machine_spread(e);
    bool corrected = correct && e->parts.enough, majority = false;
    for (size_t g = e->groups; corrected && g-- > 1;)
        majority = vote(e, g, machine.se);
    if (corrected) {
        double steady = 0;
        for (size_t i = 0; i < e->parts.count; i++) {
            e->changed[i * e->groups] = e->changed[i * e->groups + 1];
            steady += e->changed[i * e->groups] ? 0 : e->parts.of[i].vote;
        }
        set_speed(e, 0, 1);
        fit_to_steady_parts(e);
        machine.head = log(sum_over(e, e->factors, 1) / runs_in(e, 1));
        machine.t = machine.head / machine.se;
        corrected = steady > 1 && is_the_machine(e, &machine, majority);
    }
    finish(e, corrected, speed);
    speed->ratio = corrected ? exp(machine.head) : 1;
    speed->machine = machine;
    double both = 1 / runs_in(e, 0) + 1 / runs_in(e, 1);
    double between = corrected ? PG_RESPONSE_SPREAD * machine.head : machine.se;
    speed->noise =
        (struct pg_typical_noise){.counting = PG_USUAL_DISPERSION * setup->quantum * both,
                                  .relative = e->spread * both + 2 * pow(e->day_spread, 2) + between * between};
}

bool pg_speed_between(struct pg_arena *arena, const struct pg_figures *figures, size_t head,
                      const struct pg_setup *setup, bool correct, struct pg_speed *speed)
{
    struct pg_arena scratch = {0};
    size_t groups = 2 + setup->design.days, *starts = PG_NEW(&scratch, size_t, groups + 1);
    for (size_t g = 1; starts && g <= groups; g++)
        starts[g] = setup->design.base + (g > 1 ? setup->design.head + g - 2 : 0);
    struct estimator e = {&scratch, setup, .starts = starts, .groups = groups,
                          .day_spread = setup->pairing == PG_STORED ? setup->frame_spread / 2 : 0};
    correct = correct && pg_follows_machine(figures) && setup->pairing != PG_PAIRED;
    bool ok = starts && start(arena, &e, figures, head, correct);
    if (ok && setup->exact) {
        finish(&e, false, speed);
        speed->noise.rounding = setup->quantum;
    } else if (ok) {
        compare(&e, correct, speed);
    }
    pg_arena_release(&scratch);
    return ok;
}

/* Creep is too slow for any one group's vote to see. Of the parts whose neighbouring groups clearly resemble each
 * other (von Neumann's ratio), this is the one that strays most; PG_NOT_FOUND if there is none. */
static size_t find_creep(struct estimator *e)
{
    size_t worst = PG_NOT_FOUND;
    double most = 0;
    fit_sizes(e, false);
    for (size_t i = 0; i < e->parts.count; i++) {
        const double *sizes = e->sizes + i * e->groups, mean = pg_mean(sizes, e->groups);
        double squares = 0, steps = 0;
        size_t steady = 0;
        for (size_t g = 0; g < e->groups; g++) {
            squares += pow(sizes[g] - mean, 2);
            steps += g > 0 ? pow(sizes[g] - sizes[g - 1], 2) : 0;
            steady += !e->changed[i * e->groups + g];
        }
        double resemblance = (1 - steps / squares / 2) * sqrt((double)e->groups),
               stray = squares / mean / e->dispersions[i];
        if (e->parts.of[i].vote > 0 && steady > 0 && resemblance > PG_CLEAR_T && stray > most) {
            most = stray;
            worst = i;
        }
    }
    return worst;
}

/* Each group is first set against the oldest, and then against the median of all, which has less noise. */
static void follow(struct estimator *e)
{
    for (int round = 0; round < 2; round++) {
        for (size_t g = 0; g < e->groups; g++)
            (void)vote(e, g, sqrt(2) * e->setup->total_spread);
        fit_sizes(e, false);
        for (size_t i = 0; i < e->parts.count; i++)
            e->reference[i] =
                pg_median(memcpy(e->room, e->sizes + i * e->groups, e->groups * sizeof *e->room), e->groups);
    }
    fit_to_steady_parts(e);
    for (size_t part, left_out = 1; 2 * (double)left_out < e->parts.votes && (part = find_creep(e)) != PG_NOT_FOUND;
         left_out++) {
        memset(e->changed + part * e->groups, true, e->groups * sizeof *e->changed);
        fit_to_steady_parts(e);
    }
}

bool pg_speed_over(struct pg_arena *arena, const struct pg_figures *figures, const struct pg_setup *setup,
                   const size_t *starts, size_t groups, struct pg_speed *speed)
{
    struct pg_arena scratch = {0};
    struct estimator e = {&scratch, setup, .starts = starts, .groups = groups, .day_spread = setup->frame_spread / 2};
    bool ok = start(arena, &e, figures, 0, groups > 1);
    bool corrected = pg_follows_machine(figures) && !pg_results_in(figures->alignment) && e.parts.enough && e.width > 1;
    if (ok && corrected && groups > 1)
        follow(&e);
    if (ok)
        finish(&e, corrected, speed);
    double mean = ok ? pg_mean(e.factors, e.width) : 1;
    for (size_t j = 0; ok && j < e.width; j++)
        e.factors[j] /= mean;
    pg_arena_release(&scratch);
    return ok;
}

/* On the one reading the machine changed by what the steady parts did, and on the other by what this cost did. One
 * slower function is the likelier edit. So the other reading must fit significantly better, or else the steady parts
 * must have gained a good deal while this cost, as measured, shows no rise: none at the usual 5% or, if they gained
 * twice as much, no sure one. */
bool pg_may_be_left_behind(const struct pg_speed *speed, double ratio)
{
    const struct pg_test *machine = &speed->machine;
    if (!speed->corrected || machine->t >= 0)
        return false;
    double raw = (log1p(ratio) + machine->head) / machine->se;
    double rise = speed->ratio < pow(PG_NEARLY_ALL, 2) ? PG_SURE_T : pg_t_critical(2 * PG_INTERVAL_TAIL, INFINITY);
    return machine->t * machine->t - raw * fabs(raw) > pow(pg_t_critical(PG_INTERVAL_TAIL, INFINITY), 2) ||
           (speed->ratio < PG_NEARLY_ALL && raw < rise);
}
