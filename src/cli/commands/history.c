#include "cli/commands/history.h"

#include "cli/stored.h"
#include "diff/history/history.h"
#include "git/git.h"
#include "runs/repeats.h"
#include "stats/setup.h"
#include "track/chain.h"
#include "track/split.h"

#include <math.h>
#include <strings.h>

static struct pg_history_limit limit_of(const struct pg_rule *rule)
{
    return (struct pg_history_limit){{rule->patterns.items, rule->patterns.count},
                                     rule->max_increase.on ? rule->max_increase.value : INFINITY,
                                     rule->min_share.on ? rule->min_share.value : 0};
}

static bool suit_to_results(struct pg_context *context, struct pg_history_request *request)
{
    struct pg_side *sides = PG_NEW(context->arena, struct pg_side, request->count);
    if (!sides)
        return pg_fail_memory(context->err);
    request->sides = memcpy(sides, request->sides, request->count * sizeof *sides);
    pg_align_by_name_alone(&request->align);
    for (size_t i = 0; i < request->count; i++)
        if (!pg_join_to_whole_runs(context->arena, &sides[i], context->err))
            return false;
    return true;
}

static bool request_for(struct pg_context *context, const struct pg_policy *policy, const struct pg_side *sides,
                        size_t count, const char *metric, struct pg_history_request *request)
{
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
        .alpha_share = 1,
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
    return pg_align_options_of(context->arena, policy, metric, &request->align, context->err) &&
           (!sides[count - 1].runs[0]->results || suit_to_results(context, request));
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
            !request_for(context, &context->policy, days->records, days->count, metric, &request) ||
            !pg_history_last_step(&request, &first, context->err))
            return false;
        days->records += first;
        days->count -= first;
    }
    return true;
}

/* One metric of one benchmark. */
struct subject {
    struct pg_track track;
    const char *metric;
    struct pg_texts warnings;
};

struct subjects {
    struct subject *items;
    size_t count, capacity;
};

static bool load(struct pg_context *context, struct pg_suite *suite, struct pg_tracks *tracks)
{
    size_t last = context->options.last;
    if (last == 0)
        return pg_fail(context->err, NULL, 0, "give 1 or more", "--last 0 leaves no commit to show");
    if (!pg_open_suite(context, suite) || !pg_suite_order(context->arena, suite, context->err))
        return false;
    if (suite->entry_count == 0)
        return pg_fail(context->err, suite->folder, 0,
                       "make some with `profgate baseline record RANGE` or `profgate baseline add RUNS`, or check "
                       "--store and --suite",
                       "there are no records");
    size_t count = last < suite->entry_count ? last : suite->entry_count;
    struct pg_entry *entries = suite->entries + suite->entry_count - count;
    struct pg_side *sides = PG_NEW(context->arena, struct pg_side, count);
    return (sides || pg_fail_memory(context->err)) &&
           pg_entries_load(context->arena, entries, count, context->read.threads, sides, context->err) &&
           pg_split_benchmarks(context->arena, entries, sides, count,
                               context->policy.normalize.scale == PG_SCALE_BY_NONE, tracks, context->err);
}

static bool select_benchmarks(struct pg_context *context, struct pg_tracks *tracks)
{
    const struct pg_texts *wanted = &context->options.benchmarks;
    size_t kept = 0;
    for (size_t w = 0; w < wanted->count; w++) {
        size_t t = 0;
        while (t < tracks->count && strcasecmp(tracks->items[t].benchmark, wanted->items[w]) != 0)
            t++;
        if (t == tracks->count)
            return pg_fail(context->err, NULL, 0, "without --benchmark, all are shown",
                           "no record is of the benchmark \"%s\"", wanted->items[w]);
        if (t >= kept) {
            struct pg_track track = tracks->items[t];
            tracks->items[t] = tracks->items[kept];
            tracks->items[kept++] = track;
        }
    }
    tracks->count = kept > 0 ? kept : tracks->count;
    return true;
}

