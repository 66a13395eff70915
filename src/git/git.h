/* Questions to git about the repository around the working folder.
 *
 * No git, no repository and no answer are all ordinary: the question returns NULL or false, and `complaint` says why.
 * Only trouble with the system sets `failed` and the error. That sticks, so one check after the last question does. */
#ifndef PG_GIT_GIT_H
#define PG_GIT_GIT_H

#include "base/arena.h"
#include "base/str.h"

struct pg_git {
    struct pg_arena *arena; /* for the answers */
    struct pg_error *err;
    const char *complaint; /* about the last question that had no answer; may be "" */
    bool failed;
    const char *const *launch; /* NULL, or words that stand for "git" and end with NULL, as for another repository */
};

/* What git printed, trimmed. `words` end with NULL, and hold no text of the user's but hashes and checked names. */
const char *pg_git_run(struct pg_git *git, const char *const *words);
#define pg_git_ask(git, ...) pg_git_run(git, (const char *const[]){__VA_ARGS__, NULL})

/* Likewise, but the bytes as they are, for output with -z. */
bool pg_git_read(struct pg_git *git, const char *const *words, struct pg_str *output);

/* Sets `launch` to a copy of the list. */
bool pg_git_launch_as(struct pg_git *git, const char *const *words);

/* Formats into the arena. If memory runs out it fails `git` and gives "". */
PG_PRINTF(2, 3) const char *pg_git_printf(struct pg_git *git, const char *format, ...);

/* The full hash of a commit, by any name that git takes. `name` may be any text, or NULL. */
const char *pg_git_commit(struct pg_git *git, const char *name);

bool pg_git_is_shallow(struct pg_git *git);

/* How many commits lead up to `to` but not to `from`, or PG_NOT_FOUND unless `from` is an ancestor. Both are hashes. */
size_t pg_git_distance(struct pg_git *git, const char *from, const char *to);

/* Whether this could be a commit's hash, whole or cut to no fewer than 7 digits. */
bool pg_looks_like_hash(const char *text);

/* Arguments for "%.*s" that shorten a whole hash, and no other name. */
#define PG_SHORT_COMMIT(commit) pg_short_commit_length(commit), (commit)
int pg_short_commit_length(const char *commit);

#endif
