/* The profilers that the recorder can put around a plain command. Private to src/record. */
#ifndef PG_RECORD_TOOLS_H
#define PG_RECORD_TOOLS_H

#include "record/benchmark.h"
#include "record/job.h"

struct pg_tool {
    const char *name;   /* for people */
    const char *remedy; /* if it does not work */
    const char *const *words;
    const char *preamble, *epilogue;  /* for the shell, around the command */
    const char *helper_name, *helper; /* NULL, or a file that it needs in $PROFGATE_TOOLS, and its text */
    bool wall_clock;                  /* it also counts the time in which the program waits for the core */
    bool knows_cpu;                   /* its profile is in CPU time all the same, and is not to be scaled */
    bool exact;                       /* it counts, so one run tells all and sharing a core gains nothing */
    bool repeatable;                  /* it can follow several executions of a short command as one run */
};

#define PG_JFR_SETTINGS "settings.jfc"

extern const struct pg_tool pg_tool_go, pg_tool_none;

/* What is known of the command when the tools are chosen. */
struct pg_traits {
    const char *program; /* the file name of what ran the most */
    double cpu;          /* seconds */
    bool go_test, jmh, wants_allocations;
};

enum { PG_MOST_TOOLS = 3 };

/* The tools to try, the best first, up to a NULL. */
void pg_choose_tools(enum pg_profiler profiler, struct pg_traits traits,
                     const struct pg_tool *tools[PG_MOST_TOOLS + 1]);

/* Puts the tool around job->command, which takes about `cpu` seconds. `tools_folder` is for helper files. */
bool pg_apply_tool(struct pg_arena *arena, const struct pg_tool *tool, struct pg_traits traits,
                   const char *tools_folder, struct pg_job_spec *job, struct pg_error *err);

/* Turns what the tool wrote into one run at {out}, which can be read without the program that was profiled. */
bool pg_gather_output(struct pg_arena *arena, const struct pg_tool *tool, const struct pg_job_spec *job,
                      const struct pg_usage *usage, struct pg_error *err);

/* Writes a file that may be executed. */
bool pg_write_helper(struct pg_arena *arena, const char *folder, const char *name, const char *text,
                     struct pg_error *err);

#endif
