/* `go test` compiles at every call, and runs each benchmark for a fixed time. Here it compiles once, and each benchmark
 * gets a number of calls that is the same for both sides. Private to src/record. */
#ifndef PG_RECORD_GO_TEST_H
#define PG_RECORD_GO_TEST_H

#include "record/recorder.h"

struct pg_go_call {
    const char *package; /* the name of the script that starts its test binary */
    const char *pattern; /* for the shell; NULL to run the tests */
    double count;
};

struct pg_go_suite {
    const char *folders[PG_RECORDED_SIDES]; /* that hold the scripts; quoted for the shell */
    PG_VEC(struct pg_go_call) calls;
};

bool pg_is_go_test(const char *command);

/* Runs each side's command, with its test binaries kept instead of started, and then tries those. */
bool pg_prepare_go(struct pg_recorder *recorder, struct pg_go_suite *suite);

/* The command that makes all calls, `stretch` times over. Each of `profiles` (cpu, mem), up to a NULL, is written to
 * the folder {out}. NULL when memory runs out. */
const char *pg_go_command(struct pg_arena *arena, const struct pg_go_suite *suite, size_t side, size_t stretch,
                          const char *const *profiles);

#endif
