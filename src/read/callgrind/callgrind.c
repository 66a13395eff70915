/* The callgrind format, as Valgrind's callgrind and cachegrind, Xdebug and Python's lsprof converters write it.
 *
 * Header lines are `key: value`, lines such as `fn=NAME` say whose costs follow, and the cost line after `calls=` is
 * the inclusive cost of a call. The parts of a file add up; the runs of an appending Xdebug stay apart. */
#include "read/callgrind/costs.h"
#include "read/callgrind/names.h"
#include "read/common/id_table.h"
#include "read/common/table_text.h"

#include <math.h>

enum kind { OBJECT, SOURCE, FUNCTION, KINDS };
enum writer { OTHER, CALLGRIND, CACHEGRIND, XDEBUG };

/* Ids in graph.strings. */
struct place {
    uint32_t object, file, name;
};

/* One run. */
struct callgrind {
    struct pg_reading *r;
    struct pg_builder *out;
    struct pg_callgrind_graph graph;
    struct pg_table table;
    enum writer writer;
    struct pg_id_table short_names[KINDS];
    struct pg_id_table nested_names; /* f'2, by the string of f */
    struct pg_id_table first_pieces; /* by name; piece_ids has the later ones */
    struct pg_idmap site_ids, piece_ids, call_ids;

    /* The part being read. */
    struct pg_callgrind_columns columns;
    uint32_t metric_of[PG_MAX_METRICS]; /* per column */
    double sums[PG_MAX_METRICS];        /* per column */
    bool closed;                        /* its last line has come */
    bool costs_due;                     /* a place or a further part was named, and no figures have followed */

    struct place here;
    uint32_t inlined_file; /* of the lines being read */
    bool has_files;        /* fl= has been seen; lsprof writes fi= in its place */
    bool entering;         /* fn= came last; if another follows, it only defined a short name */
    uint32_t piece;        /* PG_NONE outside a function */
    struct place callee;   /* PG_NONE where the next call has not said */
    uint32_t last_callee;  /* a piece, for a call that names none */
    uint32_t call;         /* whose cost line is due, or PG_NONE */
    struct pg_callgrind_numbers numbers;
};

static const struct place NOWHERE = {PG_NONE, PG_NONE, PG_NONE};
static const uint32_t LOST_CALL = PG_NONE - 1; /* its line was skipped, and its cost is no self cost */
static const char NEW_RUN[] = "==== NEW PROFILING FILE";

static enum pg_match callgrind_probe(struct pg_str head)
{
    bool events = false;
    for (struct pg_str line; pg_str_take_line(&head, &line);) {
        line = pg_str_trim(line);
        events |= pg_str_starts(line, "events:");
        if (pg_str_is(line, "# callgrind format") || pg_str_starts(line, "creator: callgrind") ||
            pg_str_starts(line, "creator: xdebug") || pg_str_starts(line, "desc: I1 cache") ||
            (events && pg_str_starts(line, "fn=")))
            return PG_MATCH_CERTAIN;
    }
    return PG_MATCH_NO;
}

static bool stray(struct callgrind *c, struct pg_str line, bool row_like)
{
    return pg_table_stray(&c->table, c->r, line, row_like && !c->closed);
}

/* Finds the id for `key`, which is `next` if the key is new. */
static bool number_key(struct callgrind *c, struct pg_idmap *ids, uint64_t key, size_t next, uint32_t *id)
{
    *id = pg_idmap_get(ids, key);
    if (*id != PG_NONE)
        return true;
    *id = (uint32_t)next;
    return pg_idmap_put(c->r->scratch, ids, key, *id);
}

/* Few names occur in more than one file or object. */
static bool number_piece(struct callgrind *c, struct place place, uint32_t *piece)
{
    *piece = pg_id_table_get(&c->first_pieces, place.name);
    if (*piece == PG_NONE) {
        *piece = (uint32_t)c->graph.pieces.count;
        return pg_id_table_put(c->r->scratch, &c->first_pieces, place.name, *piece);
    }
    const struct pg_callgrind_piece *first = &c->graph.pieces.items[*piece];
    uint32_t site;
    return (first->file == place.file && first->object == place.object) ||
           (number_key(c, &c->site_ids, pg_pair_key(place.object, place.file), c->site_ids.count, &site) &&
            number_key(c, &c->piece_ids, pg_pair_key(site, place.name), c->graph.pieces.count, piece));
}

