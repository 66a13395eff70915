#include "diff/compare.h"

#include "base/parallel.h"

bool pg_align_sides(struct pg_arena *arena, const struct pg_side *sides, size_t side_count,
                    const struct pg_align_options *options, struct pg_alignment *alignment, struct pg_error *err)
{
    struct pg_catalog catalog;
    struct pg_renames renames;
    if (!pg_catalog_of(arena, sides, side_count, options, &catalog) || !pg_find_renames(arena, &catalog, &renames))
        return pg_fail_memory(err);
    return pg_align(arena, &catalog, &renames, alignment, err);
}

struct start {
    struct pg_evidence *e;
    bool tested;
    struct pg_reconcile_options moves;
    struct pg_ledger *ledger;
};

/* The machine's speed and the common tree do not depend on each other. */
static bool start_on(void *context, size_t index, struct pg_arena *arena, struct pg_error *err)
{
    struct start *s = context;
    struct pg_evidence *e = s->e;
    if (index == 0)
        return (s->ledger = pg_open_ledger(arena, e->figures, &s->moves, &e->tree)) || pg_fail_memory(err);
    return pg_speed_between(arena, e->figures, e->head, &e->setup, s->tested, &e->speed) || pg_fail_memory(err);
}

bool pg_compare(struct pg_arena *arena, const struct pg_figures *figures, size_t head,
                const struct pg_compare_options *options, struct pg_evidence *e)
{
    *e = (struct pg_evidence){
        figures, head,
        .setup = pg_setup_of(figures, head, options->pairing, options->total_spread, options->frame_spread)};
    struct start s = {e, options->test.alpha > 0, .moves = {.head = head, .tags = options->tags}};
    struct pg_error err;
    s.moves.sample = s.tested && e->setup.counted ? e->setup.quantum : 0;
    if (!pg_parallel(arena, 2, pg_threads_for(figures->alignment->node_count), start_on, &s, &err))
        return false;
    s.moves.speed = e->speed.ratio;
    s.moves.noise = s.tested ? e->speed.noise : (struct pg_typical_noise){.rounding = e->speed.noise.rounding};
    return pg_reconcile(arena, s.ledger) &&
           pg_measure(arena, figures, &s.moves, &e->tree, e->setup.design, &e->measure) &&
           pg_test_all(arena, &e->measure, &e->speed, &e->setup, &options->tags, &options->test, &e->tests);
}
