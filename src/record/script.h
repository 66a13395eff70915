/* From the user's command to the words that start it. Private to src/record. */
#ifndef PG_RECORD_SCRIPT_H
#define PG_RECORD_SCRIPT_H

#include "base/arena.h"

struct pg_script {
    const char *argv[12]; /* ends with NULL */
    char *detour, *link;  /* a second way to the folder, if its own path is not plain */
};

/* {out} becomes the file PG_OUT_NAME in `folder`. Release the script afterwards, also if this fails. */
bool pg_script_init(struct pg_script *script, struct pg_arena *arena, const char *command, const char *folder,
                    struct pg_error *err);
void pg_script_release(const struct pg_script *script);

#endif
