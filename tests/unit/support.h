/* Shared by the unit tests, which run in the tests/ folder. */
#ifndef PG_TESTS_SUPPORT_H
#define PG_TESTS_SUPPORT_H

#include "read/read.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* Declares a test whose allocations in `test_arena` are released after it. */
#define ARENA_TEST(function) cmocka_unit_test_teardown(function, release_test_arena)
extern struct pg_arena test_arena;
int release_test_arena(void **state);

/* Equal within a relative tolerance; cmocka's own comparison narrows to float. */
#define assert_close(got, wanted, tolerance) check_close(got, wanted, tolerance, __FILE__, __LINE__)
void check_close(double got, double wanted, double tolerance, const char *file, int line);

#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)
void check_contains(const char *text, const char *part, const char *file, int line);

/* Read `text` as a file, which must succeed or fail. */
const struct pg_profile *read_text(const char *text);
struct pg_error read_error(const char *text);

/* The self value at a path such as "main;parse", or NAN if there is no such path. */
double self_at(const struct pg_profile *profile, const char *metric, const char *path);

/* Likewise at a node. NAN if the metric has no self values. */
double node_self(const struct pg_profile *profile, size_t metric, size_t node);

#endif
