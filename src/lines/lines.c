#include "lines/lines.h"

#include "lines/changed.h"
#include "lines/excerpts.h"
#include "lines/extent.h"

enum { FINDINGS_WITH_EXCERPTS = 50 };

/* A line is listed if it holds this much of the finding's growth; less is mostly noise. */
#define LEAST_SHARE_OF_GROWTH 0.1

static struct pg_line line_of(struct pg_arena *arena, const struct pg_source_file *file, uint32_t number)
{
    struct pg_str text = pg_str_trim(pg_source_line(file, number));
    size_t length = text.len < PG_MOST_LINE_BYTES ? text.len : PG_MOST_LINE_BYTES;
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

static bool lies_in(struct pg_extent extent, const struct pg_source_file *file, uint32_t line)
{
    return file == extent.file && line >= extent.first && line <= extent.last;
}

/* Of all the lines, or of those in `only` if that has a file. */
static void list_grown(struct pg_arena *arena, const struct pg_finding *finding, const struct pg_function_costs *costs,
                       struct pg_extent only, struct pg_lines *lines)
{
    for (size_t i = 0; i < costs->lines.count && lines->grown_count < PG_MOST_GROWN_LINES; i++) {
        const struct pg_line_cost *cost = &costs->lines.items[i];
        if (pg_has_grown(cost, LEAST_SHARE_OF_GROWTH * finding->amount.delta) &&
            (!only.file || lies_in(only, cost->file, cost->line)))
            lines->grown[lines->grown_count++] =
                (struct pg_grown_line){line_of(arena, cost->file, cost->line), cost->base, cost->head};
    }
}

static bool holds_growth(struct pg_extent edited, const struct pg_finding *finding,
                         const struct pg_function_costs *costs)
{
    double growth = 0;
    for (size_t i = 0; i < costs->lines.count; i++)
        if (!costs->lines.items[i].repeats && lies_in(edited, costs->lines.items[i].file, costs->lines.items[i].line))
            growth += costs->lines.items[i].growth;
    return 2 * growth > finding->amount.delta;
}

static bool is_on_chain(const struct pg_finding *finding, const char *name)
{
    for (size_t i = 0; i < finding->chain.count; i++)
        if (strcmp(finding->chain.items[i], name) == 0)
            return true;
    return false;
}

/* The profile cannot tell which link of a chain of calls is at fault, nor, since a compiler shifts samples among the
 * parts that it inlined, which part. The edit can. The verdict stays that of the profile's function. */
static void find_culprit(struct pg_arena *arena, const struct pg_finding *finding, const struct pg_excerpt_request *own,
                         const struct pg_excerpt_request *holder, struct pg_lines *lines)
{
    const char *within = lines->changed.within;
    const struct pg_function_costs *costs = own->costs;
    struct pg_edit edit = holder ? holder->edit : own->edit;
    struct pg_extent edited = within ? pg_extent_around(edit.file, edit.line, PG_STR("")) : (struct pg_extent){0};
    if (within && holder && is_on_chain(finding, holder->function) &&
        (pg_str_is(pg_short_name(holder->function), within) || holds_growth(edited, finding, holder->costs))) {
        lines->culprit = PG_CULPRIT_CALLED;
        list_grown(arena, finding, holder->costs, edited, lines);
        return;
    }
    if (within && costs->file && !lies_in(edited, costs->file, costs->line) && holds_growth(edited, finding, costs))
        lines->culprit = PG_CULPRIT_INLINED;
    list_grown(arena, finding, costs, (struct pg_extent){0}, lines);
}

static void place_function(struct pg_arena *arena, const struct pg_function_costs *costs, struct pg_function *function)
{
    if (function->file || !costs->file)
        return;
    function->file = pg_arena_strdup(arena, costs->file->path);
    function->line = costs->line;
}

/* An edit in another function of the path, its holder, is shown with that function's costs. */
static bool locate(struct pg_arena *arena, struct pg_line_search *search, const struct pg_named_edits *named,
                   struct pg_function *functions, struct pg_finding *finding, bool with_excerpts)
{
    struct pg_lines *lines = PG_NEW(arena, struct pg_lines, 1);
    struct pg_function_costs costs, holder_costs;
    struct pg_edit edit = {0};
    uint32_t holder = finding->function_id;
    if (!lines || !pg_costs_of(search, finding, finding->function_id, &costs) ||
        (search->changes.count > 0 && !pg_nearest_edit(search, named, finding, &edit, &holder)))
        return false;
    lines->compared = search->base.folder && search->head.folder;
    lines->file = costs.file ? pg_arena_strdup(arena, costs.file->path) : NULL;
    if (edit.file)
        lines->changed = describe_edit(arena, edit, finding->function->name, functions[holder].name);
    bool apart = edit.file && holder != finding->function_id;
    double least = LEAST_SHARE_OF_GROWTH * finding->amount.delta;
    struct pg_excerpt_request own = {&costs, finding->function->name, finding->self_only,
                                     apart ? (struct pg_edit){0} : edit, .least_growth = least};
    struct pg_excerpt_request other = {&holder_costs, functions[holder].name, .edit = edit, .least_growth = least};
    if (apart && (with_excerpts || lines->changed.within) && !pg_costs_of(search, finding, holder, &holder_costs))
        return false;
    find_culprit(arena, finding, &own, apart ? &other : NULL, lines);
    other.edit_alone = lines->culprit != PG_CULPRIT_CALLED;
    if (with_excerpts &&
        !((!apart || pg_add_excerpts(arena, search, &other, lines)) && pg_add_excerpts(arena, search, &own, lines)))
        return false;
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
        if (!locate(arena, search, &named, functions, wanted.items[i], i < FINDINGS_WITH_EXCERPTS))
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
