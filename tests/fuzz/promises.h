/* What the targets share: steps of profgate, each with a check of what it promises. A broken promise aborts. */
#ifndef PG_TESTS_FUZZ_PROMISES_H
#define PG_TESTS_FUZZ_PROMISES_H

#include "gate/gate.h"
#include "report/report.h"

#define REQUIRE(condition) ((condition) ? (void)0 : broken(#condition, __FILE__, __LINE__))
_Noreturn void broken(const char *condition, const char *file, int line);

/* Passes `ok` on. A failure must have a cause, and no small input may claim more memory than there is. */
bool explained(bool ok, const struct pg_error *err);

/* What model/profile.h promises. */
void check_profile(const struct pg_profile *p);

/* A path at which `content` can be read until the next call. */
const char *file_with(struct pg_str content);

bool load_policy(struct pg_arena *arena, struct pg_str text, struct pg_policy *policy);

/* Shows one side or gates two, as `request.side_count` says, and checks the findings. */
bool evaluate(struct pg_arena *arena, struct pg_request request, struct pg_result *result);

/* Of `result`, or else of `history`, if the format has a report for it. */
void render(struct pg_arena *arena, const struct pg_format *format, const struct pg_result *result,
            const struct pg_history *history);

#endif
