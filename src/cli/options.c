#include "cli/options.h"

enum kind {
    FLAG,    /* sets a bool */
    TEXT,    /* sets a string */
    ONCE,    /* likewise, but a second would silently undo the first */
    COUNT,   /* sets a size_t */
    LIST,    /* may repeat */
    SETTING, /* stands for --set KEY=VALUE */
    ITEM,    /* likewise, for a key that takes a list: each use adds to the one before */
};

struct option {
    const char *name;
    const char *value; /* its placeholder in help; NULL if it takes none */
    unsigned commands;
    enum kind kind;
    size_t offset;       /* of the field that it sets */
    const char *setting; /* what precedes the value */
    const char *help;
};

#define FIELD(kind, field) kind, offsetof(struct pg_options, field), NULL
#define SETS(prefix) SETTING, 0, prefix

enum {
    BUILDS = PG_CHECK | PG_BISECT | PG_BASELINE,
    RECORDS = PG_RUN | BUILDS,
    COMPARES = PG_DIFF | PG_GATE | PG_RUN | PG_CHECK,
    REPORTS = PG_SHOW | COMPARES | PG_HISTORY,
    ANALYSES = REPORTS | PG_CALIBRATE | PG_BISECT,
    READS = ANALYSES | PG_CONVERT | PG_BASELINE,
    ALL = READS | PG_INIT,
};

