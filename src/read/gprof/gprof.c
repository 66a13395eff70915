/* gprof's text report: a flat table, a call graph and an index by name, in GNU or BSD order, any of them missing.
 *
 * This file finds the tables among the prose and checks that they are whole. Titles and headings pass through
 * gettext, so a table is also known by what is never translated: the unit, and the shape of its rows. */
#include "read/common/id_table.h"
#include "read/common/table_text.h"
#include "read/gprof/report.h"
#include "read/gprof/rows.h"

#include <math.h>

/* Times are printed to two decimals. */
static const double HALF_STEP = 0.005;

enum section { OUTSIDE, FLAT, GRAPH, INDEX };

struct gprof {
    struct pg_reading *r;
    struct pg_gprof_report report;
    struct pg_table table;
    enum section section;
    bool seen[INDEX + 1];
    bool heading_due; /* a title has announced a table */

    double percent, percent_slack; /* of the flat rows so far */
    struct pg_gprof_row last_flat; /* its label is stale */
    bool no_time;                  /* the report says that none accumulated */
    bool flat_closed;              /* more of the report follows the flat table */

    double graph_total;          /* as its granularity line gives it */
    struct pg_id_table by_index; /* to report.graph */
    PG_VEC(uint32_t) promised;   /* callees that must have an entry */

    /* The entry being read. */
    enum { BETWEEN, CALLERS, CALLEES } part;
    uint32_t subject; /* PG_NONE for a cycle as a whole */
    size_t first_arc;
};

static bool is_raw_data(struct pg_str head)
{
    return pg_str_starts(head, "gmon") && head.len >= 8 && memchr(head.ptr + 4, '\0', 4);
}

static bool is_flat_heading(struct pg_str line)
{
    pg_str_take_word(&line);
    return pg_table_cut_words(&line, "seconds seconds") && pg_str_contains(line, "/");
}

static bool is_graph_heading(struct pg_str line)
{
    return pg_table_cut_words(&line, "index % time self") || pg_table_cut_words(&line, "index %time self");
}

static bool is_rule(struct pg_str line)
{
    return pg_str_starts(line, "----------") && pg_str_ends(line, "-");
}

static enum pg_match gprof_probe(struct pg_str head)
{
    if (is_raw_data(head))
        return PG_MATCH_CERTAIN;
    struct pg_gprof_row row;
    for (struct pg_str line; pg_str_take_line(&head, &line);) {
        line = pg_str_trim(line);
        if (is_flat_heading(line) || is_graph_heading(line) ||
            (pg_str_starts(line, "[1]") && pg_gprof_primary_row(line, &row)))
            return PG_MATCH_CERTAIN;
    }
    return PG_MATCH_NO;
}

static bool begin_section(struct gprof *g, enum section section)
{
    if (g->seen[section])
        return pg_reading_fail(g->r, "put each run in a file of its own, and name their folder",
                               "a second gprof report starts here");
    g->flat_closed = g->seen[FLAT];
    g->seen[section] = true;
    g->section = section;
    g->heading_due = false;
    pg_table_begin(&g->table);
    return true;
}

/* "granularity: each sample hit covers 2 byte(s) for 1.26% of 0.79 seconds". Both figures are rounded, so the usual
 * period is preferred wherever they allow it. */
static void read_granularity(struct gprof *g, struct pg_str line)
{
    const double usual = 0.01;
    double seconds, percent;
    g->heading_due = true;
    pg_str_take_last_word(&line);
    if (!pg_table_decimal(pg_str_take_last_word(&line), &seconds))
        return;
    if (!g->seen[GRAPH])
        g->graph_total = seconds;
    pg_str_take_last_word(&line);
    struct pg_str share = pg_str_take_last_word(&line);
    if (g->report.period > 0 || !pg_str_cut_suffix(&share, "%") || !pg_table_decimal(share, &percent))
        return;
    bool fits = (percent - HALF_STEP) * (seconds - HALF_STEP) <= 100 * usual &&
                (percent + HALF_STEP) * (seconds + HALF_STEP) >= 100 * usual;
    g->report.period = fits ? usual : percent * seconds / 100;
}

