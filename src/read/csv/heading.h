/* The words of one column's header. Private to the CSV reader. */
#ifndef PG_READ_CSV_HEADING_H
#define PG_READ_CSV_HEADING_H

#include "model/profile.h"

enum { PG_CSV_LONGEST_HEADING = 96 };

/* For "Self CPU time (ms)": self, 1000 to the second, and the stem "cpu". */
struct pg_csv_heading {
    char stem[2 * PG_CSV_LONGEST_HEADING]; /* the other words, in lower case, joined by "_" */
    bool self, inclusive;
    bool is_time;      /* it says so, with or without a unit */
    bool is_moment;    /* a time of day, not a length of time */
    bool is_share;     /* a percentage */
    bool is_derived;   /* a mean, an extreme or a cost per call: these do not add up */
    double per_second; /* 0 without a unit of time */
    double bytes;      /* 0 without a unit of size */
};

struct pg_csv_heading pg_csv_heading_of(struct pg_str header);

/* Whether the header's letters and digits, alone and in any case, are one of the blank-separated `names`. */
bool pg_csv_heading_is(struct pg_str header, const char *names);

/* What profgate's own headers spell out: "time (seconds, inclusive, sampled, clocked, quantum 0.01)". */
struct pg_csv_declaration {
    struct pg_str name, unit;
    struct pg_metric metric; /* but for those two */
    bool inclusive;
};

bool pg_csv_heading_declares(struct pg_str header, struct pg_csv_declaration *declaration);

#endif
