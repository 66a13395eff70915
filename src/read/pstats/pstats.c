/* Dumps of Python's cProfile and profile modules: one marshalled dictionary,
 *
 *   {(file, line, name): (primitive calls, calls, self seconds, cumulative seconds, {caller's key: edge})}
 *
 * where an edge is (calls, primitive calls, self seconds, cumulative seconds), or from `profile` only its calls.
 *
 * The sampling profiler of Python 3.15 adds the key ("__sampled__",). It counts samples where the others count calls,
 * and has an entry for each line that was seen running, so there the entries of one name and file are one function. */
#include "read/pstats/marshal.h"
#include "read/pstats/namesakes.h"
#include "read/reader.h"

#include <math.h>

/* A dump can name a string many times for five bytes each, so the usual bound would not keep reading linear. */
enum { MOST_NAME_BYTES = 4096 };

struct entry {
    uint32_t symbol;
    double self, cumulative;
    size_t first_call, call_count;
    double incoming; /* seconds over all of these calls, or `cumulative` if that is more */
};

struct call {
    uint32_t caller; /* another entry */
    double seconds;
};

struct pstats {
    struct pg_reading *r;
    uint32_t time, counts; /* calls or samples */
    bool sampled;
    PG_VEC(struct pg_pstats_function) functions;
    struct pg_idmap function_ids; /* by key_of */
    PG_VEC(struct entry) entries;
    PG_VEC(struct call) edges;
    struct pg_idmap entry_ids;
    PG_VEC(uint32_t) known_keys; /* the entry of each shared object, or PG_NONE */
    size_t edges_left;           /* dictionaries can be shared too */
    size_t negative;
};

static enum pg_match pstats_probe(struct pg_str head)
{
    if (head.len < 2 || (head.ptr[0] & 0x7F) != '{')
        return PG_MATCH_NO;
    bool empty = head.len == 2 && head.ptr[1] == '0';
    bool keyed = head.len > 2 && ((head.ptr[1] & 0x7F) == '(' || (head.ptr[1] & 0x7F) == ')') && head.ptr[2] == 3;
    return empty || keyed ? PG_MATCH_CERTAIN : PG_MATCH_NO;
}

static bool misshapen(struct pstats *p, const char *cause)
{
    return pg_reading_fail(p->r, "the file is damaged or not a pstats dump; record it again", "%s", cause);
}

/* A tuple of `count` items that starts with four numbers. */
static bool has_figures(const struct pg_marshal *object, size_t count)
{
    bool ok = object->kind == PG_MARSHAL_TUPLE && object->count == count;
    for (size_t i = 0; ok && i < 4; i++)
        ok = object->items[i].kind == PG_MARSHAL_NUMBER;
    return ok;
}

static bool is_sampled_mark(const struct pg_marshal *key)
{
    return key->kind == PG_MARSHAL_TUPLE && key->count == 1 && key->items[0].kind == PG_MARSHAL_TEXT &&
           pg_str_is((struct pg_str){key->items[0].text, key->items[0].count}, "__sampled__");
}

static bool parse_key(struct pstats *p, const struct pg_marshal *key, struct pg_pstats_function *f)
{
    if (key->kind != PG_MARSHAL_TUPLE || key->count != 3 || key->items[0].kind != PG_MARSHAL_TEXT ||
        key->items[1].kind != PG_MARSHAL_NUMBER || key->items[2].kind != PG_MARSHAL_TEXT)
        return misshapen(p, "a key is not a file, a line and a name");
    *f = (struct pg_pstats_function){.file = {key->items[0].text, key->items[0].count},
                                     .name = {key->items[2].text, key->items[2].count},
                                     .line = (uint32_t)fmin(fmax(key->items[1].number, 0), UINT32_MAX)};
    if (f->file.len > MOST_NAME_BYTES || f->name.len > MOST_NAME_BYTES)
        return pg_reading_fail(p->r, "shorten it and record again", "a name is longer than %d bytes", MOST_NAME_BYTES);
    if (pg_str_is(f->file, "~")) /* built in */
        f->file.len = 0;
    pg_quota_spend(p->r->scratch, (f->file.len + f->name.len) * PG_WORK_BYTE);
    return pg_quota_holds(p->r->scratch, p->r->err);
}

static uint64_t key_of(const struct pg_pstats_function *f)
{
    return pg_hash(f->name.ptr, f->name.len, pg_hash(f->file.ptr, f->file.len, f->line));
}

static bool is_class_body(struct pstats *p, const struct pg_marshal *value)
{
    struct pg_pstats_function caller;
    return has_figures(value, 5) && value->items[4].kind == PG_MARSHAL_DICT && value->items[4].count == 2 &&
           parse_key(p, &value->items[4].items[0], &caller) && pg_str_contains(caller.name, "__build_class__");
}

