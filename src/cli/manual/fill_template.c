/* Usage: fill_template TEMPLATE OUTPUT
 * Runs during the build. Copies the template, and replaces each line of the form @NAME@ with that part. */
#include "cli/manual/parts.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static const struct {
    const char *marker;
    pg_manual_part *write;
} parts[] = {
    {"@MAN_TITLE@", pg_man_title},
    {"@MAN_SYNOPSIS@", pg_man_synopsis},
    {"@MAN_COMMANDS@", pg_man_commands},
    {"@MAN_OPTIONS@", pg_man_options},
    {"@MAN_FORMATS@", pg_man_formats},
    {"@MAN_POLICY@", pg_man_policy},
    {"@BASH_COMMANDS@", pg_bash_commands},
    {"@BASH_VALUES@", pg_bash_values},
    {"@ZSH_COMMANDS@", pg_zsh_commands},
    {"@ZSH_ARGUMENTS@", pg_zsh_arguments},
    {"@FISH_COMPLETIONS@", pg_fish_completions},
};

/* False if the line is a marker that names no part. */
static bool fill_line(struct pg_str line, struct pg_output *out)
{
    struct pg_str word = pg_str_trim(line);
    for (size_t i = 0; i < PG_COUNT(parts); i++) {
        if (pg_str_is(word, parts[i].marker)) {
            parts[i].write(out);
            return true;
        }
    }
    pg_put(out, line);
    return !pg_str_starts(word, "@") || !pg_str_ends(word, "@");
}

static bool fill(FILE *template, const char *path, struct pg_output *out, struct pg_error *err)
{
    char *line = NULL;
    size_t capacity = 0, number = 0;
    bool known = true;
    for (; known && getline(&line, &capacity, template) >= 0; number++)
        known = fill_line(pg_str_of(line), out);
    free(line);
    if (known && feof(template))
        return pg_output_finish(out, err);
    pg_output_abandon(out);
    return pg_fail(err, path, number, NULL, "%s", known ? "the file cannot be read" : "the marker names no part");
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("Usage: fill_template TEMPLATE OUTPUT\n", stderr);
        return EXIT_FAILURE;
    }
    struct pg_arena arena = {0};
    struct pg_error err = {0};
    struct pg_output out;
    FILE *template = fopen(argv[1], "r");
    bool ok = template ? pg_output_to_file(&out, &arena, argv[2], &err) && fill(template, argv[1], &out, &err)
                       : pg_fail(&err, argv[1], 0, NULL, "%s", strerror(errno));
    if (template)
        fclose(template);
    pg_arena_release(&arena);
    if (!ok)
        fprintf(stderr, "%s:%zu: %s\n", err.file, err.line, err.cause);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
