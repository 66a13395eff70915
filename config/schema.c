#include "config/schema.h"

#include <stdio.h>

#define POLICY(field) offsetof(struct pg_policy, field)
#define RULE(field) offsetof(struct pg_rule, field)
#define ACCEPT(field) offsetof(struct pg_accept, field)
#define BENCHMARK(field) offsetof(struct pg_benchmark_section, field)

/* clang-format off */
static const struct pg_section_type sections[] = {
    {"gate", PG_HOME_POLICY, 0, {
        {"metric",          PG_KEY_METRICS,  POLICY(gate.metrics)},
        {"alpha",           PG_KEY_ALPHA,    POLICY(gate.alpha)},
        {"on_inconclusive", PG_KEY_PASS,     POLICY(gate.pass_inconclusive)}}},
    {"total", PG_HOME_POLICY, POLICY(total.origin), {
        {"max_increase",    PG_KEY_LIMIT,    POLICY(total.max_increase)},
        {"max_unconfirmed", PG_KEY_LIMIT,    POLICY(total.max_unconfirmed)},
        {"max_rss_increase", PG_KEY_LIMIT,   POLICY(total.max_rss_increase)},
        {"max_value",       PG_KEY_BUDGET,   POLICY(total.max_value)}}},
    {"frames", PG_HOME_POLICY, POLICY(frames.origin), {
        {"max_increase",    PG_KEY_LIMIT,    POLICY(frames.max_increase)},
        {"min_share",       PG_KEY_LIMIT,    POLICY(frames.min_share)}}},
    {"rule", PG_HOME_RULES, RULE(origin), {
        {"match",           PG_KEY_PATTERNS, RULE(patterns)},
        {"metric",          PG_KEY_METRIC,   RULE(metric)},
        {"max_increase",    PG_KEY_LIMIT,    RULE(max_increase)},
        {"min_share",       PG_KEY_LIMIT,    RULE(min_share)},
        {"max_value",       PG_KEY_BUDGET,   RULE(max_value)}}},
    {"accept", PG_HOME_ACCEPTS, ACCEPT(origin), {
        {"match",           PG_KEY_PATTERNS, ACCEPT(patterns)},
        {"total",           PG_KEY_YES,      ACCEPT(total)},
        {"metric",          PG_KEY_METRIC,   ACCEPT(metric)},
        {"up_to",           PG_KEY_UP_TO,    0},
        {"reason",          PG_KEY_PROSE,    ACCEPT(reason)},
        {"until",           PG_KEY_DATE,     ACCEPT(until)}}},
    {"drift", PG_HOME_DRIFTS, RULE(origin), {
        {"pin",             PG_KEY_NAME,     RULE(pin)},
        {"match",           PG_KEY_PATTERNS, RULE(patterns)},
        {"metric",          PG_KEY_METRIC,   RULE(metric)},
        {"max_increase",    PG_KEY_LIMIT,    RULE(max_increase)},
        {"min_share",       PG_KEY_LIMIT,    RULE(min_share)}}},
    {"benchmark", PG_HOME_BENCHMARKS, BENCHMARK(origin), {
        {"build",           PG_KEY_COMMAND,  BENCHMARK(build)},
        {"run",             PG_KEY_COMMAND,  BENCHMARK(run)},
        {"profiler",        PG_KEY_PROFILER, BENCHMARK(profiler)},
        {"schedule",        PG_KEY_TURNS,    BENCHMARK(in_turns)},
        {"record",          PG_KEY_COMMAND,  BENCHMARK(record)}}},
    {"noise", PG_HOME_POLICY, 0, {
        {"total_spread",    PG_KEY_SPREAD,   POLICY(noise.total_spread)},
        {"frame_spread",    PG_KEY_SPREAD,   POLICY(noise.frame_spread)},
        {"process_spread",  PG_KEY_SPREAD,   POLICY(noise.process_spread)}}},
    {"normalize", PG_HOME_POLICY, 0, {
        {"names",           PG_KEY_RAW,      POLICY(normalize.raw_names)},
        {"hide",            PG_KEY_PATTERNS, POLICY(normalize.hide)},
        {"drop",            PG_KEY_PATTERNS, POLICY(normalize.drop)},
        {"project",         PG_KEY_PATTERNS, POLICY(normalize.project)},
        {"library",         PG_KEY_PATTERNS, POLICY(normalize.library)},
        {"focus",           PG_KEY_PATTERNS, POLICY(normalize.focus)},
        {"root",            PG_KEY_PATTERNS, POLICY(normalize.root)},
        {"rename",          PG_KEY_RENAME,   0},
        {"scale",           PG_KEY_SCALE,    0}}},
    {"csv", PG_HOME_POLICY, 0, {
        {"function",        PG_KEY_NAME,     POLICY(csv.function)},
        {"path",            PG_KEY_NAME,     POLICY(csv.path)},
        {"module",          PG_KEY_NAME,     POLICY(csv.module)},
        {"run",             PG_KEY_NAME,     POLICY(csv.run)},
        {"values",          PG_KEY_NAME,     POLICY(csv.values)}}},
    {"baseline", PG_HOME_POLICY, 0, {
        {"store",           PG_KEY_PATH,     POLICY(baseline.store)},
        {"suite",           PG_KEY_NAME,     POLICY(baseline.suite)},
        {"target_branch",   PG_KEY_NAME,     POLICY(baseline.target_branch)},
        {"on_missing",      PG_KEY_PASS,     POLICY(baseline.pass_missing)},
        {"window",          PG_KEY_WINDOW,   POLICY(baseline.window)}}},
};
/* clang-format on */

