/* V8's CPU profiles (node --cpu-prof, Chrome DevTools): a call tree, and the leaf of each sample in order of time.
 * The old layout nests its nodes, and so do sampling heap profiles (node --heap-prof). */
#include "read/cpuprofile/cpuprofile.h"

#include "read/common/id_table.h"
#include "read/json/detect.h"

#include <math.h>

#define MICROSECOND 1e-6

static bool begin_node(struct pg_json_reader *j, void *base)
{
    struct pg_v8_profile *p = base;
    uint32_t parent = p->depth++ > 0 ? p->row : PG_NONE;
    if (parent != PG_NONE)
        p->nodes.items[parent] = p->node;
    p->row = (uint32_t)p->nodes.count;
    p->node = (struct pg_v8_node){.id = NAN, .parent_id = NAN, .bytes = NAN, .parent = parent};
    return PG_JSON_PUSH(j, &p->nodes, p->node);
}

static bool end_node(struct pg_json_reader *j, void *base)
{
    (void)j;
    struct pg_v8_profile *p = base;
    p->nodes.items[p->row] = p->node;
    p->row = p->node.parent;
    if (--p->depth > 0)
        p->node = p->nodes.items[p->row];
    return true;
}

static bool begin_head(struct pg_json_reader *j, void *base)
{
    struct pg_v8_profile *p = base;
    p->nested = true;
    return begin_node(j, base);
}

static bool note_list(struct pg_json_reader *j, void *base)
{
    (void)j;
    struct pg_v8_profile *p = base;
    p->listed = true;
    return true;
}

static bool add_call(struct pg_json_reader *j, void *base)
{
    struct pg_v8_profile *p = base;
    return PG_JSON_PUSH(j, &p->calls, (struct pg_v8_call){p->row, p->child_id});
}

static bool add_ticks(struct pg_json_reader *j, void *base)
{
    struct pg_v8_profile *p = base;
    struct pg_v8_ticks ticks = {p->row, p->tick.line, p->tick.count};
    p->tick = (struct pg_v8_ticks){0};
    bool sound = ticks.line >= 1 && ticks.line < UINT32_MAX && ticks.count >= 1 && ticks.count < UINT32_MAX;
    return !j->r->options->lines || !sound || PG_JSON_PUSH(j, &p->ticks, ticks);
}

static bool count_line_from_one(struct pg_json_reader *j, void *base)
{
    (void)j;
    struct pg_v8_profile *p = base;
    p->node.frame.line++;
    return true;
}

#define INTO(member) PG_JSON_INTO(struct pg_v8_profile, member)

static const struct pg_json_field call_frame_fields[] = {
    {"functionName", INTO(node.frame.name)},
    {"url", INTO(node.frame.file)},
    {"lineNumber", INTO(node.frame.line), .end = count_line_from_one},
    {0},
};

static const struct pg_json_field tick_fields[] = {{"line", INTO(tick.line)}, {"ticks", INTO(tick.count)}, {0}};

static const struct pg_json_field node_fields[] = {
    {"id", INTO(node.id)},
    {"callFrame", PG_JSON_OBJECT, .inside = call_frame_fields},
    {"hitCount", INTO(node.hits)},
    {"positionTicks", PG_JSON_LIST_OF(tick_fields, .end = add_ticks), .loose = true},
    {"children",
     PG_JSON_ARRAY_OF({INTO(child_id), .end = add_call},
                      {.kind = PG_JSON_OBJECT, .inside = node_fields, .begin = begin_node, .end = end_node})},
    {"parent", INTO(node.parent_id)},
    {"selfSize", INTO(node.bytes)},
    {"functionName", INTO(node.frame.name)},
    {"url", INTO(node.frame.file)},
    {"lineNumber", INTO(node.frame.line)},
    {0},
};

