/* One benchmark, a step at a time, until its verdict is clear. Private to src/record. */
#ifndef PG_RECORD_SERIES_H
#define PG_RECORD_SERIES_H

#include "record/rounds.h"

/* Rounds of one kind, and the looks at them. */
struct pg_track {
    enum pg_stop stop;
    double seconds;
    size_t steps;
};

struct pg_series {
    struct pg_round_maker maker;
    struct pg_recorded *out;
    double started; /* of the whole recording */

    /* Private. */
    struct pg_side *sides;
    struct pg_schedule schedule;
    struct pg_track runs, alone;
    bool looked_alone;                 /* at waiting, in more than the warm-up */
    double alpha_share, waiting_share; /* what each track may spend */
    size_t looked;                     /* at how many rounds */
    const char *why_last;
    bool ended;
};

/* The first three fields must be set, and out->gate, and the maker prepared. */
bool pg_series_start(struct pg_series *series);

/* Both may set `ended`, and out->result with it; the second does. */
bool pg_series_step(struct pg_series *series);
bool pg_series_end(struct pg_series *series, const char *why);

size_t pg_series_rounds(const struct pg_series *series);

/* Seconds: spent on steps, that the next should take, and that all which may still come should. */
double pg_series_spent(const struct pg_series *series);
double pg_series_next_cost(const struct pg_series *series);
double pg_series_most_cost(const struct pg_series *series);

#endif
