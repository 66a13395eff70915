/* Lines of commits. */
#ifndef PG_GIT_LINEAGE_H
#define PG_GIT_LINEAGE_H

#include "base/folder.h"
#include "git/git.h"

/* Both ends included, the oldest first, and each a parent of the next: the first parent wherever that leads to `from`.
 * Both are hashes, and `from` is an ancestor of `to`. */
bool pg_git_lineage(struct pg_git *git, const char *from, const char *to, struct pg_paths *commits);

/* The first parents in a range as the user wrote it, such as v1.2..HEAD, the oldest first. A name alone is that commit.
 */
bool pg_git_range(struct pg_git *git, const char *range, struct pg_paths *commits);

/* The first line of the commit's message; "" if it has none. */
const char *pg_git_subject(struct pg_git *git, const char *commit);

#endif