const struct pg_json_field pg_v8_fields[] = {
    {"nodes", PG_JSON_LIST_OF(node_fields, .begin = begin_node, .end = end_node), .begin = note_list},
    {"head", PG_JSON_OBJECT, .inside = node_fields, .begin = begin_head, .end = end_node},
    {"samples", INTO(samples), .loose = true}, /* objects in a heap profile, where only their number matters */
    {"timeDeltas", INTO(deltas)},
    {"timestamps", INTO(timestamps)},
    {"startTime", INTO(start)},
    {"endTime", INTO(end)},
    {"profile", PG_JSON_OBJECT, .inside = pg_v8_fields}, /* the inspector's whole reply to Profiler.stop */
    {0},
};

static bool join_numbers(struct pg_json_reader *j, struct pg_json_numbers *into, const struct pg_json_numbers *more)
{
    for (size_t i = 0; i < more->count; i++)
        if (!PG_JSON_PUSH(j, into, more->items[i]))
            return false;
    return true;
}

bool pg_v8_join(struct pg_json_reader *j, struct pg_v8_profile *profile, struct pg_v8_profile *chunk)
{
    uint32_t shift = (uint32_t)profile->nodes.count;
    for (size_t i = 0; i < chunk->nodes.count; i++) {
        struct pg_v8_node node = chunk->nodes.items[i];
        node.parent += node.parent == PG_NONE ? 0 : shift;
        if (!PG_JSON_PUSH(j, &profile->nodes, node))
            return false;
    }
    for (size_t i = 0; i < chunk->calls.count; i++) {
        chunk->calls.items[i].parent += shift;
        if (!PG_JSON_PUSH(j, &profile->calls, chunk->calls.items[i]))
            return false;
    }
    profile->start = fmax(profile->start, chunk->start);
    profile->end = fmax(profile->end, chunk->end);
    return join_numbers(j, &profile->samples, &chunk->samples) && join_numbers(j, &profile->deltas, &chunk->deltas);
}

void pg_v8_clear(struct pg_v8_profile *profile)
{
    profile->nodes.count = profile->calls.count = profile->ticks.count = 0;
    profile->samples.count = profile->deltas.count = profile->timestamps.count = 0;
    profile->start = profile->end = 0;
}

/* A profile on its way into the builder. */
struct v8 {
    struct pg_json_reader *j;
    struct pg_v8_profile *p;
    struct pg_id_table rows;
    struct pg_json_stacks stacks;
    double *seconds; /* per row; NULL if samples have no times */
};

static bool find_row(const struct v8 *v, double id, uint32_t *row)
{
    *row = pg_id_table_get(&v->rows, pg_json_id(id));
    if (*row != PG_NONE)
        return true;
    return isnan(id) ? pg_json_damaged(v->j, "a sample is not the id of a node")
                     : pg_json_damaged(v->j, "node %.15g is used but never defined", id);
}

static bool set_parent(const struct v8 *v, uint32_t row, uint32_t parent)
{
    struct pg_v8_node *node = &v->p->nodes.items[row];
    if (node->parent != PG_NONE && node->parent != parent)
        return pg_json_damaged(v->j, "node %.15g has two parents", node->id);
    node->parent = parent;
    return true;
}

static bool link_nodes(struct v8 *v)
{
    const struct pg_v8_profile *p = v->p;
    for (uint32_t row = 0; row < p->nodes.count; row++) {
        double id = p->nodes.items[row].id;
        if (isnan(id))
            continue;
        if (pg_id_table_get(&v->rows, pg_json_id(id)) != PG_NONE)
            return pg_json_damaged(v->j, "two nodes have the id %.15g", id);
        if (!pg_id_table_put(v->j->r->scratch, &v->rows, pg_json_id(id), row))
            return pg_fail_memory(v->j->r->err);
    }
    for (uint32_t row = 0, parent; row < p->nodes.count; row++) {
        double id = p->nodes.items[row].parent_id;
        if (!isnan(id) && !(find_row(v, id, &parent) && set_parent(v, row, parent)))
            return false;
    }
    for (uint32_t i = 0, row; i < p->calls.count; i++)
        if (!find_row(v, p->calls.items[i].child_id, &row) || !set_parent(v, row, p->calls.items[i].parent))
            return false;
    return true;
}

