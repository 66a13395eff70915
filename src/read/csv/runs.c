#include "read/csv/runs.h"

#include "read/csv/heading.h"

#include <math.h>

/* Each run costs some kilobytes however little it holds. */
enum { MOST_RUNS = 10000 };

/* How far rounded cells may be from their total. */
static const double ROUNDING = 0.01;

/* An inclusive value on a path, from which its self value follows once all paths are known. */
struct claim {
    uint32_t node, metric;
    double value;
};

struct pg_csv_run {
    struct pg_builder *out;
    double sum; /* of the leading column */
    double largest;
    PG_VEC(struct claim) claims;
};

bool pg_csv_is_total_label(struct pg_str name)
{
    pg_str_cut_suffix(&name, ":");
    return pg_csv_heading_is(name, "total totals grandtotal subtotal sum overall all summe gesamt gesamtergebnis "
                                   "totale totaal somme suma");
}

/* The column that totals are checked in: the first of self values, if there is one. */
static size_t leading_column(const struct pg_csv_schema *s)
{
    size_t best = PG_NOT_FOUND;
    for (size_t i = 0; i < s->count; i++)
        if (s->columns[i].metric != PG_NONE &&
            (best == PG_NOT_FOUND || (s->columns[best].inclusive && !s->columns[i].inclusive)))
            best = i;
    return best;
}

static bool start_run(struct pg_csv_runs *c, struct pg_csv_run *run)
{
    const struct pg_builder *first = c->r->out;
    if (c->runs.count == 1) {
        run->out = c->r->out;
        return true;
    }
    if (c->runs.count > MOST_RUNS)
        return pg_reading_fail(c->r, "check that the run column holds runs", "more than %d runs", MOST_RUNS);
    run->out = pg_reading_add_run(c->r);
    if (!run->out)
        return false;
    run->out->default_metric = first->default_metric;
    for (size_t m = 0; m < first->metrics.count; m++)
        if (pg_builder_metric(run->out, first->metrics.items[m]) == PG_NONE)
            return false;
    return true;
}

static struct pg_csv_run *run_for(struct pg_csv_runs *c, struct pg_str label)
{
    uint32_t id = pg_strings_intern(c->r->scratch, &c->labels, label);
    if (id < c->runs.count)
        return &c->runs.items[id];
    if (id != PG_NONE && PG_PUSH(c->r->scratch, &c->runs, (struct pg_csv_run){0}))
        return start_run(c, &c->runs.items[id]) ? &c->runs.items[id] : NULL;
    (void)pg_fail_memory(c->r->err);
    return NULL;
}

/* Removes the first frame of `path` into `frame`, which has room for it. Before a semicolon backslashes come in
 * pairs, and one left over makes the semicolon part of the name. So does being inside a Rust type, `[T; N]`. */
static struct pg_str take_frame(struct pg_str *path, char *frame)
{
    size_t length = 0;
    while (path->len > 0) {
        struct pg_str piece = *path;
        piece.len = pg_str_take_until(path, ';').len;
        bool separated = piece.ptr + piece.len < path->ptr;
        size_t backslashes = 0;
        while (separated && backslashes < piece.len && piece.ptr[piece.len - 1 - backslashes] == '\\')
            backslashes++;
        memcpy(frame + length, piece.ptr, piece.len);
        length += piece.len - (backslashes + 1) / 2;
        struct pg_str rest = *path, next = pg_str_take_until(&rest, ';');
        size_t close = pg_str_find_char(next, ']');
        if (backslashes % 2 == 0 && !(pg_str_starts(next, " ") && close < pg_str_find_char(next, '[')))
            break;
        frame[length++] = ';';
    }
    struct pg_str name = {frame, length};
    while (pg_str_cut_prefix(&name, " ") || pg_str_cut_suffix(&name, " "))
        continue;
    return name;
}

/* The module cell is a path too, with a module for each frame. A lone module says nothing of the callers, and given
 * only to the last frame it would part a function from itself, so it is ignored. */
static uint32_t find_path(struct pg_csv_runs *c, struct pg_builder *b, const struct pg_csv_record *record)
{
    struct pg_str path = record->name, modules = record->module;
    if (!PG_RESERVE(c->r->scratch, &c->name, path.len + 1) || !PG_RESERVE(c->r->scratch, &c->module, modules.len + 1)) {
        (void)pg_fail_memory(c->r->err);
        return PG_NONE;
    }
    if (!c->schema->is_own && pg_str_find_char(modules, ';') == PG_NOT_FOUND)
        modules.len = 0;
    uint32_t node = PG_ROOT;
    while (path.len > 0 && node != PG_NONE) {
        struct pg_str name = take_frame(&path, c->name.items), module = take_frame(&modules, c->module.items);
        pg_quota_spend(c->r->scratch, PG_WORK_ITEM);
        node = pg_builder_child(b, node, pg_builder_symbol(b, name, module));
    }
    return node;
}

