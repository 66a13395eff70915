/* The parts of the man page and the shell completions that come from the program's tables, and so cannot go stale. */
#ifndef PG_CLI_MANUAL_PARTS_H
#define PG_CLI_MANUAL_PARTS_H

#include "cli/command.h"

/* Writes whole lines. */
typedef void pg_manual_part(struct pg_output *out);

pg_manual_part pg_man_title, pg_man_synopsis, pg_man_commands, pg_man_options, pg_man_formats, pg_man_policy;
pg_manual_part pg_bash_commands, pg_bash_values, pg_zsh_commands, pg_zsh_arguments, pg_fish_completions;

#endif
