#include "lines/lines.h"

#include "lines/changed.h"
#include "lines/extent.h"

enum { MOST_TEXT_BYTES = 1000 };

/* A line is listed if it holds this much of the finding's growth; less is mostly noise. */
#define LEAST_SHARE_OF_GROWTH 0.1

static struct pg_line line_of(struct pg_arena *arena, const struct pg_source_file *file, uint32_t number)
{
    struct pg_str text = pg_str_trim(pg_source_line(file, number));
    size_t length = text.len < MOST_TEXT_BYTES ? text.len : MOST_TEXT_BYTES;
    char *copy = length > 0 ? pg_arena_strndup(arena, text.ptr, length) : NULL;
    for (char *tab = copy; tab && (tab = strchr(tab, '\t'));)
        *tab = ' ';
    return (struct pg_line){pg_arena_strdup(arena, file->path), number, copy};
}

static struct pg_changed_line describe_edit(struct pg_arena *arena, struct pg_edit edit, const char *blamed,
                                            const char *holder)
{
    struct pg_changed_line changed = {.line = line_of(arena, edit.file, edit.line), .removal = edit.removal};
    struct pg_str name = PG_STR("");
    enum pg_definition kind = pg_definition_around(edit.file, edit.line, &name);
    if (kind == PG_DEFINES_VALUE)
        changed.used_by = holder;
    else if (kind == PG_DEFINES_FUNCTION && name.len > 0 && !pg_str_same(name, pg_short_name(blamed)))
        changed.within = pg_arena_strndup(arena, name.ptr, name.len);
    return changed;
}

static void list_grown(struct pg_arena *arena, const struct pg_finding *finding, const struct pg_function_costs *costs,
                       struct pg_lines *lines)
{
    for (size_t i = 0; i < costs->lines.count && lines->grown_count < PG_MOST_GROWN_LINES; i++) {
        const struct pg_line_cost *cost = &costs->lines.items[i];
        if (!cost->repeats && cost->growth > 0 && cost->growth >= LEAST_SHARE_OF_GROWTH * finding->amount.delta)
            lines->grown[lines->grown_count++] =
                (struct pg_grown_line){line_of(arena, cost->file, cost->line), cost->base, cost->head};
    }
}

/* The verdict is on the compiled function, since a compiler shifts samples among the parts that it inlined. */
static bool holds_growth(struct pg_edit edit, const struct pg_finding *finding, const struct pg_function_costs *costs)
{
    struct pg_extent extent = pg_extent_around(edit.file, edit.line, PG_STR(""));
    double growth = 0;
    for (const struct pg_line_cost *cost = costs->lines.items; cost && cost < costs->lines.items + costs->lines.count;
         cost++)
        if (!cost->repeats && cost->file == edit.file && cost->line >= extent.first && cost->line <= extent.last)
            growth += cost->growth;
    bool around_blamed = costs->file == edit.file && costs->line >= extent.first && costs->line <= extent.last;
    return !around_blamed && 2 * growth > finding->amount.delta;
}

static void place_function(struct pg_arena *arena, const struct pg_function_costs *costs, struct pg_function *function)
{
    if (function->file || !costs->file)
        return;
    function->file = pg_arena_strdup(arena, costs->file->path);
    function->line = costs->line;
}

static bool locate(struct pg_arena *arena, struct pg_line_search *search, const struct pg_named_edits *named,
                   struct pg_function *functions, struct pg_finding *finding)
{
    struct pg_lines *lines = PG_NEW(arena, struct pg_lines, 1);
    struct pg_function_costs costs;
    struct pg_edit edit = {0};
    uint32_t holder = finding->function_id;
    if (!lines || !pg_costs_of(search, finding, finding->function_id, &costs) ||
        (search->changes.count > 0 && !pg_nearest_edit(search, named, finding, &edit, &holder)))
        return false;
    lines->compared = search->base.folder && search->head.folder;
    lines->file = costs.file ? pg_arena_strdup(arena, costs.file->path) : NULL;
    if (edit.file)
        lines->changed = describe_edit(arena, edit, finding->function->name, functions[holder].name);
    lines->inlined = lines->changed.within && costs.file && holds_growth(edit, finding, &costs);
    list_grown(arena, finding, &costs, lines);
    place_function(arena, &costs, &functions[finding->function_id]);
    finding->function = &functions[finding->function_id];
    finding->lines = lines;
    return !arena->failed && !search->arena->failed;
}