/* "Each sample counts as 0.01 seconds." */
static void read_period(struct gprof *g, struct pg_str line)
{
    double period;
    if (!g->seen[FLAT] && pg_str_cut_suffix(&line, " seconds.") &&
        pg_parse_double(pg_str_take_last_word(&line), &period) && period > 0)
        g->report.period = period;
}

static bool make_function(struct gprof *g, const struct pg_gprof_label *label, struct pg_gprof_function *f)
{
    g->report.per_line |= pg_gprof_place_of(label->name).per_line;
    *f = (struct pg_gprof_function){.file = PG_NONE, .cycle = label->cycle};
    f->name = pg_strings_intern(g->r->scratch, &g->report.names, label->name);
    return f->name != PG_NONE;
}

static bool add_flat_row(struct gprof *g, const struct pg_gprof_row *row)
{
    if (!pg_table_row(&g->table, g->r))
        return false;
    if (!g->table.damaged && fabs(row->cumulative - g->last_flat.cumulative - row->self) > 3.1 * HALF_STEP)
        return pg_reading_fail(g->r, "give gprof's output whole and in its own order",
                               "the cumulative time does not follow from the row before");
    g->last_flat = *row;
    g->percent += row->percent;
    if (row->self > 0) /* BSD layout, known by its indexes, prints one decimal */
        g->percent_slack += row->label.index > 0 ? 0.05 : 0.005;
    struct pg_gprof_function f;
    if (!make_function(g, &row->label, &f))
        return pg_fail_memory(g->r->err);
    f.self = row->self;
    f.calls = (double)row->calls;
    f.cycle = 0;
    return PG_PUSH(g->r->scratch, &g->report.flat, f) || pg_fail_memory(g->r->err);
}

/* PG_NONE on failure. */
static uint32_t graph_function(struct gprof *g, const struct pg_gprof_label *label)
{
    uint32_t id = pg_id_table_get(&g->by_index, label->index);
    if (id != PG_NONE)
        return id;
    struct pg_gprof_function f;
    id = (uint32_t)g->report.graph.count;
    if (make_function(g, label, &f) && PG_PUSH(g->r->scratch, &g->report.graph, f) &&
        pg_id_table_put(g->r->scratch, &g->by_index, label->index, id))
        return id;
    (void)pg_fail_memory(g->r->err);
    return PG_NONE;
}

static bool add_primary(struct gprof *g, const struct pg_gprof_row *row)
{
    if (g->part == CALLEES)
        return pg_reading_fail(g->r, "restore the line of dashes between them",
                               "two entries of the graph run together");
    g->part = CALLEES;
    g->subject = PG_NONE;
    if (pg_str_starts(row->label.name, "<cycle ")) {
        g->report.arcs.count = g->first_arc;
        return true;
    }
    g->subject = graph_function(g, &row->label);
    if (g->subject == PG_NONE)
        return false;
    struct pg_gprof_function *f = &g->report.graph.items[g->subject];
    if (f->has_entry)
        return pg_reading_fail(g->r, "put each run in a file of its own, and name their folder",
                               "\"%.*s\" has a second entry in the graph", PG_QUOTE(row->label.name));
    f->has_entry = true;
    f->self = row->self;
    f->children = row->children;
    f->calls = (double)row->calls;
    for (size_t i = g->first_arc; i < g->report.arcs.count; i++)
        g->report.arcs.items[i].callee = g->subject;
    return true;
}

/* An arc is printed in the entries of both its ends. It is taken from the callee's, if that has one. */
static bool add_arc(struct gprof *g, const struct pg_gprof_row *row)
{
    if (g->part == CALLEES && g->subject == PG_NONE)
        return true;
    uint32_t other = graph_function(g, &row->label);
    if (other == PG_NONE)
        return false;
    struct pg_gprof_arc arc = {other, PG_NONE, row->self + row->children, (double)row->calls};
    if (g->part != CALLEES) {
        g->part = CALLERS;
    } else if (row->label.listed) {
        return row->calls == 0 || PG_PUSH(g->r->scratch, &g->promised, other) || pg_fail_memory(g->r->err);
    } else {
        arc.caller = g->subject;
        arc.callee = other;
    }
    return PG_PUSH(g->r->scratch, &g->report.arcs, arc) || pg_fail_memory(g->r->err);
}

