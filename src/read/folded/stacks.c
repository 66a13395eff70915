#include "read/folded/stacks.h"

#include "base/minmax.h"
#include "model/frame_text.h"
#include "read/common/native_stack.h"

enum { MILE = PG_HASH_BLOCK }; /* bytes between milestones */
enum { FAR = 6 * MILE };       /* with less than this left to read, milestones cost more than they save */
enum { LIKELY_MILES = 4 };     /* a stack seldom leaves the known ones before its last few */

/* Nothing escapes the separator, so the `;` of a Rust array type `[T; N]` is known by the blank and the `]`
 * after it. A JVM signature such as `([Ljava/lang/String;)V` is known by what follows too. py-spy has a
 * command line in quotes: `process 12:"python -c a;b"`. */
static size_t frame_length(struct pg_str rest)
{
    struct pg_str command = rest;
    if (rest.ptr[0] == 'p' && pg_str_cut_prefix(&command, "process ")) {
        while (command.len > 0 && pg_is_digit(command.ptr[0]))
            command = pg_str_from(command, 1);
        if (pg_str_starts(command, ":\"")) {
            size_t quote = pg_str_find(rest, "\";");
            return quote == PG_NOT_FOUND ? rest.len : quote + 1;
        }
    }
    for (size_t at = 0;; at++) {
        const char *separator = memchr(rest.ptr + at, ';', rest.len - at);
        if (!separator)
            return rest.len;
        at = (size_t)(separator - rest.ptr);
        struct pg_str after = pg_str_from(rest, at + 1);
        if (pg_str_starts(after, " ")) {
            if (!pg_str_contains(pg_str_take_until(&after, ';'), "]"))
                return at;
        } else if (!(pg_str_starts(after, ")") && memchr(rest.ptr, '(', at)) &&
                   !(pg_str_starts(after, "::") && rest.ptr[0] == 'L')) {
            return at;
        }
    }
}

/* Whether a frame can end at `at` without a closer look. */
static bool plainly_ends(struct pg_str stack, size_t at)
{
    if (at + 1 >= stack.len)
        return at == stack.len;
    return stack.ptr[at] == ';' && stack.ptr[at + 1] != ' ' && stack.ptr[at + 1] != ')' && stack.ptr[at + 1] != ':';
}

/* The last separator that lies, with the byte after it, within the first `miles`; or PG_NOT_FOUND. */
static size_t milestone_end(struct pg_str stack, size_t miles)
{
    size_t end = pg_str_find_last(pg_str_slice(stack, (miles - 1) * MILE, miles * MILE - 1), ';');
    return end != PG_NOT_FOUND && plainly_ends(stack, end + (miles - 1) * MILE) ? end + (miles - 1) * MILE
                                                                                : PG_NOT_FOUND;
}

static bool hash_miles(struct pg_folded_stacks *f, struct pg_folded_stack *s)
{
    s->first_mile = f->miles.count;
    s->mile_count = s->shared + FAR < s->text.len ? s->text.len / MILE : 0;
    if (s->mile_count == 0)
        return true;
    if (!PG_RESERVE(f->r->scratch, &f->miles, f->miles.count + s->mile_count))
        return false;
    pg_hash_prefixes(s->text.ptr, s->mile_count, f->miles.items + s->first_mile);
    f->miles.count += s->mile_count;
    for (size_t i = f->miles.count - LIKELY_MILES; i < f->miles.count; i++)
        pg_idmap_fetch(&f->milestones, f->miles.items[i]);
    return true;
}

static size_t next_start(const struct pg_folded_stacks *f)
{
    return f->ends.count > 0 ? f->ends.items[f->ends.count - 1] + 1 : 0;
}

