/* Memory that is released all at once.
 *
 * A function that takes an arena leaves its result there; nothing in an arena needs its own clean-up, growable
 * arrays included. A zeroed struct is an empty arena. One arena serves one thread at a time.
 *
 * Every allocator returns NULL when memory runs out, and also sets `failed` for good, so a run of allocations
 * needs only one check. */
#ifndef PG_BASE_ARENA_H
#define PG_BASE_ARENA_H

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>

struct pg_arena {
    struct pg_block *blocks;
    char *pool;                   /* unused end of the newest shared block */
    size_t pool_size, pool_bytes; /* of that end, and of the block */
    struct pg_quota *quota;       /* NULL, or see quota.h */
    bool failed;
};

/* Readies the C library's heap for a program that lives in arenas. Call it once, before any thread starts. */
void pg_arena_tune_heap(void);
/* Says that the large files have been read. */
void pg_arena_keep_heap(void);

void pg_arena_release(struct pg_arena *arena);

/* Hands all of `from` to `into`, leaving `from` empty. */
void pg_arena_absorb(struct pg_arena *into, struct pg_arena *from);

/* Zeroed memory for `count` items. A count of 0 still gives a valid pointer. */
void *pg_arena_alloc(struct pg_arena *arena, size_t count, size_t size);
#define PG_NEW(arena, type, count) ((type *)pg_arena_alloc(arena, count, sizeof(type)))

char *pg_arena_strndup(struct pg_arena *arena, const char *text, size_t length);
char *pg_arena_strdup(struct pg_arena *arena, const char *text);
PG_PRINTF(2, 3) char *pg_arena_printf(struct pg_arena *arena, const char *format, ...);
PG_PRINTF(2, 0) char *pg_arena_vprintf(struct pg_arena *arena, const char *format, va_list args);

/* Like realloc, for memory that starts as NULL here. On failure the old memory stays valid. */
void *pg_arena_resize(struct pg_arena *arena, void *memory, size_t count, size_t size);

/* Gives back early what pg_arena_resize or a PG_VEC obtained. Takes NULL. */
void pg_arena_free(struct pg_arena *arena, void *memory);

/* Says that these bytes of an allocation will not be read again, so that their pages can go back to the system.
 * Returns the start of those that were too few for that. */
const char *pg_arena_forget(const char *from, const char *end);

/* A growable array. Start it zeroed and always pass the same arena. Growing moves the items. */
#define PG_VEC(type) \
    struct { \
        type *items; \
        size_t count, capacity; \
    }

/* Both are false when memory runs out, and evaluate `vec` more than once. New room is not zeroed. */
#define PG_RESERVE(arena, vec, needed) \
    ((needed) <= (vec)->capacity || \
     pg_arena_reserve(arena, (void *)&(vec)->items, &(vec)->capacity, needed, sizeof *(vec)->items))
#define PG_PUSH(arena, vec, ...) \
    (PG_RESERVE(arena, vec, (vec)->count + 1) && ((vec)->items[(vec)->count] = (__VA_ARGS__), ++(vec)->count))

bool pg_arena_reserve(struct pg_arena *arena, void *items_address, size_t *capacity, size_t needed, size_t size);

/* qsort, which also takes the NULL of an empty PG_VEC. */
void pg_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

/* Likewise, with a context that the comparison must not change. */
void pg_sort_with(void *items, size_t count, size_t size, int (*compare)(const void *, const void *, void *),
                  const void *context);

#define PG_COUNT(array) (sizeof(array) / sizeof(array)[0])

#endif