static bool end_entry(struct gprof *g)
{
    if (g->part == BETWEEN)
        return true;
    if (!pg_table_row(&g->table, g->r))
        return false;
    if (g->part == CALLERS) {
        if (!g->table.damaged)
            return pg_reading_fail(g->r, "give gprof's output whole", "this entry of the graph has only callers");
        g->report.arcs.count = g->first_arc;
    }
    g->part = BETWEEN;
    g->first_arc = g->report.arcs.count;
    return true;
}

static bool starts_like_row(struct pg_str line)
{
    double number;
    return pg_table_decimal(pg_str_take_word(&line), &number);
}

static bool read_graph_line(struct gprof *g, struct pg_str line)
{
    struct pg_gprof_row row;
    if (is_rule(line))
        return end_entry(g);
    if (pg_gprof_primary_row(line, &row))
        return pg_table_row(&g->table, g->r) && add_primary(g, &row);
    if (pg_gprof_arc_row(line, &row))
        return pg_table_row(&g->table, g->r) && add_arc(g, &row);
    if (g->part == BETWEEN && g->table.strays == 0 && pg_str_starts(line, "<") && pg_str_ends(line, ">")) {
        g->part = CALLERS; /* <spontaneous> */
        return true;
    }
    if (pg_table_cut_words(&line, "called/total")) /* the rest of the BSD heading */
        return true;
    bool indexed = line.len > 1 && line.ptr[0] == '[' && pg_is_digit(line.ptr[1]);
    return pg_table_stray(&g->table, g->r, line, g->part != BETWEEN || starts_like_row(line) || indexed);
}

/* The index writes a static function as `[3] mix (calc.c)`. */
static bool read_index_line(struct gprof *g, struct pg_str line)
{
    uint64_t index;
    for (struct pg_str text; pg_gprof_take_index_cell(&line, &index, &text);) {
        uint32_t id = pg_id_table_get(&g->by_index, index);
        if (id == PG_NONE)
            continue;
        struct pg_gprof_function *f = &g->report.graph.items[id];
        struct pg_str name = g->report.names.list.items[f->name];
        if (text.len < name.len || !pg_str_cut_prefix(&text, name.ptr) || !pg_str_cut_prefix(&text, " (") ||
            !pg_str_cut_suffix(&text, ")"))
            continue;
        f->file = pg_strings_intern(g->r->scratch, &g->report.names, text);
        if (f->file == PG_NONE)
            return pg_fail_memory(g->r->err);
    }
    return true;
}

/* For a graph whose heading is in another language. */
static bool opens_graph(struct pg_str line)
{
    struct pg_gprof_row row;
    return pg_gprof_primary_row(line, &row) || (!pg_gprof_flat_row(line, &row) && pg_gprof_arc_row(line, &row) &&
                                                row.label.listed && starts_like_row(line));
}

static bool read_line(struct gprof *g, struct pg_str line)
{
    struct pg_gprof_row row;
    struct pg_str rest = line;
    if (g->section == FLAT && pg_gprof_flat_row(line, &row))
        return add_flat_row(g, &row);
    if (is_flat_heading(line))
        return begin_section(g, FLAT);
    if (is_graph_heading(line))
        return begin_section(g, GRAPH);
    if (pg_table_cut_words(&rest, "Index by function name"))
        return begin_section(g, INDEX);
    if (!g->seen[GRAPH] && opens_graph(line) && !begin_section(g, GRAPH))
        return false;
    if (pg_str_starts(line, "granularity:"))
        read_granularity(g, line);
    g->heading_due |= !g->seen[FLAT] && pg_str_is_nocase(line, "flat profile:"); /* BSD puts prose in between */
    read_period(g, line);
    g->no_time |= pg_table_cut_words(&rest, "no time accumulated");
    switch (g->section) {
    case FLAT:
        g->flat_closed |= pg_table_cut_words(&rest, "% the percentage");
        return pg_table_stray(&g->table, g->r, line, starts_like_row(line));
    case GRAPH:
        return read_graph_line(g, line);
    case INDEX:
        return read_index_line(g, line);
    case OUTSIDE:
        break;
    }
    return true;
}

