#include "base/arena.h"

#include "base/minmax.h"
#include "base/quota.h"

#include <malloc.h>
#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Each pool is twice the last, since many small ones that live long would break up the heap between them. */
enum { POOL_BYTES = 32 * 1024, MOST_POOL_BYTES = 16 * POOL_BYTES };
enum { PAGE_BYTES = 4096, HUGE_PAGE_BYTES = 2 << 20 };

#ifdef PG_ARENA_UNPOOLED
enum { POOLED_BELOW = 1 };
#else
enum { POOLED_BELOW = POOL_BYTES / 8 };
#endif

struct pg_block {
    struct pg_block *previous, *next;
    size_t bytes;
    max_align_t memory[];
};

static struct pg_block *block_of(void *memory)
{
    return (struct pg_block *)(void *)((char *)memory - offsetof(struct pg_block, memory));
}

static void *link_block(struct pg_arena *arena, struct pg_block *block, size_t bytes)
{
    block->bytes = bytes;
    block->previous = NULL;
    block->next = arena->blocks;
    if (block->next)
        block->next->previous = block;
    arena->blocks = block;
    return block->memory;
}

static void unlink_block(struct pg_arena *arena, const struct pg_block *block)
{
    *(block->previous ? &block->previous->next : &arena->blocks) = block->next;
    if (block->next)
        block->next->previous = block->previous;
}

static void *refuse(struct pg_arena *arena)
{
    arena->failed = true;
    return NULL;
}

/* Whether the quota, if there is one, allows a block to go from one size to another. */
static bool charge(const struct pg_arena *arena, size_t before, size_t after)
{
    struct pg_quota *quota = arena->quota;
    if (!quota)
        return true;
    if (after > quota->left + before) {
        quota->exceeded = true;
        return false;
    }
    quota->left = quota->left + before - after;
    return true;
}

static bool too_large(size_t count, size_t size)
{
    return size != 0 && count > (PTRDIFF_MAX - POOL_BYTES) / size;
}

/* Large arrays are filled once and then read all over, so small pages cost them more than the work itself. */
static void ask_for_huge_pages(struct pg_block *block, size_t bytes)
{
    size_t into_page = (uintptr_t)block % PAGE_BYTES;
    if (block && bytes >= HUGE_PAGE_BYTES)
        (void)madvise((char *)block - into_page, into_page + sizeof *block + bytes, MADV_HUGEPAGE);
}

static void *new_block(struct pg_arena *arena, size_t bytes)
{
    struct pg_block *block = charge(arena, 0, bytes) ? calloc(1, sizeof *block + bytes) : NULL;
    ask_for_huge_pages(block, bytes);
    return block ? link_block(arena, block, bytes) : refuse(arena);
}

static void *take(struct pg_arena *arena, size_t bytes, size_t alignment)
{
    if (bytes == 0)
        bytes = 1;
    if (bytes >= POOLED_BELOW)
        return new_block(arena, bytes);
    size_t padding = -(uintptr_t)arena->pool & (alignment - 1);
    if (padding + bytes > arena->pool_size) {
        arena->pool_bytes = pg_min(pg_max(2 * arena->pool_bytes, POOL_BYTES), MOST_POOL_BYTES);
        char *pool = new_block(arena, arena->pool_bytes);
        if (!pool)
            return NULL;
        arena->pool = pool;
        arena->pool_size = arena->pool_bytes;
        padding = 0;
    }
    char *memory = arena->pool + padding;
    arena->pool = memory + bytes;
    arena->pool_size -= padding + bytes;
    return memory;
}

/* Each stage frees arrays of a few megabytes just before the next needs as many. Left alone, glibc maps each anew in
 * small pages, and the page faults take a fifth of a large comparison. So they come from one heap, which keeps what is
 * freed and has room in huge pages. Pages that are never touched cost nothing. */
static void shape_heap(int room_bytes, int mapped_from)
{
    enum { GLIBC_MMAP_MAX = 65536 };
    mallopt(M_TRIM_THRESHOLD, 2 * room_bytes);
    mallopt(M_MMAP_MAX, 0);
    struct pg_block *volatile room = malloc((size_t)room_bytes);
    ask_for_huge_pages(room, (size_t)room_bytes - sizeof *room);
    free(room);
    mallopt(M_MMAP_MAX, GLIBC_MMAP_MAX);
    mallopt(M_MMAP_THRESHOLD, mapped_from);
}

