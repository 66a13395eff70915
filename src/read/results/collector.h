/* Takes a harness's figures in any order, and lays them out as model/results.h says. Private to src/read/results.
 *
 * As with the builder, a call fails when it is given PG_NONE. */
#ifndef PG_READ_RESULTS_COLLECTOR_H
#define PG_READ_RESULTS_COLLECTOR_H

#include "model/results.h"
#include "read/reader.h"

#define PG_RESULT_TIME PG_METRIC_TIME(PG_NOISE_MEASURED, 0)
#define PG_RESULT_CPU_TIME ((struct pg_metric){"cpu_time", "seconds", PG_NOISE_MEASURED, true, 0})
#define PG_RESULT_ALLOCATIONS ((struct pg_metric){"alloc_objects", "count", PG_NOISE_EXACT, false, 0})

/* Start it zeroed but for `r`. */
struct pg_collector {
    struct pg_reading *r;
    size_t process; /* a reader changes it where the figures of another process begin */

    /* Private. Benchmarks and metrics are those of r->out. */
    PG_VEC(struct pg_collected_benchmark) benchmarks;
    PG_VEC(struct pg_collected_series) series;
    struct pg_idmap series_ids;
    bool summed_up;
};

/* Finds or adds. One that gets no figure has failed. */
uint32_t pg_collect_benchmark(struct pg_collector *c, struct pg_str name, struct pg_str module);

bool pg_collect_repeat(struct pg_collector *c, uint32_t benchmark, struct pg_metric metric, double value);

/* For repeats of which the file has only the mean, the standard deviation (NAN if unknown) and the number. */
bool pg_collect_summary(struct pg_collector *c, uint32_t benchmark, struct pg_metric metric, double mean,
                        double deviation, double count);

/* Drops the benchmark's figures, earlier and later ones alike. `why` may be empty. */
bool pg_collect_failure(struct pg_collector *c, uint32_t benchmark, struct pg_str why);
bool pg_collect_skip(struct pg_collector *c, struct pg_str name, struct pg_str why);

/* Makes the runs. */
bool pg_collector_finish(struct pg_collector *c);

#endif
