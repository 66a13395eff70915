/* Without -P a report has only percentages, rounded to one decimal, and a sum of many rows can be far off. The
 * inherited and summary figures were rounded just once, so each row's figure moves towards them, but never out of
 * the interval that it stands for. */
#include "read/ghc/report.h"

#include "read/common/table_text.h"

#include <math.h>

static const double HALF_STEP = 0.05, NOISE = 1e-6;
static const char *const COST_NAMES[PG_GHC_COSTS] = {"time", "allocation"};

struct sum {
    double value;
    size_t terms;
};

struct build {
    const struct pg_ghc_report *report;
    const struct pg_ghc_row *rows;
    size_t count;
    struct pg_reading *r;
    uint32_t *parent;  /* per row; PG_NONE at the top */
    bool has_tree;     /* else `parent` means nothing */
    struct sum *sums;  /* scratch, per row or per centre */
    double *self;      /* per row, for the cost in hand */
    uint32_t *node_of; /* per row */
};

static struct sum *clear_sums(const struct build *b)
{
    return memset(b->sums, 0, (b->count + b->report->centres.count) * sizeof *b->sums);
}

static void add_term(struct sum *sum, double value)
{
    sum->value += value;
    sum->terms++;
}

/* The most that rounding can put between a sum and a figure for it. */
static double slack(struct sum sum)
{
    return HALF_STEP * (double)(sum.terms + 1) + NOISE;
}

/* A row's parent is the deepest row on the current path with less indentation, or with a smaller number. */
static void link_rows(const struct build *b, bool by_number)
{
    for (size_t i = 0; i < b->count; i++) {
        const struct pg_ghc_row *row = &b->rows[i];
        uint32_t above = i > 0 ? (uint32_t)(i - 1) : PG_NONE;
        while (above != PG_NONE &&
               (by_number ? b->rows[above].number >= row->number : b->rows[above].indent >= row->indent))
            above = b->parent[above];
        b->parent[i] = above;
    }
}

struct misfit {
    const struct pg_ghc_row *short_row; /* the last that inherits more than it and its children hold, or NULL */
    bool excess;                        /* some row inherits less */
};

static struct misfit find_misfit(const struct build *b)
{
    struct misfit misfit = {0};
    for (int cost = 0; cost < PG_GHC_COSTS; cost++) {
        struct sum *held = clear_sums(b);
        for (size_t i = b->count; i-- > 0;) {
            add_term(&held[i], b->rows[i].self[cost]);
            if (b->parent[i] != PG_NONE)
                add_term(&held[b->parent[i]], b->rows[i].inherited[cost]);
            double missing = b->rows[i].inherited[cost] - held[i].value;
            if (missing > slack(held[i]) && !misfit.short_row)
                misfit.short_row = &b->rows[i];
            misfit.excess |= -missing > slack(held[i]);
        }
    }
    return misfit;
}

/* Pasting removes indentation or squeezes it to one blank. Reports from before the SRC column list siblings by
 * falling number, which gives the tree back. An excess alone is no fault: a hidden row's children are printed. */
static bool find_tree(struct build *b)
{
    size_t least = SIZE_MAX, most = 0;
    for (size_t i = 0; i < b->count; i++) {
        least = b->rows[i].indent < least ? b->rows[i].indent : least;
        most = b->rows[i].indent > most ? b->rows[i].indent : most;
    }
    link_rows(b, false);
    struct misfit misfit = find_misfit(b);
    b->has_tree = b->count == 1 || most > least + 1 || (most > least && !misfit.excess);
    if (b->has_tree && misfit.short_row && !b->report->damaged)
        return pg_fail(b->r->err, b->r->in->name, misfit.short_row->line, PG_REMEDY_CUT_OFF,
                       "this row inherits more than the rows below it hold");
    if (!b->has_tree && !b->report->has_source) {
        link_rows(b, true);
        misfit = find_misfit(b);
        b->has_tree = !misfit.short_row && !misfit.excess;
    }
    return b->has_tree ||
           pg_builder_warn(b->r->out, "the tree has lost its indentation, so call paths and some inclusive values are "
                                      "unknown; use the .prof file as GHC wrote it");
}

static bool check_total(const struct build *b, int cost)
{
    struct sum percent = {0};
    double counted = 0, total = b->report->total[cost];
    for (size_t i = 0; i < b->count; i++) {
        add_term(&percent, b->rows[i].self[cost]);
        counted += b->rows[i].count[cost];
    }
    if (b->report->has_counts ? counted == total : total == 0 || fabs(percent.value - 100) <= slack(percent))
        return true;
    if (b->report->has_counts)
        return pg_reading_fail(b->r, PG_REMEDY_CUT_OFF, "the rows of the tree hold %.0f %s, but the total is %.0f",
                               counted, cost == PG_GHC_TICKS ? "ticks" : "bytes", total);
    return pg_reading_fail(b->r, PG_REMEDY_CUT_OFF, "the rows of the tree hold %.1f%% of the %s", percent.value,
                           COST_NAMES[cost]);
}

