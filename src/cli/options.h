/* The command line, parsed. One table in options.c drives parsing, help, the man page and shell completion. */
#ifndef PG_CLI_OPTIONS_H
#define PG_CLI_OPTIONS_H

#include "base/output.h"
#include "config/policy.h"

enum pg_command_id {
    PG_SHOW = 1 << 0,
    PG_DIFF = 1 << 1,
    PG_GATE = 1 << 2,
    PG_CONVERT = 1 << 3,
    PG_RUN = 1 << 4,
    PG_CALIBRATE = 1 << 5,
    PG_INIT = 1 << 6,
    PG_BASELINE = 1 << 7,
    PG_HISTORY = 1 << 8,
    PG_CHECK = 1 << 9,
    PG_BISECT = 1 << 10,
};

/* A count that was not given is PG_UNSET; a text is NULL. */
#define PG_UNSET SIZE_MAX

struct pg_options {
    struct pg_texts operands;
    size_t leading;           /* how many of them come before `--` */
    struct pg_texts settings; /* --set, and the flags that stand for a setting, such as --metric and --store */
    struct pg_texts outputs;
    const char *config, *format, *input_format, *colour, *work;
    const char *stored_benchmark;
    size_t top, threads;
    bool help, lenient, tree, paired, force;

    const char *to; /* convert */

    const char *base, *head, *budget, *out_dir; /* run */
    size_t runs, min_runs, warmup, seed;
    bool together;

    const char *base_revision, *build; /* check */
    struct pg_texts benchmarks;

    const char *commit, *branch, *time, *older_than; /* baseline */
    size_t keep;
    bool dry_run;

    struct pg_texts match; /* history */
    size_t last;
};

/* `words` are those after the command's name. */
bool pg_options_parse(struct pg_arena *arena, enum pg_command_id command, const char *command_name, char *const *words,
                      size_t count, struct pg_options *options, struct pg_error *err);

/* One line for each option that the command takes. */
void pg_options_describe(enum pg_command_id command, struct pg_output *out);

struct pg_option_summary {
    const char *name;
    const char *letter; /* its short form, such as -o, or NULL */
    const char *value;  /* its placeholder; NULL if it takes none */
    const char *help;
    unsigned commands; /* enum pg_command_id, or-ed */
    bool repeats;
};

/* Option number `index`; false past the last. */
bool pg_option_at(size_t index, struct pg_option_summary *summary);

#endif
