/* GHC's report as JSON (+RTS -pj): a list of cost centres, and a nested tree of their ticks, bytes and entries. */
#include "read/common/id_table.h"
#include "read/ghc/report.h"
#include "read/json/detect.h"
#include "read/json/stacks.h"

#include <math.h>

struct centre {
    double id;
    uint32_t label, module, source;
    uint32_t symbol; /* PG_NONE until it is first used */
};

struct node {
    double centre, ticks, bytes, entries;
    uint32_t parent;
};

struct report {
    struct pg_json_reader j;
    PG_VEC(struct centre) centres;
    PG_VEC(struct node) nodes;
    struct pg_id_table centre_rows;
    double tick_microseconds, capabilities;

    struct centre centre;
    struct node node;
    uint32_t row; /* of `node` */
};

static bool add_centre(struct pg_json_reader *j, void *base)
{
    struct report *g = base;
    struct centre centre = g->centre;
    centre.symbol = PG_NONE;
    g->centre = (struct centre){0};
    if (!pg_id_table_put(j->r->scratch, &g->centre_rows, pg_json_id(centre.id), (uint32_t)g->centres.count))
        return pg_fail_memory(j->r->err);
    return PG_JSON_PUSH(j, &g->centres, centre);
}

/* Makes `row` the node being read, putting away the one that was. */
static void turn_to(struct report *g, uint32_t row)
{
    if (g->row != PG_NONE)
        g->nodes.items[g->row] = g->node;
    if (row != PG_NONE)
        g->node = g->nodes.items[row];
    g->row = row;
}

static bool begin_node(struct pg_json_reader *j, void *base)
{
    struct report *g = base;
    if (!PG_JSON_PUSH(j, &g->nodes, (struct node){.parent = g->row}))
        return false;
    turn_to(g, (uint32_t)(g->nodes.count - 1));
    return true;
}

static bool end_node(struct pg_json_reader *j, void *base)
{
    (void)j;
    struct report *g = base;
    turn_to(g, g->node.parent);
    return true;
}

#define INTO(member) PG_JSON_INTO(struct report, member)

static const struct pg_json_field centre_fields[] = {
    {"id", INTO(centre.id), .required = true},
    {"label", INTO(centre.label), .required = true},
    {"module", INTO(centre.module)},
    {"src_loc", INTO(centre.source)},
    {0},
};

static const struct pg_json_field node_fields[] = {
    {"id", INTO(node.centre), .required = true},
    {"entries", INTO(node.entries), .required = true},
    {"alloc", INTO(node.bytes), .required = true},
    {"ticks", INTO(node.ticks), .required = true},
    {"children", PG_JSON_LIST_OF(node_fields, .begin = begin_node, .end = end_node)},
    {0},
};

static const struct pg_json_field report_fields[] = {
    {"cost_centres", PG_JSON_LIST_OF(centre_fields, .end = add_centre), .required = true},
    {"profile", PG_JSON_OBJECT, .inside = node_fields, .begin = begin_node, .end = end_node, .required = true},
    {"tick_interval", INTO(tick_microseconds), .required = true},
    {"initial_capabilities", INTO(capabilities)},
    {0},
};

static bool caller_of(void *context, uint32_t row, uint32_t *caller)
{
    const struct report *g = context;
    *caller = g->nodes.items[row].parent;
    return true;
}

static uint32_t descend(void *context, uint32_t node, uint32_t row)
{
    struct report *g = context;
    struct pg_builder *b = g->j.r->out;
    uint32_t found = pg_id_table_get(&g->centre_rows, pg_json_id(g->nodes.items[row].centre));
    if (found == PG_NONE) {
        (void)pg_json_damaged(&g->j, "cost centre %.15g is used but never defined", g->nodes.items[row].centre);
        return PG_NONE;
    }
    struct centre *centre = &g->centres.items[found];
    if (centre->symbol == PG_NONE) {
        centre->symbol = pg_builder_symbol(b, pg_json_text(&g->j, centre->label), pg_json_text(&g->j, centre->module));
        if (!pg_ghc_locate(b, centre->symbol, pg_json_text(&g->j, centre->source)))
            return PG_NONE;
    }
    return pg_builder_child(b, node, centre->symbol);
}

/* Each capability ticks by itself, and GHC's total time divides by their number. */
static bool add_nodes(struct report *g)
{
    struct pg_builder *b = g->j.r->out;
    double tick = g->tick_microseconds * 1e-6 / fmax(g->capabilities, 1);
    uint32_t time = pg_builder_metric(b, PG_METRIC_TIME(PG_NOISE_SAMPLED, tick));
    uint32_t bytes = pg_builder_metric(b, PG_METRIC_ALLOC(PG_NOISE_EXACT, 0));
    uint32_t calls = pg_builder_metric(b, PG_METRIC_CALLS);
    struct pg_json_stacks stacks = {&g->j, g->nodes.count, g, .caller = caller_of, .descend = descend};
    for (uint32_t row = 0; row < g->nodes.count; row++) {
        const struct node *n = &g->nodes.items[row];
        if (n->ticks == 0 && n->bytes == 0 && n->entries == 0) /* as the text report hides it */
            continue;
        uint32_t node = pg_json_stacks_node(&stacks, row);
        if (!pg_builder_add(b, node, time, n->ticks * tick) || !pg_builder_add(b, node, bytes, n->bytes) ||
            !pg_builder_add(b, node, calls, n->entries))
            return false;
    }
    return time != PG_NONE && bytes != PG_NONE && calls != PG_NONE;
}

/* GHC does not escape the program's name, so that line is not always JSON. */
static void skip_program_line(struct pg_json_reader *j, struct pg_input *in)
{
    struct pg_str window = pg_input_window(in), rest = pg_str_trim_left(window), line;
    if (!pg_str_take_line(&rest, &line) || !pg_str_is(pg_str_trim(line), "{") || !pg_str_take_line(&rest, &line) ||
        !pg_str_starts(line, "\"program\":") || !pg_str_starts(rest, "\"arguments\":"))
        return;
    size_t length = window.len - rest.len;
    for (size_t i = 0; i < length; i++)
        in->line += window.ptr[i] == '\n';
    pg_input_consume(in, length);
    j->opening = PG_STR("{");
}

static enum pg_match ghc_json_probe(struct pg_str head)
{
    return pg_json_detect(head) == PG_JSON_GHC ? PG_MATCH_CERTAIN : PG_MATCH_NO;
}

static bool ghc_json_read(struct pg_reading *r)
{
    struct report g = {.j.r = r, .row = PG_NONE};
    skip_program_line(&g.j, r->in);
    return pg_json_parse(&g.j, r->in, PG_JSON_FIELDS({.kind = PG_JSON_OBJECT, .inside = report_fields}), &g) &&
           add_nodes(&g);
}

const struct pg_reader pg_reader_ghc_json = {.name = "ghc-json", .probe = ghc_json_probe, .read = ghc_json_read};
