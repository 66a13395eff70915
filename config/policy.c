#include "config/policy.h"

#include "base/hash.h"
#include "config/ini.h"
#include "config/schema.h"
#include "config/search.h"
#include "model/redact.h"

/* A section that the file or --set has opened. */
struct section {
    const struct pg_section_type *type;
    const char *title;
    size_t index; /* in the policy's list, if it is a named one */
    struct pg_origin origin;
    bool given[PG_MAX_SECTION_KEYS];
    size_t key_lines[PG_MAX_SECTION_KEYS];
};

struct loading {
    struct pg_arena *arena;
    struct pg_arena scratch;
    struct pg_policy *policy;
    struct pg_strings titles; /* in lower case; numbered like `sections` */
    PG_VEC(struct section) sections;
    struct section *current;
};

static struct pg_policy default_policy(void)
{
    const struct pg_origin origin = {"defaults", 0};
    return (struct pg_policy){
        .gate = {.alpha = {true, 0.01, false}},
        .total = {.origin = origin, .max_increase = {true, 0.05, true}, .max_unconfirmed = {true, 0.25, true}},
        .frames = {.title = "frames",
                   .origin = origin,
                   .max_increase = {true, 0.10, true},
                   .min_share = {true, 0.01, true}},
        .noise = {.total_spread = 0.15, .frame_spread = 0.10, .process_spread = 0.05},
        .baseline = {.window = 20},
    };
}

static void tighten(struct pg_limit *limit, double value)
{
    if (limit->by_default)
        limit->value = value;
}

static const struct pg_policy *tightened(struct pg_arena *arena, const struct pg_policy *policy, double total_increase,
                                         double frame_increase, double frame_share)
{
    struct pg_policy *copy = PG_NEW(arena, struct pg_policy, 1);
    struct pg_rule *rules = PG_NEW(arena, struct pg_rule, policy->rules.count);
    if (!copy || !rules)
        return NULL;
    *copy = *policy;
    tighten(&copy->total.max_increase, total_increase);
    tighten(&copy->total.max_unconfirmed, PG_PAIRED_MAX_UNCONFIRMED);
    tighten(&copy->frames.max_increase, frame_increase);
    tighten(&copy->frames.min_share, frame_share);
    for (size_t i = 0; i < policy->rules.count; i++) {
        rules[i] = policy->rules.items[i];
        tighten(&rules[i].max_increase, frame_increase);
    }
    copy->rules.items = rules;
    copy->rules.capacity = copy->rules.count;
    return copy;
}

const struct pg_policy *pg_policy_for_pairs(struct pg_arena *arena, const struct pg_policy *policy)
{
    return tightened(arena, policy, 0.02, 0.05, 0.005);
}

const struct pg_policy *pg_policy_for_paired_history(struct pg_arena *arena, const struct pg_policy *policy)
{
    return tightened(arena, policy, 0.01, 0.02, 0.01);
}

static void *target_of(struct pg_policy *policy, const struct section *section)
{
    switch (section->type->home) {
    case PG_HOME_RULES:
        return &policy->rules.items[section->index];
    case PG_HOME_DRIFTS:
        return &policy->drifts.items[section->index];
    case PG_HOME_ACCEPTS:
        return &policy->accepts.items[section->index];
    case PG_HOME_BENCHMARKS:
        return &policy->benchmarks.items[section->index];
    case PG_HOME_POLICY:
        break;
    }
    return policy;
}

static bool add_target(struct pg_arena *arena, struct pg_policy *policy, struct section *section)
{
    switch (section->type->home) {
    case PG_HOME_RULES:
        section->index = policy->rules.count;
        return PG_PUSH(arena, &policy->rules, (struct pg_rule){.title = section->title});
    case PG_HOME_DRIFTS:
        section->index = policy->drifts.count;
        return PG_PUSH(arena, &policy->drifts, (struct pg_rule){.title = section->title});
    case PG_HOME_ACCEPTS:
        section->index = policy->accepts.count;
        return PG_PUSH(arena, &policy->accepts, (struct pg_accept){.title = section->title});
    case PG_HOME_BENCHMARKS:
        section->index = policy->benchmarks.count;
        return PG_PUSH(arena, &policy->benchmarks,
                       (struct pg_benchmark_section){.name = section->title + strlen("benchmark ")});
    case PG_HOME_POLICY:
        break;
    }
    return true;
}

