#include "diff/names.h"

bool pg_stable_name(struct pg_arena *arena, const struct pg_symbol *symbol, const char *format,
                    struct pg_stable_name *stable)
{
    (void)arena;
    (void)format;
    *stable = (struct pg_stable_name){symbol->alias ? symbol->alias : symbol->name, symbol->module, false};
    return true;
}

double pg_name_likeness(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}