static bool has_self_column(const struct pg_csv_schema *s, uint32_t metric)
{
    for (size_t i = 0; i < s->count; i++)
        if (s->columns[i].metric == metric && !s->columns[i].inclusive)
            return true;
    return false;
}

static bool add_path(struct pg_csv_runs *c, struct pg_csv_run *run, const struct pg_csv_record *record)
{
    uint32_t node = find_path(c, run->out, record);
    for (size_t i = 0; node != PG_NONE && i < c->schema->count; i++) {
        const struct pg_csv_column *column = &c->schema->columns[i];
        if (isnan(record->values[i]) || (column->inclusive && has_self_column(c->schema, column->metric)))
            continue;
        struct claim claim = {node, column->metric, record->values[i]};
        if (!column->inclusive && !pg_builder_add(run->out, node, claim.metric, claim.value))
            return false;
        if (column->inclusive && !PG_PUSH(c->r->scratch, &run->claims, claim))
            return pg_fail_memory(c->r->err);
    }
    return node != PG_NONE;
}

static bool add_function(struct pg_csv_runs *c, struct pg_builder *b, const struct pg_csv_record *record)
{
    uint32_t symbol = pg_builder_symbol(b, record->name, record->module);
    if (!pg_builder_locate(b, symbol, record->file, record->source_line))
        return false;
    for (size_t i = 0; i < c->schema->count; i++) {
        const struct pg_csv_column *column = &c->schema->columns[i];
        if (!isnan(record->values[i]) && !(column->inclusive ? pg_builder_add_inclusive : pg_builder_add_self)(
                                             b, symbol, column->metric, record->values[i]))
            return false;
    }
    return true;
}

static bool has_values(const struct pg_csv_schema *s, const struct pg_csv_record *record)
{
    for (size_t i = 0; i < s->count; i++)
        if (!isnan(record->values[i]))
            return true;
    return false;
}

static bool add_record(struct pg_csv_runs *c, const struct pg_csv_record *record)
{
    struct pg_csv_run *run = run_for(c, record->run);
    if (!run)
        return false;
    if (record->name.len == 0 && !has_values(c->schema, record))
        return true;
    double value = record->values[leading_column(c->schema)];
    run->sum += isnan(value) ? 0 : value;
    run->largest = fmax(run->largest, value);
    return c->schema->has_paths ? add_path(c, run, record) : add_function(c, run->out, record);
}

static bool keep(struct pg_arena *arena, struct pg_str *text)
{
    text->ptr = pg_arena_strndup(arena, text->ptr, text->len);
    return text->ptr != NULL;
}

bool pg_csv_runs_add(struct pg_csv_runs *runs, const struct pg_csv_record *given)
{
    struct pg_csv_record filled = *given;
    const struct pg_csv_record *record = &filled;
    if (filled.run.len == 0 && runs->label.count > 0) { /* a merged cell has its text in its first row */
        filled.run = (struct pg_str){runs->label.items, runs->label.count};
    } else {
        if (!PG_RESERVE(runs->r->scratch, &runs->label, filled.run.len + 1))
            return pg_fail_memory(runs->r->err);
        memcpy(runs->label.items, filled.run.ptr, runs->label.count = filled.run.len);
    }
    if (runs->schema->is_own || (record->name.len > 0 && !pg_csv_is_total_label(record->name)))
        return add_record(runs, record);
    if (!has_values(runs->schema, record))
        return true;
    struct pg_arena *scratch = runs->r->scratch;
    struct pg_csv_record copy = *record;
    copy.values = PG_NEW(scratch, double, runs->schema->count);
    if (!copy.values || !keep(scratch, &copy.run) || !keep(scratch, &copy.name) || !keep(scratch, &copy.module) ||
        !keep(scratch, &copy.file) || !PG_PUSH(scratch, &runs->doubtful, copy))
        return pg_fail_memory(runs->r->err);
    memcpy(copy.values, record->values, runs->schema->count * sizeof *copy.values);
    return true;
}