static bool find_piece(struct callgrind *c, struct place place, uint32_t *piece)
{
    struct pg_callgrind_piece fresh = {.name = place.name, .file = place.file, .object = place.object};
    return (number_piece(c, place, piece) &&
            (*piece < c->graph.pieces.count || PG_PUSH(c->r->scratch, &c->graph.pieces, fresh))) ||
           pg_fail_memory(c->r->err);
}

/* Removes the "(7)" that `text` starts with. */
static bool cut_number(struct pg_str *text, uint64_t *number)
{
    struct pg_str rest = *text;
    if (!pg_str_cut_prefix(&rest, "(") || pg_str_find_char(rest, ')') == PG_NOT_FOUND ||
        !pg_parse_u64(pg_str_take_until(&rest, ')'), number))
        return false;
    *text = rest;
    return true;
}

/* --compress-mangled writes a function in its context as `(7)'2'(5)'(3)`, for `f'2'caller'caller`. The callers do not
 * matter. *string is PG_NONE if `text` is no such thing. */
static bool expand_context(struct callgrind *c, struct pg_str text, uint32_t *string)
{
    uint64_t number;
    bool compressed = cut_number(&text, &number) && (text.len == 0 || pg_str_cut_prefix(&text, "'"));
    uint32_t name = *string = compressed ? pg_id_table_get(&c->short_names[FUNCTION], number) : PG_NONE;
    if (name == PG_NONE || text.len == 0 || !pg_is_digit(text.ptr[0]))
        return true;
    if ((*string = pg_id_table_get(&c->nested_names, name)) != PG_NONE)
        return true;
    const char *nested = pg_arena_printf(c->r->scratch, "%s'2", c->graph.strings.list.items[name].ptr);
    *string = nested ? pg_strings_intern(c->r->scratch, &c->graph.strings, pg_str_of(nested)) : PG_NONE;
    return *string != PG_NONE && pg_id_table_put(c->r->scratch, &c->nested_names, name, *string);
}

/* `(7) name` defines a short name and `(7)` uses it. *string is PG_NONE for one that was never defined. */
static bool read_name(struct callgrind *c, enum kind kind, struct pg_str text, uint32_t *string)
{
    uint64_t number;
    text = pg_str_trim_left(text);
    bool numbered = cut_number(&text, &number);
    if (numbered && text.len == 0) {
        *string = pg_id_table_get(&c->short_names[kind], number);
        return true;
    }
    text = pg_str_trim_left(text);
    *string = PG_NONE;
    if (kind == FUNCTION && numbered && !expand_context(c, text, string))
        return pg_fail_memory(c->r->err);
    if (*string == PG_NONE)
        *string = pg_strings_intern(c->r->scratch, &c->graph.strings, text);
    return (*string != PG_NONE &&
            (!numbered || pg_id_table_put(c->r->scratch, &c->short_names[kind], number, *string))) ||
           pg_fail_memory(c->r->err);
}

static bool enter_function(struct callgrind *c)
{
    if (!c->has_files)
        c->here.file = c->inlined_file;
    c->entering = false;
    c->last_callee = PG_NONE;
    if (!find_piece(c, c->here, &c->piece))
        return false;
    c->graph.pieces.items[c->piece].defined = true;
    return true;
}

static bool find_callee(struct callgrind *c)
{
    struct place callee = c->callee;
    c->callee = NOWHERE;
    if (callee.object == PG_NONE)
        callee.object = c->here.object;
    if (callee.file == PG_NONE)
        callee.file = c->inlined_file;
    return callee.name == PG_NONE || find_piece(c, callee, &c->last_callee);
}

static bool read_call(struct callgrind *c, struct pg_str line, struct pg_str text)
{
    static const struct pg_callgrind_columns one_count = {.events = 1};
    if (!find_callee(c))
        return false;
    if (c->piece == PG_NONE || c->last_callee == PG_NONE ||
        !pg_callgrind_parse_costs(pg_str_take_word(&text), &one_count, &c->numbers) || c->numbers.count == 0) {
        c->call = LOST_CALL;
        return stray(c, line, true);
    }
    struct pg_callgrind_call fresh = {c->piece, c->last_callee, 0};
    if (!number_key(c, &c->call_ids, pg_pair_key(fresh.caller, fresh.callee), c->graph.calls.count, &c->call) ||
        (c->call == c->graph.calls.count && !PG_PUSH(c->r->scratch, &c->graph.calls, fresh)))
        return pg_fail_memory(c->r->err);
    c->graph.calls.items[c->call].count += c->numbers.costs[0];
    return true;
}