/* Samples that fall outside every function are in no row, so a table that is known to have ended may fall short. */
static bool check_flat(struct gprof *g)
{
    bool timed = g->last_flat.cumulative > 0, ended = g->flat_closed || (timed && g->last_flat.self == 0);
    if (!g->seen[FLAT] || g->table.damaged)
        return true;
    if (g->report.flat.count == 0 && !g->flat_closed && !g->no_time)
        return pg_reading_fail(g->r, PG_REMEDY_CUT_OFF, "the flat table has no rows");
    if (!timed || g->percent + g->percent_slack >= (ended ? 95 : 99.9))
        return true;
    if (ended)
        return pg_builder_warn(g->r->out, "the rows of the flat table cover only %.1f%% of the time", g->percent);
    return pg_reading_fail(g->r, PG_REMEDY_CUT_OFF, "the flat table ends at %.1f%% of the time", g->percent);
}

static bool check_graph(struct gprof *g)
{
    if (g->part != BETWEEN)
        return pg_reading_fail(g->r, PG_REMEDY_CUT_OFF, "the call graph ends in the middle of an entry");
    if (!g->seen[GRAPH] || g->seen[INDEX] || g->table.damaged)
        return true;
    for (size_t i = 0; i < g->promised.count; i++) {
        const struct pg_gprof_function *f = &g->report.graph.items[g->promised.items[i]];
        if (!f->has_entry)
            return pg_reading_fail(g->r, PG_REMEDY_CUT_OFF, "the call graph ends before the entry of \"%.*s\"",
                                   PG_QUOTE(g->report.names.list.items[f->name]));
    }
    double time = 0, slack = HALF_STEP;
    for (size_t i = 0; i < g->report.graph.count; i++) {
        time += g->report.graph.items[i].self;
        slack += g->report.graph.items[i].self > 0 ? HALF_STEP : 0;
    }
    return g->report.per_line || time + slack >= 0.99 * g->graph_total ||
           pg_reading_fail(g->r, PG_REMEDY_CUT_OFF, "the call graph ends at %.2f of %.2f seconds", time,
                           g->graph_total);
}

static bool check_whole(struct gprof *g)
{
    if (g->heading_due)
        return pg_reading_fail(g->r, PG_REMEDY_CUT_OFF, "the report ends before a table that it announces");
    if (!g->seen[FLAT] && !g->seen[GRAPH])
        return pg_reading_fail(g->r, "give the output of `gprof PROGRAM gmon.out`", "no table of gprof's was found");
    if (g->report.per_line && !g->seen[FLAT])
        return pg_fail(g->r->err, g->r->in->name, 0, "run gprof without -l, or without -q",
                       "a call graph by source line leaves out most of the time");
    return check_flat(g) && check_graph(g);
}

static bool gprof_read(struct pg_reading *r)
{
    if (is_raw_data(pg_input_window(r->in)))
        return pg_fail(r->err, r->in->name, 0,
                       "run `gprof -b PROGRAM gmon.out > profile.txt` with the program that wrote it, and give "
                       "profgate profile.txt",
                       "this is gprof's raw data, which holds addresses and no names");
    struct gprof g = {.r = r};
    for (struct pg_str line; pg_reading_line(r, &line);) {
        line = pg_str_trim(line);
        if (line.len > 0 && !read_line(&g, line))
            return false;
    }
    return check_whole(&g) && pg_gprof_build(&g.report, r);
}

const struct pg_reader pg_reader_gprof = {.name = "gprof", .probe = gprof_probe, .read = gprof_read};
