/* Which reports to write, and writing them. */
#include "cli/command.h"
#include "lines/lines.h"
#include "model/redact.h"
#include "report/common/escape.h"

#include <limits.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { DEFAULT_TOP = 10, PASSING_TOP = 5, PIPE_WIDTH = 100, LEAST_WIDTH = 40 };

static bool has_extension(const struct pg_format *format, const char *path)
{
    const char *dot = strrchr(pg_str_base_name(pg_str_of(path)).ptr, '.');
    for (struct pg_str rest = pg_str_of(format->extensions); dot && rest.len > 0;)
        if (pg_str_is_nocase(pg_str_take_word(&rest), dot + 1))
            return true;
    return false;
}

/* By `name`, or if that is NULL by the extension of `path`. */
static bool add_destination(struct pg_context *context, enum pg_subject subject, const char *name, const char *path,
                            struct pg_destinations *destinations)
{
    const struct pg_format *format = NULL;
    for (size_t i = 0; pg_format_at(i) && !format; i++)
        if (name ? strcasecmp(name, pg_format_at(i)->name) == 0 : has_extension(pg_format_at(i), path))
            format = pg_format_at(i);
    if (!format && name)
        return pg_fail(context->err, NULL, 0, "use text, json, csv, markdown, html, junit or github",
                       "\"%s\" is not a report format", name);
    if (!format)
        return pg_fail(context->err, path, 0, "end it in .txt, .json, .csv, .md, .html, .xml or .github",
                       "the name does not tell the format");
    if (subject == PG_SUBJECT_HISTORY ? !format->history : subject == PG_SUBJECT_PROFILE && format->needs_comparison)
        return pg_fail(context->err, path, 0, "use text, json, csv or html", "this command has no %s report",
                       format->name);
    destinations->all_metrics |= format->all_metrics;
    return PG_PUSH(context->arena, destinations, (struct pg_destination){format, path}) || pg_fail_memory(context->err);
}

static bool is_one_of(const char *word, const char *words)
{
    for (struct pg_str rest = pg_str_of(words); rest.len > 0;)
        if (pg_str_is(pg_str_take_word(&rest), word))
            return true;
    return false;
}

bool pg_spare_inputs(struct pg_context *context, const struct pg_paths *inputs)
{
    const struct pg_texts *outputs = &context->options.outputs;
    for (size_t o = 0; o < outputs->count; o++) {
        for (size_t i = 0; i < inputs->count; i++) {
            const char *input = strcmp(inputs->items[i], "-") == 0 ? "/dev/stdin" : inputs->items[i];
            if (pg_is_same_file(outputs->items[o], input))
                return pg_fail(context->err, outputs->items[o], 0, "give -o another name",
                               "this file is an input, and writing it would destroy that");
        }
    }
    return true;
}

bool pg_plan_reports(struct pg_context *context, enum pg_subject subject, struct pg_destinations *destinations)
{
    const struct pg_options *options = &context->options;
    *destinations = (struct pg_destinations){0};
    if (options->colour && !is_one_of(options->colour, "auto always never"))
        return pg_fail(context->err, NULL, 0, NULL, "--color takes auto, always or never, not \"%s\"", options->colour);
    if (!add_destination(context, subject, options->format ? options->format : "text", NULL, destinations))
        return false;
    for (size_t i = 0; i < options->outputs.count; i++)
        if (!add_destination(context, subject, NULL, options->outputs.items[i], destinations))
            return false;
    return true;
}

bool pg_plan_text_or_json(struct pg_context *context, struct pg_destinations *destinations)
{
    if (!pg_plan_reports(context, PG_SUBJECT_COMPARISON, destinations))
        return false;
    for (const struct pg_destination *to = destinations->items; to < destinations->items + destinations->count; to++)
        if (!is_one_of(to->format->name, "text json"))
            return pg_fail(context->err, to->path, 0, "use text or json", "this command has no %s report",
                           to->format->name);
    return true;
}

static bool wants_colour(const char *choice)
{
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    if (choice && strcmp(choice, "auto") != 0)
        return strcmp(choice, "always") == 0;
    return !(refusal && refusal[0]) && !(terminal && strcmp(terminal, "dumb") == 0) && isatty(STDOUT_FILENO);
}

static size_t terminal_width(void)
{
    const char *columns = getenv("COLUMNS");
    struct winsize size;
    uint64_t width = PIPE_WIDTH;
    if (!(columns && pg_parse_u64(pg_str_of(columns), &width) && width > 0))
        width = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : PIPE_WIDTH;
    return width < LEAST_WIDTH ? LEAST_WIDTH : width > USHRT_MAX ? USHRT_MAX : (size_t)width;
}

struct pg_report_options pg_style_for(const struct pg_context *context, struct pg_destination to)
{
    return (struct pg_report_options){.width = to.path ? PIPE_WIDTH : terminal_width(),
                                      .colour = !to.path && wants_colour(context->options.colour)};
}

