#include "lines/excerpts.h"

#include "base/minmax.h"
#include "lines/extent.h"

#include <math.h>

/* All in lines. A longer function is shown only around the lines that matter. */
enum { CONTEXT = 3, SHORT_FUNCTION = 30, MOST_OF_HUNK = 20, MOST_ROWS = 120 };

/* A line is worth showing for this much of the function's cost. */
#define LEAST_SHARE_OF_COST 0.1

struct stretch {
    struct pg_extent extent;
    size_t file_rank; /* files come in the order in which they were first wanted */
};

struct excerpter {
    struct pg_arena *arena;
    struct pg_line_search *search;
    const struct pg_excerpt_request *request;
    struct stretch stretches[1 + 2 * PG_MOST_GROWN_LINES];
    size_t stretch_count;
};

static void want(struct excerpter *e, const struct pg_source_file *file, uint32_t line)
{
    struct stretch wanted = {{file, line, line}, e->stretch_count};
    if (line <= file->lines.count) {
        struct pg_extent whole = pg_extent_around(file, line, pg_short_name(e->request->function));
        bool fits = whole.first < whole.last && whole.last - whole.first < SHORT_FUNCTION && whole.first <= line &&
                    line <= whole.last;
        wanted.extent.first = fits ? whole.first : line > CONTEXT ? line - CONTEXT : 1;
        wanted.extent.last = fits ? whole.last : (uint32_t)pg_min(line + CONTEXT, file->lines.count);
    }
    for (size_t i = 0; i < e->stretch_count; i++)
        if (e->stretches[i].extent.file == file)
            wanted.file_rank = e->stretches[i].file_rank;
    if (e->stretch_count < PG_COUNT(e->stretches))
        e->stretches[e->stretch_count++] = wanted;
}

static void want_costly_lines(struct excerpter *e)
{
    const struct pg_line_costs *lines = &e->request->costs->lines;
    double whole = 0;
    for (size_t i = 0; i < lines->count; i++)
        whole += lines->items[i].repeats ? 0 : lines->items[i].head;
    for (size_t i = 0; i < lines->count && e->stretch_count < PG_COUNT(e->stretches); i++) {
        const struct pg_line_cost *cost = &lines->items[i];
        if (pg_has_grown(cost, e->request->least_growth) ||
            (!cost->repeats && cost->head > LEAST_SHARE_OF_COST * whole))
            want(e, cost->file, cost->line);
    }
}

static int in_reading_order(const void *left, const void *right)
{
    const struct stretch *a = left, *b = right;
    if (a->file_rank != b->file_rank)
        return a->file_rank < b->file_rank ? -1 : 1;
    return (a->extent.first > b->extent.first) - (a->extent.first < b->extent.first);
}

static const char *text_of(struct pg_arena *arena, const struct pg_source_file *file, uint32_t line)
{
    struct pg_str text = pg_source_line(file, line);
    return line > file->lines.count ? NULL : pg_arena_strndup(arena, text.ptr, pg_min(text.len, PG_MOST_LINE_BYTES));
}

static double cost_in_base(const struct excerpter *e, const char *path, uint32_t line)
{
    const struct pg_function_costs *costs = e->request->costs;
    return costs->comparable ? pg_cost_of_line(&costs->base_lines, path, line) : NAN;
}

static bool add_removed(struct excerpter *e, const struct pg_changed_file *change, struct pg_hunk hunk,
                        struct pg_excerpt *excerpt)
{
    const struct pg_source_file *base = change->base ? pg_source_at(&e->search->base, change->base) : NULL;
    for (uint32_t i = 0; base && i < hunk.base_count && i < MOST_OF_HUNK; i++) {
        uint32_t line = hunk.base + i;
        struct pg_excerpt_row row = {.base_line = line,
                                     .text = text_of(e->arena, base, line),
                                     .base = cost_in_base(e, base->path, line),
                                     .head = NAN,
                                     .edited = true};
        if (!PG_PUSH(e->arena, &excerpt->rows, row))
            return false;
    }
    return true;
}

/* `hunk` is the last that starts at or before the line, or NULL. */
static struct pg_excerpt_row row_of(struct excerpter *e, const struct pg_source_file *file, uint32_t line,
                                    const struct pg_hunk *hunk)
{
    const struct pg_function_costs *costs = e->request->costs;
    struct pg_excerpt_row row = {.head_line = line,
                                 .text = text_of(e->arena, file, line),
                                 .base = NAN,
                                 .head = pg_cost_of_line(&costs->lines, file->path, line),
                                 .edited = hunk && line < hunk->head + hunk->head_count};
    for (size_t i = 0; i < costs->lines.count && pg_has_grown(&costs->lines.items[i], e->request->least_growth); i++)
        row.grew |= costs->lines.items[i].file == file && costs->lines.items[i].line == line;
    if (row.edited)
        return row;
    uint32_t was = hunk ? line - (hunk->head + hunk->head_count) + hunk->base + hunk->base_count
                        : line - (file == costs->file ? costs->shift : 0);
    row.base_line = e->search->base.folder ? was : 0;
    row.base = cost_in_base(e, file->change && file->change->base ? file->change->base : file->path, was);
    return row;
}

/* What was removed comes before what took its place, as in a unified diff. */
static bool add_rows(struct excerpter *e, struct pg_extent extent, struct pg_excerpt *excerpt)
{
    const struct pg_changed_file *change = extent.file->change;
    const struct pg_hunk *hunk = NULL;
    size_t next = 0;
    for (uint64_t line = extent.first; line <= extent.last + 1ULL && excerpt->rows.count < MOST_ROWS; line++) {
        while (change && next < change->hunks.count && change->hunks.items[next].head <= line)
            hunk = &change->hunks.items[next++];
        bool inside = line <= extent.last;
        if (hunk && hunk->head == line && (inside || hunk->head_count == 0) && !add_removed(e, change, *hunk, excerpt))
            return false;
        if (inside && !PG_PUSH(e->arena, &excerpt->rows, row_of(e, extent.file, (uint32_t)line, hunk)))
            return false;
    }
    return true;
}

/* The stretch at *next, and those after it that touch it. */
static struct pg_extent take_joined(const struct excerpter *e, size_t *next)
{
    struct pg_extent joined = e->stretches[(*next)++].extent;
    for (; *next < e->stretch_count; ++*next) {
        struct pg_extent other = e->stretches[*next].extent;
        if (other.file != joined.file || other.first - 1 > joined.last)
            break;
        joined.last = other.last > joined.last ? other.last : joined.last;
    }
    return joined;
}

bool pg_add_excerpts(struct pg_arena *arena, struct pg_line_search *search, const struct pg_excerpt_request *request,
                     struct pg_lines *lines)
{
    struct excerpter e = {.arena = arena, .search = search, .request = request};
    if (request->edit.file)
        want(&e, request->edit.file, request->edit.line);
    if (!request->edit_alone)
        want_costly_lines(&e);
    pg_sort(e.stretches, e.stretch_count, sizeof *e.stretches, in_reading_order);
    for (size_t next = 0; next < e.stretch_count;) {
        struct pg_extent extent = take_joined(&e, &next);
        struct pg_excerpt excerpt = {
            .file = pg_arena_strdup(arena, extent.file->path),
            .function = request->function,
            .self_only = request->self_only,
        };
        if (!add_rows(&e, extent, &excerpt) || !PG_PUSH(arena, &lines->excerpts, excerpt))
            return false;
    }
    return !arena->failed && !search->arena->failed;
}
