/* The samples that a trace can hold beside its events: `stackFrames` and `samples`, as Hermes writes them. */
#ifndef PG_READ_CHROME_TRACE_SAMPLES_H
#define PG_READ_CHROME_TRACE_SAMPLES_H

#include "read/json/stacks.h"

/* Ids, `pid` and `tid` are texts. */
struct pg_trace_frame {
    struct pg_json_frame frame;
    uint32_t parent;
};

struct pg_trace_sample {
    double time, weight;
    uint32_t pid, tid, frame;
};

/* Start it zeroed. */
struct pg_trace_samples {
    PG_VEC(struct pg_trace_frame) frames;
    PG_VEC(struct pg_trace_sample) samples;
    struct pg_idmap frame_rows;
    struct pg_trace_frame frame;
    struct pg_trace_sample sample;
};

/* What lies inside the two, for a base that is a struct pg_trace_samples. */
extern const struct pg_json_field pg_trace_stack_frames[], pg_trace_sample_list[];

bool pg_trace_samples_add(struct pg_json_reader *j, struct pg_trace_samples *trace, struct pg_json_samples *samples);

#endif