/* Where the name on a `key=` line belongs. NULL if the key takes no name. Jumps only define short names. */
static uint32_t *slot_for(struct callgrind *c, struct pg_str key, uint32_t *unused, enum kind *kind)
{
    const struct {
        const char *key;
        enum kind kind;
        uint32_t *slot;
    } keys[] = {
        {"fn", FUNCTION, &c->here.name},  {"cfn", FUNCTION, &c->callee.name}, {"fl", SOURCE, &c->here.file},
        {"cfl", SOURCE, &c->callee.file}, {"cfi", SOURCE, &c->callee.file},   {"fi", SOURCE, &c->inlined_file},
        {"fe", SOURCE, &c->inlined_file}, {"ob", OBJECT, &c->here.object},    {"cob", OBJECT, &c->callee.object},
        {"jfi", SOURCE, unused},          {"jfn", FUNCTION, unused},          {"frfn", FUNCTION, unused}};
    for (size_t i = 0; i < PG_COUNT(keys); i++) {
        if (pg_str_is(key, keys[i].key)) {
            *kind = keys[i].kind;
            return keys[i].slot;
        }
    }
    return NULL;
}

static bool read_assignment(struct callgrind *c, struct pg_str line, struct pg_str key, struct pg_str text)
{
    if (pg_str_is(key, "calls"))
        return pg_table_row(&c->table, c->r) && read_call(c, line, text);
    if (pg_str_is(key, "jump") || pg_str_is(key, "jcnd") || pg_str_is(key, "rec") || pg_str_is(key, "bb") ||
        pg_str_is(key, "ln"))
        return true;
    enum kind kind;
    uint32_t unused, string, *slot = slot_for(c, key, &unused, &kind);
    if (!slot)
        return stray(c, line, false);
    if (!pg_table_row(&c->table, c->r) || !read_name(c, kind, text, &string))
        return false;
    if (string == PG_NONE && kind == OBJECT) /* callgrind 0.10 leaves some without a name */
        string = 0;
    if (string == PG_NONE) {
        c->table.damaged = true;
        string = 0;
        if (!pg_reading_malformed(c->r, "give the file from its start, or use --lenient",
                                  "\"%.*s\" uses a number that no earlier line gave a name", PG_QUOTE(line)))
            return false;
    }
    *slot = string;
    if (slot == &c->here.file) {
        c->has_files = true;
        c->inlined_file = string;
    }
    c->entering = slot == &c->here.name;
    return true;
}

static bool add_cost(struct callgrind *c, struct pg_column *column, uint32_t index, double cost)
{
    if (!PG_RESERVE(c->r->scratch, column, (size_t)index + 1))
        return pg_fail_memory(c->r->err);
    while (column->count <= index)
        column->items[column->count++] = 0;
    column->items[index] += cost;
    return true;
}

static bool add_to_line(struct callgrind *c, uint32_t call)
{
    struct pg_callgrind_graph *graph = &c->graph;
    struct pg_callgrind_line line = {c->piece, c->inlined_file, (uint32_t)c->numbers.line,
                                     call == PG_NONE ? PG_NONE : graph->calls.items[call].callee};
    bool goes_on =
        graph->lines.count > 0 && memcmp(&graph->lines.items[graph->lines.count - 1], &line, sizeof line) == 0;
    if (!goes_on && !PG_PUSH(c->r->scratch, &graph->lines, line))
        return pg_fail_memory(c->r->err);
    for (size_t i = 0; i < c->numbers.count; i++)
        if (c->numbers.costs[i] > 0 &&
            !add_cost(c, &graph->costs[c->metric_of[i]].line, (uint32_t)graph->lines.count - 1, c->numbers.costs[i]))
            return false;
    return true;
}

static bool read_costs(struct callgrind *c, struct pg_str line)
{
    uint32_t call = c->call;
    c->call = PG_NONE;
    if (call == LOST_CALL)
        return true;
    if (c->piece == PG_NONE || !pg_callgrind_parse_costs(line, &c->columns, &c->numbers))
        return stray(c, line, call != PG_NONE || pg_is_digit(line.ptr[0]));
    if (!pg_table_row(&c->table, c->r))
        return false;
    struct pg_callgrind_piece *piece = &c->graph.pieces.items[c->piece];
    if (c->inlined_file == piece->file && c->numbers.line > 0 && (piece->line == 0 || c->numbers.line < piece->line))
        piece->line = c->numbers.line;
    for (size_t i = 0; i < c->numbers.count; i++) {
        struct pg_callgrind_costs *costs = &c->graph.costs[c->metric_of[i]];
        double cost = c->numbers.costs[i];
        c->sums[i] += call == PG_NONE ? cost : 0;
        if (cost > 0 &&
            !(call == PG_NONE ? add_cost(c, &costs->self, c->piece, cost) : add_cost(c, &costs->call, call, cost)))
            return false;
    }
    return !c->r->options->lines || c->numbers.line == 0 || c->numbers.line > UINT32_MAX || add_to_line(c, call);
}

