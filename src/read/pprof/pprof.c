/* pprof's profile.proto, as Go, gperftools, Pyroscope and others write it.
 *
 * The tables may follow the samples, so the content is held whole and walked twice. A location is decoded when a
 * sample first uses it, so functions that cost nothing never become symbols. */
#include "read/common/native_stack.h"
#include "read/pprof/filter.h"
#include "read/pprof/tables.h"

/* One location can hold any number of inlined frames, so a small file could ask for work and memory without end.
 * Beyond the longest stack allowed, each byte pays for this many frames to walk, and this many to keep. */
enum { MOST_FRAMES_PER_BYTE = 64, MOST_PATHS_PER_BYTE = 8 };

enum { BATCH = 32, BATCH_FRAMES = 4096 }; /* the most samples, or their frames, that wait for the tree */

/* A location's frames, innermost first. */
struct span {
    uint32_t first, count; /* `count` is 0 until the location is decoded */
};

/* What a function became in the first mapping that it was seen in, which for nearly all is the only one. */
struct made {
    uint32_t mapping, symbol; /* `symbol` is plus 1, and 0 until then */
};

/* A location that is known to have just one frame. */
struct plain {
    uint32_t symbol, site; /* `symbol` is plus 1, and 0 for any other location */
};

struct pprof {
    struct pg_reading *r;
    struct pg_pprof_tables tables;
    struct pg_pprof_columns columns;
    struct pg_pprof_filter filter;
    struct span *spans;  /* per location */
    struct plain *plain; /* per location id below `small_ids` */
    size_t small_ids;
    struct made *made;         /* per function */
    struct pg_idmap also_made; /* any other symbol, from a function's index and its mapping's */
    PG_VEC(uint32_t) frames;   /* what the spans cover */
    PG_VEC(bool) dropped;      /* per symbol */
    PG_VEC(uint64_t) ids;      /* of the current sample's locations */
    PG_VEC(uint32_t) stack;    /* their frames, leaf first */
    PG_VEC(uint32_t) sites;    /* per item of `frames`; PG_NONE for no line, or if none was asked for */
    PG_VEC(uint32_t) site_stack;
    PG_VEC(uint32_t) batch; /* the stacks that wait */
    size_t batch_ends[BATCH], batch_count;
    double *batch_values; /* for each, a value per column */
    bool has_lines;
    uint64_t frames_allowed, paths_allowed;
};

static const char *legacy_format(struct pg_str head)
{
    static const struct {
        const char *start, *name;
    } texts[] = {
        {"heap profile:", "heap"},
        {"heap_v2/", "jemalloc heap"},
        {"--- heapz", "heap"},
        {"--- contention", "contention"},
        {"--- mutex:", "mutex"},
        {"--- threadz", "thread"},
        {"--- symbol\n", "symbolised"},
        {"goroutine profile: total", "goroutine"},
        {"threadcreate profile: total", "thread"},
    };
    for (size_t i = 0; i < PG_COUNT(texts); i++)
        if (pg_str_starts(head, texts[i].start))
            return texts[i].name;
    for (size_t word = 4; word <= 8 && head.len >= 5 * word; word += 4) { /* the words 0, 3, 0, in either byte order */
        char little[24] = {0}, big[24] = {0};
        little[word] = big[2 * word - 1] = 3;
        if (memcmp(head.ptr, little, 3 * word) == 0 || memcmp(head.ptr, big, 3 * word) == 0)
            return "gperftools CPU";
    }
    return NULL;
}

/* Every message in a profile starts with a low field, whose key is a control character that text does not hold. */
static bool looks_like_message(struct pg_str bytes)
{
    uint64_t unused;
    return bytes.len > 0 && (bytes.ptr[0] == 0x08 || bytes.ptr[0] == 0x0A || bytes.ptr[0] == 0x10) &&
           pg_wire_integers(bytes, &unused, 1) && (bytes.ptr[0] != 0x0A || memchr(bytes.ptr, 0x12, bytes.len));
}

