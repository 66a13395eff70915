/* Names that hold from one build or run to the next. */
#ifndef PG_DIFF_NAMES_H
#define PG_DIFF_NAMES_H

#include "model/profile.h"

struct pg_stable_name {
    const char *name;   /* never empty */
    const char *module; /* may be empty; a path keeps its folders, with / between them */
    bool unknown;       /* the profiler had no symbol: `name` is "[module]" or "[unknown]" */
};

/* Demangles, and drops hashes, clone suffixes, counters, addresses and ids, while different functions stay
 * different. `format` names the reader, since some rules hold for one language only. The strings are the symbol's
 * own where nothing changes, else in `arena`. Safe to call from several threads. False when memory runs out. */
bool pg_stable_name(struct pg_arena *arena, const struct pg_symbol *symbol, const char *format,
                    struct pg_stable_name *stable);

/* How alike two names are, from 0 to 1, by the words in them: parse_header and parseHeaderV2 are close. */
double pg_name_likeness(const char *a, const char *b);

#endif
