/* The stages of diff/ in their order. docs/method.md explains them. */
#ifndef PG_DIFF_COMPARE_H
#define PG_DIFF_COMPARE_H

#include "diff/blame/blame.h"

/* Matches the sides by name, finds the renames, and lays the runs over one tree. */
bool pg_align_sides(struct pg_arena *arena, const struct pg_side *sides, size_t side_count,
                    const struct pg_align_options *options, struct pg_alignment *alignment, struct pg_error *err);

struct pg_compare_options {
    struct pg_test_options test;
    struct pg_tags tags;
    enum pg_pairing pairing;
    double total_spread, frame_spread; /* see stats/setup.h */
};

/* One side against the first, ready for pg_blame. It points into itself, and so must stay where it is. */
struct pg_evidence {
    const struct pg_figures *figures;
    size_t head;
    struct pg_setup setup;
    struct pg_speed speed;
    struct pg_common_tree tree;
    struct pg_measure measure;
    struct pg_tests tests;
};

/* False when memory runs out. */
bool pg_compare(struct pg_arena *arena, const struct pg_figures *figures, size_t head,
                const struct pg_compare_options *options, struct pg_evidence *evidence);

#endif
