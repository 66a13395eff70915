/* The generated parts of the completions for bash, zsh and fish. */
#include "cli/manual/parts.h"
#include "write/write.h"

/* Choice number `index` for an option's value; NULL for the one after the last. */
typedef const char *choice_at(size_t index);

static const char *report_format_at(size_t index)
{
    return pg_format_at(index) ? pg_format_at(index)->name : NULL;
}

static const char *writer_at(size_t index)
{
    return pg_writer_at(index) ? pg_writer_at(index)->name : NULL;
}

static const char *colour_at(size_t index)
{
    return (const char *const[]){"auto", "always", "never", NULL}[index];
}

/* Only the common ones: a profile can hold any. */
static const char *metric_at(size_t index)
{
    return (const char *const[]){"time", "samples", "alloc_bytes", "calls", NULL}[index];
}

static const struct {
    const char *option;
    choice_at *at;
} choices[] = {{"--format", report_format_at},
               {"--input-format", pg_read_format_name},
               {"--to", writer_at},
               {"--color", colour_at},
               {"--metric", metric_at}};

/* How one shell says what can follow an option. */
struct dialect {
    const char *file, *folder, *anything, *before_choices, *after_choices;
};

static void put_value(struct pg_output *out, const struct pg_option_summary *option, const struct dialect *dialect)
{
    for (size_t i = 0; i < PG_COUNT(choices); i++) {
        if (strcmp(option->name, choices[i].option) == 0) {
            for (size_t k = 0; choices[i].at(k); k++)
                pg_printf(out, "%s%s", k == 0 ? dialect->before_choices : " ", choices[i].at(k));
            pg_puts(out, dialect->after_choices);
            return;
        }
    }
    struct pg_str value = pg_str_of(option->value);
    pg_puts(out, pg_str_is(value, "FILE")  ? dialect->file
                 : pg_str_is(value, "DIR") ? dialect->folder
                                           : dialect->anything);
}

/* Operands such as "add SIDE | list" start with an action. */
static bool has_actions(const struct pg_command *command)
{
    return strchr(command->operands, '|') != NULL;
}

/* The operands are a program and its arguments, not sides. */
static bool takes_program(const struct pg_command *command)
{
    return strstr(command->operands, "COMMAND") != NULL;
}

static void put_actions(struct pg_output *out, const struct pg_command *command)
{
    for (struct pg_str rest = pg_str_of(command->operands); rest.len > 0;) {
        struct pg_str form = pg_str_trim(pg_str_take_until(&rest, '|'));
        pg_put(out, pg_str_take_word(&form));
        pg_puts(out, rest.len > 0 ? " " : "");
    }
}

/* For use within single quotes: a quote becomes `quote`, and each of `specials` gets a backslash. */
static void put_escaped(struct pg_output *out, const char *text, const char *quote, const char *specials)
{
    for (; *text; text++) {
        if (*text == '\'')
            pg_puts(out, quote);
        else
            pg_printf(out, "%s%c", strchr(specials, *text) ? "\\" : "", *text);
    }
}

void pg_bash_commands(struct pg_output *out)
{
    struct pg_option_summary option;
    for (size_t i = 0; i < PG_COMMAND_COUNT; i++) {
        const struct pg_command *command = pg_commands[i];
        pg_printf(out, "    %s)\n        options='", command->name);
        for (size_t k = 0; pg_option_at(k, &option); k++)
            if (option.commands & command->id)
                pg_printf(out, "%s ", option.name);
        pg_printf(out, "'\n        operands=%s",
                  takes_program(command)       ? "files"
                  : command->most_operands > 0 ? "sides"
                                               : "none");
        if (has_actions(command)) {
            pg_puts(out, " actions='");
            put_actions(out, command);
            pg_putc(out, '\'');
        }
        pg_puts(out, "\n        ;;\n");
    }
    pg_puts(out, "    *) actions='");
    for (size_t i = 0; i < PG_COMMAND_COUNT; i++)
        pg_printf(out, "%s%s", i > 0 ? " " : "", pg_commands[i]->name);
    pg_puts(out, "' ;;\n");
}

void pg_bash_values(struct pg_output *out)
{
    static const struct dialect bash = {"_profgate_offer -f", "_profgate_offer -d", ":", "_profgate_offer -W '", "'"};
    struct pg_option_summary option;
    for (size_t i = 0; pg_option_at(i, &option); i++) {
        if (!option.value)
            continue;
        pg_printf(out, "    %s%s%s) ", option.letter ? option.letter : "", option.letter ? " | " : "", option.name);
        put_value(out, &option, &bash);
        pg_puts(out, " ;;\n");
    }
}

