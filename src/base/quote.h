/* Words for the shell. */
#ifndef PG_BASE_QUOTE_H
#define PG_BASE_QUOTE_H

#include "base/arena.h"

/* `text` itself if the shell takes it as one word, else a quoted copy. NULL when memory runs out. */
const char *pg_shell_word(struct pg_arena *arena, const char *text);

#endif