/* Takes "gate", "rule parser", "rule.parser", "rule:parser" and git's `rule "parser"`. */
static bool parse_header(struct pg_arena *arena, struct pg_str header, struct section *section, struct pg_error *err)
{
    header = pg_str_trim(header);
    size_t end = 0;
    while (end < header.len && !strchr(" \t.:", header.ptr[end]))
        end++;
    struct pg_str word = pg_str_slice(header, 0, end);
    struct pg_str name = pg_value_unquote(pg_str_from(header, end + (end < header.len)));
    const struct pg_section_type *type = pg_schema_section(word);
    if (!type) {
        pg_schema_explain_section(word, err);
        return false;
    }
    if (type->home == PG_HOME_POLICY && name.len > 0)
        return pg_fail(err, NULL, 0, "limits for some functions go in [rule NAME]", "[%s] takes no name", type->name);
    if (type->home != PG_HOME_POLICY && name.len == 0)
        return pg_fail(err, NULL, 0, NULL, "[%s] needs a name of your choice, as in [%s parser]", type->name,
                       type->name);
    section->type = type;
    section->title = name.len > 0 ? pg_arena_printf(arena, "%s %.*s", type->name, (int)name.len, name.ptr) : type->name;
    return section->title || pg_fail_memory(err);
}

static uint32_t number_of_title(struct loading *l, const char *title)
{
    char *lower = pg_arena_strdup(&l->scratch, title);
    if (!lower)
        return PG_NONE;
    for (char *c = lower; *c; c++)
        if (pg_is_letter(*c))
            *c |= 0x20;
    return pg_strings_intern(&l->scratch, &l->titles, pg_str_of(lower));
}

/* Makes the section current, and creates it if it is new. */
static bool open_section(struct loading *l, struct pg_str header, struct pg_origin origin, struct pg_error *err)
{
    struct section section = {.origin = origin};
    if (!parse_header(l->arena, header, &section, err))
        return false;
    uint32_t number = number_of_title(l, section.title);
    if (number == PG_NONE || (number == l->sections.count && !(add_target(l->arena, l->policy, &section) &&
                                                               PG_PUSH(&l->scratch, &l->sections, section))))
        return pg_fail_memory(err);
    l->current = &l->sections.items[number];
    if (section.type->origin > 0)
        memcpy((char *)target_of(l->policy, l->current) + section.type->origin, &origin, sizeof origin);
    return true;
}

PG_PRINTF(4, 5)
static bool warn(struct loading *l, struct pg_origin origin, struct pg_error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *text = pg_arena_vprintf(&l->scratch, format, args);
    va_end(args);
    if (text)
        text = origin.line > 0 ? pg_arena_printf(l->arena, "%s:%zu: %s", origin.file, origin.line, text)
                               : pg_arena_printf(l->arena, "%s: %s", origin.file, text);
    return (text && PG_PUSH(l->arena, &l->policy->warnings, text)) || pg_fail_memory(err);
}

/* `line` is 0 for --set, which may replace a value and has no comments. */
static bool set_key(void *state, struct pg_str name, struct pg_str rest, size_t line, struct pg_error *err)
{
    struct loading *l = state;
    struct section *section = l->current;
    const struct pg_key *key = section ? pg_schema_key(section->type, name) : NULL;
    if (!key) {
        pg_schema_explain_key(section ? section->type : NULL, name, err);
        return false;
    }
    size_t slot = (size_t)(key - section->type->keys);
    if (line > 0 && section->given[slot] && !pg_key_repeats(key))
        return pg_fail(err, NULL, 0, "keep one of the two", "%s is already set in [%s], on line %zu", key->name,
                       section->title, section->key_lines[slot]);
    section->given[slot] = true;
    section->key_lines[slot] = line;

    const char *file = line > 0 ? l->policy->path : NULL;
    struct pg_value value;
    struct pg_error fault;
    if (!pg_value_split(rest, file ? pg_key_comments(key) : PG_COMMENTS_NONE, &value, &fault) ||
        !pg_key_store(l->arena, key, value, file, target_of(l->policy, section), &fault))
        return pg_fail(err, NULL, 0, fault.remedy, "%s: %s", key->name, fault.cause);
    return true;
}

static bool start_section(void *state, struct pg_str header, size_t line, struct pg_error *err)
{
    struct loading *l = state;
    if (!open_section(l, header, (struct pg_origin){l->policy->file, line}, err))
        return false;
    const struct section *section = l->current;
    return section->origin.line == line ||
           pg_fail(err, NULL, 0, section->type->home == PG_HOME_POLICY ? "join the two" : "join the two, or rename one",
                   "[%s] is already on line %zu", section->title, section->origin.line);
}

static bool read_file(struct loading *l, const char *path, struct pg_error *err)
{
    struct pg_input *in = pg_input_open(&l->scratch, path, NULL, err);
    if (!in)
        return false;
    l->policy->path = pg_arena_strdup(l->arena, in->name);
    l->policy->file = l->policy->path ? pg_shown_path(l->arena, l->policy->path) : NULL;
    bool ok = (l->policy->file || pg_fail_memory(err)) &&
              pg_ini_read(in, &(struct pg_ini_handler){start_section, set_key, l}, err);
    pg_input_close(in);
    return ok;
}