/* A project that changed its profiler keeps the history that can be compared with its newest commit. */
static bool add_subject(struct pg_context *context, const struct pg_track *track, const char *name,
                        struct subjects *subjects)
{
    const struct pg_profile *newest = track->sides[track->count - 1].runs[0];
    const struct pg_metric *metric = &newest->metrics[pg_profile_find_metric(newest, name)];
    struct subject subject = {.metric = name};
    if (!pg_narrow_track(context->arena, track, metric, &subject.track))
        return pg_fail_memory(context->err);
    return subject.track.count == 0 ||
           ((subject.track.count == track->count ||
             pg_add_text(context, &subject.warnings, "left out %zu of %zu commits, which have no %s in %s",
                         track->count - subject.track.count, track->count, metric->name, metric->unit)) &&
            (PG_PUSH(context->arena, subjects, subject) || pg_fail_memory(context->err)));
}

/* The count of samples only says again what their time does. */
static bool is_worth_following(const struct pg_track *track, const char *name)
{
    const struct pg_profile *newest = track->sides[track->count - 1].runs[0];
    if (strcmp(name, "samples") == 0 && pg_profile_find_metric(newest, "time") != PG_NOT_FOUND)
        return false;
    for (size_t i = 0; i < track->count; i++) {
        const struct pg_profile *run = track->sides[i].runs[0];
        size_t m = pg_profile_find_metric(run, name);
        if (m != PG_NOT_FOUND && run->values[m].total > 0)
            return true;
    }
    return false;
}

static bool add_other_metrics(struct pg_context *context, const struct pg_track *track, const char *first,
                              struct subjects *subjects)
{
    const struct pg_profile *newest = track->sides[track->count - 1].runs[0];
    for (size_t m = 0; m < newest->metric_count; m++)
        if (m != pg_profile_find_metric(newest, first) && is_worth_following(track, newest->metrics[m].name) &&
            !add_subject(context, track, newest->metrics[m].name, subjects))
            return false;
    return true;
}

/* Each of the policy's metrics, which some benchmark must have; or else all, the default one first. */
static bool list_subjects(struct pg_context *context, const struct pg_tracks *tracks, struct subjects *subjects)
{
    size_t named = context->policy.gate.metrics.count;
    for (size_t m = 0; m == 0 || m < named; m++) {
        size_t known = subjects->count;
        for (const struct pg_track *track = tracks->items; track < tracks->items + tracks->count; track++) {
            const char *metric;
            if ((choose_metric(context, track->sides, track->count, m, &metric) ||
                 choose_metric(context, &track->sides[track->count - 1], 1, m, &metric)) &&
                (!add_subject(context, track, metric, subjects) ||
                 (named == 0 && !add_other_metrics(context, track, metric, subjects))))
                return false;
        }
        if (subjects->count == known || context->arena->failed)
            return false;
    }
    return true;
}

static struct pg_history_record *describe(struct pg_arena *arena, const struct pg_track *track,
                                          const struct pg_chain *chain)
{
    struct pg_history_record *records = PG_NEW(arena, struct pg_history_record, track->count);
    for (size_t i = 0; records && i < track->count; i++) {
        const struct pg_entry *entry = &track->entries[i];
        records[i] = (struct pg_history_record){
            .commit = entry->commit,
            .branch = entry->branch,
            .time = pg_arena_strdup(arena, pg_instant_show(entry->time).text),
            .cpu = entry->machine.cpu,
            .cores = entry->machine.cores,
            .new_machine = i > 0 && pg_machines_differ(&entry[-1].machine, &entry->machine),
            .new_profiler = chain->whole && i > 0 && strcmp(entry[-1].format, entry->format) != 0,
            .reference = entry->origins->reference,
            .relative = chain->relative[i]};
    }
    return arena->failed ? NULL : records;
}