/* There is no magic number: the first fields must have the types of the schema. */
static enum pg_match pprof_probe(struct pg_str head)
{
    enum { ENOUGH_MESSAGES = 3, ENOUGH_STRINGS = 32 };
    if (legacy_format(head))
        return PG_MATCH_CERTAIN;
    size_t messages = 0, strings = 0;
    struct pg_wire wire = pg_wire_of(head);
    for (struct pg_wire_field field; messages < ENOUGH_MESSAGES && pg_wire_next(&wire, &field);) {
        bool nested = field.number < PPROF_STRING || field.number == PPROF_PERIOD_TYPE;
        if (field.number >= PPROF_FIELDS || field.number == PPROF_COMMENT)
            continue;
        if (field.type != (nested || field.number == PPROF_STRING ? PG_WIRE_BYTES : PG_WIRE_VARINT) ||
            (field.number == PPROF_STRING && strings++ == 0 && field.bytes.len > 0))
            return PG_MATCH_NO;
        messages += nested && looks_like_message(field.bytes);
    }
    bool sound = wire.fault != PG_WIRE_INVALID;
    return sound && (messages > 0 || (strings >= ENOUGH_STRINGS && wire.fault == PG_WIRE_CUT)) ? PG_MATCH_PLAUSIBLE
                                                                                               : PG_MATCH_NO;
}

/* The tables checked these messages, so they decode. */
static struct pg_str mapping_file(const struct pprof *p, uint32_t mapping)
{
    uint64_t fields[PPROF_MAPPING_FILE + 1] = {0};
    if (mapping != PG_NONE)
        pg_wire_integers(p->tables.mappings.messages.items[mapping], fields, PG_COUNT(fields));
    return p->tables.strings.items[fields[PPROF_MAPPING_FILE]];
}

static uint32_t make_symbol(struct pprof *p, uint32_t function, uint32_t mapping)
{
    struct pg_builder *b = p->r->out;
    uint64_t fields[PPROF_FUNCTION_START_LINE + 1] = {0};
    if (function != PG_NONE)
        pg_wire_integers(p->tables.functions.messages.items[function], fields, PG_COUNT(fields));
    const struct pg_str *strings = p->tables.strings.items;
    struct pg_str name = strings[fields[PPROF_FUNCTION_NAME]], file = strings[fields[PPROF_FUNCTION_FILE]];
    struct pg_str binary = mapping_file(p, mapping);
    if (name.len == 0)
        name = strings[fields[PPROF_FUNCTION_SYSTEM_NAME]];
    uint32_t symbol =
        name.len > 0 ? pg_builder_symbol(b, name, file.len > 0 ? file : binary) : pg_unnamed_symbol(p->r, binary);
    if (!pg_builder_locate(b, symbol, file, fields[PPROF_FUNCTION_START_LINE]))
        return PG_NONE;
    bool dropped = false;
    if (symbol == p->dropped.count && name.len > 0 && !pg_pprof_filter_test(&p->filter, name, &dropped))
        return PG_NONE;
    if (symbol < p->dropped.count || PG_PUSH(p->r->scratch, &p->dropped, dropped))
        return symbol;
    (void)pg_fail_memory(p->r->err);
    return PG_NONE;
}

/* Finds or makes. Either index may be PG_NONE. */
static uint32_t find_symbol(struct pprof *p, uint32_t function, uint32_t mapping)
{
    struct made *made = function == PG_NONE ? NULL : &p->made[function];
    if (made && made->symbol == 0)
        *made = (struct made){mapping, make_symbol(p, function, mapping) + 1};
    if (made && made->mapping == mapping)
        return made->symbol - 1;
    uint32_t symbol = pg_idmap_get(&p->also_made, pg_pair_key(function, mapping));
    if (symbol != PG_NONE || (symbol = make_symbol(p, function, mapping)) == PG_NONE ||
        pg_idmap_put(p->r->scratch, &p->also_made, pg_pair_key(function, mapping), symbol))
        return symbol;
    (void)pg_fail_memory(p->r->err);
    return PG_NONE;
}

static bool add_site(struct pprof *p, uint32_t symbol, uint64_t line)
{
    uint32_t site = line > 0 ? pg_builder_line(p->r->out, symbol, line) : PG_NONE;
    p->has_lines |= line > 0;
    return (line == 0 || site != PG_NONE) && (PG_PUSH(p->r->scratch, &p->sites, site) || pg_fail_memory(p->r->err));
}

