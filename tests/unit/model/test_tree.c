#include "support.h"

#include "model/tree.h"

enum { STACKS = 3000, DEEPEST = 40, SYMBOLS = 3, BATCH = 25 };

struct stacks {
    uint32_t symbols[STACKS * DEEPEST];
    size_t ends[STACKS];
};

/* Each leaves an earlier one at some depth, or repeats it. Symbols are given from the leaf up. */
static const struct stacks *made_up(void)
{
    struct stacks *s = PG_NEW(&test_arena, struct stacks, 1);
    uint32_t draws = 0;
    for (size_t i = 0, start = 0; i < STACKS; start = s->ends[i++]) {
        size_t earlier = i > 0 ? pg_hash_u64(++draws) % i : 0;
        size_t had = s->ends[earlier] - (earlier > 0 ? s->ends[earlier - 1] : 0);
        size_t depth = i % 4 == 3 ? had : pg_hash_u64(++draws) % DEEPEST;
        size_t shared = i % 4 == 3 ? had : pg_hash_u64(++draws) % (had + 1);
        for (size_t level = 1; level <= depth; level++)
            s->symbols[start + depth - level] =
                level <= shared ? s->symbols[s->ends[earlier] - level] : pg_hash_u64(++draws) % SYMBOLS;
        s->ends[i] = start + depth;
    }
    return s;
}

static void add_in_batches(struct pg_tree *tree, const struct stacks *s, uint32_t *nodes)
{
    for (size_t first = 0; first < STACKS; first += BATCH) {
        size_t start = first > 0 ? s->ends[first - 1] : 0, ends[BATCH];
        for (size_t i = 0; i < BATCH; i++)
            ends[i] = s->ends[first + i] - start;
        assert_true(
            pg_tree_add_stacks(&test_arena, tree, &(struct pg_stacks){s->symbols + start, ends, BATCH}, nodes + first));
    }
}

static void assert_no_path_twice(const struct pg_tree *tree)
{
    bool *seen = PG_NEW(&test_arena, bool, tree->nodes.count *SYMBOLS);
    for (size_t n = 1; n < tree->nodes.count; n++) {
        bool *path = &seen[tree->nodes.items[n].parent * SYMBOLS + tree->nodes.items[n].symbol];
        assert_false(*path);
        *path = true;
    }
}

static void every_way_in_leads_to_the_one_node_of_a_path(void **state)
{
    (void)state;
    const struct stacks *s = made_up();
    uint32_t *nodes = PG_NEW(&test_arena, uint32_t, STACKS);
    struct pg_tree tree;
    assert_true(pg_tree_init(&test_arena, &tree));
    add_in_batches(&tree, s, nodes);
    size_t count = tree.nodes.count;
    for (size_t i = 0; i < STACKS; i++) {
        uint32_t node = PG_ROOT;
        for (size_t at = s->ends[i]; at-- > (i > 0 ? s->ends[i - 1] : 0);) {
            uint32_t child = pg_tree_child(&test_arena, &tree, node, s->symbols[at]);
            assert_int_equal(tree.nodes.items[child].parent, node);
            assert_int_equal(tree.nodes.items[child].symbol, s->symbols[at]);
            node = child;
        }
        assert_int_equal(node, nodes[i]);
    }
    assert_int_equal(tree.nodes.count, count);
    assert_no_path_twice(&tree);
}

static void a_merge_skips_frames_and_joins_what_then_is_alike(void **state)
{
    (void)state;
    struct pg_tree from, into;
    assert_true(pg_tree_init(&test_arena, &from) && pg_tree_init(&test_arena, &into));
    add_in_batches(&from, made_up(), PG_NEW(&test_arena, uint32_t, STACKS));
    const struct pg_node *nodes = from.nodes.items;
    uint32_t *map = PG_NEW(&test_arena, uint32_t, from.nodes.count);
    for (uint32_t skipped = 0; skipped < SYMBOLS; skipped++) {
        for (size_t n = 1; n < from.nodes.count; n++)
            map[n] = nodes[n].symbol == skipped ? PG_NONE : nodes[n].symbol;
        assert_true(pg_tree_merge(&test_arena, &into, nodes, from.nodes.count, map));
        for (size_t n = 1; n < from.nodes.count; n++) {
            bool kept = nodes[n].symbol != skipped;
            assert_int_equal(kept ? into.nodes.items[map[n]].parent : map[n], map[nodes[n].parent]);
            assert_true(!kept || into.nodes.items[map[n]].symbol == nodes[n].symbol);
        }
    }
    assert_no_path_twice(&into);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(every_way_in_leads_to_the_one_node_of_a_path),
        ARENA_TEST(a_merge_skips_frames_and_joins_what_then_is_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
