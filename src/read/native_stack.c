#include "read/native_stack.h"

#include <stdio.h>

enum { STRIDE = 8 }; /* levels between shortcuts */

static uint32_t no_memory(struct pg_reading *r)
{
    (void)pg_fail_memory(r->err);
    return PG_NONE;
}

uint32_t pg_descend(struct pg_shortcuts *shortcuts, struct pg_reading *r, const uint32_t *symbols, size_t leaf,
                    size_t end)
{
    size_t strides = (end - leaf) / STRIDE;
    if (!PG_RESERVE(r->scratch, &shortcuts->hashes, strides + 1))
        return no_memory(r);
    uint64_t *hashes = shortcuts->hashes.items;
    hashes[0] = 0;
    for (size_t i = 1; i <= strides; i++)
        hashes[i] = pg_hash(symbols + end - i * STRIDE, STRIDE * sizeof *symbols, hashes[i - 1]);

    uint32_t node = PG_NONE;
    while (strides > 0 && (node = pg_idmap_get(&shortcuts->node_of, hashes[strides])) == PG_NONE)
        strides--;
    if (strides == 0)
        node = PG_ROOT;
    for (size_t depth = strides * STRIDE + 1; depth <= end - leaf; depth++) {
        node = pg_builder_child(r->out, node, symbols[end - depth]);
        if (node == PG_NONE)
            break;
        if (depth % STRIDE == 0 && !pg_idmap_put(r->scratch, &shortcuts->node_of, hashes[depth / STRIDE], node))
            return no_memory(r);
    }
    return node;
}

uint32_t pg_unnamed_symbol(struct pg_reading *r, struct pg_str binary)
{
    enum { LONGEST_FILE_NAME = 255 };
    struct pg_str base = pg_str_base_name(binary);
    if (base.len == 0 || base.ptr[0] == '[')
        return pg_builder_symbol(r->out, base, binary);
    char name[LONGEST_FILE_NAME + sizeof "[]"];
    snprintf(name, sizeof name, "[%.*s]", (int)(base.len < LONGEST_FILE_NAME ? base.len : LONGEST_FILE_NAME), base.ptr);
    return pg_builder_symbol(r->out, pg_str_of(name), binary);
}
