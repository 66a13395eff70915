/* What every command is given, and the steps that commands share. */
#ifndef PG_CLI_COMMAND_H
#define PG_CLI_COMMAND_H

#include "cli/options.h"
#include "cli/progress.h"
#include "gate/gate.h"
#include "report/report.h"
#include "runs/runs.h"

enum pg_exit { PG_EXIT_OK = 0, PG_EXIT_REGRESSION = 1, PG_EXIT_ERROR = 2, PG_EXIT_INCONCLUSIVE = 3 };

struct pg_context {
    struct pg_arena *arena;
    struct pg_error *err;
    struct pg_options options;
    struct pg_policy policy; /* loaded for every command but `init` */
    struct pg_read_options read;
    struct pg_progress *progress;
    enum pg_exit status; /* the exit status if the command succeeds; PG_EXIT_OK unless it sets another */
};

struct pg_command {
    enum pg_command_id id;
    const char *name;
    const char *operands; /* for the usage line */
    size_t least_operands, most_operands;
    const char *summary; /* one line */
    const char *help;    /* a few lines more, and examples */
    bool (*run)(struct pg_context *context);
};

extern const struct pg_command pg_command_show, pg_command_diff, pg_command_gate, pg_command_convert, pg_command_run,
    pg_command_calibrate, pg_command_init, pg_command_baseline, pg_command_history, pg_command_check, pg_command_bisect;

/* In the order of the help. */
enum { PG_COMMAND_COUNT = 11 };
extern const struct pg_command *const pg_commands[PG_COMMAND_COUNT];

/* Where the user wants reports: standard output first, then each -o. Planning comes before any long work, so that
 * a mistyped format costs nothing. */
struct pg_destination {
    const struct pg_format *format;
    const char *path; /* NULL for standard output */
};

struct pg_destinations {
    struct pg_destination *items;
    size_t count, capacity;
    bool all_metrics; /* some format wants them */
};

enum pg_subject { PG_SUBJECT_PROFILE, PG_SUBJECT_COMPARISON, PG_SUBJECT_HISTORY };

bool pg_plan_reports(struct pg_context *context, enum pg_subject subject, struct pg_destinations *destinations);

/* Likewise, for a command that has only text and JSON. */
bool pg_plan_text_or_json(struct pg_context *context, struct pg_destinations *destinations);

static inline bool pg_wants_json(struct pg_destination to)
{
    return strcmp(to.format->name, "json") == 0;
}

/* Refuses an -o that names one of these files, where "-" is standard input. */
bool pg_spare_inputs(struct pg_context *context, const struct pg_paths *inputs);

/* The width and colour that suit a destination; the other options are left at zero. */
struct pg_report_options pg_style_for(const struct pg_context *context, struct pg_destination to);

/* pg_find_lines, with the checkout around the working folder, if there is one, as the head's sources. */
bool pg_find_lines_here(struct pg_context *context, bool save, struct pg_result *result);

/* Renders whichever of `result` and `history` is not NULL to every destination. */
bool pg_write_reports(struct pg_context *context, const struct pg_destinations *destinations,
                      const struct pg_result *result, const struct pg_history *history);

/* Ends the progress line and starts an output to `path`, or to standard output if that is NULL. */
bool pg_open_output(struct pg_context *context, const char *path, struct pg_output *out);

/* Append a sentence, or all of `more`. */
PG_PRINTF(3, 4) bool pg_add_text(struct pg_context *context, struct pg_texts *list, const char *format, ...);
bool pg_add_texts(struct pg_context *context, struct pg_texts *list, const struct pg_texts *more);

/* Adds a reason why the result cannot be a pass. Beside a failure it is a warning. */
PG_PRINTF(3, 4) bool pg_add_doubt(struct pg_context *context, struct pg_result *result, const char *format, ...);

/* One line on standard output, made safe for a terminal. */
PG_PRINTF(2, 3) bool pg_print_line(struct pg_context *context, const char *format, ...);

/* Prints a warning that has no report to appear in. */
void pg_print_warning(struct pg_context *context, const char *text);

/* Likewise, what the reader had to say about a run. */
bool pg_print_run_warnings(struct pg_context *context, const struct pg_profile *run);

/* Reads --work into one number for each side, or NULL if it was not given. */
bool pg_parse_work(struct pg_context *context, size_t side_count, const double **work);

enum pg_exit pg_exit_for(const struct pg_result *result);

#endif