static size_t key_count(const struct pg_section_type *section)
{
    size_t count = 0;
    while (count < PG_MAX_SECTION_KEYS && section->keys[count].name)
        count++;
    return count;
}

const struct pg_section_type *pg_schema_section(struct pg_str name)
{
    for (size_t i = 0; i < PG_COUNT(sections); i++)
        if (pg_str_is_nocase(name, sections[i].name))
            return &sections[i];
    return NULL;
}

const struct pg_key *pg_schema_key(const struct pg_section_type *section, struct pg_str name)
{
    for (size_t i = 0; i < key_count(section); i++)
        if (pg_str_is_nocase(name, section->keys[i].name))
            return &section->keys[i];
    return NULL;
}

struct listing {
    char text[256];
    size_t length;
};

static void list(struct listing *listing, const char *before, const char *name, const char *after)
{
    snprintf(listing->text + listing->length, sizeof listing->text - listing->length, "%s%s%s%s",
             listing->length > 0 ? ", " : "", before, name, after);
    listing->length = strlen(listing->text);
}

static void list_section(struct listing *listing, const struct pg_section_type *section)
{
    list(listing, "[", section->name, section->home == PG_HOME_POLICY ? "]" : " NAME]");
}

void pg_schema_explain_section(struct pg_str name, struct pg_error *err)
{
    const char *names[PG_COUNT(sections)];
    for (size_t i = 0; i < PG_COUNT(sections); i++)
        names[i] = sections[i].name;
    const char *meant = pg_str_suggest(name, names, PG_COUNT(sections));
    struct listing listing = {0};
    for (size_t i = 0; i < PG_COUNT(sections); i++)
        if (!meant || meant == names[i])
            list_section(&listing, &sections[i]);
    pg_error_set(err, NULL, 0, NULL, "unknown section [%.*s]; %s %s%s", PG_QUOTE(name),
                 meant ? "did you mean" : "the sections are", listing.text, meant ? "?" : "");
}