/* Arrays grow while files are read, and would leave the heap full of holes. So the large ones are mapped apart. */
void pg_arena_tune_heap(void)
{
    mallopt(M_ARENA_MAX, 1);
    shape_heap(30 << 20, 1 << 20);
}

void pg_arena_keep_heap(void)
{
    shape_heap(96 << 20, 32 << 20);
}

void pg_arena_release(struct pg_arena *arena)
{
    for (struct pg_block *block = arena->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    *arena = (struct pg_arena){0};
}

void pg_arena_absorb(struct pg_arena *into, struct pg_arena *from)
{
    for (struct pg_block *block = from->blocks, *next; block; block = next) {
        next = block->next;
        link_block(into, block, block->bytes);
    }
    into->failed |= from->failed;
    *from = (struct pg_arena){0};
}

void *pg_arena_alloc(struct pg_arena *arena, size_t count, size_t size)
{
    return too_large(count, size) ? refuse(arena) : take(arena, count * size, alignof(max_align_t));
}

char *pg_arena_strndup(struct pg_arena *arena, const char *text, size_t length)
{
    char *copy = take(arena, length + 1, 1);
    if (copy && length > 0)
        memcpy(copy, text, length);
    return copy;
}

char *pg_arena_strdup(struct pg_arena *arena, const char *text)
{
    return pg_arena_strndup(arena, text, strlen(text));
}

char *pg_arena_vprintf(struct pg_arena *arena, const char *format, va_list args)
{
    va_list again;
    va_copy(again, args);
    int length = vsnprintf(NULL, 0, format, args);
    char *text = length < 0 ? refuse(arena) : take(arena, (size_t)length + 1, 1);
    if (text)
        vsnprintf(text, (size_t)length + 1, format, again);
    va_end(again);
    return text;
}

char *pg_arena_printf(struct pg_arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = pg_arena_vprintf(arena, format, args);
    va_end(args);
    return text;
}

void *pg_arena_resize(struct pg_arena *arena, void *memory, size_t count, size_t size)
{
    struct pg_block *old = memory ? block_of(memory) : NULL;
    if (too_large(count, size) || !charge(arena, old ? old->bytes : 0, count * size))
        return refuse(arena);
    if (old)
        unlink_block(arena, old);
    struct pg_block *block = realloc(old, sizeof *block + count * size);
    ask_for_huge_pages(block, count * size);
    if (block)
        return link_block(arena, block, count * size);
    if (old)
        link_block(arena, old, old->bytes);
    return refuse(arena);
}

void pg_arena_free(struct pg_arena *arena, void *memory)
{
    if (!memory)
        return;
    struct pg_block *block = block_of(memory);
    charge(arena, block->bytes, 0);
    unlink_block(arena, block);
    free(block);
}

const char *pg_arena_forget(const char *from, const char *end)
{
    size_t before = -(uintptr_t)from % HUGE_PAGE_BYTES, after = (uintptr_t)end % HUGE_PAGE_BYTES;
    if ((size_t)(end - from) <= before + after)
        return from;
    (void)madvise((char *)from + before, (size_t)(end - from) - before - after, MADV_DONTNEED);
    return end - after;
}

bool pg_arena_reserve(struct pg_arena *arena, void *items_address, size_t *capacity, size_t needed, size_t size)
{
    size_t grown = *capacity < 8 ? 16 : *capacity * 2;
    if (grown < needed)
        grown = needed;
    void *items;
    memcpy(&items, items_address, sizeof items);
    items = pg_arena_resize(arena, items, grown, size);
    if (!items)
        return false;
    memcpy(items_address, &items, sizeof items);
    *capacity = grown;
    return true;
}

void pg_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, size, compare);
}

void pg_sort_with(void *items, size_t count, size_t size, int (*compare)(const void *, const void *, void *),
                  const void *context)
{
    if (count > 1)
        qsort_r(items, count, size, compare, (void *)context);
}
