/* speedscope's own format: any number of profiles, of samples or of open and close events, over one table of frames.
 *
 * That table may come last, so stacks first go into a tree of frame indices. */
#include "base/bounds.h"
#include "read/json/detect.h"
#include "read/json/stacks.h"

#include <math.h>

enum quantity { TIME, SAMPLES, BYTES, QUANTITY_COUNT };

static const struct unit {
    const char *name;
    enum quantity quantity;
    double scale;
} units[] = {
    {"seconds", TIME, 1},        {"milliseconds", TIME, 1e-3}, {"microseconds", TIME, 1e-6},
    {"nanoseconds", TIME, 1e-9}, {"none", SAMPLES, 1},         {"bytes", BYTES, 1},
};

/* What all profiles of one quantity add up to. */
struct sum {
    struct pg_json_numbers self; /* per node of the tree of indices */
    bool given, evented;
    double total;
    size_t entries, repeats, typical; /* repeats: of an earlier stack; typical: of about the mean weight */
};

struct speedscope {
    struct pg_json_reader j;
    struct pg_tree tree;
    struct sum sums[QUANTITY_COUNT];
    PG_VEC(struct pg_json_frame) frames;
    struct pg_json_frame frame;
    uint32_t exporter;

    /* The profile being read. Events become leaves and weights too. */
    uint32_t type, unit, node;
    PG_VEC(uint32_t) leaves;
    struct pg_json_numbers weights;
    uint32_t event_type;
    double index, at, clock;
};

static bool add_frame(struct pg_json_reader *j, void *base)
{
    struct speedscope *s = base;
    struct pg_json_frame frame = s->frame;
    s->frame = (struct pg_json_frame){0};
    return PG_JSON_PUSH(j, &s->frames, frame);
}

static bool open_frame(struct pg_json_reader *j, void *base)
{
    struct speedscope *s = base;
    uint32_t index = pg_json_index(s->index, PG_NONE);
    if (index == PG_NONE)
        return pg_json_damaged(j, "%.15g is not the index of a frame", s->index);
    s->node = pg_tree_child(j->r->scratch, &s->tree, s->node, index);
    return s->node != PG_NONE || pg_tree_fail(&s->tree, j->r->err);
}

static bool end_sample(struct pg_json_reader *j, void *base)
{
    struct speedscope *s = base;
    uint32_t leaf = s->node;
    s->node = PG_ROOT;
    return PG_JSON_PUSH(j, &s->leaves, leaf);
}

static bool end_event(struct pg_json_reader *j, void *base)
{
    struct speedscope *s = base;
    if (s->at < s->clock)
        return pg_json_damaged(j, "an event at %.15g follows one at %.15g", s->at, s->clock);
    if (s->node != PG_ROOT && s->at > s->clock &&
        !(PG_JSON_PUSH(j, &s->leaves, s->node) && PG_JSON_PUSH(j, &s->weights, s->at - s->clock)))
        return false;
    s->clock = s->at;
    struct pg_str type = pg_json_text(j, s->event_type);
    if (pg_str_is(type, "O"))
        return open_frame(j, s);
    if (!pg_str_is(type, "C"))
        return pg_json_damaged(j, "an event has the type \"%.*s\", not O or C", PG_QUOTE(type));
    struct pg_node open = s->tree.nodes.items[s->node];
    if (s->node == PG_ROOT || open.symbol != s->index)
        return pg_json_damaged(j, "frame %.15g is closed, but is not the innermost open frame", s->index);
    s->node = open.parent;
    return true;
}

static bool add_weights(struct speedscope *s, struct sum *sum, double scale)
{
    while (sum->self.count < s->tree.nodes.count)
        if (!PG_JSON_PUSH(&s->j, &sum->self, 0))
            return false;
    double total = 0;
    for (size_t i = 0; i < s->weights.count; i++) {
        double weight = s->weights.items[i], *self = &sum->self.items[s->leaves.items[i]];
        if (!(weight >= 0))
            return pg_json_damaged(&s->j, "a weight is negative or null");
        sum->repeats += *self > 0;
        *self += weight * scale;
        total += weight;
    }
    for (size_t i = 0; i < s->weights.count; i++)
        sum->typical += fabs(s->weights.items[i] * (double)s->weights.count - total) < total / 2;
    sum->entries += s->weights.count;
    sum->total += total * scale;
    sum->given = true;
    return true;
}

