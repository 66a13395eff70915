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

/* JFR names no source files, so this goes by custom: shop/Cart$Item is in shop/Cart.java. Empty for generated code. */
static struct pg_str source_of(struct pg_arena *arena, struct pg_str class_name)
{
    if (pg_str_contains(class_name, "$$"))
        return PG_STR("");
    struct pg_str outer = pg_str_take_until(&class_name, '$');
    const char *extension = pg_str_cut_suffix(&outer, "Kt") ? "kt" : "java";
    const char *file = outer.len > 0 ? pg_arena_printf(arena, "%.*s.%s", (int)outer.len, outer.ptr, extension) : NULL;
    return pg_str_of(file ? file : "");
}

static uint32_t make_symbol(const struct pg_jfr_stacks *s, uint64_t key)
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
    char *name = pg_arena_printf(chunk->arena, "%.*s.%.*s", (int)stable.len, stable.ptr, (int)method.len, method.ptr);
    if (!name) {
        (void)pg_fail_memory(b->err);
        return PG_NONE;
    }
    for (char *slash = name; (slash = strchr(slash, '/'));)
        *slash = '.';
    uint32_t symbol = pg_builder_symbol(b, pg_str_of(name), PG_STR(""));
    struct pg_str file = stable.len == owner.len ? source_of(chunk->arena, owner) : PG_STR("");
    return pg_builder_locate(b, symbol, file, 0) ? symbol : PG_NONE;
}

static bool push_frame(struct pg_jfr_stacks *s, uint64_t method, int32_t line)
{
    struct pg_reading *r = s->chunk->r;
    struct pg_arena *arena = s->chunk->arena;
    uint32_t symbol = pg_idmap_get(&s->symbol_of, method), site = PG_NONE;
    if (symbol == PG_NONE) {
        if ((symbol = make_symbol(s, method)) == PG_NONE || !pg_quota_holds(r->scratch, r->err))
            return false;
        if (!pg_idmap_put(arena, &s->symbol_of, method, symbol))
            return pg_fail_memory(r->err);
    }
    const struct pg_symbol *made = &r->out->symbols.items[symbol];
    if (line > 0 && made->file) {
        if ((made->line == 0 || (uint32_t)line < made->line) &&
            !pg_builder_locate(r->out, symbol, pg_str_of(made->file), (uint64_t)line))
            return false;
        if (r->options->lines && (site = pg_builder_line(r->out, symbol, (uint64_t)line)) == PG_NONE)
            return false;
    }
    return (PG_PUSH(arena, &s->symbols, symbol) && PG_PUSH(arena, &s->sites, site)) || pg_fail_memory(r->err);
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
    struct pg_jfr_value trace[PG_JFR_MOST_PICKED], frame[PG_JFR_MOST_PICKED];
    bool known = pg_jfr_constant(s->chunk, &s->traces, key, trace) && s->frames.type;
    struct pg_jfr_wire wire = {known ? trace[TRACE_FRAMES].at : s->chunk->end, s->chunk->end, false};
    size_t depth = pg_jfr_count(&wire);
    if (depth > PG_MAX_STACK_DEPTH)
        return pg_reading_fail(r, "limit the profiler's stack depth", "a stack is deeper than %zu frames",
                               PG_MAX_STACK_DEPTH);
    s->symbols.count = s->sites.count = 0;
    for (size_t i = 0; i < depth; i++) {
        pg_jfr_pick(&wire, &s->frames, frame);
        if (!push_frame(s, frame[FRAME_METHOD].number, (int32_t)frame[FRAME_LINE].number))
            return false;
    }
    stack->truncated = depth > 0 && trace[TRACE_TRUNCATED].number != 0;
    if ((depth == 0 && !push_marker(s, PG_STR("[unknown]"))) ||
        (stack->truncated && !push_marker(s, PG_STR("[truncated]"))) ||
        (r->options->lines && !pg_builder_enter_sites(r->out, s->sites.items, s->sites.count)))
        return false;
    stack->leaf = s->symbols.items[0];
    stack->node = pg_descend(r, s->symbols.items, 0, s->symbols.count);
    return stack->node != PG_NONE && pg_quota_holds(r->scratch, r->err);
}
