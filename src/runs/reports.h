/* profgate's own reports, which people write into folders of runs. Private to src/runs. */
#ifndef PG_RUNS_REPORTS_H
#define PG_RUNS_REPORTS_H

#include <stdbool.h>

/* By the start of the file, if that is a regular one. Plain text has no mark, and is refused as no profile. */
bool pg_is_report(const char *path);

#endif