void pg_schema_explain_key(const struct pg_section_type *section, struct pg_str name, struct pg_error *err)
{
    struct listing homes = {0}, keys = {0};
    for (size_t i = 0; i < PG_COUNT(sections); i++)
        if (pg_schema_key(&sections[i], name))
            list_section(&homes, &sections[i]);
    if (!section) {
        pg_error_set(err, NULL, 0, NULL, "\"%.*s\" stands before any section; put it under %s", PG_QUOTE(name),
                     homes.length > 0 ? homes.text : "a header such as [gate]");
        return;
    }
    const char *names[PG_MAX_SECTION_KEYS];
    size_t count = key_count(section);
    for (size_t i = 0; i < count; i++) {
        names[i] = section->keys[i].name;
        list(&keys, "", names[i], "");
    }
    const char *meant = pg_str_suggest(name, names, count), *advice = "its keys are", *subject = keys.text;
    if (homes.length > 0) {
        advice = "it belongs in";
        subject = homes.text;
    } else if (meant) {
        advice = "did you mean";
        subject = meant;
    }
    pg_error_set(err, NULL, 0, NULL, "unknown key \"%.*s\" in [%s]; %s %s%s", PG_QUOTE(name), section->name, advice,
                 subject, subject == meant ? "?" : "");
}

bool pg_key_repeats(const struct pg_key *key)
{
    return key->type == PG_KEY_PATTERNS || key->type == PG_KEY_RENAME;
}

enum pg_comments pg_key_comments(const struct pg_key *key)
{
    switch (key->type) {
    case PG_KEY_PROSE:
        return PG_COMMENTS_PROSE;
    case PG_KEY_COMMAND:
        return PG_COMMENTS_SHELL;
    case PG_KEY_NAME:
    case PG_KEY_PATH:
    case PG_KEY_PATTERNS:
    case PG_KEY_RENAME:
    case PG_KEY_SCALE:
        return PG_COMMENTS_NAMES;
    default:
        return PG_COMMENTS_ANYWHERE;
    }
}

static bool store_text(struct pg_arena *arena, struct pg_str text, const char **field, struct pg_error *err)
{
    *field = pg_arena_strndup(arena, text.ptr, text.len);
    return *field || pg_fail_memory(err);
}

static bool store_path(struct pg_arena *arena, struct pg_str text, const char *file, const char **field,
                       struct pg_error *err)
{
    const char *slash = file && text.ptr[0] != '/' ? strrchr(file, '/') : NULL;
    if (!slash)
        return store_text(arena, text, field, err);
    *field = pg_arena_printf(arena, "%.*s/%.*s", (int)(slash - file), file, (int)text.len, text.ptr);
    return *field || pg_fail_memory(err);
}

static bool store_limit(struct pg_str text, bool (*parse)(struct pg_str, double *, struct pg_error *),
                        struct pg_limit *limit, struct pg_error *err)
{
    *limit = (struct pg_limit){.on = !pg_value_is_off(text)};
    return !limit->on || parse(text, &limit->value, err);
}

static bool store_budget(struct pg_str text, struct pg_budget *budget, struct pg_error *err)
{
    *budget = (struct pg_budget){0};
    return pg_value_is_off(text) || pg_value_budget(text, budget, err);
}

static bool store_up_to(struct pg_str text, struct pg_accept *accept, struct pg_error *err)
{
    accept->up_to = (struct pg_limit){0};
    accept->up_to_value = (struct pg_budget){0};
    if (pg_value_is_off(text) || !pg_is_letter(text.ptr[text.len - 1]))
        return store_limit(text, pg_value_percent, &accept->up_to, err);
    return pg_value_budget(text, &accept->up_to_value, err);
}

static bool store_window(struct pg_str text, size_t *window, struct pg_error *err)
{
    enum { LARGEST = 1000000 };
    uint64_t count;
    if (!pg_parse_u64(text, &count) || count > LARGEST)
        return pg_fail(err, NULL, 0, "write a number of records, such as 20",
                       "\"%.*s\" is not a whole number from 0 to %d", PG_QUOTE(text), LARGEST);
    *window = (size_t)count;
    return true;
}

static bool store_metric(struct pg_arena *arena, struct pg_str text, const char **metric, struct pg_error *err)
{
    struct pg_texts names = {0};
    if (!pg_value_metrics(arena, text, &names, err))
        return false;
    if (names.count != 1)
        return pg_fail(err, NULL, 0, "write one section for each, or leave the key out to mean them all",
                       "\"%.*s\" is more than one metric", PG_QUOTE(text));
    *metric = names.items[0];
    return true;
}