static const struct option table[] = {
    {"--to", "FORMAT", PG_CONVERT, FIELD(TEXT, to), "folded, pprof or csv"},
    {"--base", "CMD", PG_RUN, FIELD(ONCE, base), "shell command that writes the base's profile to {out}"},
    {"--head", "CMD", PG_RUN, FIELD(ONCE, head), "the same for the head"},
    {"--base", "REV", PG_CHECK, FIELD(TEXT, base_revision), "the commit to compare with (default: the merge base)"},
    {"--benchmark", "NAME", BUILDS | PG_HISTORY, FIELD(LIST, benchmarks), "only this benchmark; may repeat"},
    {"--benchmark", "NAME", PG_SHOW | PG_DIFF | PG_GATE | PG_RUN, FIELD(TEXT, stored_benchmark),
     "of a stored side, only this benchmark"},
    {"--build", "CMD", BUILDS, FIELD(ONCE, build), "shell command that builds each side"},
    {"--together", NULL, PG_RUN, FIELD(FLAG, together), "run both sides at once on one core, which cancels most noise"},
    {"--runs", "N", RECORDS, FIELD(COUNT, runs), "the most runs a side"},
    {"--min-runs", "N", RECORDS, FIELD(COUNT, min_runs), "the fewest runs a side"},
    {"--warmup", "N", RECORDS, FIELD(COUNT, warmup), "runs a side to throw away first"},
    {"--budget", "TIME", RECORDS, FIELD(TEXT, budget), "stop recording after this long, such as 90s or 10m"},
    {"--out-dir", "DIR", PG_RUN | PG_CHECK, FIELD(TEXT, out_dir), "where to keep the runs"},
    {"--seed", "N", RECORDS | PG_CALIBRATE, FIELD(COUNT, seed), "for the shuffling"},
    {"--commit", "ID", PG_BASELINE, FIELD(TEXT, commit), "add: the commit (default: from git or the CI)"},
    {"--branch", "NAME", PG_BASELINE, FIELD(TEXT, branch), "add, record: the branch (default: likewise)"},
    {"--time", "TIME", PG_BASELINE, FIELD(TEXT, time), "add: the commit's time (default: likewise)"},
    {"--keep", "N", PG_BASELINE, FIELD(COUNT, keep), "prune: keep the newest N commits of each branch"},
    {"--older-than", "AGE", PG_BASELINE, FIELD(TEXT, older_than), "prune: remove what is older, such as 90d"},
    {"--dry-run", NULL, PG_BASELINE, FIELD(FLAG, dry_run), "prune: only say what would go"},
    {"--match", "PATTERN", PG_HISTORY, FIELD(LIST, match), "follow these frames; may repeat"},
    {"--last", "N", PG_HISTORY, FIELD(COUNT, last), "only the newest N commits"},
    {"--force", NULL, PG_INIT, FIELD(FLAG, force), "replace an existing file"},
    {"--metric", "NAME", READS, ITEM, 0, "gate.metric=", "what to measure (default: time, if there is any)"},
    {"--format", "FORMAT", ANALYSES | PG_BASELINE, FIELD(TEXT, format), "of standard output (default: text)"},
    {"--output", "FILE", ANALYSES | PG_CONVERT | PG_INIT, FIELD(LIST, outputs),
     "write here, in the format of the extension"},
    {"--top", "N", REPORTS, FIELD(COUNT, top), "rows in a table; 0 for all"},
    {"--tree", NULL, PG_SHOW | COMPARES, FIELD(FLAG, tree), "show call paths"},
    {"--config", "FILE", READS, FIELD(TEXT, config), "the policy (default: the nearest profgate.ini)"},
    {"--set", "SECTION.KEY=VALUE", READS, SETS(""), "override one key of the policy; may repeat"},
    {"--paired", NULL, PG_DIFF | PG_GATE | PG_CALIBRATE, FIELD(FLAG, paired),
     "the nth runs of the sides were recorded together"},
    {"--work", "BASE,HEAD", COMPARES | PG_BISECT, FIELD(TEXT, work), "units of work that each side did"},
    {"--scale", "BY", ANALYSES, SETS("normalize.scale="), "compare relative to `total` or `function:NAME`"},
    {"--hide", "PATTERN", ANALYSES, SETS("normalize.hide="), "charge these functions to their callers"},
    {"--drop", "PATTERN", ANALYSES, SETS("normalize.drop="), "leave out the stacks through them"},
    {"--focus", "PATTERN", ANALYSES, SETS("normalize.focus="), "keep only the stacks through them"},
    {"--root", "PATTERN", ANALYSES, SETS("normalize.root="), "cut off the frames above them"},
    {"--rename", "'OLD -> NEW'", ANALYSES, SETS("normalize.rename="), "name a rename that is not detected"},
    {"--raw-names", NULL, ANALYSES | PG_CONVERT, SETS("normalize.names=raw"), "names as the file spells them"},
    {"--input-format", "NAME", READS, FIELD(TEXT, input_format), "do not detect it from the content"},
    {"--lenient", NULL, READS, FIELD(FLAG, lenient), "skip malformed lines, and count them"},
    {"--store", "DIR", READS, SETS("baseline.store="), "the baseline store (default: baselines)"},
    {"--suite", "NAME", READS, SETS("baseline.suite="), "which of its suites (default: default)"},
    {"--target-branch", "NAME", READS & ~(PG_RUN | PG_BISECT), SETS("baseline.target_branch="),
     "for the merge base (default: from the CI or git)"},
    {"--threads", "N", READS, FIELD(COUNT, threads), "for reading (default: one for each core)"},
    {"--color", "WHEN", ANALYSES | PG_BASELINE, FIELD(TEXT, colour), "auto, always or never"},
    {"--help", NULL, ALL, FIELD(FLAG, help), "describe the command and its options"},
};

static const struct {
    const char *letter, *name;
} short_forms[] = {{"-o", "--output"}, {"-h", "--help"}};

struct parser {
    struct pg_arena *arena;
    enum pg_command_id command;
    const char *command_name;
    struct pg_options *options;
    struct pg_error *err;
    const char *list; /* the setting that the ITEM option has made so far */
};

static const struct option *find_option(const struct parser *p, struct pg_str name)
{
    const char *names[PG_COUNT(table)];
    size_t count = 0;
    for (size_t i = 0; i < PG_COUNT(short_forms); i++)
        if (pg_str_is(name, short_forms[i].letter))
            name = pg_str_of(short_forms[i].name);
    for (const struct option *option = table; option < table + PG_COUNT(table); option++) {
        if (pg_str_is(name, option->name) && (option->commands & p->command))
            return option;
        if (option->commands & p->command)
            names[count++] = option->name;
    }
    const char *close = pg_str_suggest(name, names, count);
    pg_error_set(p->err, NULL, 0, "--help lists the options", "%s has no option %.*s%s%s%s", p->command_name,
                 PG_QUOTE(name), close ? " (did you mean " : "", close ? close : "", close ? "?)" : "");
    return NULL;
}