static bool check_summary(const struct build *b, int cost)
{
    struct sum *held = clear_sums(b);
    for (size_t i = 0; i < b->count; i++)
        add_term(&held[b->rows[i].centre], b->rows[i].self[cost]);
    for (size_t c = 0; c < b->report->centres.count; c++) {
        const struct pg_ghc_centre *centre = &b->report->centres.items[c];
        if (centre->percent[cost] - held[c].value > slack(held[c]) + HALF_STEP * centre->listings)
            return pg_reading_fail(b->r, PG_REMEDY_CUT_OFF, "the tree has less %s for \"%.80s\" than the summary",
                                   COST_NAMES[cost], b->r->out->symbols.items[centre->symbol].name);
    }
    return true;
}

/* How far a row's value can still move up or down. */
static double room(const struct build *b, size_t row, int cost, bool up)
{
    double printed = b->rows[row].self[cost];
    return fmax(0, up ? printed + HALF_STEP - b->self[row] : b->self[row] - fmax(0, printed - HALF_STEP));
}

static void follow_inherited(const struct build *b, int cost)
{
    struct sum *below = clear_sums(b);
    for (size_t i = b->count; i-- > 0;) {
        double gap = b->rows[i].inherited[cost] - below[i].value - b->self[i];
        if (fabs(gap) > HALF_STEP + NOISE)
            b->self[i] += copysign(fmin(fabs(gap) - HALF_STEP, room(b, i, cost, gap > 0)), gap);
        if (b->parent[i] != PG_NONE)
            below[b->parent[i]].value += below[i].value + b->self[i];
    }
}

static bool follow_summary(const struct build *b, int cost)
{
    struct fit {
        double gap, room;
    } *fits = PG_NEW(b->r->scratch, struct fit, b->report->centres.count);
    if (!fits)
        return pg_fail_memory(b->r->err);
    for (size_t c = 0; c < b->report->centres.count; c++)
        fits[c].gap = b->report->centres.items[c].percent[cost];
    for (size_t i = 0; i < b->count; i++)
        fits[b->rows[i].centre].gap -= b->self[i];
    for (size_t i = 0; i < b->count; i++)
        fits[b->rows[i].centre].room += room(b, i, cost, fits[b->rows[i].centre].gap > 0);
    for (size_t i = 0; i < b->count; i++) {
        struct fit fit = fits[b->rows[i].centre];
        /* A gap beyond all room is a namesake that the summary leaves out. */
        if (b->report->centres.items[b->rows[i].centre].listings > 0 && fabs(fit.gap) > NOISE &&
            fabs(fit.gap) <= fit.room + NOISE)
            b->self[i] = fmax(0, b->self[i] + fit.gap * room(b, i, cost, fit.gap > 0) / fit.room);
    }
    return true;
}

/* Sets `self` in ticks or bytes, and *lost to what no row accounts for. */
static bool find_self(const struct build *b, int cost, double *lost)
{
    double total = b->report->total[cost], held = 0;
    for (size_t i = 0; i < b->count; i++)
        b->self[i] = b->report->has_counts ? b->rows[i].count[cost] : b->rows[i].self[cost];
    if (!b->report->has_counts && b->has_tree)
        follow_inherited(b, cost);
    if (!b->report->has_counts && !follow_summary(b, cost))
        return false;
    for (size_t i = 0; i < b->count; i++)
        held += b->self[i];
    double scale = b->report->has_counts ? 1 : total / fmax(100, held);
    for (size_t i = 0; i < b->count; i++)
        b->self[i] *= scale;
    *lost = total - held * scale > total * NOISE ? total - held * scale : 0;
    return *lost <= total / 50 || b->report->has_counts ||
           pg_builder_warn(b->r->out, "rounding hides %.1f%% of the %s; record with +RTS -P for exact figures",
                           100 * *lost / total, COST_NAMES[cost]);
}

static uint32_t symbol_of(const struct build *b, size_t row)
{
    return b->report->centres.items[b->rows[row].centre].symbol;
}

static bool add_value(const struct build *b, size_t row, uint32_t metric, double value)
{
    return b->has_tree ? pg_builder_add(b->r->out, b->node_of[row], metric, value)
                       : pg_builder_add_self(b->r->out, symbol_of(b, row), metric, value);
}