static bool list_functions(struct pstats *p, const struct pg_marshal *table)
{
    for (size_t i = 0; i < table->count; i += 2) {
        struct pg_pstats_function f;
        if (!parse_key(p, &table->items[i], &f))
            return false;
        f.is_class = is_class_body(p, &table->items[i + 1]);
        if (!pg_idmap_put(p->r->scratch, &p->function_ids, key_of(&f), (uint32_t)p->functions.count) ||
            !PG_PUSH(p->r->scratch, &p->functions, f))
            return pg_fail_memory(p->r->err);
    }
    return pg_pstats_part_namesakes(p->r->scratch, p->functions.items, p->functions.count) || pg_fail_memory(p->r->err);
}

static bool decode_key(struct pstats *p, const struct pg_marshal *key, uint32_t *id)
{
    struct pg_pstats_function f;
    if (!parse_key(p, key, &f))
        return false;
    uint32_t listed = pg_idmap_get(&p->function_ids, key_of(&f)), line = f.line;
    uint32_t symbol =
        pg_builder_symbol(p->r->out, listed == PG_NONE ? f.name : p->functions.items[listed].name, f.file);
    if (!pg_builder_locate(p->r->out, symbol, f.file, line))
        return false;
    *id = pg_idmap_get(&p->entry_ids, pg_pair_key(symbol, line));
    if (*id < p->entries.count)
        return true;
    *id = (uint32_t)p->entries.count;
    return (PG_PUSH(p->r->scratch, &p->entries, (struct entry){.symbol = symbol}) &&
            pg_idmap_put(p->r->scratch, &p->entry_ids, pg_pair_key(symbol, line), *id)) ||
           pg_fail_memory(p->r->err);
}

/* cProfile writes a function's key once, and refers to it for each call that the function makes. */
static bool find_entry(struct pstats *p, const struct pg_marshal *key, uint32_t *id)
{
    while (p->known_keys.count <= key->shared)
        if (!PG_PUSH(p->r->scratch, &p->known_keys, PG_NONE))
            return pg_fail_memory(p->r->err);
    uint32_t *known = &p->known_keys.items[key->shared];
    if ((key->shared == 0 || *known == PG_NONE) && !decode_key(p, key, known))
        return false;
    *id = *known;
    return true;
}

static bool add_call(struct pstats *p, uint32_t id, double all_calls, const struct pg_marshal *key,
                     const struct pg_marshal *edge)
{
    uint32_t caller;
    bool timed = has_figures(edge, 4);
    if (p->edges_left-- == 0 || (!timed && edge->kind != PG_MARSHAL_NUMBER))
        return misshapen(p, "the callers of a function make no sense");
    if (!find_entry(p, key, &caller))
        return false;
    struct entry *callee = &p->entries.items[id];
    uint32_t from = p->entries.items[caller].symbol;
    double calls = timed ? edge->items[0].number : edge->number;
    double seconds = timed ? fmax(edge->items[3].number, 0) : callee->cumulative * calls / fmax(all_calls, 1);
    if (!((p->sampled && from == callee->symbol) ||
          pg_builder_add_edge(p->r->out, from, callee->symbol, p->counts, calls)) ||
        ((timed || p->sampled) && from != callee->symbol &&
         !pg_builder_add_edge(p->r->out, from, callee->symbol, p->time, seconds)))
        return false;
    if (caller == id)
        return true;
    callee->call_count++;
    callee->incoming += seconds;
    return PG_PUSH(p->r->scratch, &p->edges, (struct call){caller, seconds}) || pg_fail_memory(p->r->err);
}

static bool add_entry(struct pstats *p, const struct pg_marshal *key, const struct pg_marshal *value)
{
    uint32_t id;
    if (!has_figures(value, 5) || value->items[4].kind != PG_MARSHAL_DICT)
        return misshapen(p, "an entry is not four numbers and a table of callers");
    if (!find_entry(p, key, &id))
        return false;
    struct entry *entry = &p->entries.items[id];
    double calls = value->items[1].number, self = fmax(value->items[2].number, 0);
    p->negative += value->items[2].number < 0;
    *entry = (struct entry){entry->symbol, self, fmax(value->items[3].number, self), p->edges.count, 0, 0};
    if (!pg_builder_add_self(p->r->out, entry->symbol, p->time, self) ||
        !pg_builder_add_self(p->r->out, entry->symbol, p->counts, p->sampled ? value->items[0].number : calls))
        return false;
    if (p->sampled && self > 0 && value->items[0].number > 0)
        p->r->out->metrics.items[p->time].quantum = self / value->items[0].number;
    const struct pg_marshal *callers = &value->items[4];
    for (size_t i = 0; i < callers->count; i += 2)
        if (!add_call(p, id, calls, &callers->items[i], &callers->items[i + 1]))
            return false;
    entry = &p->entries.items[id];
    entry->incoming = fmax(entry->incoming, entry->cumulative);
    return true;
}

