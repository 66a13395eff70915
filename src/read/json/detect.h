/* Tells the JSON formats apart. All their probes ask here, so no two of them can tie. */
#ifndef PG_READ_JSON_DETECT_H
#define PG_READ_JSON_DETECT_H

#include "base/str.h"

enum pg_json_format {
    PG_JSON_NOT_JSON,
    PG_JSON_UNRECOGNISED,
    PG_JSON_CHROME_TRACE,
    PG_JSON_CPUPROFILE,
    PG_JSON_HEAP_SNAPSHOT,
    PG_JSON_DHAT,
    PG_JSON_FIREFOX,
    PG_JSON_SAMPLY_SYMBOLS,
    PG_JSON_GHC,
    PG_JSON_MEMRAY_STATS,
    PG_JSON_SPEEDSCOPE,
    PG_JSON_CRITERION,
    PG_JSON_GOOGLE_BENCHMARK,
    PG_JSON_HYPERFINE,
    PG_JSON_JMH,
    PG_JSON_PYTEST_BENCHMARK,
};

/* `head` is as for a probe. */
enum pg_json_format pg_json_detect(struct pg_str head);

#endif
