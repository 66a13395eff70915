/* The facts about a machine that explain why its times differ from another's. */
#ifndef PG_STORE_MACHINE_H
#define PG_STORE_MACHINE_H

#include "base/arena.h"

struct pg_machine {
    const char *cpu; /* "" if unknown */
    size_t cores;    /* 0 if unknown */
};

/* False when memory runs out. */
bool pg_this_machine(struct pg_arena *arena, struct pg_machine *machine);

/* Only in facts that both know. */
bool pg_machines_differ(const struct pg_machine *a, const struct pg_machine *b);

#endif
