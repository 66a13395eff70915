/* Finding the policy file. Private to config/. */
#ifndef PG_CONFIG_SEARCH_H
#define PG_CONFIG_SEARCH_H

#include "base/arena.h"

/* The nearest one from the working folder upwards, as a relative path, or NULL. A file that is nearly called so is an
 * error, since the defaults would otherwise apply unnoticed. */
bool pg_find_policy(struct pg_arena *arena, const char **path, struct pg_error *err);

#endif
