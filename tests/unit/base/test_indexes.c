/* Sets, groups, tournaments and the sort by keys, each against a plainer way to the same answer. */
#include "support.h"

#include "base/groups.h"
#include "base/set.h"
#include "base/sort.h"
#include "base/tournament.h"
#include "stats/random.h"

#include <math.h>

static void assert_lists(const struct pg_set *set, const bool *members, size_t bound)
{
    uint32_t wanted = 0;
    PG_FOR_SET (id, set) {
        while (wanted < bound && !members[wanted])
            wanted++;
        assert_int_equal(id, wanted++);
        assert_true(pg_set_has(set, id));
    }
    for (; wanted < bound; wanted++)
        assert_false(members[wanted]);
}

static void a_set_lists_its_members_in_order(void **state)
{
    (void)state;
    static const size_t bounds[] = {1, 63, 64, 65, 4095, 4096, 4097, 300000};
    struct pg_random random = {1};
    for (const size_t *bound = bounds; bound < bounds + PG_COUNT(bounds); bound++) {
        struct pg_set set;
        bool *members = PG_NEW(&test_arena, bool, *bound);
        assert_true(pg_set_init(&test_arena, &set, *bound));
        for (size_t changes = 1; changes < 2000; changes *= 4) {
            for (size_t i = 0; i < changes; i++) {
                uint32_t id = (uint32_t)(i == 0 ? *bound - 1 : pg_random_below(&random, *bound));
                members[id] = true;
                pg_set_add(&set, id);
            }
            assert_lists(&set, members, *bound);
            PG_FOR_SET (id, &set) {
                members[id] = pg_random_below(&random, 2);
                if (!members[id])
                    pg_set_remove(&set, id);
            }
            assert_lists(&set, members, *bound);
            pg_set_clear(&set);
            assert_lists(&set, memset(members, 0, *bound), *bound);
        }
    }
}

static void groups_keep_their_ids_in_order(void **state)
{
    (void)state;
    static const uint32_t keys[] = {2, 0, PG_NONE, 2, 0, 2}, ids[] = {1, 4, 0, 3, 5}, starts[] = {0, 2, 2, 5, 5};
    struct pg_groups groups;
    assert_true(pg_groups_of(&test_arena, keys, PG_COUNT(keys), 4, &groups));
    assert_memory_equal(groups.ids, ids, sizeof ids);
    assert_memory_equal(groups.starts, starts, sizeof starts);
}

static void a_tournament_follows_its_scores(void **state)
{
    (void)state;
    struct pg_random random = {2};
    for (size_t count = 1; count < 70; count++) {
        struct pg_tournament tournament;
        double *scores = PG_NEW(&test_arena, double, count); /* 0 for an id that does not play */
        assert_true(pg_tournament_init(&test_arena, &tournament, count));
        for (size_t step = 0; step < 300; step++) {
            uint32_t id = (uint32_t)pg_random_below(&random, count), best = PG_NONE;
            scores[id] = step % 50 == 0 ? INFINITY : (double)pg_random_below(&random, 5);
            if (scores[id] > 0)
                pg_tournament_enter(&tournament, id, scores[id]);
            else
                pg_tournament_withdraw(&tournament, id);
            size_t first = pg_random_below(&random, count), end = first + pg_random_below(&random, count - first + 1);
            for (uint32_t i = (uint32_t)first; i < end; i++)
                best = scores[i] > (best == PG_NONE ? 0 : scores[best]) ? i : best;
            assert_int_equal(pg_tournament_winner(&tournament, first, end), best);
        }
    }
}

struct item {
    double amount;
    char name[24];
};

static int compare_items(const void *left, const void *right, void *items)
{
    const struct item *a = (struct item *)items + *(const uint32_t *)left;
    const struct item *b = (struct item *)items + *(const uint32_t *)right;
    int order = a->amount != b->amount ? (a->amount > b->amount ? -1 : 1) : strcmp(a->name, b->name);
    return order ? order : (a > b) - (a < b);
}

static bool key_of_item(const void *items, uint32_t id, size_t level, uint64_t *key)
{
    const struct item *item = (const struct item *)items + id;
    *key = pg_falling_key(item->amount);
    return level == 0 || pg_text_key(item->name, level - 1, key);
}

static void sorting_by_keys_agrees_with_comparing(void **state)
{
    (void)state;
    enum { COUNT = 20000 };
    static const double amounts[] = {0, -0.0, 1e-300, 1, 1.5, INFINITY};
    struct pg_random random = {3};
    struct item *items = PG_NEW(&test_arena, struct item, COUNT);
    uint32_t *ids = PG_NEW(&test_arena, uint32_t, COUNT), *wanted = PG_NEW(&test_arena, uint32_t, COUNT);
    for (uint32_t id = 0; id < COUNT; id++) {
        ids[id] = wanted[id] = id;
        items[id].amount = amounts[pg_random_below(&random, PG_COUNT(amounts))];
        for (size_t i = pg_random_below(&random, sizeof items[id].name); i-- > 0;)
            items[id].name[i] = pg_random_below(&random, 12) ? 'a' : '\xC3';
    }
    pg_sort_with(wanted, COUNT, sizeof *wanted, compare_items, items);
    assert_true(pg_sort_ids(ids, COUNT, &(struct pg_order){key_of_item, compare_items, items}));
    assert_memory_equal(ids, wanted, COUNT * sizeof *ids);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_set_lists_its_members_in_order),
        ARENA_TEST(groups_keep_their_ids_in_order),
        ARENA_TEST(a_tournament_follows_its_scores),
        ARENA_TEST(sorting_by_keys_agrees_with_comparing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
