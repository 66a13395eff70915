#include "cli/commands/history.h"

#include "cli/stored.h"
#include "diff/history/history.h"
#include "stats/setup.h"
#include "store/store.h"

#include <math.h>

static struct pg_history_limit limit_of(const struct pg_rule *rule)
{
    return (struct pg_history_limit){{rule->patterns.items, rule->patterns.count},
                                     rule->max_increase.on ? rule->max_increase.value : INFINITY,
                                     rule->min_share.on ? rule->min_share.value : 0};
}

static bool request_for(struct pg_context *context, const struct pg_side *sides, size_t count, const char *metric,
                        struct pg_history_request *request)
{
    const struct pg_policy *policy = &context->policy;
    struct pg_history_limit *rules = PG_NEW(context->arena, struct pg_history_limit, policy->rules.count);
    if (!rules)
        return pg_fail_memory(context->err);
    *request = (struct pg_history_request){
        .sides = sides,
        .count = count,
        .metric = metric,
        .scaling = {.by_total = policy->normalize.scale == PG_SCALE_BY_TOTAL,
                    .yardstick = policy->normalize.scale == PG_SCALE_BY_FUNCTION ? policy->normalize.yardstick : NULL},
        .alpha = policy->gate.alpha.on ? policy->gate.alpha.value : NAN,
        .total_spread = policy->noise.total_spread,
        .frame_spread = policy->noise.frame_spread,
        .total = {.ratio = policy->total.max_increase.on ? policy->total.max_increase.value : INFINITY},
        .frames = limit_of(&policy->frames),
        .rules = rules,
        .threads = context->read.threads};
    for (size_t i = 0; i < policy->rules.count; i++) {
        const struct pg_rule *rule = &policy->rules.items[i];
        if (!rule->metric || pg_str_is_nocase(pg_str_of(rule->metric), metric))
            rules[request->rule_count++] = limit_of(rule);
    }
    return pg_align_options_of(context->arena, policy, metric, &request->align, context->err);
}

/* The policy's metric number `index`, or the default if it names none. */
static bool choose_metric(struct pg_context *context, const struct pg_side *sides, size_t count, size_t index,
                          const char **metric)
{
    const struct pg_texts *metrics = &context->policy.gate.metrics;
    return pg_choose_metric(context->arena, sides, count, metrics->count > 0 ? metrics->items[index] : NULL, metric,
                            context->err);
}

bool pg_stop_at_last_step(struct pg_context *context, struct pg_other_days *days)
{
    size_t metrics = context->policy.gate.metrics.count;
    for (size_t i = 0; days->count >= PG_LEAST_DAYS && (i == 0 || i < metrics); i++) {
        const char *metric;
        struct pg_history_request request;
        size_t first;
        if (!choose_metric(context, days->records, days->count, i, &metric) ||
            !request_for(context, days->records, days->count, metric, &request) ||
            !pg_history_last_step(&request, &first, context->err))
            return false;
        days->records += first;
        days->count -= first;
    }
    return true;
}

struct commits {
    struct pg_entry *entries;
    struct pg_side *sides;
    size_t count;
    const char *suite;
    struct pg_texts warnings;
};

static bool load(struct pg_context *context, struct commits *commits)
{
    struct pg_suite suite;
    size_t last = context->options.last;
    if (last == 0)
        return pg_fail(context->err, NULL, 0, "give 1 or more", "--last 0 leaves no commit to show");
    if (!pg_open_suite(context, &suite) || !pg_suite_order(context->arena, &suite, context->err))
        return false;
    if (suite.entry_count == 0)
        return pg_fail(context->err, suite.folder, 0,
                       "record some with `profgate baseline add RUNS`, or check --store and --suite",
                       "there are no records");
    size_t count = last < suite.entry_count ? last : suite.entry_count;
    *commits = (struct commits){suite.entries + suite.entry_count - count,
                                PG_NEW(context->arena, struct pg_side, count), count, .suite = suite.name};
    return commits->sides ? pg_entries_load(context->arena, commits->entries, count, context->read.threads,
                                            commits->sides, context->err)
                          : pg_fail_memory(context->err);
}

static bool has_metric(const struct pg_side *side, const struct pg_metric *metric)
{
    for (size_t r = 0; r < side->run_count; r++) {
        size_t index = pg_profile_find_metric(side->runs[r], metric->name);
        if (index == PG_NOT_FOUND || strcmp(side->runs[r]->metrics[index].unit, metric->unit) != 0)
            return false;
    }
    return true;
}