/* `line` is a Line message, which is empty for a location that has none. */
static bool add_frame(struct pprof *p, struct pg_str line, uint32_t mapping)
{
    uint64_t fields[PPROF_LINE_NUMBER + 1];
    if (!pg_wire_integers(line, fields, PG_COUNT(fields)))
        return pg_pprof_fail_damaged(&p->tables, "a line cannot be decoded");
    uint64_t id = fields[PPROF_LINE_FUNCTION];
    uint32_t function = id ? pg_pprof_find(&p->tables, &p->tables.functions, "function", id) : PG_NONE;
    if (id && function == PG_NONE)
        return false;
    uint32_t symbol = find_symbol(p, function, mapping);
    if (symbol == PG_NONE)
        return false;
    const struct pg_symbol *made = &p->r->out->symbols.items[symbol];
    if (made->file && made->line == 0 &&
        !pg_builder_locate(p->r->out, symbol, pg_str_of(made->file), fields[PPROF_LINE_NUMBER]))
        return false;
    if (!add_site(p, symbol, p->r->options->lines ? fields[PPROF_LINE_NUMBER] : 0))
        return false;
    return PG_PUSH(p->r->scratch, &p->frames, symbol) || pg_fail_memory(p->r->err);
}

static bool decode_location(struct pprof *p, struct pg_str message, struct span *span)
{
    uint64_t fields[PPROF_LOCATION_MAPPING + 1];
    pg_wire_integers(message, fields, PG_COUNT(fields));
    /* pprof itself reads a mapping that is not there as none. */
    uint32_t mapping = pg_id_table_get(&p->tables.mappings.index_of, fields[PPROF_LOCATION_MAPPING]);
    size_t first = p->frames.count;
    struct pg_wire wire = pg_wire_of(message);
    for (struct pg_wire_field field; pg_wire_next(&wire, &field);)
        if (field.number == PPROF_LOCATION_LINE && !add_frame(p, field.bytes, mapping))
            return false;
    if (p->frames.count == first && !add_frame(p, PG_STR(""), mapping))
        return false;
    *span = (struct span){(uint32_t)first, (uint32_t)(p->frames.count - first)};
    return true;
}

static bool reserve_stack(struct pprof *p, size_t count)
{
    return (PG_RESERVE(p->r->scratch, &p->stack, count) && PG_RESERVE(p->r->scratch, &p->site_stack, count)) ||
           pg_fail_memory(p->r->err);
}

/* Keeps room on the stack for `spare` more frames. */
static bool push_location(struct pprof *p, uint64_t id, size_t spare)
{
    uint32_t index = pg_pprof_find(&p->tables, &p->tables.locations, "location", id);
    if (index == PG_NONE)
        return false;
    struct span *span = &p->spans[index];
    if (span->count == 0 && !decode_location(p, p->tables.locations.messages.items[index], span))
        return false;
    if (span->count == 1 && id < p->small_ids)
        p->plain[id] = (struct plain){p->frames.items[span->first] + 1, p->sites.items[span->first]};
    if (span->count > p->frames_allowed || p->r->out->tree.nodes.count > p->paths_allowed ||
        p->stack.count > PG_MAX_STACK_DEPTH)
        return pg_reading_fail(p->r, "limit the profiler's stack depth", "the stacks hold too many frames");
    p->frames_allowed -= span->count;
    if (!reserve_stack(p, p->stack.count + span->count + spare))
        return false;
    memcpy(p->site_stack.items + p->stack.count, p->sites.items + span->first, span->count * sizeof(uint32_t));
    memcpy(p->stack.items + p->stack.count, p->frames.items + span->first, span->count * sizeof *p->stack.items);
    p->stack.count += span->count;
    return true;
}

/* Takes the ids from number `first` for as long as their locations are plain, and gives the number of the next. */
static size_t push_plain_locations(struct pprof *p, size_t first)
{
    const uint64_t *ids = p->ids.items;
    size_t i = first, depth = p->stack.count;
    for (; i < p->ids.count && ids[i] < p->small_ids && p->plain[ids[i]].symbol > 0; i++, depth++) {
        struct plain plain = p->plain[ids[i]];
        p->site_stack.items[depth] = plain.site;
        p->stack.items[depth] = plain.symbol - 1;
    }
    p->stack.count = depth;
    return i;
}

