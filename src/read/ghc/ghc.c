/* GHC's text reports (+RTS -p, -P and -pa): the totals, a summary table and the cost-centre tree.
 *
 * A row is LABEL MODULE [SRC] NUMBERS. SRC may hold blanks and columns overflow, so words are taken from both ends. */
#include "read/common/table_text.h"
#include "read/ghc/report.h"

enum section { OUTSIDE, SUMMARY, TREE };

/* A row of the tree on the current path. */
struct open_row {
    size_t indent;
    double left[PG_GHC_COSTS]; /* the most that further children can inherit, in per cent */
};

struct ghc {
    struct pg_reading *r;
    struct pg_ghc_report report;
    struct pg_table table;
    enum section section;
    bool has_total[PG_GHC_COSTS];
    struct pg_strings centre_keys, modules;
    PG_VEC(char) key;
    PG_VEC(struct open_row) path;
};

struct names {
    struct pg_str label, module, source;
};

static bool is_heading(struct pg_str line)
{
    return pg_table_cut_words(&line, "COST CENTRE MODULE") && pg_str_contains(line, "%time");
}

static enum pg_match ghc_probe(struct pg_str head)
{
    for (struct pg_str line; pg_str_take_line(&head, &line);)
        if (is_heading(line) || pg_str_ends(pg_str_trim_right(line), "Profiling Report  (Final)") ||
            (pg_table_cut_words(&line, "total time =") && pg_str_contains(line, "ticks @")))
            return PG_MATCH_CERTAIN;
    return PG_MATCH_NO;
}

/* "1.59 secs (1588 ticks @ 1000 us, 1 processor)", or until 2011 "0.24 secs (12 ticks @ 20 ms)". The seconds are
 * too coarse to use; like them, a tick counts as the interval divided by the processors. */
static bool parse_time(struct pg_str text, struct pg_ghc_report *report)
{
    uint64_t ticks, interval, processors = 1;
    pg_str_take_until(&text, '(');
    if (!pg_parse_u64(pg_str_take_word(&text), &ticks) || !pg_table_cut_words(&text, "ticks @") ||
        !pg_parse_u64(pg_str_take_word(&text), &interval))
        return false;
    struct pg_str unit = pg_str_take_word(&text);
    if (!pg_str_cut_suffix(&unit, ")") &&
        !(pg_str_cut_suffix(&unit, ",") && pg_parse_u64(pg_str_take_word(&text), &processors)))
        return false;
    if (processors == 0 || (!pg_str_is(unit, "us") && !pg_str_is(unit, "ms")))
        return false;
    report->total[PG_GHC_TICKS] = (double)ticks;
    report->tick_seconds = (double)interval / (pg_str_is(unit, "us") ? 1e6 : 1e3) / (double)processors;
    return true;
}

/* "1,540,110,680 bytes" */
static bool parse_allocation(struct pg_str text, struct pg_ghc_report *report)
{
    struct pg_str number = pg_str_take_word(&text);
    double bytes = 0;
    for (size_t i = 0; i < number.len; i++)
        if (pg_is_digit(number.ptr[i]))
            bytes = bytes * 10 + (number.ptr[i] - '0');
        else if (number.ptr[i] != ',')
            return false;
    report->total[PG_GHC_BYTES] = bytes;
    return bytes < 0x1p64 && pg_table_cut_words(&text, "bytes");
}

static bool fail_second_report(struct ghc *g)
{
    return pg_reading_fail(g->r, "put each run in a file of its own, and name their folder",
                           "a second GHC report starts here");
}

static bool read_total(struct ghc *g, int cost, struct pg_str text)
{
    if (g->has_total[cost])
        return fail_second_report(g);
    g->has_total[cost] = true;
    return (cost == PG_GHC_TICKS ? parse_time : parse_allocation)(text, &g->report) ||
           pg_reading_fail(g->r, "restore the line as GHC wrote it", "cannot read the total \"%.*s\"",
                           PG_QUOTE(pg_str_trim(text)));
}

