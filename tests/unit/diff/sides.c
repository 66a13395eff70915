#include "sides.h"

static struct pg_side side_of(const char *text)
{
    PG_VEC(const struct pg_profile *) runs = {0};
    for (struct pg_str rest = pg_str_of(text); rest.len > 0;) {
        struct pg_str run = pg_str_take_until(&rest, '|');
        char *lines = pg_arena_printf(&test_arena, "%.*s\n", (int)run.len, run.ptr);
        assert_non_null(lines);
        for (char *comma = lines; (comma = strchr(comma, ',')) != NULL;)
            *comma = '\n';
        const struct pg_profile *profile = read_text(lines);
        assert_true(PG_PUSH(&test_arena, &runs, profile));
    }
    return (struct pg_side){"side", runs.items, runs.count};
}

const struct pg_figures *figures_of(const char *base, const char *head, const struct pg_align_options *options)
{
    static const struct pg_align_options usual = {.rename_metric = "samples"};
    const struct pg_side sides[] = {side_of(base), side_of(head)};
    struct pg_alignment *alignment = PG_NEW(&test_arena, struct pg_alignment, 1);
    struct pg_figures *figures = PG_NEW(&test_arena, struct pg_figures, 1);
    struct pg_error err;
    assert_true(alignment && figures &&
                pg_align_sides(&test_arena, sides, 2, options ? options : &usual, alignment, &err) &&
                pg_figures_of(&test_arena, alignment, "samples", NULL, figures, &err));
    return figures;
}

const struct pg_evidence *evidence_of(const char *base, const char *head, double alpha)
{
    static const double least_share = 0.01;
    const struct pg_compare_options options = {.test = {alpha, 1, .total_judged = true},
                                               .tags = {.least_share = &least_share},
                                               .total_spread = 0.15,
                                               .frame_spread = 0.1};
    struct pg_evidence *evidence = PG_NEW(&test_arena, struct pg_evidence, 1);
    pg_stats_init();
    assert_true(evidence && pg_compare(&test_arena, figures_of(base, head, NULL), 1, &options, evidence));
    return evidence;
}

const char *name_of(const struct pg_evidence *evidence, uint32_t function)
{
    return function == PG_NONE ? "" : evidence->figures->alignment->functions[function].name;
}

uint32_t quantity_of(const struct pg_evidence *evidence, const char *function, enum pg_quantity_kind kind)
{
    for (uint32_t q = 0; q < evidence->measure.quantities.count; q++) {
        const struct pg_quantity *quantity = &evidence->measure.quantities.items[q];
        if (quantity->kind == kind && strcmp(name_of(evidence, quantity->function), function) == 0)
            return q;
    }
    fail_msg("%s has no such quantity", function);
    return PG_NONE;
}
