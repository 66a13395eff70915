#include "gate/checks.h"

#include "gate/notes.h"

#include <math.h>

static const double MOSTLY = 0.5;
/* A run with less than this much of what is usual has probably crashed. */
static const double COLLAPSED = 0.2;

static bool has_cost(const struct pg_profile *profile, size_t metric)
{
    const struct pg_values *values = &profile->values[metric];
    for (size_t s = 0; !values->stack_self && s < profile->symbol_count; s++)
        if (values->function_inclusive[s] > 0)
            return true;
    return values->total > 0;
}

static bool check_run(const struct pg_figures *figures, const struct pg_profile *profile, double total,
                      struct pg_error *err)
{
    const char *metric = figures->metric.name;
    if (profile->incomplete)
        return pg_fail(err, profile->source, 0, "record it again", "the run was cut short, so it cannot be compared");
    if (has_cost(profile, pg_profile_find_metric(profile, metric)))
        return total != 0 || pg_fail(err, profile->source, 0, "check the patterns of focus, root and drop",
                                     "no samples are left after filtering");
    /* A run that has time but, say, no contention at all is a result, not a crash. */
    if (!figures->metric.clocked && has_cost(profile, profile->default_metric))
        return true;
    return pg_fail(err, profile->source, 0, "check that the program ran, and for long enough to be sampled",
                   "the profile has no samples (its total %s is 0)", metric);
}

bool pg_check_runs(const struct pg_result *result, const struct pg_figures *figures, struct pg_error *err)
{
    for (size_t s = 0; s < result->side_count; s++)
        for (size_t r = 0; r < result->alignment.sides[s].run_count; r++)
            if (!check_run(figures, result->alignment.sides[s].runs[r].profile, figures->sides[s].run_totals[r], err))
                return false;
    return true;
}

/* A warning that many runs repeat is given once, for the first of them. */
static bool pass_on_run_warnings(struct pg_arena *arena, struct pg_result *result, const struct pg_aligned_side *side,
                                 struct pg_error *err)
{
    struct pg_strings seen = {0};
    for (size_t r = 0; r < side->run_count; r++) {
        const struct pg_profile *profile = side->runs[r].profile;
        for (size_t i = 0; i < profile->warning_count; i++) {
            size_t known = seen.list.count;
            uint32_t id = pg_strings_intern(arena, &seen, pg_str_of(profile->warnings[i]));
            bool repeated = id < known && !pg_str_starts(pg_str_of(profile->warnings[i]), "skipped");
            if (id == PG_NONE)
                return pg_fail_memory(err);
            if (!repeated && !pg_say(arena, &result->warnings, err, "%s: %s", profile->source, profile->warnings[i]))
                return false;
        }
    }
    return true;
}

static const char *how_to_get_symbols(const struct pg_profile *profile)
{
    if (strcmp(profile->format, "firefox") == 0)
        return "use `samply record --unstable-presymbolicate` and keep its .syms.json beside the profile";
    return "build with -g -fno-omit-frame-pointer, do not strip, and symbolise on the machine that has the binary";
}

static bool warn_of_side(struct pg_arena *arena, struct pg_result *result, size_t s, struct pg_error *err)
{
    const struct pg_figures *figures = &result->metrics[0].figures;
    const struct pg_side_figures *side = &figures->sides[s];
    const struct pg_aligned_side *runs = &result->alignment.sides[s];
    double unknown = 0;
    for (size_t f = 0; f < result->alignment.function_count; f++)
        unknown += result->alignment.functions[f].unknown ? side->function_self[f] : 0;
    if (unknown > MOSTLY * side->total &&
        !pg_say(arena, &result->warnings, err, "%s: %.0f%% of the profile is in frames with no symbol; %s", runs->label,
                100 * unknown / side->total, how_to_get_symbols(runs->runs[0].profile)))
        return false;
    if (result->task == PG_TASK_SHOW && side->total == 0)
        return pg_say(arena, &result->warnings, err, "%s: the profile has no samples (its total %s is 0)", runs->label,
                      figures->metric.name);
    for (size_t r = 0; r < runs->run_count; r++) {
        const char *source = runs->runs[r].profile->source;
        if (!(side->run_totals[r] < COLLAPSED * side->total))
            continue;
        if (!pg_say(arena, &result->warnings, err,
                    "%s: this run's total is only %.0f%% of its side's mean; did it crash?", source,
                    100 * side->run_totals[r] / side->total))
            return false;
        /* It adds so much spread that nothing would be significant. */
        if (result->side_count > 1 && figures->metric.clocked && result->policy->gate.alpha.on &&
            !pg_say(arena, &result->doubts, err,
                    "%s is too unlike the other runs to compare with; remove it or record it again", source))
            return false;
    }
    return true;
}

