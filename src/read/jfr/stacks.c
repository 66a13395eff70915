#include "read/jfr/stacks.h"

#include "base/bounds.h"
#include "read/common/native_stack.h"

enum { TRACE_TRUNCATED, TRACE_FRAMES };
enum { FRAME_METHOD, FRAME_LINE };
enum { METHOD_CLASS, METHOD_NAME, METHOD_DESCRIPTOR };

struct pg_jfr_stacks pg_jfr_stacks_of(const struct pg_jfr_chunk *chunk)
{
    struct pg_jfr_stacks s = {.chunk = chunk};
    s.traces = pg_jfr_view_of(pg_jfr_type_named(&chunk->types, "jdk.types.StackTrace"), "truncated frames");
    const struct pg_jfr_field *frames = s.traces.fields[TRACE_FRAMES];
    bool listed = frames && frames->array && frames->form == PG_JFR_STRUCT;
    s.frames = pg_jfr_view_of(listed ? frames->type : NULL, "method lineNumber");
    const struct pg_jfr_field *method = s.frames.fields[FRAME_METHOD];
    s.methods = pg_jfr_view_of(method ? method->type : NULL, "type name descriptor");
    return s;
}

/* A class that was made at run time ends in its address or hash, as in Shop$$Lambda$7+0x0000000800c03000/1831932724.
 * No part of a Java name starts with a digit. */
static struct pg_str without_address(struct pg_str name)
{
    for (size_t i = 1; i + 1 < name.len; i++)
        if ((name.ptr[i] == '/' || name.ptr[i] == '+' || name.ptr[i] == '.') && pg_is_digit(name.ptr[i + 1]))
            return pg_str_slice(name, 0, i);
    return name;
}

/* The result lasts until the next call, and is empty if memory runs out. */
static struct pg_str join_by_dot(struct pg_jfr_stacks *s, struct pg_str first, struct pg_str second)
{
    size_t length = first.len + 1 + second.len;
    if (!PG_RESERVE(s->chunk->arena, &s->name, length))
        return PG_STR("");
    memcpy(s->name.items, first.ptr, first.len);
    s->name.items[first.len] = '.';
    memcpy(s->name.items + first.len + 1, second.ptr, second.len);
    return (struct pg_str){s->name.items, length};
}

/* JFR names no source files, so this goes by custom: shop/Cart$Item is in shop/Cart.java. Empty for generated code. */
static struct pg_str source_of(struct pg_jfr_stacks *s, struct pg_str class_name)
{
    if (pg_str_contains(class_name, "$$"))
        return PG_STR("");
    struct pg_str outer = pg_str_take_until(&class_name, '$');
    struct pg_str extension = pg_str_cut_suffix(&outer, "Kt") ? PG_STR("kt") : PG_STR("java");
    return outer.len > 0 ? join_by_dot(s, outer, extension) : PG_STR("");
}

static uint32_t make_symbol(struct pg_jfr_stacks *s, uint64_t key)
{
    const struct pg_jfr_chunk *chunk = s->chunk;
    struct pg_builder *b = chunk->r->out;
    struct pg_jfr_value values[PG_JFR_MOST_PICKED];
    pg_jfr_constant(chunk, &s->methods, key, values);
    struct pg_str owner = pg_jfr_text(chunk, &s->methods, values, METHOD_CLASS);
    struct pg_str method = pg_jfr_text(chunk, &s->methods, values, METHOD_NAME);
    /* async-profiler gives native code its library for a class, and a result that no Java method can have. */
    if (owner.len == 0 || pg_str_ends(pg_jfr_text(chunk, &s->methods, values, METHOD_DESCRIPTOR), ")L;"))
        return pg_builder_symbol(b, method, owner);
    struct pg_str stable = without_address(owner);
    struct pg_str name = join_by_dot(s, stable, method);
    for (size_t i = 0; name.len > 0 && i < stable.len; i++)
        if (s->name.items[i] == '/')
            s->name.items[i] = '.';
    size_t known = b->symbols.count;
    uint32_t symbol = pg_builder_symbol(b, name, PG_STR(""));
    struct pg_str file = symbol == known && stable.len == owner.len ? source_of(s, owner) : PG_STR("");
    return pg_builder_locate(b, symbol, file, 0) ? symbol : PG_NONE;
}

static uint32_t find_symbol(struct pg_jfr_stacks *s, uint64_t method)
{
    struct pg_reading *r = s->chunk->r;
    uint32_t symbol = pg_id_table_get(&s->symbol_of, method);
    if (symbol != PG_NONE)
        return symbol;
    if ((symbol = make_symbol(s, method)) == PG_NONE || !pg_quota_holds(r->scratch, r->err))
        return PG_NONE;
    return pg_id_table_put(s->chunk->arena, &s->symbol_of, method, symbol) || pg_fail_memory(r->err) ? symbol : PG_NONE;
}

