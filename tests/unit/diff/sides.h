/* Two sides typed as folded stacks, for the tests of diff/. Everything lives in `test_arena`. */
#ifndef PG_TESTS_DIFF_SIDES_H
#define PG_TESTS_DIFF_SIDES_H

#include "support.h"

#include "diff/compare.h"

/* Each side is folded text, in which a comma ends a line and a bar a run. `options` may be NULL. */
const struct pg_figures *figures_of(const char *base, const char *head, const struct pg_align_options *options);

/* With an alpha of 0, differences are taken at face value. */
const struct pg_evidence *evidence_of(const char *base, const char *head, double alpha);

const char *name_of(const struct pg_evidence *evidence, uint32_t function);

/* The function's own or inclusive quantity, which must exist. */
uint32_t quantity_of(const struct pg_evidence *evidence, const char *function, enum pg_quantity_kind kind);

#endif
