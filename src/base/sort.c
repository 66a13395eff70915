#include "base/sort.h"

#include "base/arena.h"

#include <limits.h>
#include <math.h>
#include <string.h>

enum { FEW = 48, KEY_BYTES = sizeof(uint64_t) };

struct keyed {
    uint64_t key;
    uint32_t id;
};

/* Ids that tie on all keys below `level`. */
struct stretch {
    size_t first, count, level;
};

/* A radix sort that skips the bytes in which no two keys differ. Returns whichever array holds the result. */
static const struct keyed *sort_by_key(struct keyed *from, struct keyed *to, size_t count)
{
    uint64_t differing = 0;
    for (size_t i = 1; i < count; i++)
        differing |= from[i].key ^ from[0].key;
    for (unsigned shift = 0; shift < KEY_BYTES * CHAR_BIT; shift += CHAR_BIT) {
        if ((differing >> shift & UCHAR_MAX) == 0)
            continue;
        size_t ends[UCHAR_MAX + 1] = {0};
        for (size_t i = 0; i < count; i++)
            ends[from[i].key >> shift & UCHAR_MAX]++;
        for (size_t byte = 1; byte <= UCHAR_MAX; byte++)
            ends[byte] += ends[byte - 1];
        for (size_t i = count; i-- > 0;)
            to[--ends[from[i].key >> shift & UCHAR_MAX]] = from[i];
        struct keyed *spare = from;
        from = to;
        to = spare;
    }
    return from;
}

static bool find_keys(const struct pg_order *order, const uint32_t *ids, struct stretch s, struct keyed *keyed)
{
    for (size_t i = 0; i < s.count; i++) {
        keyed[i].id = ids[s.first + i];
        if (!order->key(order->context, keyed[i].id, s.level, &keyed[i].key))
            return false;
    }
    return true;
}

bool pg_sort_ids(uint32_t *ids, size_t count, const struct pg_order *order)
{
    struct pg_arena scratch = {0};
    PG_VEC(struct stretch) unsorted = {0};
    struct keyed *room = pg_arena_resize(&scratch, NULL, 2 * count, sizeof *room);
    bool ok = room && (count == 0 || PG_PUSH(&scratch, &unsorted, (struct stretch){0, count, 0}));
    while (ok && unsorted.count > 0) {
        struct stretch s = unsorted.items[--unsorted.count];
        if (s.count < FEW || !find_keys(order, ids, s, room)) {
            pg_sort_with(ids + s.first, s.count, sizeof *ids, order->compare, order->context);
            continue;
        }
        const struct keyed *sorted = sort_by_key(room, room + s.count, s.count);
        for (size_t first = 0, end = 0; ok && first < s.count; first = end) {
            for (; end < s.count && sorted[end].key == sorted[first].key; end++)
                ids[s.first + end] = sorted[end].id;
            ok = end - first == 1 ||
                 PG_PUSH(&scratch, &unsorted, (struct stretch){s.first + first, end - first, s.level + 1});
        }
    }
    pg_arena_release(&scratch);
    return ok;
}

/* The level before this one had a key, so the text reaches the start of that. */
bool pg_text_key(const char *text, size_t level, uint64_t *key)
{
    if (level > 0 && strnlen(text + (level - 1) * KEY_BYTES, KEY_BYTES) < KEY_BYTES)
        return false;
    const unsigned char *next = (const unsigned char *)text + level * KEY_BYTES;
    *key = 0;
    for (size_t i = 0; i < KEY_BYTES; i++) {
        *key = *key << CHAR_BIT | *next;
        next += *next != '\0';
    }
    return true;
}

uint64_t pg_falling_key(double amount)
{
    uint64_t bits;
    amount = fabs(amount); /* -0 */
    memcpy(&bits, &amount, sizeof bits);
    return ~bits;
}
