#include "record/benchmark.h"

#include "base/arena.h"

#include <string.h>

bool pg_profiler_named(const char *name, enum pg_profiler *profiler, struct pg_error *err)
{
    static const char *const names[] = {
        [PG_PROFILER_AUTO] = "auto", [PG_PROFILER_PERF] = "perf", [PG_PROFILER_CALLGRIND] = "callgrind",
        [PG_PROFILER_GO] = "go",     [PG_PROFILER_NODE] = "node", [PG_PROFILER_PYTHON] = "python",
        [PG_PROFILER_JFR] = "jfr",   [PG_PROFILER_NONE] = "none"};
    for (size_t i = 0; i < PG_COUNT(names); i++) {
        *profiler = (enum pg_profiler)i;
        if (strcmp(name, names[i]) == 0)
            return true;
    }
    return pg_fail(err, NULL, 0, "choose auto, perf, callgrind, go, node, python, jfr or none",
                   "there is no profiler \"%s\"", name);
}