static bool is_wanted(const struct pg_finding *finding)
{
    return finding->function && finding->function_id != PG_NONE &&
           (finding->kind == PG_CHANGE_OVER_LIMIT || finding->kind == PG_CHANGE_OVER_BUDGET ||
            finding->kind == PG_CHANGE_DOUBTFUL);
}

static bool begin(struct pg_line_search *s, const struct pg_source_folders *folders, struct pg_named_edits *named,
                  struct pg_error *err)
{
    if (!pg_sources_init(&s->base, s->arena, folders->base, &s->changes, true, err) ||
        !pg_sources_init(&s->head, s->arena, folders->head, &s->changes, false, err))
        return false;
    s->base.start = s->head.start = folders->start;
    return !folders->base || !folders->head ||
           (pg_changes_between(s->arena, s->base.folder, s->head.folder, &s->changes, err) &&
            (pg_list_named_edits(s, named) || pg_fail_memory(err)));
}

static bool locate_all(struct pg_arena *arena, struct pg_line_search *search, const struct pg_source_folders *folders,
                       struct pg_result *result, struct pg_error *err)
{
    PG_VEC(struct pg_finding *) wanted = {0};
    struct pg_findings *lists[] = {&result->findings, &result->others};
    for (size_t l = 0; l < PG_COUNT(lists); l++)
        for (size_t i = 0; i < lists[l]->count; i++)
            if (is_wanted(&lists[l]->items[i]) && !PG_PUSH(search->arena, &wanted, &lists[l]->items[i]))
                return pg_fail_memory(err);
    if (wanted.count == 0)
        return true;
    struct pg_named_edits named = {0};
    struct pg_function *functions = PG_NEW(arena, struct pg_function, result->alignment.function_count);
    if (!functions)
        return pg_fail_memory(err);
    memcpy(functions, result->alignment.functions, result->alignment.function_count * sizeof *functions);
    if (!begin(search, folders, &named, err))
        return false;
    for (size_t i = 0; i < wanted.count; i++)
        if (!locate(arena, search, &named, functions, wanted.items[i]))
            return pg_fail_memory(err);
    result->alignment.functions = functions;
    struct pg_error trouble;
    if (!folders->save || pg_addresses_save(&search->addresses, &trouble))
        return true;
    const char *warning = pg_arena_printf(arena, "the lines were not saved beside the runs: %s", trouble.cause);
    return (warning && PG_PUSH(arena, &result->warnings, warning)) || pg_fail_memory(err);
}

bool pg_find_lines(struct pg_arena *arena, const struct pg_source_folders *folders, struct pg_result *result,
                   struct pg_error *err)
{
    struct pg_arena scratch = {0};
    struct pg_line_search search = {.arena = &scratch, .result = result, .addresses.arena = &scratch};
    bool ok = result->stand_in || pg_results_in(&result->alignment) || locate_all(arena, &search, folders, result, err);
    pg_addresses_release(&search.addresses);
    pg_arena_release(&scratch);
    return ok;
}

bool pg_list_edited_functions(struct pg_arena *arena, const struct pg_source_folders *folders, struct pg_strings *names,
                              struct pg_error *err)
{
    struct pg_arena scratch = {0};
    struct pg_line_search search = {.arena = &scratch};
    struct pg_named_edits named = {0};
    bool ok = begin(&search, folders, &named, err);
    for (size_t i = 0; ok && i < named.count; i++)
        ok = !named.items[i].is_function || pg_strings_intern(arena, names, named.items[i].name) != PG_NONE ||
             pg_fail_memory(err);
    pg_arena_release(&scratch);
    return ok;
}