static bool check_closed(struct callgrind *c)
{
    return c->closed || c->writer == OTHER ||
           pg_reading_fail(c->r, PG_REMEDY_CUT_OFF, "the profile ends without its \"%s:\" line",
                           c->writer == CALLGRIND ? "totals" : "summary");
}

static bool read_events(struct callgrind *c, struct pg_str text)
{
    if (c->columns.events > 0 && !check_closed(c))
        return false;
    pg_table_begin(&c->table);
    c->closed = false;
    c->piece = PG_NONE;
    memset(c->sums, 0, sizeof c->sums);
    for (c->columns.events = 0; text.len > 0; c->columns.events++) {
        if (c->columns.events == PG_MAX_METRICS)
            return pg_reading_fail(c->r, "record fewer events", "more than %zu events", PG_MAX_METRICS);
        struct pg_str word = pg_str_take_word(&text);
        const char *event = pg_arena_strndup(c->r->scratch, word.ptr, word.len);
        if (!event)
            return pg_fail_memory(c->r->err);
        double scale;
        uint32_t metric = pg_builder_metric(c->out, pg_callgrind_metric(event, c->writer == XDEBUG, &scale));
        if (metric == PG_NONE)
            return false;
        c->metric_of[c->columns.events] = metric;
        c->graph.costs[metric].scale = scale;
    }
    return true;
}

static void read_positions(struct callgrind *c, struct pg_str text)
{
    c->columns.line_column = PG_NOT_FOUND;
    for (c->columns.positions = 0; text.len > 0; c->columns.positions++)
        if (pg_str_is(pg_str_take_word(&text), "line"))
            c->columns.line_column = c->columns.positions;
}

static bool read_totals(struct callgrind *c, struct pg_str text)
{
    const struct pg_callgrind_columns columns = {.events = c->columns.events};
    if (!pg_table_row(&c->table, c->r))
        return false;
    if (!pg_callgrind_parse_costs(text, &columns, &c->numbers))
        return pg_reading_fail(c->r, "restore the line", "cannot read the totals \"%.*s\"", PG_QUOTE(text));
    c->closed = true;
    c->costs_due = false;
    c->piece = PG_NONE;
    for (size_t i = 0; i < c->columns.events && !c->table.damaged; i++) {
        double total = i < c->numbers.count ? c->numbers.costs[i] : 0;
        if (fabs(total - c->sums[i]) > total * 1e-4) /* callgrind's own counters can be off by a few events */
            return pg_reading_fail(c->r, PG_REMEDY_CUT_OFF, "the costs of %s add up to %.0f, but this line says %.0f",
                                   c->out->metrics.items[c->metric_of[i]].name, c->sums[i], total);
    }
    return true;
}

/* Of a file that holds several parts, the first counts. */
static void note_part(struct pg_part *part, struct pg_str key, struct pg_str text)
{
    uint64_t *field = pg_str_is(key, "pid")      ? &part->process
                      : pg_str_is(key, "part")   ? &part->number
                      : pg_str_is(key, "thread") ? &part->thread
                                                 : NULL;
    if (field && *field == 0 && !pg_parse_u64(text, field))
        *field = 0;
    part->last |= pg_str_is(key, "desc") && pg_str_is(text, "Trigger: Program termination");
}

/* Cachegrind names no creator, and ends with a summary that is a sum. Xdebug's summary is not one, and its oldest
 * versions are known only by theirs. Unknown keys are allowed in a header, but not among the costs. */