static bool read_heading(struct ghc *g, struct pg_str line)
{
    enum section section = pg_str_contains(line, "no.") ? TREE : SUMMARY;
    if (section <= g->section)
        return fail_second_report(g);
    if (!g->has_total[PG_GHC_TICKS] || !g->has_total[PG_GHC_BYTES])
        return pg_reading_fail(g->r, "include the top of the report",
                               "the lines \"total time\" and \"total alloc\" must come before this table");
    g->section = section;
    g->report.has_source = pg_str_contains(line, "SRC");
    g->report.has_counts = pg_str_contains(line, "ticks");
    pg_table_begin(&g->table);
    return true;
}

static bool take_count(struct pg_str *line, double *value)
{
    uint64_t count;
    if (!pg_parse_u64(pg_str_take_last_word(line), &count))
        return false;
    *value = (double)count;
    return true;
}

static bool take_percentages(struct pg_str *line, double percent[PG_GHC_COSTS])
{
    return pg_table_decimal(pg_str_take_last_word(line), &percent[PG_GHC_BYTES]) &&
           pg_table_decimal(pg_str_take_last_word(line), &percent[PG_GHC_TICKS]);
}

/* Before the SRC column, a number that filled its six places touched the longest module name. */
static bool take_number(const struct ghc *g, struct pg_str *line, uint64_t *number)
{
    enum { WIDTH = 6 };
    struct pg_str whole = pg_str_trim_right(*line), word = pg_str_take_last_word(line);
    if (pg_parse_u64(word, number))
        return true;
    if (g->report.has_source || word.len <= WIDTH)
        return false;
    *line = pg_str_slice(whole, 0, whole.len - WIDTH);
    return pg_parse_u64(pg_str_from(word, word.len - WIDTH), number);
}

/* "src/F.hs:5:1-64" or "<no location info>", or their first word. */
static bool is_source(struct pg_str word)
{
    return pg_str_starts(word, "<") || pg_str_contains(word, ":") || pg_str_contains(word, "/");
}

static bool parse_row(const struct ghc *g, struct pg_str line, struct names *names, struct pg_ghc_row *row)
{
    *row = (struct pg_ghc_row){.line = g->r->in->line, .indent = line.len - pg_str_trim_left(line).len};
    if (g->report.has_counts &&
        !(take_count(&line, &row->count[PG_GHC_BYTES]) && take_count(&line, &row->count[PG_GHC_TICKS])))
        return false;
    if ((g->section == TREE && !take_percentages(&line, row->inherited)) || !take_percentages(&line, row->self))
        return false;
    if (g->section == TREE && !(take_count(&line, &row->entries) && take_number(g, &line, &row->number)))
        return false;
    names->label = pg_str_take_word(&line);
    struct pg_str after_label = pg_str_trim(line);
    names->module = pg_str_take_word(&line);
    names->source = pg_str_trim(line);
    if (g->report.has_source && is_source(names->module)) /* {-# SCC "" #-} */
        *names = (struct names){PG_STR(""), names->label, after_label};
    return names->module.len > 0 && (g->report.has_source || names->source.len == 0);
}

static bool is_row_like(const struct ghc *g, struct pg_str line)
{
    double percent[PG_GHC_COSTS];
    struct pg_str rest = line;
    if (g->r->in->unterminated && g->table.strays == 0 && pg_str_starts(line, " "))
        return true;
    pg_str_take_word(&rest);
    return pg_strings_find(&g->modules, pg_str_take_word(&rest)) != PG_NONE || take_percentages(&line, percent);
}

static uint32_t intern_centre(struct ghc *g, const struct names *names)
{
    const struct pg_str parts[] = {names->label, names->module, names->source};
    g->key.count = 0;
    for (size_t i = 0; i < PG_COUNT(parts); i++) {
        if (!PG_RESERVE(g->r->scratch, &g->key, g->key.count + parts[i].len + 1))
            return PG_NONE;
        memcpy(g->key.items + g->key.count, parts[i].ptr, parts[i].len);
        g->key.count += parts[i].len;
        g->key.items[g->key.count++] = ' ';
    }
    return pg_strings_intern(g->r->scratch, &g->centre_keys, (struct pg_str){g->key.items, g->key.count});
}