/* The part of an entry's time that passed below another entry of the same function, as when it calls itself from
 * another line. It follows the callers upwards for a bounded number of steps, and is exact unless the way leads through
 * a function with several callers, whose time is then shared out in proportion. */
static double part_below_namesakes(const struct pstats *p, uint32_t id)
{
    enum { MOST_WAYS = 128, MOST_STEPS = 2048 };
    struct way {
        uint32_t entry;
        double part;
    } ways[MOST_WAYS] = {{id, 1}};
    double below = 0;
    for (size_t next = 0, count = 1, steps = 0; next < count; next++) {
        const struct entry *callee = &p->entries.items[ways[next].entry];
        for (size_t i = 0; callee->incoming > 0 && i < callee->call_count && steps++ < MOST_STEPS; i++) {
            struct call call = p->edges.items[callee->first_call + i];
            double part = ways[next].part * call.seconds / callee->incoming;
            if (p->entries.items[call.caller].symbol == p->entries.items[id].symbol)
                below += call.caller == id ? 0 : part;
            else if (part >= 0.01 && count < MOST_WAYS)
                ways[count++] = (struct way){call.caller, part};
        }
    }
    return below;
}

static bool add_inclusive(struct pstats *p)
{
    struct function {
        size_t entries;
        double self, largest, sum;
    } *functions = PG_NEW(p->r->scratch, struct function, p->r->out->symbols.count);
    if (!functions)
        return pg_fail_memory(p->r->err);
    double total = 0;
    for (size_t i = 0; i < p->entries.count; i++)
        functions[p->entries.items[i].symbol].entries++;
    for (uint32_t i = 0; i < p->entries.count; i++) {
        const struct entry *entry = &p->entries.items[i];
        struct function *f = &functions[entry->symbol];
        total += entry->self;
        f->self += entry->self;
        f->largest = fmax(f->largest, entry->cumulative);
        f->sum += entry->cumulative * (f->entries > 1 ? 1 - part_below_namesakes(p, i) : 1);
    }
    for (uint32_t s = 0; s < p->r->out->symbols.count; s++) {
        double inclusive = fmax(functions[s].sum, fmax(functions[s].largest, functions[s].self));
        double quantum = p->r->out->metrics.items[p->time].quantum;
        if (!pg_builder_add_inclusive(p->r->out, s, p->time, fmin(inclusive, total)) ||
            (quantum > 0 &&
             !pg_builder_add_inclusive(p->r->out, s, p->counts, round(fmin(inclusive, total) / quantum))))
            return false;
    }
    return true;
}

static bool pstats_read(struct pg_reading *r)
{
    struct pstats p = {.r = r};
    struct pg_str bytes;
    struct pg_marshal table;
    if (!pg_reading_all(r, &bytes) || !pg_marshal_decode(r->scratch, bytes, &table, r->err))
        return false;
    if (table.kind != PG_MARSHAL_DICT)
        return misshapen(&p, "the file does not hold a table of functions");
    p.edges_left = bytes.len;
    for (size_t i = 0; i < table.count; i += 2)
        p.sampled |= is_sampled_mark(&table.items[i]);
    p.time = pg_builder_metric(r->out, PG_METRIC_TIME(p.sampled ? PG_NOISE_SAMPLED : PG_NOISE_MEASURED, 0));
    p.counts = pg_builder_metric(r->out, p.sampled ? PG_METRIC_SAMPLES(1) : PG_METRIC_CALLS);
    if (p.time == PG_NONE || p.counts == PG_NONE || !(p.sampled || list_functions(&p, &table)))
        return false;
    for (size_t i = 0; i < table.count; i += 2)
        if (!is_sampled_mark(&table.items[i]) && !add_entry(&p, &table.items[i], &table.items[i + 1]))
            return false;
    if (p.negative > 0 &&
        !pg_builder_warn(r->out, "%zu negative time%s taken as 0; lower the profiler's bias, or use a steady timer",
                         p.negative, p.negative == 1 ? " is" : "s are"))
        return false;
    return add_inclusive(&p);
}

const struct pg_reader pg_reader_pstats = {
    .name = "pstats", .binary = true, .probe = pstats_probe, .read = pstats_read};
