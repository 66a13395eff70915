/* Keeps secrets and people's names out of profiles, and so out of reports and the store. */
#ifndef PG_MODEL_REDACT_H
#define PG_MODEL_REDACT_H

#include "base/arena.h"

/* Rewrites a path, a URL, or a name that holds some, in place, and returns its new length:
 *
 *     https://user:password@host/a.js?token=1#key    https://host/a.js
 *     /home/ann/a.c  /Users/ann/a.c  /root/a.c       ~/a.c
 *     C:\Users\ann\a.c                               ~\a.c
 *
 * The result does not depend on who runs profgate, or where. The builder passes all text through here; a path that
 * is to be compared with a profile's must go the same way. */
size_t pg_redact(char *text, size_t length);

/* A path of this machine as reports may show it. One in a home folder, this user's included wherever it lies, leads
 * from the working folder if it lies below that, else from ~. Any other stays. NULL when memory runs out. */
const char *pg_shown_path(struct pg_arena *arena, const char *path);

#endif