enum verdict { FUNCTION, TOTAL, LIKELY_TOTAL };

/* A function may be called `sum` or `total`, so the figures decide. A table of only the top functions has a total
 * above their sum. `rows` are all the other rows that it could be the total of. */
static enum verdict judge(const struct pg_csv_schema *s, const struct pg_csv_record *record,
                          const struct pg_csv_run *rows)
{
    size_t lead = leading_column(s);
    double value = record->values[lead];
    if (rows->sum == 0)
        return FUNCTION;
    if (fabs(value - rows->sum) <= ROUNDING * rows->sum)
        return TOTAL;
    bool plain_word = pg_csv_heading_is(record->name, "sum all") && record->name.ptr[0] >= 'a';
    if (record->name.len == 0 || record->module.len > 0 || plain_word)
        return FUNCTION;
    bool covers = !(value < (s->columns[lead].inclusive ? rows->largest : rows->sum));
    return covers || pg_csv_heading_is(record->name, "subtotal grandtotal") ? LIKELY_TOTAL : FUNCTION;
}

static bool settle_doubtful(struct pg_csv_runs *c)
{
    struct pg_csv_run all = {0};
    for (size_t i = 0; i < c->runs.count; i++) {
        all.sum += c->runs.items[i].sum;
        all.largest = fmax(all.largest, c->runs.items[i].largest);
    }
    size_t functions = 0;
    bool warned = false;
    for (size_t i = 0; i < c->doubtful.count; i++) {
        const struct pg_csv_record *record = &c->doubtful.items[i];
        uint32_t run = pg_strings_find(&c->labels, record->run);
        enum verdict verdict = judge(c->schema, record, run == PG_NONE ? &all : &c->runs.items[run]);
        if (verdict != TOTAL && judge(c->schema, record, &all) == TOTAL)
            verdict = TOTAL;
        if (verdict == LIKELY_TOTAL && !warned &&
            !pg_builder_warn(c->r->out,
                             "line %zu, \"%.*s\", was left out as a total, though the other rows do not add up to it",
                             record->line, PG_QUOTE(record->name)))
            return false;
        warned |= verdict == LIKELY_TOTAL;
        if (verdict == FUNCTION)
            c->doubtful.items[functions++] = *record;
    }
    for (size_t i = 0; i < functions; i++) {
        c->r->in->line = c->doubtful.items[i].line;
        if (!add_record(c, &c->doubtful.items[i]))
            return false;
    }
    return true;
}

/* A path's self value is what its inclusive value leaves after those of the paths below it. */
static bool settle_claims(struct pg_csv_runs *c, const struct pg_csv_run *run, uint32_t metric)
{
    struct pg_builder *b = run->out;
    struct {
        double claimed, below;
    } *nodes = pg_arena_resize(c->r->scratch, NULL, b->tree.nodes.count, sizeof *nodes);
    if (!nodes)
        return pg_fail_memory(c->r->err);
    memset(nodes, 0, b->tree.nodes.count * sizeof *nodes);
    for (size_t i = 0; i < run->claims.count; i++)
        if (run->claims.items[i].metric == metric)
            nodes[run->claims.items[i].node].claimed += run->claims.items[i].value;
    for (uint32_t n = (uint32_t)b->tree.nodes.count; n-- > 0;) {
        double claimed = nodes[n].claimed, below = nodes[n].below;
        struct pg_node node = b->tree.nodes.items[n];
        if (claimed > 0 && claimed < below * (1 - ROUNDING))
            return pg_fail(c->r->err, c->r->in->name, 0, "if the column holds self values, put \"self\" in its header",
                           "the inclusive value of \"%.80s\" is less than that of its callees",
                           n == PG_ROOT ? "" : b->symbols.items[node.symbol].name);
        if (!pg_builder_add(b, n, metric, fmax(claimed - below, 0)))
            return false;
        if (n != PG_ROOT)
            nodes[node.parent].below += fmax(claimed, below);
    }
    pg_arena_free(c->r->scratch, nodes);
    return true;
}

bool pg_csv_runs_finish(struct pg_csv_runs *runs)
{
    if (!settle_doubtful(runs))
        return false;
    runs->r->in->line = 0;
    for (size_t i = 0; i < runs->runs.count; i++)
        for (uint32_t m = 0; runs->runs.items[i].claims.count > 0 && m < runs->r->out->metrics.count; m++)
            if (!settle_claims(runs, &runs->runs.items[i], m))
                return false;
    return true;
}
