#include "cli/command.h"

const struct pg_command *const pg_commands[PG_COMMAND_COUNT] = {
    &pg_command_check,   &pg_command_bisect,  &pg_command_show,      &pg_command_diff,
    &pg_command_gate,    &pg_command_run,     &pg_command_calibrate, &pg_command_baseline,
    &pg_command_history, &pg_command_convert, &pg_command_init,
};