static bool begin_profile(struct pg_json_reader *j, void *base)
{
    (void)j;
    struct speedscope *s = base;
    s->leaves.count = s->weights.count = 0;
    s->clock = -INFINITY;
    return true;
}

static bool end_profile(struct pg_json_reader *j, void *base)
{
    struct speedscope *s = base;
    struct pg_str type = pg_json_text(j, s->type), name = pg_json_text(j, s->unit);
    bool evented = pg_str_is(type, "evented");
    if (!evented && !pg_str_is(type, "sampled"))
        return pg_json_damaged(j, "a profile has the type \"%.*s\", not sampled or evented", PG_QUOTE(type));
    if (s->node != PG_ROOT)
        return pg_json_damaged(j, "frame %u is never closed", (unsigned)s->tree.nodes.items[s->node].symbol);
    if (s->leaves.count != s->weights.count)
        return pg_json_damaged(j, "a profile has %zu samples but %zu weights", s->leaves.count, s->weights.count);
    for (const struct unit *unit = units; unit < units + PG_COUNT(units); unit++) {
        if (pg_str_is(name, unit->name)) {
            s->sums[unit->quantity].evented |= evented;
            return add_weights(s, &s->sums[unit->quantity], unit->scale);
        }
    }
    return pg_fail(j->r->err, NULL, 0, "use seconds, milliseconds, microseconds, nanoseconds, bytes or none",
                   "\"%.*s\" is not a unit of speedscope", PG_QUOTE(name));
}

#define INTO(member) PG_JSON_INTO(struct speedscope, member)

static const struct pg_json_field frame_fields[] = {
    {"name", INTO(frame.name), .required = true},
    {"file", INTO(frame.file)},
    {"line", INTO(frame.line), .loose = true},
    {0},
};

static const struct pg_json_field event_fields[] = {
    {"type", INTO(event_type), .required = true},
    {"frame", INTO(index), .required = true},
    {"at", INTO(at), .required = true},
    {0},
};

static const struct pg_json_field profile_fields[] = {
    {"type", INTO(type), .required = true},
    {"unit", INTO(unit), .required = true},
    {"samples", PG_JSON_ARRAY_OF({PG_JSON_ARRAY_OF({INTO(index), .end = open_frame}), .end = end_sample})},
    {"weights", INTO(weights)},
    {"events", PG_JSON_LIST_OF(event_fields, .end = end_event)},
    {0},
};

static const struct pg_json_field file_fields[] = {
    {"shared", PG_JSON_OBJECT_OF({"frames", PG_JSON_LIST_OF(frame_fields, .end = add_frame)}), .required = true},
    {"profiles", PG_JSON_LIST_OF(profile_fields, .begin = begin_profile, .end = end_profile), .required = true},
    {"exporter", INTO(exporter), .loose = true},
    {0},
};

/* An entry may be one sample or the sum of many. It is taken for one where many entries weigh about the same and
 * stacks come again, which they would not if they had been summed. */
static double find_quantum(const struct speedscope *s, const struct sum *sum)
{
    enum { MANY = 20 };
    bool single = pg_str_starts(pg_json_text(&s->j, s->exporter), "py-spy") ||
                  (sum->entries >= MANY && sum->repeats * 4 >= sum->entries && sum->typical * 2 > sum->entries);
    return single && !sum->evented && sum->entries > 0 ? sum->total / (double)sum->entries : 0;
}

static struct pg_metric describe(const struct speedscope *s, enum quantity quantity)
{
    double quantum = find_quantum(s, &s->sums[quantity]);
    enum pg_noise noise = s->sums[quantity].evented ? PG_NOISE_MEASURED : PG_NOISE_SAMPLED;
    if (quantity == SAMPLES)
        return PG_METRIC_SAMPLES(quantum);
    return quantity == TIME ? PG_METRIC_TIME(noise, quantum) : PG_METRIC_ALLOC(noise, quantum);
}

