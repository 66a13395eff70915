#include "cli/stored.h"

#include "cli/commands/history.h"
#include "cli/judge.h"
#include "git/git.h"
#include "report/common/phrase.h"
#include "report/common/units.h"
#include "store/choose.h"

/* Profilers that report a mean interval vary by less than this at one setting. */
static const double RATE_TOLERANCE = 1.3;

static bool note_choice(struct pg_context *context, const char *spec, const struct pg_choice *choice,
                        struct pg_stored *stored)
{
    const struct pg_entry *entry = choice->entry;
    return pg_add_text(context, &stored->notes, "%s is the record of commit %.*s (%s%s%s, %zu run%s)%s%s", spec,
                       PG_SHORT_COMMIT(entry->commit), entry->branch, entry->branch[0] ? ", " : "",
                       pg_instant_show(entry->time).text, entry->run_count, pg_plural(entry->run_count),
                       choice->position ? ", " : "", choice->position ? choice->position : "");
}

static bool compare_machines(struct pg_context *context, const struct pg_machine *then, struct pg_stored *stored)
{
    struct pg_machine now;
    if (!pg_this_machine(context->arena, &now))
        return pg_fail_memory(context->err);
    return !pg_machines_differ(then, &now) ||
           pg_add_text(context, &stored->warnings,
                       "%s was recorded on another kind of machine (%s, %zu core%s) than this one (%s, %zu core%s)",
                       stored->side.label, then->cpu[0] ? then->cpu : "unknown CPU", then->cores,
                       pg_plural(then->cores), now.cpu[0] ? now.cpu : "unknown CPU", now.cores, pg_plural(now.cores));
}

/* What one sample is worth, on average over the runs; 0 if they do not all say. */
static double mean_quantum(const struct pg_side *side, const char *name)
{
    double sum = 0;
    for (size_t i = 0; i < side->run_count; i++) {
        const struct pg_profile *run = side->runs[i];
        size_t m = pg_profile_find_metric(run, name);
        if (m == PG_NOT_FOUND || run->metrics[m].noise != PG_NOISE_SAMPLED || run->metrics[m].quantum == 0)
            return 0;
        sum += run->metrics[m].quantum;
    }
    return sum / (double)side->run_count;
}

static bool compare_profilers(struct pg_context *context, const struct pg_side *head, struct pg_stored *stored)
{
    const struct pg_profile *base = stored->side.runs[0];
    if (strcmp(base->format, head->runs[0]->format) != 0 &&
        !pg_add_text(context, &stored->warnings, "%s comes from another profiler or format (%s) than the head (%s)",
                     stored->side.label, base->format, head->runs[0]->format))
        return false;
    const struct pg_metric *metric = &base->metrics[base->default_metric];
    double then = mean_quantum(&stored->side, metric->name), now = mean_quantum(head, metric->name);
    return then == 0 || now == 0 || (then < now * RATE_TOLERANCE && now < then * RATE_TOLERANCE) ||
           pg_add_text(context, &stored->warnings,
                       "%s has another sampling rate than the head: a sample stands for %s there and %s here",
                       stored->side.label, pg_amount(metric, then).text, pg_amount(metric, now).text);
}

static bool load_other_days(struct pg_context *context, const struct pg_suite *suite, const struct pg_entry *chosen,
                            const char *benchmark, struct pg_stored *stored)
{
    const struct pg_policy *policy = &context->policy;
    struct pg_window_request request = {.most = policy->baseline.window,
                                        .threads = context->read.threads,
                                        .metrics = policy->gate.metrics.items,
                                        .metric_count = policy->gate.metrics.count,
                                        .benchmark = benchmark};
    struct pg_window window;
    if (!pg_load_window(context->arena, suite, chosen, &stored->side, &request, &window, context->err))
        return false;
    stored->other_days = (struct pg_other_days){.apply = true, .records = window.sides, .count = window.count};
    return pg_stop_at_last_step(context, &stored->other_days);
}

/* Benchmarks that the store keeps apart must not be taken for repeats. */
static bool check_separable(struct pg_context *context, const struct pg_entry *entry, const struct pg_side *side,
                            const struct pg_side *head)
{
    const char *first = NULL, *other = NULL;
    for (size_t i = 0; i < entry->run_count; i++) {
        const char *name = entry->origins[i].benchmark;
        first = first ? first : name;
        other = name && strcmp(name, first) != 0 ? name : other;
    }
    struct pg_workloads workloads;
    return !other || (pg_workloads_of(context, (struct pg_side[]){*side, *head}, 2, &workloads) &&
                      (workloads.items.count > 0 ||
                       pg_fail(context->err, NULL, 0, "choose one with --benchmark",
                               "%s holds several benchmarks, such as \"%s\" and \"%s\"", side->label, first, other)));
}

bool pg_open_suite(struct pg_context *context, struct pg_suite *suite)
{
    return pg_suite_open(context->arena, context->policy.baseline.store, context->policy.baseline.suite, suite,
                         context->err);
}

bool pg_load_stored(struct pg_context *context, const char *spec, const char *benchmark, const struct pg_side *head,
                    struct pg_stored *stored)
{
    struct pg_suite suite;
    struct pg_choice choice;
    *stored = (struct pg_stored){0};
    if (!pg_open_suite(context, &suite))
        return false;
    if (!pg_choose(context->arena, &suite, spec + 1, context->policy.baseline.target_branch, &choice, context->err)) {
        stored->missing = choice.missing;
        return false;
    }
    if (!pg_entries_load(context->arena, choice.entry, 1, 1, &stored->side, context->err))
        return false;
    stored->side.label = spec;
    if (benchmark && !pg_select_benchmark(context->arena, choice.entry, benchmark, &stored->side))
        return pg_fail_memory(context->err);
    if (stored->side.run_count == 0)
        return true;
    if (!benchmark && head && !check_separable(context, choice.entry, &stored->side, head))
        return false;
    return note_choice(context, spec, &choice, stored) &&
           (!head ||
            (compare_machines(context, &choice.entry->machine, stored) && compare_profilers(context, head, stored) &&
             load_other_days(context, &suite, choice.entry, benchmark, stored)));
}
