/* The generated parts of profgate(1), in man(7)'s macros. */
#include "cli/manual/parts.h"

/* Keeps roff from reading text as markup, and from curling what a reader may want to paste. */
static void put_text(struct pg_output *out, struct pg_str text)
{
    static const char specials[] = "\\-'`\"~^";
    static const char *const escapes[] = {"\\e", "\\-", "\\(aq", "\\(ga", "\\(dq", "\\(ti", "\\(ha"};
    if (pg_str_starts(text, "."))
        pg_puts(out, "\\&");
    for (size_t i = 0; i < text.len; i++) {
        const char *special = strchr(specials, text.ptr[i]);
        if (special)
            pg_puts(out, escapes[special - specials]);
        else
            pg_putc(out, text.ptr[i]);
    }
}

static void put_line(struct pg_output *out, struct pg_str text)
{
    put_text(out, text);
    pg_putc(out, '\n');
}

/* `font` is B for bold or I for italics. */
static void put_styled(struct pg_output *out, char font, const char *text)
{
    pg_printf(out, "\\f%c", font);
    put_text(out, pg_str_of(text));
    pg_puts(out, "\\fR");
}

/* In a command's help, indented lines keep their layout and all else is prose. */
static void put_help(struct pg_output *out, const char *help)
{
    enum { BETWEEN, PROSE, DISPLAY } state = BETWEEN;
    struct pg_str rest = pg_str_of(help), line;
    while (pg_str_take_line(&rest, &line)) {
        bool indented = pg_str_starts(line, " ");
        if (state == DISPLAY && !indented)
            pg_puts(out, ".EE\n");
        if (line.len > 0 && state == BETWEEN)
            pg_puts(out, ".PP\n");
        if (indented && state != DISPLAY)
            pg_puts(out, ".EX\n");
        if (line.len > 0)
            put_line(out, line);
        state = indented ? DISPLAY : line.len > 0 ? PROSE : BETWEEN;
    }
    if (state == DISPLAY)
        pg_puts(out, ".EE\n");
}

/* Names the commands that take an option, or those that do not if that is shorter. */
static void put_takers(struct pg_output *out, unsigned commands)
{
    size_t takers = 0, listed = 0;
    for (size_t i = 0; i < PG_COMMAND_COUNT; i++)
        takers += (commands & pg_commands[i]->id) != 0;
    bool exceptions = takers * 3 > PG_COMMAND_COUNT * 2;
    pg_puts(out, exceptions ? "[all commands" : "[");
    for (size_t i = 0; i < PG_COMMAND_COUNT; i++)
        if (((commands & pg_commands[i]->id) != 0) != exceptions)
            pg_printf(out, "%s%s", listed++ > 0 ? ", " : exceptions ? " but " : "", pg_commands[i]->name);
    pg_puts(out, "]\n");
}

void pg_man_title(struct pg_output *out)
{
    pg_puts(out, ".TH PROFGATE 1 \"\" \"profgate " PG_VERSION "\" \"User Commands\"\n");
}

void pg_man_synopsis(struct pg_output *out)
{
    for (size_t i = 0; i < PG_COMMAND_COUNT; i++) {
        pg_printf(out, ".SY \"profgate %s\"\n[OPTION]...%s", pg_commands[i]->name,
                  pg_commands[i]->operands[0] ? " " : "");
        put_line(out, pg_str_of(pg_commands[i]->operands));
    }
    pg_puts(out, ".YS\n");
}

void pg_man_commands(struct pg_output *out)
{
    for (size_t i = 0; i < PG_COMMAND_COUNT; i++) {
        pg_printf(out, ".SS %s\n", pg_commands[i]->name);
        put_styled(out, 'I', pg_commands[i]->summary);
        pg_putc(out, '\n');
        put_help(out, pg_commands[i]->help);
    }
}

void pg_man_options(struct pg_output *out)
{
    struct pg_option_summary option;
    for (size_t i = 0; pg_option_at(i, &option); i++) {
        pg_puts(out, ".TP\n");
        if (option.letter) {
            put_styled(out, 'B', option.letter);
            pg_puts(out, ", ");
        }
        put_styled(out, 'B', option.name);
        if (option.value) {
            pg_putc(out, ' ');
            put_styled(out, 'I', option.value);
        }
        pg_putc(out, '\n');
        put_line(out, pg_str_of(option.help));
        put_takers(out, option.commands);
    }
}

void pg_man_formats(struct pg_output *out)
{
    pg_puts(out, ".TP\nProfiles\n");
    for (size_t i = 0; pg_read_format_name(i); i++) {
        put_styled(out, 'B', pg_read_format_name(i));
        pg_puts(out, pg_read_format_name(i + 1) ? ",\n" : "\n");
    }
    pg_puts(out, ".TP\nReports\n");
    for (size_t i = 0; pg_format_at(i); i++) {
        put_styled(out, 'B', pg_format_at(i)->name);
        const char *separator = " (";
        for (struct pg_str rest = pg_str_of(pg_format_at(i)->extensions); rest.len > 0; separator = " ") {
            pg_printf(out, "%s.", separator);
            put_text(out, pg_str_take_word(&rest));
        }
        pg_puts(out, pg_format_at(i + 1) ? "),\n" : ")\n");
    }
}

void pg_man_policy(struct pg_output *out)
{
    struct pg_str rest = pg_str_of(pg_policy_template()), line;
    while (pg_str_take_line(&rest, &line))
        put_line(out, line);
}