static bool note_line(struct pg_reading *r, uint32_t symbol, int32_t line, uint32_t *site)
{
    const struct pg_symbol *made = &r->out->symbols.items[symbol];
    *site = PG_NONE;
    if (line <= 0 || !made->file)
        return true;
    if ((made->line == 0 || (uint32_t)line < made->line) &&
        !pg_builder_locate(r->out, symbol, pg_str_of(made->file), (uint64_t)line))
        return false;
    return !r->options->lines || (*site = pg_builder_line(r->out, symbol, (uint64_t)line)) != PG_NONE;
}

static void decode_frames(struct pg_jfr_stacks *s, struct pg_jfr_wire *wire, size_t depth)
{
    const struct pg_jfr_field *fields = s->frames.type->fields.items;
    size_t count = s->frames.type->fields.count;
    bool usual = s->frames.type->only_varints && s->frames.fields[FRAME_METHOD] == fields &&
                 s->frames.fields[FRAME_LINE] == fields + 1;
    struct pg_jfr_wire rest = *wire;
    for (struct pg_jfr_frame *frame = s->decoded.items; usual && frame < s->decoded.items + depth; frame++) {
        frame->method = pg_jfr_varint(&rest);
        frame->line = (int32_t)pg_jfr_varint(&rest);
        for (size_t f = 2; f < count; f++)
            pg_jfr_varint(&rest);
    }
    *wire = rest;
    for (size_t i = 0; !usual && i < depth; i++) {
        struct pg_jfr_value values[PG_JFR_MOST_PICKED];
        pg_jfr_pick(wire, &s->frames, values);
        s->decoded.items[i] = (struct pg_jfr_frame){values[FRAME_METHOD].number, (int32_t)values[FRAME_LINE].number};
    }
}

/* Each step is a loop of its own, so that the misses of the processor's cache overlap. */
static bool push_frames(struct pg_jfr_stacks *s, struct pg_jfr_wire *wire, size_t depth)
{
    struct pg_reading *r = s->chunk->r;
    struct pg_arena *arena = s->chunk->arena;
    if (!PG_RESERVE(arena, &s->decoded, depth) || !PG_RESERVE(arena, &s->symbols, depth) ||
        !PG_RESERVE(arena, &s->sites, depth))
        return pg_fail_memory(r->err);
    decode_frames(s, wire, depth);
    for (size_t i = 0; i < depth; i++)
        pg_idmap_fetch(&s->symbol_of.far, s->decoded.items[i].method);
    for (size_t i = 0; i < depth; i++) {
        if ((s->symbols.items[i] = find_symbol(s, s->decoded.items[i].method)) == PG_NONE)
            return false;
        pg_fetch(&r->out->symbols.items[s->symbols.items[i]].line);
    }
    for (size_t i = 0; i < depth; i++)
        if (!note_line(r, s->symbols.items[i], s->decoded.items[i].line, &s->sites.items[i]))
            return false;
    s->symbols.count = s->sites.count = depth;
    return true;
}

static bool push_marker(struct pg_jfr_stacks *s, struct pg_str name)
{
    struct pg_reading *r = s->chunk->r;
    uint32_t symbol = pg_builder_symbol(r->out, name, PG_STR(""));
    return symbol != PG_NONE && (PG_PUSH(s->chunk->arena, &s->symbols, symbol) || pg_fail_memory(r->err));
}

bool pg_jfr_enter_stack(struct pg_jfr_stacks *s, uint64_t key, struct pg_jfr_stack *stack)
{
    struct pg_reading *r = s->chunk->r;
    struct pg_jfr_value trace[PG_JFR_MOST_PICKED];
    struct pg_jfr_wire wire = pg_jfr_find_constant(s->chunk, s->frames.type ? s->traces.type : NULL, key);
    const uint8_t *start = wire.at;
    pg_jfr_seek(&wire, &s->traces, TRACE_FRAMES, trace);
    size_t depth = s->frames.type ? pg_jfr_count(&wire) : 0;
    if (depth > PG_MAX_STACK_DEPTH)
        return pg_reading_fail(r, "limit the profiler's stack depth", "a stack is deeper than %zu frames",
                               PG_MAX_STACK_DEPTH);
    s->symbols.count = s->sites.count = 0;
    if (depth > 0 && !push_frames(s, &wire, depth))
        return false;
    pg_quota_spend(r->scratch, PG_WORK_ITEM + (size_t)(wire.at - start) * PG_WORK_PARSED_BYTE);
    stack->truncated = depth > 0 && trace[TRACE_TRUNCATED].number != 0;
    if ((depth == 0 && !push_marker(s, PG_STR("[unknown]"))) ||
        (stack->truncated && !push_marker(s, PG_STR("[truncated]"))) ||
        (r->options->lines && !pg_builder_enter_sites(r->out, s->sites.items, s->sites.count)))
        return false;
    stack->leaf = s->symbols.items[0];
    stack->node = pg_builder_stack(r->out, s->symbols.items, s->symbols.count);
    return stack->node != PG_NONE && pg_quota_holds(r->scratch, r->err);
}
