/* A sort for many ids that are costly to compare, such as by names that lie all over memory. */
#ifndef PG_BASE_SORT_H
#define PG_BASE_SORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* An order, told in two ways. Ids are sorted by their first keys in linear time, those that tie by their second, and
 * so on. `compare` takes over for a few ids, or when the keys run out, so it must agree with them. */
struct pg_order {
    /* False if there is no such key. It is asked only of ids whose earlier keys tie, and must be so for all of them. */
    bool (*key)(const void *context, uint32_t id, size_t level, uint64_t *key);
    int (*compare)(const void *left_id, const void *right_id, void *context);
    const void *context;
};

/* False when memory runs out. */
bool pg_sort_ids(uint32_t *ids, size_t count, const struct pg_order *order);

/* Keys that put text in the order of strcmp, eight bytes for each level. False past its end. */
bool pg_text_key(const char *text, size_t level, uint64_t *key);

/* A key that puts larger amounts first. The amount is not negative. */
uint64_t pg_falling_key(double amount);

#endif