static bool push_locations(struct pprof *p, struct pg_str ids)
{
    if (p->stack.count + ids.len / 10 > PG_MAX_STACK_DEPTH)
        return pg_reading_fail(p->r, "limit the profiler's stack depth", "a stack is deeper than %zu frames",
                               PG_MAX_STACK_DEPTH);
    if (!PG_RESERVE(p->r->scratch, &p->ids, ids.len))
        return pg_fail_memory(p->r->err);
    if (!pg_wire_unpack(ids, p->ids.items, &p->ids.count))
        return pg_pprof_fail_damaged(&p->tables, "a stack cannot be decoded");
    if (!reserve_stack(p, p->stack.count + p->ids.count))
        return false;
    for (size_t i = 0; (i = push_plain_locations(p, i)) < p->ids.count; i++)
        if (!push_location(p, p->ids.items[i], p->ids.count - i))
            return false;
    return true;
}

/* Labels only split a stack's cost, but a file that lacks their strings was cut off. */
static bool check_label(const struct pprof *p, struct pg_str label)
{
    uint64_t fields[PPROF_LABEL_UNIT + 1];
    if (!pg_wire_integers(label, fields, PG_COUNT(fields)))
        return pg_pprof_fail_damaged(&p->tables, "a label cannot be decoded");
    return pg_pprof_check_string(&p->tables, fields[PPROF_LABEL_KEY]) &&
           pg_pprof_check_string(&p->tables, fields[PPROF_LABEL_TEXT]) &&
           pg_pprof_check_string(&p->tables, fields[PPROF_LABEL_UNIT]);
}

/* How many frames at the leaf end go. Like pprof, this spares those above the first frame that stays. */
static size_t dropped_frames(const struct pprof *p)
{
    size_t left = p->stack.count;
    while (left > 0 && p->dropped.items[p->stack.items[left - 1]])
        left--;
    while (left > 0 && !p->dropped.items[p->stack.items[left - 1]])
        left--;
    return left;
}

static bool add_to_lines(struct pprof *p, const double *values, size_t dropped)
{
    bool ok = pg_builder_enter_frames(p->r->out, p->stack.items + dropped, p->site_stack.items + dropped,
                                      p->stack.count - dropped);
    for (uint32_t i = 0; ok && i < p->columns.count; i++)
        ok = p->columns.items[i].borrows || pg_builder_add_to_sites(p->r->out, i, values[i]);
    return ok;
}

static bool add_batch(struct pprof *p)
{
    struct pg_builder *b = p->r->out;
    uint32_t nodes[BATCH];
    if (!pg_tree_add_stacks(b->arena, &b->tree, &(struct pg_stacks){p->batch.items, p->batch_ends, p->batch_count},
                            nodes))
        return pg_tree_fail(&b->tree, p->r->err);
    for (size_t s = 0; s < p->batch_count; s++)
        for (uint32_t i = 0; i < p->columns.count; i++)
            if (!pg_builder_add(b, nodes[s], i, p->batch_values[s * p->columns.count + i]))
                return false;
    p->batch.count = p->batch_count = 0;
    return true;
}

static bool add_values(struct pprof *p, const double *raw)
{
    size_t dropped = p->filter.drop ? dropped_frames(p) : 0, depth = p->stack.count - dropped;
    double *values = p->batch_values + p->batch_count * p->columns.count;
    for (size_t i = 0; i < p->columns.count; i++)
        p->columns.items[i].total += values[i] = raw[p->columns.items[i].source] / p->columns.items[i].divisor;
    pg_quota_spend(p->r->scratch, PG_WORK_ITEM + p->stack.count * PG_WORK_PARSED_BYTE);
    if (!pg_quota_holds(p->r->scratch, p->r->err) || (p->has_lines && !add_to_lines(p, values, dropped)))
        return false;
    if (!PG_RESERVE(p->r->scratch, &p->batch, p->batch.count + depth + 1))
        return pg_fail_memory(p->r->err);
    if (depth > 0)
        memcpy(p->batch.items + p->batch.count, p->stack.items + dropped, depth * sizeof *p->stack.items);
    p->batch_ends[p->batch_count++] = p->batch.count += depth;
    return (p->batch_count < BATCH && p->batch.count < BATCH_FRAMES) || add_batch(p);
}

