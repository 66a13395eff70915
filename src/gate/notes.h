/* Sentences for a result's warnings, notes and doubts. Private to src/gate. */
#ifndef PG_GATE_NOTES_H
#define PG_GATE_NOTES_H

#include "gate/result.h"

/* Adds a sentence, unless the list has it already. */
PG_PRINTF(4, 5)
bool pg_say(struct pg_arena *arena, struct pg_texts *list, struct pg_error *err, const char *format, ...);

/* "profgate.ini:12", or "--set". NULL when memory runs out. */
const char *pg_origin_text(struct pg_arena *arena, struct pg_origin origin);

#endif