static bool skip_known_frames(struct pg_folded_stacks *f, struct pg_folded_stack *s)
{
    while (f->ends.count > 0 && (next_start(f) > s->shared + 1 || !plainly_ends(s->text, next_start(f) - 1)))
        f->ends.count--;
    s->kept = f->ends.count;
    s->milestone = PG_NONE;
    for (s->known_miles = s->mile_count; s->known_miles > next_start(f) / MILE + 1; s->known_miles--) {
        s->milestone = pg_idmap_get(&f->milestones, f->miles.items[s->first_mile + s->known_miles - 1]);
        if (s->milestone != PG_NONE) {
            pg_tree_fetch(&f->r->out->tree, s->milestone);
            return PG_PUSH(f->r->scratch, &f->ends, milestone_end(s->text, s->known_miles));
        }
    }
    return true;
}

static bool split_frames(struct pg_folded_stacks *f, struct pg_folded_stack *s)
{
    s->first_frame = f->frames.count;
    for (size_t at = next_start(f); at < s->text.len;) {
        size_t length = frame_length(pg_str_from(s->text, at));
        struct pg_folded_frame frame = {at, at + length, pg_hash_text(pg_str_slice(s->text, at, at + length)), PG_NONE};
        pg_idmap_fetch(&f->symbols, frame.hash);
        if (!PG_PUSH(f->r->scratch, &f->frames, frame) || !PG_PUSH(f->r->scratch, &f->ends, frame.end))
            return false;
        at = frame.end + 1;
    }
    s->frame_count = f->frames.count - s->first_frame;
    pg_quota_spend(f->r->scratch, s->frame_count * PG_WORK_STEP);
    return true;
}

/* Below a new symbol, this fetches the wrong places, which does no harm. */
static bool foresee_nodes(struct pg_folded_stacks *f, const struct pg_folded_stack *batch, size_t count)
{
    const struct pg_tree *tree = &f->r->out->tree;
    if (!PG_RESERVE(f->r->scratch, &f->paths, 1 + f->nodes.count + count + f->frames.count))
        return false;
    uint64_t *paths = f->paths.items; /* the root's comes first */
    for (size_t i = 0; i <= f->nodes.count; i++)
        paths[i] = tree->hashes.items[i == 0 ? PG_ROOT : f->nodes.items[i - 1]];
    for (size_t i = 0; i < f->frames.count; i++)
        f->frames.items[i].symbol = pg_idmap_get(&f->symbols, f->frames.items[i].hash);
    for (const struct pg_folded_stack *s = batch; s < batch + count; s++) {
        uint64_t *path = paths + s->kept;
        if (s->milestone != PG_NONE)
            *++path = tree->hashes.items[s->milestone];
        for (size_t i = 0; i < s->frame_count; i++)
            path[i + 1] = pg_tree_foresee(tree, path[i], f->frames.items[s->first_frame + i].symbol);
    }
    return true;
}

bool pg_folded_prepare(struct pg_folded_stacks *f, struct pg_folded_stack *batch, size_t count)
{
    struct pg_str before = {f->previous.items, f->previous.count};
    bool ok = true;
    f->miles.count = f->frames.count = 0;
    for (struct pg_folded_stack *s = batch; ok && s < batch + count; before = s++->text) {
        s->shared = s->shared == PG_NOT_FOUND ? pg_str_common_prefix(before, s->text)
                                              : pg_min(s->shared, pg_min(before.len, s->text.len));
        ok = hash_miles(f, s);
    }
    for (struct pg_folded_stack *s = batch; ok && s < batch + count; s++)
        ok = skip_known_frames(f, s) && split_frames(f, s);
    if (!ok || !foresee_nodes(f, batch, count) ||
        (count > 0 && !PG_RESERVE(f->r->scratch, &f->previous, before.len + 1)))
        return pg_fail_memory(f->r->err);
    if (count > 0)
        memcpy(f->previous.items, before.ptr, f->previous.count = before.len);
    return true;
}

static uint32_t add_symbol(struct pg_folded_stacks *f, struct pg_str text, uint64_t hash)
{
    struct pg_builder *b = f->r->out;
    struct pg_frame_text frame = pg_frame_text_split(text);
    uint32_t symbol = pg_builder_symbol(b, frame.name, frame.file);
    if (!pg_builder_locate(b, symbol, frame.file, frame.line))
        return PG_NONE;
    bool has_site = f->r->options->lines && frame.running && frame.line > 0;
    uint32_t site = has_site ? pg_builder_line(b, symbol, frame.line) : PG_NONE;
    if (has_site && site == PG_NONE)
        return PG_NONE;
    if (pg_idmap_put(f->r->scratch, &f->symbols, hash, symbol) &&
        (!has_site || pg_idmap_put(f->r->scratch, &f->sites, hash, site)))
        return symbol;
    (void)pg_fail_memory(f->r->err);
    return PG_NONE;
}