static bool caller_of(void *context, uint32_t row, uint32_t *caller)
{
    const struct v8 *v = context;
    *caller = v->p->nodes.items[row].parent;
    return true;
}

static uint32_t descend(void *context, uint32_t node, uint32_t row)
{
    const struct v8 *v = context;
    struct pg_json_frame frame = v->p->nodes.items[row].frame;
    if (node == PG_ROOT && pg_str_is(pg_json_text(v->j, frame.name), "(root)"))
        return PG_ROOT;
    return pg_builder_child(v->j->r->out, node, pg_json_symbol(v->j, frame, 0));
}

/* In microseconds, which the old layout gives as seconds. */
static double moment(const struct pg_v8_profile *p, double time)
{
    return p->nested ? time / MICROSECOND : time;
}

/* Turns `times` into the length of each sample: it lasts until the next, and the last until the end. The clock
 * stands still while the file has it running backwards. */
static bool find_lengths(const struct v8 *v, struct pg_json_numbers *times)
{
    const struct pg_v8_profile *p = v->p;
    bool relative = times == &p->deltas;
    if (times->count != p->samples.count && (relative || times->count != p->samples.count + 1)) /* one for the end */
        return pg_json_damaged(v->j, "there are %zu samples but %zu times", p->samples.count, times->count);
    double time = moment(p, p->start), first = times->items[0] + (relative ? time : 0), clock = first;
    for (size_t i = 0; i < times->count; i++) {
        time = times->items[i] + (relative ? time : 0);
        if (!isfinite(time))
            return pg_json_damaged(v->j, "the time of a sample is not a number");
        if (i > 0)
            times->items[i - 1] = fmax(time - clock, 0);
        clock = fmax(time, clock);
    }
    double end = moment(p, p->end), usual = (clock - first) / fmax((double)times->count - 1, 1);
    times->items[times->count - 1] = end >= clock ? end - clock : usual;
    return true;
}

/* The hit counts disagree with the samples in every recent file, so the samples replace them. */
static bool count_samples(struct v8 *v)
{
    struct pg_v8_profile *p = v->p;
    struct pg_json_numbers *times = p->deltas.count > 0 ? &p->deltas : &p->timestamps;
    if (times->count > 0) {
        if (!find_lengths(v, times))
            return false;
        if (!(v->seconds = PG_NEW(v->j->r->scratch, double, p->nodes.count)))
            return pg_fail_memory(v->j->r->err);
    }
    for (size_t row = 0; p->samples.count > 0 && row < p->nodes.count; row++)
        p->nodes.items[row].hits = 0;
    for (size_t i = 0; i < p->samples.count; i++) {
        uint32_t row;
        if (!find_row(v, p->samples.items[i], &row))
            return false;
        p->nodes.items[row].hits++;
        if (v->seconds)
            v->seconds[row] += times->items[i] * MICROSECOND;
    }
    return true;
}

/* Ticks go with the hit counts, so they only say how a node's cost is shared out. V8 gives no line for a call. */
static bool add_lines(struct v8 *v, double interval)
{
    const struct pg_v8_profile *p = v->p;
    struct pg_builder *b = v->j->r->out;
    double *sums = PG_NEW(v->j->r->scratch, double, p->nodes.count);
    if (!sums)
        return pg_fail_memory(b->err);
    for (size_t i = 0; i < p->ticks.count; i++)
        sums[p->ticks.items[i].row] += p->ticks.items[i].count;
    for (size_t i = 0; i < p->ticks.count; i++) {
        struct pg_v8_ticks ticks = p->ticks.items[i];
        double hits = p->nodes.items[ticks.row].hits, share = ticks.count / sums[ticks.row];
        double seconds = v->seconds ? v->seconds[ticks.row] : hits * interval;
        uint32_t node = hits > 0 ? pg_json_stacks_node(&v->stacks, ticks.row) : PG_ROOT;
        if (node == PG_ROOT)
            continue;
        uint32_t site = pg_builder_line(b, b->tree.nodes.items[node].symbol, (uint32_t)ticks.line);
        if (!pg_builder_add_site(b, site, pg_builder_metric(b, PG_METRIC_SAMPLES(1)),
                                 (struct pg_site_cost){.self = share * hits}) ||
            (!isnan(seconds) && !pg_builder_add_site(b, site, pg_builder_metric(b, PG_METRIC_TIME(PG_NOISE_SAMPLED, 0)),
                                                     (struct pg_site_cost){.self = share * seconds})))
            return false;
    }
    return true;
}

