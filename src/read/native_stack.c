#include "read/native_stack.h"

#include <stdio.h>

uint32_t pg_descend(struct pg_builder *b, const uint32_t *symbols, size_t leaf, size_t end)
{
    uint32_t node = PG_ROOT;
    for (size_t i = end; i > leaf && node != PG_NONE; i--) {
        uint32_t guess = pg_tree_recent_child(&b->tree, node);
        node = b->tree.nodes.items[guess].symbol == symbols[i - 1] ? guess : pg_builder_child(b, node, symbols[i - 1]);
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