static void put_zsh_text(struct pg_output *out, const char *text)
{
    put_escaped(out, text, "'\\''", "\\[]:");
}

void pg_zsh_commands(struct pg_output *out)
{
    for (size_t i = 0; i < PG_COMMAND_COUNT; i++) {
        pg_printf(out, "        '%s:", pg_commands[i]->name);
        put_zsh_text(out, pg_commands[i]->summary);
        pg_puts(out, "'\n");
    }
}

static void put_zsh_option(struct pg_output *out, const struct pg_option_summary *option, bool as_letter)
{
    static const struct dialect zsh = {"_files", "_files -/", " ", "(", ")"};
    pg_printf(out, " \\\n            '%s%s%s[", option->repeats ? "*" : "", as_letter ? option->letter : option->name,
              option->value && !as_letter ? "=" : "");
    put_zsh_text(out, option->help);
    pg_putc(out, ']');
    if (option->value) {
        pg_putc(out, ':');
        put_zsh_text(out, option->value);
        pg_putc(out, ':');
        put_value(out, option, &zsh);
    }
    pg_putc(out, '\'');
}

void pg_zsh_arguments(struct pg_output *out)
{
    struct pg_option_summary option;
    for (size_t i = 0; i < PG_COMMAND_COUNT; i++) {
        const struct pg_command *command = pg_commands[i];
        pg_printf(out, "    %s)\n        _arguments -S", command->name);
        for (size_t k = 0; pg_option_at(k, &option); k++) {
            if (!(option.commands & command->id))
                continue;
            put_zsh_option(out, &option, false);
            if (option.letter)
                put_zsh_option(out, &option, true);
        }
        if (has_actions(command)) {
            pg_puts(out, " \\\n            '1:action:(");
            put_actions(out, command);
            pg_puts(out, ")'");
        }
        if (command->most_operands > 0)
            pg_printf(out, " \\\n            '*:%s'",
                      takes_program(command) ? "command:_files" : "side:_profgate_side");
        pg_puts(out, "\n        ;;\n");
    }
}

/* Starts a completion that applies under any of `commands`. */
static void start_fish_line(struct pg_output *out, unsigned commands)
{
    pg_puts(out, "complete -c profgate -n '__profgate_under");
    for (size_t i = 0; i < PG_COMMAND_COUNT; i++)
        if (commands & pg_commands[i]->id)
            pg_printf(out, " %s", pg_commands[i]->name);
    pg_putc(out, '\'');
}

static void end_fish_line(struct pg_output *out, const char *description)
{
    pg_puts(out, " -d '");
    put_escaped(out, description, "\\'", "\\");
    pg_puts(out, "'\n");
}

static void put_fish_command(struct pg_output *out, const struct pg_command *command)
{
    pg_printf(out, "complete -c profgate -n __profgate_wants_command -a %s", command->name);
    end_fish_line(out, command->summary);
    if (has_actions(command)) {
        pg_printf(out, "complete -c profgate -n '__profgate_wants_action %s' -a '", command->name);
        put_actions(out, command);
        pg_printf(out, "'\ncomplete -c profgate -n '__profgate_under %s; and not __profgate_wants_action %s' -F\n",
                  command->name, command->name);
    } else if (command->most_operands > 0) {
        start_fish_line(out, command->id);
        pg_puts(out, takes_program(command) ? " -F\n" : " -F -a '(__profgate_stored_sides)'\n");
    }
}

void pg_fish_completions(struct pg_output *out)
{
    static const struct dialect fish = {" -r -F", " -x -a '(__fish_complete_directories)'", " -x", " -x -a '", "'"};
    struct pg_option_summary option;
    for (size_t i = 0; i < PG_COMMAND_COUNT; i++)
        put_fish_command(out, pg_commands[i]);
    for (size_t i = 0; pg_option_at(i, &option); i++) {
        start_fish_line(out, option.commands);
        pg_printf(out, " -l %s", option.name + strlen("--"));
        if (option.letter)
            pg_printf(out, " -s %s", option.letter + strlen("-"));
        if (option.value)
            put_value(out, &option, &fish);
        end_fish_line(out, option.help);
    }
}
