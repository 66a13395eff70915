#include "lines/changed.h"

#include "lines/extent.h"

/* A stretch of a function's code, and its line that grew most. */
struct part {
    struct pg_extent extent;
    uint32_t hottest;
};

struct parts {
    struct part *items;
    size_t count, capacity;
};

static struct pg_str extension_of(const char *path)
{
    struct pg_str name = pg_str_base_name(pg_str_of(path));
    size_t dot = pg_str_find_last(name, '.');
    return dot == PG_NOT_FOUND ? PG_STR("") : pg_str_from(name, dot);
}

/* Whether code in `user` can use names from `file`: it is in the same language, or C's with a header. */
static bool can_use(const struct pg_source_file *user, const struct pg_source_file *file)
{
    struct pg_str own = extension_of(user->path), other = extension_of(file->path);
    bool is_header = pg_str_is(other, ".h") || pg_str_is(other, ".hh") || pg_str_is(other, ".hpp") ||
                     pg_str_is(other, ".hxx") || pg_str_is(other, ".inc");
    return pg_str_same(own, other) || (is_header && (pg_str_starts(own, ".c") || pg_str_starts(own, ".h")));
}

/* The indentation of the first line of code that the hunk removed, or PG_NOT_FOUND. */
static size_t removed_indent(struct pg_line_search *s, const struct pg_changed_file *change, struct pg_hunk hunk)
{
    const struct pg_source_file *base = change->base ? pg_source_at(&s->base, change->base) : NULL;
    for (uint32_t line = hunk.base; base && line < hunk.base + hunk.base_count; line++)
        if (pg_is_code(base, line))
            return pg_indent_of(pg_source_line(base, line));
    return PG_NOT_FOUND;
}

bool pg_list_named_edits(struct pg_line_search *search, struct pg_named_edits *edits)
{
    enum { MOST_LINES = 20000 }; /* past that, what changed was generated or brought in whole */
    for (size_t i = 0; i < search->changes.count; i++) {
        const struct pg_changed_file *change = &search->changes.items[i];
        const struct pg_source_file *file = change->head ? pg_source_at(&search->head, change->head) : NULL;
        size_t lines = 0;
        for (size_t h = 0; file && h < change->hunks.count; h++) {
            struct pg_hunk hunk = change->hunks.items[h];
            for (uint32_t line = hunk.head; line < hunk.head + hunk.head_count && lines++ < MOST_LINES; line++) {
                struct pg_named_edit named = {.edit = {file, line, false}};
                enum pg_definition kind =
                    pg_is_code(file, line) ? pg_definition_around(file, line, &named.name) : PG_DEFINES_NOTHING;
                named.is_function = kind == PG_DEFINES_FUNCTION;
                bool again = edits->count > 0 && edits->items[edits->count - 1].name.ptr == named.name.ptr;
                if (kind != PG_DEFINES_NOTHING && named.name.len > 0 && !again && !PG_PUSH(search->arena, edits, named))
                    return false;
            }
        }
    }
    return !search->arena->failed;
}

static bool add_part(struct pg_arena *arena, struct parts *parts, const struct pg_source_file *file, uint32_t line,
                     struct pg_str name)
{
    for (const struct part *part = parts->items; part && part < parts->items + parts->count; part++)
        if (part->extent.file == file && part->extent.first <= line && line <= part->extent.last)
            return true;
    if (line == 0 || line > file->lines.count)
        return true;
    return PG_PUSH(arena, parts, (struct part){pg_extent_around(file, line, name), line});
}

/* The function's own body and whatever was inlined into it, in the order of their growth. If the profile gives no
 * line, its name is looked for: in its file, or without that in all that changed. */
static bool find_parts(struct pg_line_search *s, const struct pg_finding *finding, uint32_t function,
                       struct parts *parts)
{
    const struct pg_function *named = &s->result->alignment.functions[function];
    struct pg_str name = pg_short_name(named->name);
    struct pg_function_costs costs;
    if (named->library || named->unknown)
        return true;
    if (!pg_costs_of(s, finding, function, &costs))
        return false;
    for (size_t i = 0; i < costs.lines.count; i++)
        if (!add_part(s->arena, parts, costs.lines.items[i].file, costs.lines.items[i].line, name))
            return false;
    if (costs.file && costs.line > 0)
        return add_part(s->arena, parts, costs.file, costs.line, name);
    for (size_t i = 0; i < (costs.file ? 1 : s->changes.count); i++) {
        const char *path = costs.file ? NULL : s->changes.items[i].head;
        const struct pg_source_file *file = path ? pg_source_at(&s->head, path) : costs.file;
        struct pg_extent extent = file ? pg_extent_named(file, name) : (struct pg_extent){0};
        if (extent.file && !PG_PUSH(s->arena, parts, (struct part){extent, extent.last}))
            return false;
    }
    return !s->arena->failed;
}