static bool find_centre(struct ghc *g, const struct names *names, uint32_t *id)
{
    *id = intern_centre(g, names);
    if (*id == PG_NONE)
        return pg_fail_memory(g->r->err);
    if (*id < g->report.centres.count)
        return true;
    struct pg_ghc_centre centre = {.symbol = pg_builder_symbol(g->r->out, names->label, names->module)};
    if (!pg_ghc_locate(g->r->out, centre.symbol, names->source))
        return false;
    return (pg_strings_intern(g->r->scratch, &g->modules, names->module) != PG_NONE &&
            PG_PUSH(g->r->scratch, &g->report.centres, centre)) ||
           pg_fail_memory(g->r->err);
}

/* The indentation of a row without a label is lost among the blanks. It belongs below the deepest row that has enough
 * left to hold it. */
static bool place_row(struct ghc *g, struct pg_ghc_row *row, bool labelled)
{
    static const double HALF_STEP = 0.05;
    for (; g->path.count > 0; g->path.count--) {
        struct open_row *above = &g->path.items[g->path.count - 1];
        bool holds = true;
        for (int cost = 0; cost < PG_GHC_COSTS; cost++)
            holds &= row->inherited[cost] - HALF_STEP <= above->left[cost];
        if (labelled ? above->indent >= row->indent : !holds && g->path.count > 1)
            continue;
        row->indent = labelled ? row->indent : above->indent + 1;
        for (int cost = 0; cost < PG_GHC_COSTS; cost++)
            above->left[cost] -= row->inherited[cost] - HALF_STEP;
        break;
    }
    struct open_row open = {.indent = row->indent};
    for (int cost = 0; cost < PG_GHC_COSTS; cost++)
        open.left[cost] = row->inherited[cost] - row->self[cost] + 2 * HALF_STEP;
    return PG_PUSH(g->r->scratch, &g->path, open);
}

static bool read_row(struct ghc *g, struct pg_str line)
{
    struct names names;
    struct pg_ghc_row row;
    if (!parse_row(g, line, &names, &row))
        return pg_table_stray(&g->table, g->r, line, is_row_like(g, line));
    if (!pg_table_row(&g->table, g->r) || !find_centre(g, &names, &row.centre))
        return false;
    if (g->section == TREE)
        return (place_row(g, &row, names.label.len > 0) && PG_PUSH(g->r->scratch, &g->report.rows, row)) ||
               pg_fail_memory(g->r->err);
    struct pg_ghc_centre *centre = &g->report.centres.items[row.centre];
    centre->listings++;
    for (int cost = 0; cost < PG_GHC_COSTS; cost++)
        centre->percent[cost] += row.self[cost];
    return true;
}

static bool read_line(struct ghc *g, struct pg_str line)
{
    if (pg_table_cut_words(&line, "total time ="))
        return read_total(g, PG_GHC_TICKS, line);
    if (pg_table_cut_words(&line, "total alloc ="))
        return read_total(g, PG_GHC_BYTES, line);
    if (is_heading(line))
        return read_heading(g, line);
    return g->section == OUTSIDE || read_row(g, line);
}

static bool ghc_read(struct pg_reading *r)
{
    struct ghc g = {.r = r};
    for (struct pg_str line; pg_reading_line(r, &line);) {
        line = pg_str_trim_right(line);
        if (line.len > 0 && !read_line(&g, line))
            return false;
    }
    if (g.report.rows.count == 0)
        return pg_reading_fail(r, PG_REMEDY_CUT_OFF, "the report ends before its tree of cost centres");
    g.report.damaged = g.table.damaged;
    return pg_ghc_build(&g.report, r);
}

const struct pg_reader pg_reader_ghc = {.name = "ghc", .probe = ghc_probe, .read = ghc_read};