/* Adds the warnings of loading, and says where a step may be the doing of the profiler or the machine. */
static bool gather_warnings(struct pg_context *context, struct subject *subject, const struct pg_chain *chain,
                            struct pg_history *history)
{
    const struct pg_track *track = &subject->track;
    struct pg_texts *all = &subject->warnings;
    bool ok = true;
    for (size_t i = 0; ok && i < history->warning_count; i++)
        ok = pg_add_text(context, all, "%s", history->warnings[i]);
    if (ok && track->unlike)
        ok =
            pg_add_text(context, all, "%s, but this is their mean; name the files for their benchmarks", track->unlike);
    const struct pg_entry *entry = &track->entries[track->count - 1];
    while (entry > track->entries && strcmp(entry[-1].format, entry->format) == 0)
        entry--;
    if (ok && entry > track->entries)
        ok = pg_add_text(context, all, "the format changed from %s to %s at %s, so %s", entry[-1].format, entry->format,
                         entry->commit,
                         chain->whole ? "only the total is compared there" : "a change there may be the profiler's");
    if (ok && chain->last_break > 0)
        ok = pg_add_text(context, all,
                         "no reference links %.*s with the commit before it, so a change there may be the machine's",
                         PG_SHORT_COMMIT(track->entries[chain->last_break].commit));
    history->warnings = all->items;
    history->warning_count = all->count;
    return ok;
}

static bool follow(struct pg_context *context, struct subject *subject, size_t subject_count,
                   struct pg_history *history)
{
    const struct pg_track *track = &subject->track;
    struct pg_history_request request;
    struct pg_chain chain;
    if (!pg_line_up(context->arena, track, subject->metric, &chain))
        return pg_fail_memory(context->err);
    const struct pg_policy *policy =
        chain.whole ? pg_policy_for_paired_history(context->arena, &context->policy) : &context->policy;
    struct pg_history_record *records = describe(context->arena, track, &chain);
    if (!policy || !records)
        return pg_fail_memory(context->err);
    if (!request_for(context, policy, chain.sides, track->count, subject->metric, &request))
        return false;
    request.match = (struct pg_name_list){context->options.match.items, context->options.match.count};
    request.alpha_share = 1 / (double)subject_count;
    if (!pg_history_of(context->arena, &request, records, history, context->err))
        return false;
    history->benchmark = *track->benchmark ? track->benchmark : NULL;
    history->lined_up = chain.whole;
    return gather_warnings(context, subject, &chain, history);
}

static bool run(struct pg_context *context)
{
    struct pg_destinations destinations = {0};
    struct pg_suite suite;
    struct pg_tracks tracks;
    struct subjects subjects = {0};
    if (!pg_plan_reports(context, PG_SUBJECT_HISTORY, &destinations) || !load(context, &suite, &tracks) ||
        !select_benchmarks(context, &tracks) || !list_subjects(context, &tracks, &subjects) ||
        !pg_add_texts(context, &subjects.items->warnings, &context->policy.warnings))
        return false;
    struct pg_history *histories = PG_NEW(context->arena, struct pg_history, subjects.count);
    if (!histories)
        return pg_fail_memory(context->err);
    for (size_t i = 0; i < subjects.count; i++) {
        if (!follow(context, &subjects.items[i], subjects.count, &histories[i]))
            return false;
        histories[i].suite = suite.name;
        histories[i].next = i + 1 < subjects.count ? &histories[i + 1] : NULL;
    }
    return pg_write_reports(context, &destinations, NULL, histories);
}

const struct pg_command pg_command_history = {
    .id = PG_HISTORY,
    .name = "history",
    .operands = "",
    .summary = "show the stored baselines over time, and the commits at which they changed",
    .help = "Follows the total and the main functions over the commits in the store. Names the commit, the frame and\n"
            "the size of each step, and reports slow drift, for each benchmark and metric.\n"
            "\n"
            "Examples:\n"
            "  profgate history\n"
            "  profgate history --last 50 --match 'parse_*'\n"
            "  profgate history -o history.html -o history.csv\n",
    .run = run};
