#include "read/perf/stack.h"

#include "base/bounds.h"
#include "model/frame_text.h"
#include "read/common/native_stack.h"

/* Beyond this, new lines are taken apart each time they come. */
enum { MOST_REMEMBERED_LINES = 250000 };

static const struct pg_perf_position NOWHERE = {.offset = PG_NONE, .module = PG_NONE};

static inline bool push_symbol(struct pg_perf_stack *s, uint32_t symbol)
{
    if (s->symbols.count >= PG_MAX_STACK_DEPTH)
        return pg_reading_fail(s->r, "use `perf script --max-stack`", "a stack is deeper than %zu frames",
                               PG_MAX_STACK_DEPTH);
    return symbol != PG_NONE && (PG_PUSH(s->r->scratch, &s->symbols, symbol) || pg_fail_memory(s->r->err));
}

/* Inlined frames share the address of the frame that holds them. perf also marks an alias as inlined, with no such
 * frame after it; the module of that is unknown. */
static bool place_waiting(struct pg_perf_stack *s, const struct pg_perf_known *holder)
{
    const struct pg_str *words = s->words.list.items;
    for (size_t i = 0; i < s->waiting.count; i++) {
        const struct pg_perf_known *frame = &s->waiting.items[i];
        struct pg_str module = holder && holder->address == frame->address ? words[holder->module] : PG_STR("");
        if (!push_symbol(s, pg_builder_symbol(s->r->out, words[frame->name], module)))
            return false;
    }
    s->waiting.count = 0;
    return true;
}

static inline bool push_known(struct pg_perf_stack *s, const struct pg_perf_known *frame)
{
    if (s->root_first && frame->symbol != PG_NONE)
        s->holder = *frame;
    if (frame->symbol == PG_NONE && s->root_first)
        return (PG_PUSH(s->r->scratch, &s->waiting, *frame) || pg_fail_memory(s->r->err)) &&
               place_waiting(s, s->symbols.count > 0 ? &s->holder : NULL);
    if (frame->symbol == PG_NONE)
        return PG_PUSH(s->r->scratch, &s->waiting, *frame) || pg_fail_memory(s->r->err);
    return (s->waiting.count == 0 || place_waiting(s, frame)) && push_symbol(s, frame->symbol);
}

/* Gives the frame that was added last its position. Any before it that have none lie nowhere. */
static bool place_last(struct pg_perf_stack *s, const struct pg_perf_position *position)
{
    size_t depth = pg_perf_stack_depth(s);
    if (!PG_RESERVE(s->r->scratch, &s->positions, depth))
        return pg_fail_memory(s->r->err);
    while (s->positions.count < depth)
        s->positions.items[s->positions.count++] = NOWHERE;
    s->positions.items[depth - 1] = *position;
    return true;
}

void pg_perf_stack_foresee(const struct pg_perf_stack *stack, const struct pg_str *lines, size_t count,
                           struct pg_perf_sighting *sightings)
{
    for (size_t i = 0; i < count; i++) {
        sightings[i].hash = pg_hash_text(lines[i]);
        pg_idmap_fetch(&stack->lines, sightings[i].hash);
    }
    for (size_t i = 0; i < count; i++) {
        sightings[i].known = pg_idmap_get(&stack->lines, sightings[i].hash);
        if (sightings[i].known != PG_NONE)
            pg_fetch(&stack->known.items[sightings[i].known]);
    }
}

bool pg_perf_stack_recall(struct pg_perf_stack *stack, const struct pg_perf_sighting *sightings, size_t count,
                          size_t *recalled)
{
    size_t i = 0;
    bool ok = true;
    for (; i < count; i++) {
        uint32_t id =
            sightings[i].known != PG_NONE ? sightings[i].known : pg_idmap_get(&stack->lines, sightings[i].hash);
        if (id == PG_NONE)
            break;
        ok = push_known(stack, &stack->known.items[id]) &&
             (!stack->sites.wanted || place_last(stack, &stack->known_positions.items[id]));
        if (!ok)
            break;
    }
    *recalled = i;
    return ok;
}

/* "perf-PID.map", or "jitted-PID-N.so" from `perf inject --jit`: neither name holds from run to run. */
static bool is_jit(struct pg_str module)
{
    if (!pg_str_ends(module, ".map") && !pg_str_ends(module, ".so"))
        return pg_str_starts(module, "[JIT] tid ");
    struct pg_str base = pg_str_base_name(module);
    return (pg_str_cut_prefix(&base, "perf-") || pg_str_cut_prefix(&base, "jitted-")) && pg_is_digit(base.ptr[0]);
}

static uint32_t jit_symbol(struct pg_perf_stack *s, struct pg_str name)
{
    struct pg_frame_text text = pg_frame_text_split(name);
    if (text.file.len > 0)
        return pg_frame_text_symbol(s->r->out, name);
    return text.name.len > 0 ? pg_builder_symbol(s->r->out, text.name, PG_STR("[jit]"))
                             : pg_unnamed_symbol(s->r, PG_STR("[jit]"));
}

