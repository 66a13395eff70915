/* What the name of a run's file says about its benchmark. */
#ifndef PG_RUNS_NAMING_H
#define PG_RUNS_NAMING_H

#include "model/profile.h"

/* A name is read as words and numbers. Of sort-1000-3.prof, these keep "sort", "sort-1000" and "sort-1000-3". */
enum pg_numbers { PG_NO_NUMBERS, PG_ALL_BUT_THE_LAST_NUMBER, PG_ALL_NUMBERS };

struct pg_naming {
    enum pg_numbers numbers;
    bool less_shared; /* less what the whole side starts and ends with, as in base-*.prof; else less the extension */
};

/* One name for each run, which may be empty. NULL when memory runs out. */
struct pg_str *pg_name_runs(struct pg_arena *arena, const struct pg_side *side, struct pg_naming naming);

#endif