static bool read_sample(struct pprof *p, struct pg_str message)
{
    double values[PG_MAX_METRICS];
    size_t count = 0;
    bool costs = false;
    p->stack.count = 0;
    struct pg_wire wire = pg_wire_of(message);
    for (struct pg_wire_field field; pg_wire_next(&wire, &field);) {
        if ((field.number == PPROF_SAMPLE_LOCATION && !push_locations(p, field.bytes)) ||
            (field.number == PPROF_SAMPLE_LABEL && !check_label(p, field.bytes)))
            return false;
        struct pg_wire packed = pg_wire_of(field.bytes);
        for (uint64_t value; field.number == PPROF_SAMPLE_VALUE && packed.rest.len > 0;) {
            if (count == p->tables.type_count || !pg_wire_varint(&packed, &value))
                return pg_pprof_fail_damaged(&p->tables, "a sample's values do not fit the sample types");
            values[count++] = (double)(int64_t)value;
            costs |= value != 0;
        }
    }
    if (wire.fault != PG_WIRE_SOUND || count != p->tables.type_count)
        return pg_pprof_fail_damaged(&p->tables, "a sample is incomplete");
    return !costs || add_values(p, values);
}

static bool read_samples(struct pprof *p, struct pg_str content)
{
    size_t locations = p->tables.locations.messages.count;
    p->small_ids = p->tables.locations.index_of.near.count;
    p->frames_allowed = PG_MAX_STACK_DEPTH + (uint64_t)content.len * MOST_FRAMES_PER_BYTE;
    p->paths_allowed = PG_MAX_STACK_DEPTH + (uint64_t)content.len * MOST_PATHS_PER_BYTE;
    p->spans = PG_NEW(p->r->scratch, struct span, locations);
    p->plain = PG_NEW(p->r->scratch, struct plain, p->small_ids);
    p->made = PG_NEW(p->r->scratch, struct made, p->tables.functions.messages.count);
    p->batch_values = PG_NEW(p->r->scratch, double, BATCH * p->columns.count);
    if (!p->spans || !p->plain || !p->made || !p->batch_values)
        return pg_fail_memory(p->r->err);
    struct pg_wire wire = pg_wire_of(content);
    const char *spent = content.ptr; /* from here on there were only samples, which are not needed again */
    for (struct pg_wire_field field; pg_wire_next(&wire, &field);) {
        if (field.number == PPROF_SAMPLE && !read_sample(p, field.bytes))
            return false;
        spent = field.number == PPROF_SAMPLE ? pg_arena_forget(spent, wire.rest.ptr) : wire.rest.ptr;
    }
    pg_pprof_complete_metrics(&p->tables, &p->columns);
    return add_batch(p);
}

/* Go's allocs?seconds=N is the later profile less the earlier. What was allocated meanwhile is a cost, but what is in
 * use may have fallen. */
static bool has_less_in_use(const struct pg_pprof_tables *tables, struct pg_str content)
{
    uint64_t levels = 0; /* a bit for each type */
    for (size_t i = 0; i < tables->type_count; i++)
        levels |= (uint64_t)pg_pprof_is_in_use(tables->types[i]) << i;
    struct pg_wire wire = pg_wire_of(content);
    for (struct pg_wire_field sample; levels && pg_wire_next(&wire, &sample);) {
        struct pg_wire fields = pg_wire_of(sample.number == PPROF_SAMPLE ? sample.bytes : PG_STR(""));
        uint64_t left = levels, value;
        for (struct pg_wire_field field; pg_wire_next(&fields, &field);)
            for (struct pg_wire packed = pg_wire_of(field.bytes);
                 field.number == PPROF_SAMPLE_VALUE && packed.rest.len > 0 && pg_wire_varint(&packed, &value);
                 left >>= 1)
                if (left & 1 && (int64_t)value < 0)
                    return true;
    }
    return false;
}

static bool pprof_read(struct pg_reading *r)
{
    const char *legacy = legacy_format(pg_input_window(r->in));
    if (legacy)
        return pg_reading_fail(
            r, "convert it with `pprof -proto PROGRAM FILE > profile.pb.gz`; in Go, write it with debug=0",
            "this is a %s profile in one of pprof's legacy formats", legacy);
    struct pprof p = {.r = r};
    struct pg_str content;
    bool ok = pg_reading_all(r, &content) && pg_pprof_tables_read(&p.tables, r, content) &&
              pg_pprof_declare_metrics(&p.tables, has_less_in_use(&p.tables, content), &p.columns) &&
              pg_pprof_filter_init(&p.filter, r, p.tables.drop_frames, p.tables.keep_frames) &&
              read_samples(&p, content);
    pg_pprof_filter_release(&p.filter);
    return ok;
}

const struct pg_reader pg_reader_pprof = {.name = "pprof", .binary = true, .probe = pprof_probe, .read = pprof_read};