/* Rows of one symbol may nest, so without a tree its inherited figure counts only if a single row has one. */
static bool add_lone_inherited(const struct build *b, int cost, uint32_t metric, double unit)
{
    struct sum *inherited = clear_sums(b);
    double *self = PG_NEW(b->r->scratch, double, b->report->centres.count);
    if (!self)
        return pg_fail_memory(b->r->err);
    for (size_t i = 0; i < b->count; i++) {
        self[symbol_of(b, i)] += b->self[i];
        if (b->rows[i].inherited[cost] > 0)
            add_term(&inherited[symbol_of(b, i)], fmin(b->rows[i].inherited[cost] / 100, 1) * b->report->total[cost]);
    }
    for (size_t c = 0; c < b->report->centres.count; c++) {
        uint32_t symbol = b->report->centres.items[c].symbol;
        if (inherited[symbol].terms > 1)
            continue;
        inherited[symbol].terms = SIZE_MAX; /* done, for the symbol's other centres */
        if (!pg_builder_add_inclusive(b->r->out, symbol, metric, fmax(self[symbol], inherited[symbol].value) * unit))
            return false;
    }
    return true;
}

static bool add_cost(const struct build *b, int cost, struct pg_metric kind, double unit)
{
    struct pg_builder *out = b->r->out;
    uint32_t metric = pg_builder_metric(out, kind);
    double lost;
    if (!find_self(b, cost, &lost))
        return false;
    for (size_t i = 0; i < b->count; i++)
        if (!add_value(b, i, metric, b->self[i] * unit))
            return false;
    if (b->has_tree)
        return pg_builder_add(out, PG_ROOT, metric, lost * unit);
    /* Figures for each function have no root, and the total must still be right. */
    return add_lone_inherited(b, cost, metric, unit) &&
           (lost == 0 ||
            pg_builder_add_self(out, pg_builder_symbol(out, PG_STR("[rounding]"), PG_STR("")), metric, lost * unit));
}

static bool add_rows(const struct build *b)
{
    const struct pg_ghc_report *report = b->report;
    for (size_t i = 0; b->has_tree && i < b->count; i++) {
        uint32_t above = b->parent[i] == PG_NONE ? PG_ROOT : b->node_of[b->parent[i]];
        b->node_of[i] = pg_builder_child(b->r->out, above, symbol_of(b, i));
    }
    double step = report->has_counts ? 0 : report->total[PG_GHC_BYTES] * 2 * HALF_STEP / 100;
    if (!add_cost(b, PG_GHC_TICKS, PG_METRIC_TIME(PG_NOISE_SAMPLED, report->tick_seconds), report->tick_seconds) ||
        !add_cost(b, PG_GHC_BYTES, PG_METRIC_ALLOC(PG_NOISE_EXACT, step), 1))
        return false;
    uint32_t calls = pg_builder_metric(b->r->out, PG_METRIC_CALLS);
    for (size_t i = 0; i < b->count; i++)
        if (!add_value(b, i, calls, b->rows[i].entries))
            return false;
    return true;
}

bool pg_ghc_build(const struct pg_ghc_report *report, struct pg_reading *r)
{
    struct build b = {.report = report, .rows = report->rows.items, .count = report->rows.count, .r = r};
    b.parent = PG_NEW(r->scratch, uint32_t, b.count);
    b.node_of = PG_NEW(r->scratch, uint32_t, b.count);
    b.self = PG_NEW(r->scratch, double, b.count);
    b.sums = PG_NEW(r->scratch, struct sum, b.count + report->centres.count);
    if (!b.parent || !b.node_of || !b.self || !b.sums)
        return pg_fail_memory(r->err);
    for (int cost = 0; cost < PG_GHC_COSTS && !report->damaged; cost++)
        if (!check_total(&b, cost) || !check_summary(&b, cost))
            return false;
    return find_tree(&b) && add_rows(&b);
}

bool pg_ghc_locate(struct pg_builder *b, uint32_t symbol, struct pg_str source)
{
    size_t colon = pg_str_find_last(source, ':');
    if (colon != PG_NOT_FOUND && !pg_str_ends(source, ")"))
        colon = pg_str_find_last(pg_str_slice(source, 0, colon), ':');
    if (colon == PG_NOT_FOUND)
        return symbol != PG_NONE;
    struct pg_str position = pg_str_from(source, colon + 1);
    uint64_t line;
    char separator = pg_str_cut_prefix(&position, "(") ? ',' : ':';
    if (!pg_parse_u64(pg_str_take_until(&position, separator), &line))
        line = 0;
    return pg_builder_locate(b, symbol, pg_str_slice(source, 0, colon), line);
}
