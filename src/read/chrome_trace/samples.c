#include "read/chrome_trace/samples.h"

static bool add_frame(struct pg_json_reader *j, void *base)
{
    struct pg_trace_samples *t = base;
    struct pg_trace_frame frame = t->frame;
    t->frame = (struct pg_trace_frame){0};
    if (!pg_idmap_put(j->r->scratch, &t->frame_rows, j->key, (uint32_t)t->frames.count))
        return pg_fail_memory(j->r->err);
    return PG_JSON_PUSH(j, &t->frames, frame);
}

static bool begin_sample(struct pg_json_reader *j, void *base)
{
    (void)j;
    struct pg_trace_samples *t = base;
    t->sample = (struct pg_trace_sample){.weight = 1};
    return true;
}

static bool add_sample(struct pg_json_reader *j, void *base)
{
    struct pg_trace_samples *t = base;
    return PG_JSON_PUSH(j, &t->samples, t->sample);
}

#define INTO(member) PG_JSON_INTO(struct pg_trace_samples, member)

const struct pg_json_field pg_trace_stack_frames[] = {
    {PG_JSON_OBJECT_OF({"name", INTO(frame.frame.name)}, {"parent", INTO(frame.parent)}), .end = add_frame},
    {0},
};

static const struct pg_json_field sample_fields[] = {
    {"ts", INTO(sample.time), .required = true},
    {"sf", INTO(sample.frame), .required = true},
    {"weight", INTO(sample.weight)},
    {"pid", INTO(sample.pid)},
    {"tid", INTO(sample.tid)},
    {0},
};

const struct pg_json_field pg_trace_sample_list[] = {
    {.kind = PG_JSON_OBJECT, .inside = sample_fields, .begin = begin_sample, .end = add_sample},
    {0},
};

struct lookup {
    struct pg_json_reader *j;
    const struct pg_trace_samples *trace;
};

static bool find_row(const struct lookup *l, uint32_t id, uint32_t *row)
{
    *row = pg_idmap_get(&l->trace->frame_rows, id);
    return *row != PG_NONE ||
           pg_json_damaged(l->j, "stack frame \"%.*s\" is used but never defined", PG_QUOTE(pg_json_text(l->j, id)));
}

static bool caller_of(void *context, uint32_t row, uint32_t *caller)
{
    const struct lookup *l = context;
    uint32_t parent = l->trace->frames.items[row].parent;
    *caller = PG_NONE;
    return parent == 0 || find_row(l, parent, caller);
}

static uint32_t descend(void *context, uint32_t node, uint32_t row)
{
    const struct lookup *l = context;
    struct pg_json_frame frame = l->trace->frames.items[row].frame;
    if (node == PG_ROOT && pg_str_is(pg_json_text(l->j, frame.name), "[root]"))
        return PG_ROOT;
    return pg_builder_child(l->j->r->out, node, pg_json_symbol(l->j, frame, 0));
}

static uint64_t thread_of(const struct pg_trace_sample *sample)
{
    return pg_pair_key(sample->pid, sample->tid);
}

static int compare_samples(const void *left, const void *right)
{
    const struct pg_trace_sample *a = left, *b = right;
    if (thread_of(a) != thread_of(b))
        return thread_of(a) < thread_of(b) ? -1 : 1;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->frame > b->frame) - (a->frame < b->frame);
}

/* A sample lasts until the next of its thread, and the last as long as the one before it. */
bool pg_trace_samples_add(struct pg_json_reader *j, struct pg_trace_samples *trace, struct pg_json_samples *samples)
{
    struct lookup lookup = {j, trace};
    struct pg_json_stacks stacks = {j, trace->frames.count, &lookup, .caller = caller_of, .descend = descend};
    pg_sort(trace->samples.items, trace->samples.count, sizeof *trace->samples.items, compare_samples);
    double previous = 0;
    for (size_t i = 0; i < trace->samples.count; i++) {
        const struct pg_trace_sample *sample = &trace->samples.items[i];
        bool last = i + 1 == trace->samples.count || thread_of(sample + 1) != thread_of(sample);
        double seconds = last ? previous : (sample[1].time - sample->time) * 1e-6;
        previous = last ? 0 : seconds;
        uint32_t row;
        if (!find_row(&lookup, sample->frame, &row) ||
            !pg_json_samples_add(samples, j->r->out, pg_json_stacks_node(&stacks, row), sample->weight, seconds))
            return false;
    }
    return true;
}