/* A project that changed its profiler keeps the history that can be compared with its newest commit. */
static bool settle_metric(struct pg_context *context, struct commits *commits, const char **metric)
{
    if (choose_metric(context, commits->sides, commits->count, 0, metric))
        return true;
    const struct pg_side *newest = &commits->sides[commits->count - 1];
    if (context->arena->failed || !choose_metric(context, newest, 1, 0, metric))
        return false;
    const struct pg_metric *wanted = &newest->runs[0]->metrics[pg_profile_find_metric(newest->runs[0], *metric)];
    size_t kept = 0;
    for (size_t i = 0; i < commits->count; i++) {
        if (has_metric(&commits->sides[i], wanted)) {
            commits->entries[kept] = commits->entries[i];
            commits->sides[kept++] = commits->sides[i];
        }
    }
    const char *warning = pg_arena_printf(context->arena, "left out %zu of %zu commits, which have no %s in %s",
                                          commits->count - kept, commits->count, wanted->name, wanted->unit);
    commits->count = kept;
    return (warning && PG_PUSH(context->arena, &commits->warnings, warning)) || pg_fail_memory(context->err);
}

static struct pg_history_record *describe(struct pg_arena *arena, struct commits *commits)
{
    struct pg_history_record *records = PG_NEW(arena, struct pg_history_record, commits->count);
    for (size_t i = 0; records && i < commits->count; i++) {
        const struct pg_entry *entry = &commits->entries[i];
        records[i] =
            (struct pg_history_record){.commit = entry->commit,
                                       .branch = entry->branch,
                                       .time = pg_arena_strdup(arena, pg_instant_show(entry->time).text),
                                       .cpu = entry->machine.cpu,
                                       .cores = entry->machine.cores,
                                       .new_machine = i > 0 && pg_machines_differ(&entry[-1].machine, &entry->machine)};
    }
    return arena->failed ? NULL : records;
}

/* Adds the policy's warnings and those of loading, and says where a step may be the profiler's doing. */
static bool gather_warnings(struct pg_context *context, struct commits *commits, struct pg_history *history)
{
    struct pg_arena *arena = context->arena;
    struct pg_texts *all = &commits->warnings;
    for (size_t i = 0; i < context->policy.warnings.count; i++)
        (void)PG_PUSH(arena, all, context->policy.warnings.items[i]);
    for (size_t i = 0; i < history->warning_count; i++)
        (void)PG_PUSH(arena, all, history->warnings[i]);
    if (context->policy.gate.metrics.count > 1)
        (void)PG_PUSH(arena, all, "this is the first of the policy's metrics; choose another with --metric");
    const struct pg_entry *entry = &commits->entries[commits->count - 1];
    while (entry > commits->entries && strcmp(entry[-1].format, entry->format) == 0)
        entry--;
    if (entry > commits->entries)
        (void)PG_PUSH(arena, all,
                      pg_arena_printf(arena,
                                      "the format changed from %s to %s at %s, so a change there may be the profiler's",
                                      entry[-1].format, entry->format, entry->commit));
    history->warnings = all->items;
    history->warning_count = all->count;
    return !arena->failed || pg_fail_memory(context->err);
}

static bool run(struct pg_context *context)
{
    struct pg_destinations destinations = {0};
    struct commits commits;
    struct pg_history_request request;
    const char *metric;
    if (!pg_plan_reports(context, PG_SUBJECT_HISTORY, &destinations) || !load(context, &commits) ||
        !settle_metric(context, &commits, &metric) ||
        !request_for(context, commits.sides, commits.count, metric, &request))
        return false;
    request.match = (struct pg_name_list){context->options.match.items, context->options.match.count};
    struct pg_history_record *records = describe(context->arena, &commits);
    struct pg_history history;
    if (!records)
        return pg_fail_memory(context->err);
    if (!pg_history_of(context->arena, &request, records, &history, context->err))
        return false;
    history.suite = commits.suite;
    return gather_warnings(context, &commits, &history) && pg_write_reports(context, &destinations, NULL, &history);
}

const struct pg_command pg_command_history = {
    .id = PG_HISTORY,
    .name = "history",
    .operands = "",
    .summary = "show the stored baselines over time, and the commits at which they changed",
    .help = "Follows the total and the main functions over the commits in the store. Names the commit, the frame and\n"
            "the size of each step, and reports slow drift. The policy gives the metric, alpha and the limits.\n"
            "\n"
            "Examples:\n"
            "  profgate history\n"
            "  profgate history --last 50 --match 'parse_*'\n"
            "  profgate history -o history.html -o history.csv\n",
    .run = run};