/* Gives the profile's node for each node of the tree of indices. */
static bool name_nodes(struct speedscope *s, uint32_t *nodes)
{
    for (size_t i = 1; i < s->tree.nodes.count; i++) {
        uint32_t index = s->tree.nodes.items[i].symbol;
        if (index >= s->frames.count)
            return pg_json_damaged(&s->j, "frame %u is used, but there are %zu", (unsigned)index, s->frames.count);
        uint32_t symbol = pg_json_symbol(&s->j, s->frames.items[index], 0);
        nodes[i] = pg_builder_child(s->j.r->out, nodes[s->tree.nodes.items[i].parent], symbol);
        if (nodes[i] == PG_NONE)
            return false;
    }
    return true;
}

/* For most exporters a frame's line is where its function starts. */
static bool has_running_lines(const struct speedscope *s)
{
    struct pg_str exporter = pg_json_text(&s->j, s->exporter);
    return pg_str_starts(exporter, "py-spy") || pg_str_starts(exporter, "rbspy") || pg_str_contains(exporter, "ustin");
}

/* Gives the site for each node of the tree of indices. */
static uint32_t *find_sites(struct speedscope *s, const uint32_t *nodes)
{
    struct pg_builder *b = s->j.r->out;
    uint32_t *sites = PG_NEW(s->j.r->scratch, uint32_t, s->tree.nodes.count);
    if (!sites)
        (void)pg_fail_memory(b->err);
    for (size_t i = 1; sites && i < s->tree.nodes.count; i++) {
        uint32_t line = pg_json_index(s->frames.items[s->tree.nodes.items[i].symbol].line, PG_NONE);
        sites[i] = pg_builder_line(b, b->tree.nodes.items[nodes[i]].symbol, line == PG_NONE ? 0 : line);
        if (sites[i] == PG_NONE)
            return NULL;
    }
    return sites;
}

static bool add_to_lines(struct speedscope *s, const uint32_t *sites, uint32_t node, uint32_t metric, double value)
{
    uint32_t stack[PG_MAX_SITE_DEPTH];
    size_t depth = 0;
    for (; node != PG_ROOT && depth < PG_MAX_SITE_DEPTH; node = s->tree.nodes.items[node].parent)
        stack[depth++] = sites[node];
    return depth == 0 ||
           (pg_builder_enter_sites(s->j.r->out, stack, depth) && pg_builder_add_to_sites(s->j.r->out, metric, value));
}

static bool add_sums(struct speedscope *s, const uint32_t *nodes)
{
    struct pg_builder *b = s->j.r->out;
    const uint32_t *sites = NULL;
    if (s->j.r->options->lines && has_running_lines(s) && !(sites = find_sites(s, nodes)))
        return false;
    for (enum quantity quantity = TIME; quantity < QUANTITY_COUNT; quantity++) {
        const struct sum *sum = &s->sums[quantity];
        if (!sum->given)
            continue;
        uint32_t metric = pg_builder_metric(b, describe(s, quantity));
        for (uint32_t i = 0; i < sum->self.count; i++)
            if (!pg_builder_add(b, nodes[i], metric, sum->self.items[i]) ||
                (sites && sum->self.items[i] > 0 && !add_to_lines(s, sites, i, metric, sum->self.items[i])))
                return false;
    }
    return b->metrics.count > 0 || pg_builder_metric(b, describe(s, TIME)) != PG_NONE;
}

static enum pg_match speedscope_probe(struct pg_str head)
{
    return pg_json_detect(head) == PG_JSON_SPEEDSCOPE ? PG_MATCH_CERTAIN : PG_MATCH_NO;
}

static bool speedscope_read(struct pg_reading *r)
{
    struct speedscope s = {.j.r = r};
    if (!pg_tree_init(r->scratch, &s.tree))
        return pg_fail_memory(r->err);
    if (!pg_json_parse(&s.j, r->in, PG_JSON_FIELDS({.kind = PG_JSON_OBJECT, .inside = file_fields}), &s))
        return false;
    uint32_t *nodes = pg_tree_seal(r->scratch, &s.tree) ? PG_NEW(r->scratch, uint32_t, s.tree.nodes.count) : NULL;
    return nodes ? name_nodes(&s, nodes) && add_sums(&s, nodes) : pg_fail_memory(r->err);
}

const struct pg_reader pg_reader_speedscope = {
    .name = "speedscope", .probe = speedscope_probe, .read = speedscope_read};