static bool add_samples(struct v8 *v, struct pg_json_samples *samples)
{
    const struct pg_v8_profile *p = v->p;
    double hits = 0, duration = moment(p, p->end - p->start) * MICROSECOND;
    for (size_t row = 0; row < p->nodes.count; row++)
        hits += p->nodes.items[row].hits;
    double interval = duration > 0 ? duration / hits : NAN;
    for (uint32_t row = 0; row < p->nodes.count; row++) {
        double count = p->nodes.items[row].hits, seconds = v->seconds ? v->seconds[row] : count * interval;
        if (count != 0 &&
            !pg_json_samples_add(samples, v->j->r->out, pg_json_stacks_node(&v->stacks, row), count, seconds))
            return false;
    }
    if (p->ticks.count > 0 && !add_lines(v, interval))
        return false;
    return hits != 0 || pg_json_samples_add(samples, v->j->r->out, PG_ROOT, 0, 0);
}

/* V8 forgets a sample when its object is collected. */
static bool add_heap(struct v8 *v)
{
    const struct pg_v8_profile *p = v->p;
    struct pg_builder *b = v->j->r->out;
    uint32_t metric = pg_builder_metric(b, PG_METRIC_IN_USE);
    if (metric == PG_NONE)
        return false;
    for (uint32_t row = 0; row < p->nodes.count; row++) {
        double bytes = p->nodes.items[row].bytes;
        if (bytes == 0 || isnan(bytes))
            continue;
        if (!pg_builder_add(b, pg_json_stacks_node(&v->stacks, row), metric, bytes))
            return false;
        if (p->samples.count > 0)
            b->metrics.items[metric].quantum += bytes / (double)p->samples.count;
    }
    return true;
}

bool pg_v8_add(struct pg_json_reader *j, struct pg_v8_profile *profile, struct pg_json_samples *samples)
{
    struct v8 v = {.j = j, .p = profile};
    v.stacks = (struct pg_json_stacks){j, profile->nodes.count, &v, .caller = caller_of, .descend = descend};
    if (profile->nested && !isnan(profile->nodes.items[0].bytes))
        return add_heap(&v);
    return link_nodes(&v) && count_samples(&v) && add_samples(&v, samples);
}

static enum pg_match cpuprofile_probe(struct pg_str head)
{
    enum pg_json_format format = pg_json_detect(head);
    return format == PG_JSON_CPUPROFILE || format == PG_JSON_HEAP_SNAPSHOT ? PG_MATCH_CERTAIN : PG_MATCH_NO;
}

static bool cpuprofile_read(struct pg_reading *r)
{
    if (pg_json_detect(pg_input_window(r->in)) == PG_JSON_HEAP_SNAPSHOT)
        return pg_reading_fail(r, "record with node --heap-prof, or with allocation sampling in DevTools",
                               "this is a V8 heap snapshot, which holds objects and not stacks");
    struct pg_json_reader j = {.r = r};
    struct pg_v8_profile profile = {0};
    struct pg_json_samples samples = {0};
    if (!pg_json_parse(&j, r->in, PG_JSON_FIELDS({.kind = PG_JSON_OBJECT, .inside = pg_v8_fields}), &profile))
        return false;
    if (!profile.listed && !profile.nested)
        return pg_reading_fail(r, "check that the file is a V8 profile", "the JSON has no \"nodes\"");
    return pg_v8_add(&j, &profile, &samples);
}

const struct pg_reader pg_reader_cpuprofile = {
    .name = "cpuprofile", .probe = cpuprofile_probe, .read = cpuprofile_read};