/* A Java agent writes a chain of inlined methods as "outer->inner". Adds all but the outermost, and leaves that. */
static bool push_inlined_methods(struct pg_perf_stack *s, struct pg_str *name)
{
    for (size_t at = name->len; at-- > 2;) {
        if (name->ptr[at - 1] != '>' || name->ptr[at - 2] != '-')
            continue;
        if (!place_waiting(s, NULL) || !push_symbol(s, jit_symbol(s, pg_str_from(*name, at))))
            return false;
        at = name->len = at - 2;
    }
    return true;
}

static bool remember(struct pg_perf_stack *s, struct pg_str line, struct pg_perf_known frame,
                     struct pg_perf_position position)
{
    if (s->known.count == MOST_REMEMBERED_LINES)
        return true;
    return (pg_idmap_put(s->r->scratch, &s->lines, pg_hash_text(line), (uint32_t)s->known.count) &&
            PG_PUSH(s->r->scratch, &s->known, frame) &&
            (!s->r->options->lines || PG_PUSH(s->r->scratch, &s->known_positions, position))) ||
           pg_fail_memory(s->r->err);
}

/* Of a chain of inlined methods, this adds the others to the stack, and sets *is_chain. PG_NONE on failure. */
static uint32_t symbol_of(struct pg_perf_stack *s, const struct pg_perf_frame *frame, uint32_t module, bool *is_chain)
{
    struct pg_reading *r = s->r;
    struct pg_str name = frame->name;
    uint64_t key = pg_hash(name.ptr, name.len, module);
    uint32_t symbol = pg_idmap_get(&s->names, key);
    if (symbol != PG_NONE)
        return symbol;
    if (!is_jit(frame->module))
        symbol = name.len > 0 ? pg_builder_symbol(r->out, name, frame->module) : pg_unnamed_symbol(r, frame->module);
    else if (!pg_str_contains(name, "::") || pg_str_contains(name, "operator") || push_inlined_methods(s, &name))
        symbol = jit_symbol(s, name);
    *is_chain = name.len < frame->name.len;
    if (symbol == PG_NONE || *is_chain || pg_idmap_put(r->scratch, &s->names, key, symbol))
        return symbol;
    (void)pg_fail_memory(r->err);
    return PG_NONE;
}

bool pg_perf_stack_push(struct pg_perf_stack *stack, struct pg_str line, const struct pg_perf_frame *frame)
{
    struct pg_reading *r = stack->r;
    bool is_leaf = pg_perf_stack_depth(stack) == 0 && !stack->root_first; /* its address seldom comes again */
    bool is_chain = false;
    size_t before = stack->symbols.count;
    uint32_t word = pg_strings_intern(r->scratch, &stack->words, frame->placed ? frame->module : frame->name);
    if (word == PG_NONE)
        return pg_fail_memory(r->err);
    struct pg_perf_known known = {PG_NONE, word, word, (uint32_t)pg_hash_text(frame->address)};
    if (frame->placed && (known.symbol = symbol_of(stack, frame, word, &is_chain)) == PG_NONE)
        return false;
    struct pg_perf_position position = NOWHERE;
    if ((r->options->lines && !pg_perf_position_of(&stack->sites, frame, &position)) ||
        !(is_leaf || is_chain || remember(stack, line, known, position)) || !push_known(stack, &known) ||
        (stack->sites.wanted && !place_last(stack, &position)))
        return false;
    if (stack->root_first) /* a chain was added from its innermost method */
        pg_reverse_symbols(stack->symbols.items, before, stack->symbols.count);
    return true;
}

bool pg_perf_stack_locate(struct pg_perf_stack *stack, struct pg_str file, uint64_t line)
{
    if (stack->r->options->lines && file.len > 0 && line > 0 && line <= UINT32_MAX) {
        struct pg_perf_position position = NOWHERE;
        position.file = pg_builder_file(stack->r->out, file);
        position.line = (uint32_t)line;
        stack->sites.wanted = true;
        if (!position.file || !place_last(stack, &position))
            return false;
    }
    return stack->waiting.count > 0 || stack->symbols.count == 0 ||
           pg_builder_locate(stack->r->out, stack->symbols.items[stack->symbols.count - 1], file, line);
}

bool pg_perf_stack_close(struct pg_perf_stack *stack)
{
    return place_waiting(stack, NULL);
}

bool pg_perf_stack_enter_sites(struct pg_perf_stack *stack)
{
    size_t depth = stack->symbols.count;
    return !stack->sites.wanted || pg_perf_sites_enter(&stack->sites, stack->symbols.items, stack->positions.items,
                                                       stack->positions.count == depth ? depth : 0, stack->root_first);
}