static uint32_t distance(uint32_t a, uint32_t b)
{
    return a < b ? b - a : a - b;
}

/* Of two edits that are equally near, the earlier stays: a loop's header comes before its body. */
static void offer(struct pg_edit *best, const struct part *part, uint32_t line, bool removal)
{
    if (!best->file || distance(line, part->hottest) < distance(best->line, part->hottest))
        *best = (struct pg_edit){part->extent.file, line, removal};
}

static struct pg_edit edit_within(struct pg_line_search *s, const struct part *part)
{
    struct pg_extent extent = part->extent;
    const struct pg_changed_file *change = extent.file->change;
    struct pg_edit best = {0};
    for (size_t h = 0; change && h < change->hunks.count; h++) {
        struct pg_hunk hunk = change->hunks.items[h];
        bool adds_code = false;
        if (hunk.head > extent.last + 1 || hunk.head + hunk.head_count <= extent.first)
            continue;
        for (uint32_t line = hunk.head; line < hunk.head + hunk.head_count && line <= extent.last; line++) {
            if (line >= extent.first && pg_is_code(extent.file, line)) {
                offer(&best, part, line, false);
                adds_code = true;
            }
        }
        size_t indent = adds_code || hunk.head <= extent.first ? PG_NOT_FOUND : removed_indent(s, change, hunk);
        if (indent != PG_NOT_FOUND && hunk.head <= extent.last)
            offer(&best, part, hunk.head, true);
        else if (indent != PG_NOT_FOUND && indent > pg_indent_of(pg_source_line(extent.file, extent.first)))
            offer(&best, part, extent.last, true); /* the end of a body that has no closing line */
    }
    return best;
}

static struct pg_edit edit_used(const struct pg_named_edits *named, const struct parts *parts, bool functions)
{
    for (size_t p = 0; p < parts->count; p++) {
        struct pg_extent extent = parts->items[p].extent;
        for (size_t i = 0; i < named->count; i++) {
            const struct pg_named_edit *edit = &named->items[i];
            if (edit->is_function == functions && can_use(extent.file, edit->edit.file) &&
                pg_extent_uses(extent, edit->name))
                return edit->edit;
        }
    }
    return (struct pg_edit){0};
}

static struct pg_edit edit_of(struct pg_line_search *s, const struct pg_named_edits *named, const struct parts *parts)
{
    struct pg_edit edit = {0};
    for (size_t p = 0; p < parts->count && !edit.file; p++)
        edit = edit_within(s, &parts->items[p]);
    return edit.file ? edit : edit_used(named, parts, false);
}

struct functions {
    uint32_t *items;
    size_t count, capacity;
};

/* The blamed function, the chain below it, and then its callers from the nearest. */
static bool list_path(struct pg_line_search *s, const struct pg_finding *finding, struct functions *path)
{
    const struct pg_alignment *alignment = &s->result->alignment;
    const struct pg_node *nodes = alignment->nodes;
    bool ok = PG_PUSH(s->arena, path, finding->function_id);
    if (finding->node == PG_NONE || finding->node == PG_ROOT)
        return ok;
    for (uint32_t n = finding->node, at = n, step = 0; ok && step < finding->chain.count && n < alignment->node_count;
         n++) {
        if (nodes[n].parent == at &&
            strcmp(alignment->functions[nodes[n].symbol].name, finding->chain.items[step]) == 0) {
            ok = PG_PUSH(s->arena, path, nodes[n].symbol);
            at = n;
            step++;
        }
    }
    for (uint32_t n = nodes[finding->node].parent; ok && n != PG_ROOT; n = nodes[n].parent)
        ok = !alignment->outermost[n] || PG_PUSH(s->arena, path, nodes[n].symbol);
    return ok;
}

/* A function that the blamed one names, but that is not on the path, may have been inlined without a trace. */
bool pg_nearest_edit(struct pg_line_search *search, const struct pg_named_edits *named,
                     const struct pg_finding *finding, struct pg_edit *edit, uint32_t *function)
{
    struct functions path = {0};
    struct parts own = {0};
    *edit = (struct pg_edit){0};
    if (!list_path(search, finding, &path))
        return false;
    for (size_t i = 0; i < path.count && !edit->file; i++) {
        struct parts parts = {0};
        *function = path.items[i];
        if (!find_parts(search, finding, *function, &parts))
            return false;
        *edit = edit_of(search, named, &parts);
        own = i == 0 ? parts : own;
    }
    if (!edit->file) {
        *edit = edit_used(named, &own, true);
        *function = finding->function_id;
    }
    return !search->arena->failed;
}