/* Gives the nearest folder upwards that holds .git. If there is none it gives the working folder, or "" if that is
 * unknown, and is false. */
static bool find_checkout(char root[PATH_MAX])
{
    char probe[PATH_MAX + sizeof "/.git"];
    if (!getcwd(root, PATH_MAX - 1))
        root[0] = '\0';
    for (size_t length = strlen(root); length > 0; length = pg_str_find_last((struct pg_str){root, length}, '/')) {
        memcpy(probe, root, length);
        memcpy(probe + length, "/.git", sizeof "/.git");
        if (access(probe, F_OK) == 0) {
            root[length] = '\0';
            return true;
        }
    }
    return false;
}

bool pg_find_lines_here(struct pg_context *context, bool save, struct pg_result *result)
{
    char root[PATH_MAX], here[PATH_MAX];
    struct pg_source_folders folders = {.head = find_checkout(root) ? root : NULL, .save = save};
    if (folders.head && getcwd(here, sizeof here) && strlen(here) > strlen(root))
        folders.start = pg_arena_printf(context->arena, "%s/", here + strlen(root) + 1);
    return pg_find_lines(context->arena, &folders, result, context->err);
}

/* The checkout or else the working folder, spelt as profiles spell their paths; NULL if it is unknown. */
static const char *find_source_root(char root[PATH_MAX])
{
    if (!find_checkout(root) && !root[0])
        return NULL;
    size_t length = strlen(root);
    root[length++] = '/';
    root[pg_redact(root, length)] = '\0';
    return root;
}

bool pg_open_output(struct pg_context *context, const char *path, struct pg_output *out)
{
    if (path)
        return pg_output_to_file(out, context->arena, path, context->err);
    pg_progress_stop(context->progress);
    pg_output_to_fd(out, context->arena, STDOUT_FILENO, "standard output");
    return true;
}

/* Standard output comes last, so that no verdict is printed for a command that then fails. */
bool pg_write_reports(struct pg_context *context, const struct pg_destinations *destinations,
                      const struct pg_result *result, const struct pg_history *history)
{
    char root[PATH_MAX];
    const struct pg_options *options = &context->options;
    const char *source_root = find_source_root(root);
    bool passes = result && result->task == PG_TASK_GATE && result->verdict == PG_VERDICT_PASS;
    size_t top = options->top != PG_UNSET ? options->top : passes ? PASSING_TOP : DEFAULT_TOP;
    pg_progress_stage(context->progress, "writing reports");
    for (size_t i = 1; i <= destinations->count; i++) {
        struct pg_destination to = destinations->items[i % destinations->count];
        struct pg_arena scratch = {0};
        struct pg_output out;
        struct pg_report_options style = pg_style_for(context, to);
        style.top = top;
        style.tree = options->tree;
        style.source_root = source_root;
        if (!pg_open_output(context, to.path, &out))
            return false;
        if (result)
            to.format->result(&scratch, result, &style, &out);
        else
            to.format->history(&scratch, history, &style, &out);
        if (scratch.failed)
            pg_output_fail_memory(&out);
        pg_arena_release(&scratch);
        if (!pg_output_finish(&out, context->err))
            return false;
    }
    return true;
}

bool pg_print_line(struct pg_context *context, const char *format, ...)
{
    struct pg_output out;
    va_list args;
    va_start(args, format);
    const char *text = pg_arena_vprintf(context->arena, format, args);
    va_end(args);
    if (!text)
        return pg_fail_memory(context->err);
    if (!pg_open_output(context, NULL, &out))
        return false;
    pg_put_plain(&out, text);
    pg_putc(&out, '\n');
    bool ok = pg_output_finish(&out, context->err);
    pg_arena_free(context->arena, out.buffer.items);
    return ok;
}

void pg_print_warning(struct pg_context *context, const char *text)
{
    struct pg_output out;
    struct pg_error ignored; /* there is nowhere left to report it */
    pg_progress_stop(context->progress);
    pg_output_to_fd(&out, context->arena, STDERR_FILENO, "standard error");
    pg_puts(&out, "profgate: warning: ");
    pg_put_plain(&out, text);
    pg_putc(&out, '\n');
    pg_output_finish(&out, &ignored);
}

bool pg_print_run_warnings(struct pg_context *context, const struct pg_profile *run)
{
    for (size_t i = 0; i < run->warning_count; i++) {
        const char *text = pg_arena_printf(context->arena, "%s: %s", run->source, run->warnings[i]);
        if (!text)
            return pg_fail_memory(context->err);
        pg_print_warning(context, text);
    }
    return true;
}

enum pg_exit pg_exit_for(const struct pg_result *result)
{
    if (result->task != PG_TASK_GATE || result->verdict == PG_VERDICT_PASS)
        return PG_EXIT_OK;
    if (result->verdict == PG_VERDICT_FAIL)
        return PG_EXIT_REGRESSION;
    return result->policy->gate.pass_inconclusive ? PG_EXIT_OK : PG_EXIT_INCONCLUSIVE;
}
