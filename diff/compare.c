#include "diff/compare.h"

bool pg_align_sides(struct pg_arena *arena, const struct pg_side *sides, size_t side_count,
                    const struct pg_align_options *options, struct pg_alignment *alignment, struct pg_error *err)
{
    struct pg_catalog catalog;
    struct pg_renames renames;
    if (!pg_catalog_of(arena, sides, side_count, options, &catalog) || !pg_find_renames(arena, &catalog, &renames))
        return pg_fail_memory(err);
    return pg_align(arena, &catalog, &renames, alignment, err);
}

bool pg_compare(struct pg_arena *arena, const struct pg_figures *figures, size_t head,
                const struct pg_compare_options *options, struct pg_evidence *e)
{
    bool tested = options->test.alpha > 0;
    *e = (struct pg_evidence){
        figures, head,
        .setup = pg_setup_of(figures, head, options->pairing, options->total_spread, options->frame_spread)};
    if (!pg_speed_between(arena, figures, head, &e->setup, tested, &e->speed))
        return false;
    struct pg_reconcile_options moves = {
        .head = head,
        .tags = options->tags,
        .speed = e->speed.ratio,
        .noise = tested ? e->speed.noise : (struct pg_typical_noise){.rounding = e->speed.noise.rounding},
        .sample = tested && e->setup.counted ? e->setup.quantum : 0};
    return pg_reconcile(arena, figures, &moves, &e->tree) &&
           pg_measure(arena, figures, &moves, &e->tree, e->setup.design, &e->measure) &&
           pg_test_all(arena, &e->measure, &e->speed, &e->setup, &options->tags, &options->test, &e->tests);
}
