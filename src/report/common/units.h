/* Numbers as text: rounded and in fitting units for people, or in full for programs. All of it is ASCII. */
#ifndef PG_REPORT_COMMON_UNITS_H
#define PG_REPORT_COMMON_UNITS_H

#include "model/profile.h"

/* Returned by value, so that `pg_amount(...).text` can be an argument. NAN is written as "?". */
struct pg_figure {
    char text[56];
};

/* Three significant digits: "1.24 s", "310 ms", "4.2 MiB", "1.2k samples", "35M Ir". */
struct pg_figure pg_amount(const struct pg_metric *metric, double value);
struct pg_figure pg_signed_amount(const struct pg_metric *metric, double value);

/* Without the word for what is counted, where a heading gives it: "310 ms", "1.2k". */
struct pg_figure pg_short_amount(const struct pg_metric *metric, double value);
struct pg_figure pg_short_signed_amount(const struct pg_metric *metric, double value);

/* "35", "1.2k". */
struct pg_figure pg_count(double value);

/* Of a fraction: "48%", "4.8%", "0.12%", and "+48%". */
struct pg_figure pg_percent(double fraction);
struct pg_figure pg_signed_percent(double fraction);

/* "p = 0.003 (threshold 0.05)", "p < 0.0001 (threshold 0.05)". Without the threshold unless `alpha` is above 0. */
struct pg_figure pg_p_value(double p, double alpha);

/* A finite value with twelve significant digits, or all digits before the point below 1e18. The text lies somewhere
 * in `buffer`. About ten times as fast as printf. */
enum { PG_NUMBER_BYTES = 32 };
struct pg_str pg_number_text(char buffer[PG_NUMBER_BYTES], double value);

#endif