static bool store_profiler(struct pg_str text, const char **profiler, struct pg_error *err)
{
    static const char *const names[] = {"auto", "perf", "callgrind", "go", "node", "python", "jfr", "none"};
    for (size_t i = 0; i < PG_COUNT(names); i++) {
        if (pg_str_is_nocase(text, names[i])) {
            *profiler = names[i];
            return true;
        }
    }
    return pg_fail(err, NULL, 0,
                   "write auto, perf, callgrind, go, node, python, jfr or none; any other goes in `record`",
                   "\"%.*s\" is not a choice", PG_QUOTE(text));
}

static bool store_rename(struct pg_arena *arena, struct pg_str text, struct pg_policy *policy, struct pg_error *err)
{
    struct pg_rename rename;
    return pg_value_rename(arena, text, &rename, err) &&
           (PG_PUSH(arena, &policy->normalize.renames, rename) || pg_fail_memory(err));
}

static bool store_scale(struct pg_arena *arena, struct pg_str text, struct pg_policy *policy, struct pg_error *err)
{
    struct pg_str name = text, word = pg_str_trim(pg_str_take_until(&name, ':'));
    name = pg_value_unquote(name);
    policy->normalize.yardstick = NULL;
    if (pg_str_is_nocase(word, "function") && name.len > 0) {
        policy->normalize.scale = PG_SCALE_BY_FUNCTION;
        return store_text(arena, name, &policy->normalize.yardstick, err);
    }
    bool total = pg_str_is_nocase(text, "total");
    policy->normalize.scale = total ? PG_SCALE_BY_TOTAL : PG_SCALE_BY_NONE;
    return total || pg_str_is_nocase(text, "none") || pg_value_is_off(text) ||
           pg_fail(err, NULL, 0, "write none, total or function:NAME", "\"%.*s\" is not a choice", PG_QUOTE(text));
}

bool pg_key_store(struct pg_arena *arena, const struct pg_key *key, struct pg_value value, const char *file,
                  void *target, struct pg_error *err)
{
    void *field = (char *)target + key->offset;
    struct pg_str text = value.text;
    switch (key->type) {
    case PG_KEY_LIMIT:
        return store_limit(text, pg_value_percent, field, err);
    case PG_KEY_ALPHA:
        return store_limit(text, pg_value_chance, field, err);
    case PG_KEY_BUDGET:
        return store_budget(text, field, err);
    case PG_KEY_UP_TO:
        return store_up_to(text, field, err);
    case PG_KEY_SPREAD:
        return pg_value_percent(text, field, err);
    case PG_KEY_WINDOW:
        return store_window(text, field, err);
    case PG_KEY_PASS:
        return pg_value_either(text, "fail", "pass", field, err);
    case PG_KEY_RAW:
        return pg_value_either(text, "stable", "raw", field, err);
    case PG_KEY_TURNS:
        return pg_value_either(text, "together", "turns", field, err);
    case PG_KEY_PROFILER:
        return store_profiler(text, field, err);
    case PG_KEY_YES:
        return pg_value_yes_or_no(text, field, err);
    case PG_KEY_DATE:
        return pg_value_date(arena, text, field, err);
    case PG_KEY_PATH:
        return store_path(arena, text, file, field, err);
    case PG_KEY_METRIC:
        return store_metric(arena, text, field, err);
    case PG_KEY_METRICS:
        ((struct pg_texts *)field)->count = 0;
        return pg_value_metrics(arena, text, field, err);
    case PG_KEY_PATTERNS:
        return pg_value_patterns(arena, value, field, err);
    case PG_KEY_RENAME:
        return store_rename(arena, text, field, err);
    case PG_KEY_SCALE:
        return store_scale(arena, text, field, err);
    case PG_KEY_PROSE:
    case PG_KEY_NAME:
    case PG_KEY_COMMAND:
        break;
    }
    return store_text(arena, text, field, err);
}