static bool apply_setting(struct loading *l, const char *setting, struct pg_error *err)
{
    struct pg_str value = pg_str_of(setting), place = pg_str_take_until(&value, '=');
    size_t dot = pg_str_find_last(place, '.');
    if (!strchr(setting, '=') || dot == PG_NOT_FOUND)
        return pg_fail(err, "--set", 0, "write, for example, gate.alpha=0.05 or rule.parser.max_increase=5%",
                       "\"%.80s\" is not SECTION.KEY=VALUE", setting);
    if (open_section(l, pg_str_slice(place, 0, dot), (struct pg_origin){"--set", 0}, err) &&
        set_key(l, pg_str_trim(pg_str_from(place, dot + 1)), value, 0, err))
        return true;
    pg_error_locate(err, "--set", 0);
    return false;
}

static bool is_given(const struct section *section, const char *key)
{
    return section->given[pg_schema_key(section->type, pg_str_of(key)) - section->type->keys];
}

static bool fail_missing(const struct section *section, const char *key, const char *remedy, struct pg_error *err)
{
    if (section->origin.line == 0)
        remedy = "check the name against the policy file, or set that key too";
    return pg_fail(err, section->origin.file, section->origin.line, remedy, "[%s] has no `%s`", section->title, key);
}

static bool finish_rule(struct pg_policy *policy, const struct section *section, struct pg_error *err)
{
    struct pg_rule *rule = target_of(policy, section);
    bool drift = section->type->home == PG_HOME_DRIFTS;
    if (!is_given(section, "max_increase"))
        rule->max_increase = policy->frames.max_increase;
    if (!is_given(section, "min_share"))
        rule->min_share = drift ? policy->frames.min_share : (struct pg_limit){.on = true};
    if (drift)
        return rule->pin || fail_missing(section, "pin", "name a pinned baseline, as in pin = v1.0", err);
    return rule->patterns.count > 0 ||
           fail_missing(section, "match", "say which functions it is for, as in match = parse_*", err);
}

static bool finish_accept(struct loading *l, const struct section *section, const char *today, struct pg_error *err)
{
    struct pg_accept *accept = target_of(l->policy, section);
    if (accept->total && accept->patterns.count > 0)
        return pg_fail(err, section->origin.file, section->origin.line,
                       "keep only `match`: a function's accepted growth is taken off the total too",
                       "[%s] has both `match` and `total`", section->title);
    if (!accept->total && accept->patterns.count == 0)
        return fail_missing(section, "match", "name the function, as in match = checksum, or write total = yes", err);
    accept->expired = accept->until && today && strcmp(accept->until, today) < 0;
    return !accept->expired ||
           warn(l, accept->origin, err, "[%s] expired on %s and no longer applies; remove it, or move `until`",
                accept->title, accept->until);
}

static bool finish_benchmark(struct pg_policy *policy, const struct section *section, struct pg_error *err)
{
    const struct pg_benchmark_section *benchmark = target_of(policy, section);
    const struct pg_origin *at = &section->origin;
    if (benchmark->record && (benchmark->run || benchmark->profiler))
        return pg_fail(err, at->file, at->line,
                       "`record` stands instead of `run` and `profiler`, so keep one or the other",
                       "[%s] has both `record` and `%s`", section->title, benchmark->run ? "run" : "profiler");
    if (benchmark->record && !strstr(benchmark->record, "{out}"))
        return pg_fail(err, at->file, at->line,
                       "put {out} where the profiler takes its output file; a plain command goes in `run`",
                       "`record` in [%s] has no {out}", section->title);
    return benchmark->record || benchmark->run ||
           fail_missing(section, "run", "give its command, as in run = build/bench", err);
}

static bool finish_section(struct loading *l, const struct section *section, const char *today, struct pg_error *err)
{
    switch (section->type->home) {
    case PG_HOME_RULES:
    case PG_HOME_DRIFTS:
        return finish_rule(l->policy, section, err);
    case PG_HOME_ACCEPTS:
        return finish_accept(l, section, today, err);
    case PG_HOME_BENCHMARKS:
        return finish_benchmark(l->policy, section, err);
    case PG_HOME_POLICY:
        break;
    }
    return true;
}

static bool finish(struct loading *l, const char *today, struct pg_error *err)
{
    if (!l->policy->total.max_increase.on)
        l->policy->total.max_unconfirmed = (struct pg_limit){0};
    for (size_t i = 0; i < l->sections.count; i++)
        if (!finish_section(l, &l->sections.items[i], today, err))
            return false;
    return true;
}

bool pg_policy_load(struct pg_arena *arena, const struct pg_policy_source *source, struct pg_policy *policy,
                    struct pg_error *err)
{
    *policy = default_policy();
    struct loading l = {.arena = arena, .policy = policy};
    const char *path = source->path;
    bool ok = (path || pg_find_policy(arena, &path, err)) && (!path || read_file(&l, path, err));
    for (size_t i = 0; ok && i < source->setting_count; i++)
        ok = apply_setting(&l, source->settings[i], err);
    ok = ok && finish(&l, source->today, err);
    pg_arena_release(&l.scratch);
    return ok;
}
