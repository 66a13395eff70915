#include "diff/align/pattern.h"

/* Text in up to three pieces, so that `module.name` need not be put together. */
struct joined {
    struct pg_str pieces[3];
    size_t length;
};

static char char_at(const struct joined *text, size_t at)
{
    const struct pg_str *piece = text->pieces;
    for (; at >= piece->len; piece++)
        at -= piece->len;
    return piece->ptr[at];
}

/* Only the last star needs to be tried at other lengths. */
static bool matches_joined(struct pg_str pattern, const struct joined *text)
{
    size_t p = 0, t = 0, star = PG_NOT_FOUND, resume = 0;
    while (t < text->length) {
        if (p < pattern.len && pattern.ptr[p] == '*') {
            star = p++;
            resume = t;
        } else if (p < pattern.len && pattern.ptr[p] == char_at(text, t)) {
            p++;
            t++;
        } else if (star != PG_NOT_FOUND) {
            p = star + 1;
            t = ++resume;
        } else {
            return false;
        }
    }
    while (p < pattern.len && pattern.ptr[p] == '*')
        p++;
    return p == pattern.len;
}

bool pg_glob_matches(struct pg_str pattern, struct pg_str text)
{
    return matches_joined(pattern, &(struct joined){{text}, text.len});
}

static struct pg_str without_parameters(struct pg_str name)
{
    struct pg_str bare = name;
    pg_str_cut_suffix(&bare, " const");
    if (!pg_str_ends(bare, ")"))
        return name;
    for (size_t at = bare.len - 1, depth = 0; at > 0; at--) {
        depth += (size_t)(bare.ptr[at] == ')') - (size_t)(bare.ptr[at] == '(');
        if (depth == 0)
            return pg_str_slice(bare, 0, at);
    }
    return name;
}

/* The module counts only for a pattern that spells out the separator: `parse*` is not all of parser.c. */
static bool matches_qualified(struct pg_str pattern, struct pg_str module, const char *separator, struct pg_str name)
{
    size_t at = pg_str_find_last(pattern, separator[0]);
    if (module.len == 0 || at == PG_NOT_FOUND)
        return false;
    struct pg_str base = pg_str_base_name(module);
    return matches_joined(pattern, &(struct joined){{module, {separator, 1}, name}, module.len + 1 + name.len}) ||
           (base.len < module.len &&
            matches_joined(pattern, &(struct joined){{base, {separator, 1}, name}, base.len + 1 + name.len}));
}

static bool matches_name(struct pg_str pattern, const char *full_name, const char *module)
{
    struct pg_str name = pg_str_of(full_name);
    for (bool bare = false;; bare = true) {
        if (pg_glob_matches(pattern, name) || matches_qualified(pattern, pg_str_of(module), ":", name) ||
            matches_qualified(pattern, pg_str_of(module), ".", name))
            return true;
        struct pg_str shorter = without_parameters(name);
        if (bare || shorter.len == name.len)
            return false;
        name = shorter;
    }
}

bool pg_function_matches(struct pg_str pattern, const struct pg_function *function)
{
    return matches_name(pattern, function->name, function->module) ||
           (function->old_name && matches_name(pattern, function->old_name, function->old_module));
}

/* A path pattern runs as a set of states, one bit each: bit i says that the first i parts have matched. */
enum { MOST_PARTS = 31 };

struct machine {
    struct pg_str parts[MOST_PARTS];
    size_t count;
    uint32_t gaps; /* bit i: part i is `**` */
};

static bool compile(const char *pattern, struct machine *m, struct pg_error *err)
{
    *m = (struct machine){0};
    for (struct pg_str rest = pg_str_of(pattern); rest.len > 0;) {
        struct pg_str part = pg_str_take_until(&rest, ';');
        while (pg_str_starts(rest, " ") && pg_str_contains(part, "[") && pg_str_contains(rest, "]")) /* [u8; 4] */
            part.len += 1 + pg_str_take_until(&rest, ';').len;
        if (m->count == MOST_PARTS)
            return pg_fail(err, NULL, 0, "use ** for the frames that do not matter",
                           "the pattern \"%.*s\" has more than %d parts", PG_QUOTE(pg_str_of(pattern)), MOST_PARTS);
        m->parts[m->count] = pg_str_trim(part);
        m->gaps |= (uint32_t)pg_str_is(m->parts[m->count], "**") << m->count;
        m->count++;
    }
    return true;
}

/* A match may start at any frame, and `**` may stand for none. */
static uint32_t close_over_gaps(const struct machine *m, uint32_t states)
{
    states |= 1;
    for (uint32_t more; (more = (states & m->gaps) << 1 & ~states) != 0;)
        states |= more;
    return states;
}

bool pg_pattern_mark(const struct pg_alignment *alignment, const char *pattern, uint16_t mark, uint16_t *marks,
                     bool *matched, struct pg_error *err)
{
    return pg_pattern_mark_passing(alignment, pattern, NULL, mark, marks, matched, err);
}

bool pg_pattern_mark_passing(const struct pg_alignment *alignment, const char *pattern, const bool *passed,
                             uint16_t mark, uint16_t *marks, bool *matched, struct pg_error *err)
{
    struct machine m;
    if (!compile(pattern, &m, err))
        return false;
    struct pg_arena scratch = {0};
    uint32_t *fits = PG_NEW(&scratch, uint32_t, alignment->function_count + alignment->node_count);
    if (!fits)
        return pg_fail_memory(err);
    uint32_t *states = fits + alignment->function_count;
    for (size_t f = 0; f < alignment->function_count; f++)
        for (size_t i = 0; i < m.count; i++)
            fits[f] |= (uint32_t)(m.gaps >> i & 1 || pg_function_matches(m.parts[i], &alignment->functions[f])) << i;

    *matched = false;
    states[PG_ROOT] = close_over_gaps(&m, 0);
    for (size_t n = 1; n < alignment->node_count; n++) {
        uint32_t before = states[alignment->nodes[n].parent];
        states[n] = close_over_gaps(&m, (before & fits[alignment->nodes[n].symbol]) << 1 | (before & m.gaps));
        if (m.count > 0 && states[n] >> m.count & 1) {
            marks[n] = mark;
            *matched = true;
        }
        if (passed && passed[alignment->nodes[n].symbol])
            states[n] |= before;
    }
    pg_arena_release(&scratch);
    return true;
}