static bool read_header(struct callgrind *c, struct pg_str line, struct pg_str key, struct pg_str text)
{
    if (c->writer == CALLGRIND)
        note_part(&c->r->part, key, text);
    if (pg_str_is(key, "events"))
        return read_events(c, text);
    if (pg_str_is(key, "totals") || (pg_str_is(key, "summary") && c->writer == CACHEGRIND))
        return c->columns.events == 0 || read_totals(c, text);
    if (pg_str_is(key, "summary"))
        c->closed |= c->writer == XDEBUG && c->piece != PG_NONE;
    else if (pg_str_is(key, "part"))
        c->costs_due = c->columns.events > 0;
    else if (pg_str_is(key, "positions"))
        read_positions(c, text);
    else if (pg_str_is(key, "creator"))
        c->writer = pg_str_starts(text, "callgrind") ? CALLGRIND : pg_str_starts(text, "xdebug") ? XDEBUG : OTHER;
    else if (pg_str_is(key, "version") && pg_str_is(text, "0.9.6"))
        c->writer = XDEBUG;
    else if (pg_str_is(key, "desc") && c->writer == OTHER && pg_str_starts(text, "I1 cache"))
        c->writer = CACHEGRIND;
    else if (c->piece != PG_NONE)
        return stray(c, line, false);
    return true;
}

static bool read_line(struct callgrind *c, struct pg_str line)
{
    char first = line.ptr[0];
    if (c->entering && !pg_str_starts(line, "fn=") && !enter_function(c))
        return false;
    if (c->closed && c->writer == CALLGRIND) /* the first lines of a further part */
        c->costs_due |= pg_str_is(line, "# callgrind format") || pg_str_starts(line, "version:");
    if (first == '#')
        return true;
    if (pg_is_digit(first) || first == '+' || first == '-' || first == '*') {
        c->costs_due = false;
        return c->columns.events == 0 || read_costs(c, line);
    }
    size_t length = 0;
    while (length < line.len && line.ptr[length] >= 'a' && line.ptr[length] <= 'z')
        length++;
    struct pg_str key = pg_str_slice(line, 0, length), text = pg_str_from(line, length);
    if (c->call != PG_NONE) {
        c->call = PG_NONE;
        c->table.damaged = true;
        if (!pg_reading_malformed(c->r, "restore the line, or use --lenient", "the cost of the call above is missing"))
            return false;
    }
    if (pg_str_cut_prefix(&text, ":"))
        return read_header(c, line, key, pg_str_trim_left(text));
    if (c->columns.events == 0)
        return true;
    if (!pg_str_cut_prefix(&text, "="))
        return stray(c, line, false);
    c->costs_due |= pg_str_is(key, "fn") || pg_str_is(key, "fl") || pg_str_is(key, "fi");
    return read_assignment(c, line, key, text);
}

static bool start_run(struct callgrind *c, struct pg_reading *r, struct pg_builder *out)
{
    *c = (struct callgrind){.r = r, .out = out, .columns.positions = 1, .callee = NOWHERE};
    c->piece = c->last_callee = c->call = PG_NONE;
    /* String 0 is empty, and stands for whatever is not named. */
    return out && (pg_strings_intern(r->scratch, &c->graph.strings, PG_STR("")) != PG_NONE || pg_fail_memory(r->err));
}

static bool finish_run(struct callgrind *c)
{
    if (c->columns.events == 0)
        return pg_reading_fail(c->r, PG_REMEDY_CUT_OFF, "no \"events:\" line says what the costs are");
    if (c->call != PG_NONE || c->callee.name != PG_NONE)
        return pg_reading_fail(c->r, PG_REMEDY_CUT_OFF, "the profile ends in the middle of a call");
    if (c->costs_due)
        return pg_reading_fail(c->r, PG_REMEDY_CUT_OFF, "the profile ends where costs should follow");
    c->graph.marks_recursion = c->writer == CALLGRIND;
    c->graph.splits_inlined = c->writer == CACHEGRIND;
    c->graph.native = c->writer == CALLGRIND || c->writer == CACHEGRIND ||
                      (c->writer == OTHER && strcmp(c->out->metrics.items[0].name, "Ir") == 0);
    return check_closed(c) && pg_callgrind_build(&c->graph, c->out, c->r->scratch);
}

static bool callgrind_read(struct pg_reading *r)
{
    struct callgrind c;
    bool ok = start_run(&c, r, r->out);
    for (struct pg_str line; ok && pg_reading_line(r, &line);) {
        line = pg_str_trim(line);
        if (pg_str_starts(line, NEW_RUN) && c.columns.events > 0)
            ok = finish_run(&c) && start_run(&c, r, pg_reading_add_run(r));
        else if (line.len > 0)
            ok = read_line(&c, line);
    }
    return ok && (c.closed || pg_reading_warn_if_unended(r)) && finish_run(&c);
}

const struct pg_reader pg_reader_callgrind = {.name = "callgrind", .probe = callgrind_probe, .read = callgrind_read};