static uint32_t find_symbol(struct pg_folded_stacks *f, const struct pg_folded_stack *s,
                            const struct pg_folded_frame *frame)
{
    uint32_t symbol = frame->symbol != PG_NONE ? frame->symbol : pg_idmap_get(&f->symbols, frame->hash);
    return symbol != PG_NONE ? symbol : add_symbol(f, pg_str_slice(s->text, frame->start, frame->end), frame->hash);
}

/* Remembers the milestones that the stack's new frames pass. Their nodes are the last of f->nodes. */
static bool set_milestones(struct pg_folded_stacks *f, const struct pg_folded_stack *s)
{
    for (size_t miles = s->known_miles + 1, i = 0; miles <= s->mile_count; miles++) {
        size_t end = milestone_end(s->text, miles);
        while (end != PG_NOT_FOUND && i < s->frame_count && f->frames.items[s->first_frame + i].end < end)
            i++;
        if (i < s->frame_count && f->frames.items[s->first_frame + i].end == end &&
            !pg_idmap_put(f->r->scratch, &f->milestones, f->miles.items[s->first_mile + miles - 1],
                          f->nodes.items[f->nodes.count - s->frame_count + i]))
            return pg_fail_memory(f->r->err);
    }
    return true;
}

static uint32_t find_node(struct pg_folded_stacks *f, const struct pg_folded_stack *s)
{
    if (!PG_RESERVE(f->r->scratch, &f->nodes, s->kept + 1 + s->frame_count)) {
        (void)pg_fail_memory(f->r->err);
        return PG_NONE;
    }
    f->nodes.count = s->kept;
    if (s->milestone != PG_NONE)
        f->nodes.items[f->nodes.count++] = s->milestone;
    uint32_t node = f->nodes.count > 0 ? f->nodes.items[f->nodes.count - 1] : PG_ROOT;
    uint32_t *added = f->nodes.items + f->nodes.count; /* their symbols, and then their nodes */
    for (size_t i = 0; i < s->frame_count; i++)
        if ((added[i] = find_symbol(f, s, &f->frames.items[s->first_frame + i])) == PG_NONE)
            return PG_NONE;
    f->nodes.count += s->frame_count;
    struct pg_builder *b = f->r->out;
    node = pg_tree_add_branch(b->arena, &b->tree, node, added, s->frame_count);
    return (node != PG_NONE || pg_tree_fail(&b->tree, b->err)) && set_milestones(f, s) ? node : PG_NONE;
}

/* Stacks that differ only in their lines share a node, so the shortcuts above do not serve here. */
static bool add_to_lines(struct pg_folded_stacks *f, struct pg_str stack, uint32_t metric, double count)
{
    f->site_stack.count = 0;
    for (size_t at = 0, length; at < stack.len; at += length + 1) {
        length = frame_length(pg_str_from(stack, at));
        if (!PG_PUSH(f->r->scratch, &f->site_stack,
                     pg_idmap_get(&f->sites, pg_hash_text(pg_str_slice(stack, at, at + length)))))
            return pg_fail_memory(f->r->err);
    }
    pg_reverse_symbols(f->site_stack.items, 0, f->site_stack.count);
    return pg_builder_enter_sites(f->r->out, f->site_stack.items, f->site_stack.count) &&
           pg_builder_add_to_sites(f->r->out, metric, count);
}

bool pg_folded_add(struct pg_folded_stacks *f, const struct pg_folded_stack *stack, uint32_t metric, double value)
{
    return pg_builder_add(f->r->out, find_node(f, stack), metric, value) &&
           (f->sites.count == 0 || add_to_lines(f, stack->text, metric, value));
}
