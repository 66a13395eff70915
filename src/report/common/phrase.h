/* Text for people, before any one format has dressed it.
 *
 * A phrase is one line of valid UTF-8 that is safe for a terminal. Its only control characters are the two marks
 * that enclose a name, so that Markdown can set it as code and a terminal can keep it on one line. */
#ifndef PG_REPORT_COMMON_PHRASE_H
#define PG_REPORT_COMMON_PHRASE_H

#include "base/output.h"

#define PG_NAME_START "\1"
#define PG_NAME_END "\2"

/* Every argument must be a phrase itself; see pg_plain. "" when memory runs out. */
PG_PRINTF(2, 3) const char *pg_phrase(struct pg_arena *arena, const char *format, ...);

/* Any text as a name, with its middle left out if it would take more than `columns`. 0 sets no limit. */
const char *pg_phrase_name(struct pg_arena *arena, const char *name, size_t columns);

/* A line of source as a name, with its end left out if it would take more than `columns`, which is at least 4. */
const char *pg_phrase_code(struct pg_arena *arena, const char *code, size_t columns);

struct pg_phrase_part {
    struct pg_str text;
    bool is_name;
};

/* Takes the next name, or the words up to it, off the front of *phrase. False at the end. */
bool pg_phrase_next(const char **phrase, struct pg_phrase_part *part);

/* Without its marks. "" when memory runs out. */
const char *pg_phrase_text(struct pg_arena *arena, const char *phrase);

static inline const char *pg_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

#endif
