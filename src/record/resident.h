/* The peak resident memory of both sides, which every recording reports and [total] max_rss_increase gates. Private to
 * src/record. */
#ifndef PG_RECORD_RESIDENT_H
#define PG_RECORD_RESIDENT_H

#include "record/alone.h"

/* Of a benchmark's alpha. */
#define PG_RESIDENT_ALPHA 0.1

/* Whether the head is so plainly no larger that no test is needed. */
bool pg_resident_is_settled(struct pg_alone_study study);

/* A request that gates it, with all of alpha. Some round must have clean memory. */
bool pg_resident_request(struct pg_arena *arena, struct pg_alone_study study, struct pg_request *request,
                         struct pg_error *err);

/* Adds the figures and their verdict to the result of the study's request. */
bool pg_review_resident(struct pg_arena *arena, struct pg_alone_study study, struct pg_result *result,
                        struct pg_error *err);

#endif