static bool add_setting(struct parser *p, const struct option *option, const char *value)
{
    const char *setting = option->kind == ITEM && p->list ? pg_arena_printf(p->arena, "%s,%s", p->list, value)
                                                          : pg_arena_printf(p->arena, "%s%s", option->setting, value);
    if (option->kind == ITEM)
        p->list = setting;
    return (setting && PG_PUSH(p->arena, &p->options->settings, setting)) || pg_fail_memory(p->err);
}

static bool store(struct parser *p, const struct option *option, const char *value)
{
    void *field = (char *)p->options + option->offset;
    uint64_t number;
    switch (option->kind) {
    case FLAG:
        *(bool *)field = true;
        return true;
    case ONCE:
    case TEXT:
        if (option->kind == ONCE && *(const char **)field)
            return pg_fail(p->err, NULL, 0, "run profgate once for each pair of commands", "%s is given twice",
                           option->name);
        *(const char **)field = value;
        return true;
    case COUNT:
        if (!pg_parse_u64(pg_str_of(value), &number) || number > UINT32_MAX)
            return pg_fail(p->err, NULL, 0, NULL, "%s takes a whole number, not \"%s\"", option->name, value);
        *(size_t *)field = (size_t)number;
        return true;
    case LIST:
        return PG_PUSH(p->arena, (struct pg_texts *)field, value) || pg_fail_memory(p->err);
    default:
        return add_setting(p, option, value);
    }
}

/* Takes the option at words[*at], and its value. */
static bool take_option(struct parser *p, char *const *words, size_t count, size_t *at)
{
    const char *word = words[*at], *equals = strchr(word, '=');
    const struct option *option =
        find_option(p, (struct pg_str){word, equals ? (size_t)(equals - word) : strlen(word)});
    if (!option)
        return false;
    if (!option->value)
        return equals ? pg_fail(p->err, NULL, 0, NULL, "%s takes no value", option->name) : store(p, option, "");
    if (!equals && *at + 1 == count)
        return pg_fail(p->err, NULL, 0, NULL, "%s needs a value: %s %s", option->name, option->name, option->value);
    return store(p, option, equals ? equals + 1 : words[++*at]);
}

bool pg_options_parse(struct pg_arena *arena, enum pg_command_id command, const char *command_name, char *const *words,
                      size_t count, struct pg_options *options, struct pg_error *err)
{
    struct parser p = {arena, command, command_name, options, err, NULL};
    *options = (struct pg_options){0};
    for (const struct option *option = table; option < table + PG_COUNT(table); option++)
        if (option->kind == COUNT)
            *(size_t *)(void *)((char *)options + option->offset) = PG_UNSET;
    bool only_operands = false;
    for (size_t at = 0; at < count; at++) {
        const char *word = words[at];
        if (only_operands || word[0] != '-' || word[1] == '\0') {
            if (!PG_PUSH(arena, &options->operands, word))
                return pg_fail_memory(err);
            options->leading += !only_operands;
        } else if (strcmp(word, "--") == 0) {
            only_operands = true;
        } else if (!take_option(&p, words, count, &at)) {
            return false;
        }
    }
    return true;
}

bool pg_option_at(size_t index, struct pg_option_summary *summary)
{
    if (index >= PG_COUNT(table))
        return false;
    const struct option *option = &table[index];
    bool repeats = option->kind == LIST || option->kind == SETTING || option->kind == ITEM;
    *summary = (struct pg_option_summary){option->name, NULL, option->value, option->help, option->commands, repeats};
    for (size_t i = 0; i < PG_COUNT(short_forms); i++)
        if (strcmp(option->name, short_forms[i].name) == 0)
            summary->letter = short_forms[i].letter;
    return true;
}

void pg_options_describe(enum pg_command_id command, struct pg_output *out)
{
    enum { HELP_COLUMN = 24 };
    struct pg_option_summary option;
    for (size_t i = 0; pg_option_at(i, &option); i++) {
        if (!(option.commands & command))
            continue;
        const char *letter = option.letter ? option.letter : "", *comma = option.letter ? ", " : "";
        int width = HELP_COLUMN - 1 - (int)(strlen(letter) + strlen(comma) + strlen(option.name));
        pg_printf(out, "  %s%s%s %-*s %s\n", letter, comma, option.name, width, option.value ? option.value : "",
                  option.help);
    }
}
