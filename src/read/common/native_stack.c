#include "read/common/native_stack.h"

#include <stdio.h>

void pg_reverse_symbols(uint32_t *symbols, size_t from, size_t end)
{
    for (size_t i = from, j = end; i + 1 < j; i++) {
        uint32_t held = symbols[i];
        symbols[i] = symbols[--j];
        symbols[j] = held;
    }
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
