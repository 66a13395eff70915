/* The reports of `calibrate`. As in report.h, a renderer that runs out of memory fails its output. */
#ifndef PG_REPORT_CALIBRATION_H
#define PG_REPORT_CALIBRATION_H

#include "gate/calibration/calibration.h"
#include "report/report.h"

#include <math.h>

typedef void pg_calibration_renderer(struct pg_arena *scratch, const struct pg_calibration *calibration,
                                     const struct pg_report_options *options, struct pg_output *out);

pg_calibration_renderer pg_render_calibration_text, pg_render_calibration_json;

/* As a fraction of the splits; NAN if there were none. */
static inline double pg_split_rate(const struct pg_splits *splits, size_t hits)
{
    return splits->count > 0 ? (double)hits / (double)splits->count : NAN;
}

#endif