static bool are_identical(const struct pg_figures *figures, size_t side)
{
    const struct pg_side_figures *a = &figures->sides[0], *b = &figures->sides[side];
    size_t functions = figures->alignment->function_count * sizeof(double),
           nodes = figures->alignment->node_count * sizeof(double);
    return memcmp(a->function_inclusive, b->function_inclusive, functions) == 0 &&
           memcmp(a->function_self, b->function_self, functions) == 0 &&
           (!a->node_inclusive || !b->node_inclusive || memcmp(a->node_inclusive, b->node_inclusive, nodes) == 0);
}

static bool are_spelt_alike(const struct pg_profile *a, const struct pg_profile *b)
{
    size_t same = 0;
    while (same < a->symbol_count && same < b->symbol_count &&
           strcmp(a->symbols[same].name, b->symbols[same].name) == 0)
        same++;
    return same == a->symbol_count && same == b->symbol_count;
}

static bool warn_of_pair(struct pg_arena *arena, struct pg_result *result, size_t s, struct pg_error *err)
{
    const struct pg_figures *figures = &result->metrics[0].figures;
    const char *base = result->alignment.sides[0].label, *head = result->alignment.sides[s].label;
    double ratio = figures->sides[s].total / figures->sides[0].total;
    const struct pg_profile *a = result->alignment.sides[0].runs[0].profile,
                            *b = result->alignment.sides[s].runs[0].profile;
    bool same_file = strcmp(a->source, b->source) == 0; /* exact figures may well be equal in two recordings */
    if ((figures->metric.noise != PG_NOISE_EXACT || same_file) && are_spelt_alike(a, b) && are_identical(figures, s))
        return pg_say(arena, &result->warnings, err, "%s and %s are identical; was the same profile given twice?", base,
                      head);
    return !(ratio < COLLAPSED) ||
           pg_say(arena, &result->warnings, err,
                  "the total of %s collapsed to %.0f%% of that of %s; did the run crash or end early?", head,
                  100 * ratio, base);
}

static bool pass_on(struct pg_arena *arena, struct pg_result *result, const char *const *warnings, size_t count,
                    struct pg_error *err)
{
    for (size_t i = 0; i < count; i++)
        if (!pg_say(arena, &result->warnings, err, "%s", warnings[i]))
            return false;
    return true;
}

bool pg_gather_warnings(struct pg_arena *arena, struct pg_result *result, struct pg_error *err)
{
    const struct pg_texts *of_policy = &result->policy->warnings;
    if (!pass_on(arena, result, of_policy->items, result->task == PG_TASK_SHOW ? 0 : of_policy->count, err) ||
        !pass_on(arena, result, result->alignment.warnings, result->alignment.warning_count, err))
        return false;
    for (size_t s = 0; s < result->side_count; s++) {
        if (!pass_on_run_warnings(arena, result, &result->alignment.sides[s], err) ||
            (!pg_results_in(&result->alignment) && !warn_of_side(arena, result, s, err)) ||
            (s > 0 && !result->stand_in && !warn_of_pair(arena, result, s, err)))
            return false;
    }
    return true;
}
