/* Pins: names for recorded commits.
 *
 * Setting, moving or removing a pin each adds one small file, and a name's newest file counts. As nothing is ever
 * rewritten or deleted, two branches that move the same pin still merge. */
#ifndef PG_STORE_PIN_H
#define PG_STORE_PIN_H

#include "store/store.h"

#define PG_PIN_FOLDER "pins"

struct pg_pin {
    const char *name, *commit; /* the commit is "" in a file that removes the pin */
    const char *path;
};

struct pg_pins {
    struct pg_pin *items;
    size_t count, capacity;
};

/* The pins in force, by name. */
bool pg_suite_pins(struct pg_arena *arena, const struct pg_suite *suite, struct pg_pins *pins, struct pg_error *err);

/* NULL if there is none. */
const struct pg_pin *pg_find_pin(const struct pg_pins *pins, const char *name);

/* For a pin whose commit has no record any more. */
void pg_error_set_dangling(struct pg_error *err, const struct pg_pin *pin);

/* Points the pin at a recorded commit, or removes it if `commit` is "". `before` is where it pointed, or "". */
bool pg_suite_pin(struct pg_arena *arena, const struct pg_suite *suite, const char *name, const char *commit,
                  const char **before, struct pg_error *err);

bool pg_pin_read(struct pg_arena *arena, const struct pg_store_file *file, struct pg_pin *pin, struct pg_error *err);

#endif
