/* Whether a folder still holds what it did. A benchmark may leave files where it runs, and a reused base that had them
 * would not be comparable with a fresh head. Private to src/git. Links are never followed. Failures set errno. */
#ifndef PG_GIT_CONTENTS_H
#define PG_GIT_CONTENTS_H

#include <stdbool.h>
#include <stdint.h>

struct pg_contents {
    uint64_t digest; /* of each file's path, size and time; git's own folders do not count */
    uint64_t bytes;
    int64_t newest; /* the last change to any file, in nanoseconds */
};

bool pg_survey_contents(const char *folder, struct pg_contents *contents);

/* Removes the files that came or changed after the survey. False if the rest is not all that was there. */
bool pg_restore_contents(const char *folder, const struct pg_contents *contents);

/* Like `rm -rf`, but read-only folders go too, such as those of Go's modules. */
bool pg_remove_folder(const char *folder);

#endif
