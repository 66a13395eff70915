/* Makes one function of two that are the same under different names or modules. */
#include "diff/align/steps.h"

static uint32_t latest(struct pg_catalog *catalog, uint32_t function)
{
    uint32_t *successor = catalog->successor;
    while (successor[function] != function)
        function = successor[function] = successor[successor[function]];
    return function;
}

/* Takes effect in the maps with pg_catalog_compact. `sides` is for renamed_on; with none, the old name is forgotten. */
static void merge(struct pg_catalog *catalog, uint32_t old, uint32_t new, uint64_t sides)
{
    uint32_t from = latest(catalog, old), into = latest(catalog, new);
    if (from == into) {
        catalog->functions.items[into].renamed_on |= sides;
        return;
    }
    const struct pg_function *before = &catalog->functions.items[from];
    struct pg_function *after = &catalog->functions.items[into];
    catalog->successor[from] = into;
    bool same_file =
        pg_str_same(pg_str_base_name(pg_str_of(before->module)), pg_str_base_name(pg_str_of(after->module)));
    after->renamed_on |= before->renamed_on | sides;
    if (sides == 0 || after->old_name || (!before->old_name && same_file && strcmp(before->name, after->name) == 0))
        return;
    after->old_name = before->old_name ? before->old_name : before->name;
    after->old_module = before->old_name ? before->old_module : before->module;
}

bool pg_catalog_compact(struct pg_catalog *catalog)
{
    struct pg_arena scratch = {0};
    uint32_t *number = PG_NEW(&scratch, uint32_t, catalog->functions.count), kept = 0;
    if (!number)
        return false;
    for (struct pg_catalog_run *run = catalog->runs; run < catalog->runs + catalog->run_count; run++) {
        for (size_t s = 0; s < run->profile->symbol_count; s++) {
            if (run->functions[s] != PG_NONE) {
                run->functions[s] = latest(catalog, run->functions[s]);
                number[run->functions[s]] = 1;
            }
        }
    }
    for (uint32_t f = 0; f < catalog->functions.count; f++) {
        catalog->successor[f] = f;
        if (number[f]) {
            catalog->functions.items[kept] = catalog->functions.items[f];
            number[f] = kept++;
        }
    }
    catalog->functions.count = kept;
    for (struct pg_catalog_run *run = catalog->runs; run < catalog->runs + catalog->run_count; run++)
        for (size_t s = 0; s < run->profile->symbol_count; s++)
            if (run->functions[s] != PG_NONE)
                run->functions[s] = number[run->functions[s]];
    pg_arena_release(&scratch);
    return true;
}

/* The functions that the new name of a given pair matches. */
struct targets {
    uint32_t first[2];       /* two, since one of them may be the old function itself */
    struct pg_idmap modules; /* from the hash of a module to the last of them in it */
};

static uint64_t module_key(const struct pg_catalog *catalog, uint32_t function)
{
    const char *module = catalog->functions.items[function].module;
    return pg_hash(module, strlen(module), 0);
}

static bool is_called(const struct pg_catalog *catalog, uint32_t f, const char *old_name)
{
    struct pg_function function = catalog->functions.items[f];
    function.old_name = NULL;
    return pg_function_matches(pg_str_of(old_name), &function);
}

/* A function that both names match gives way to one that only the new name does. */
static bool find_targets(struct pg_arena *arena, const struct pg_catalog *catalog, const char *from, const char *to,
                         struct targets *targets)
{
    *targets = (struct targets){.first = {PG_NONE, PG_NONE}};
    for (uint32_t f = 0; f < catalog->functions.count; f++) {
        if (!pg_function_matches(pg_str_of(to), &catalog->functions.items[f]))
            continue;
        if (targets->first[1] == PG_NONE)
            targets->first[targets->first[0] != PG_NONE] = f;
        uint64_t key = module_key(catalog, f);
        if ((pg_idmap_get(&targets->modules, key) == PG_NONE || !is_called(catalog, f, from)) &&
            !pg_idmap_put(arena, &targets->modules, key, f))
            return false;
    }
    return true;
}

/* Among namesakes, the one in the old function's module is meant. False when memory runs out. */
static bool merge_given(struct pg_catalog *catalog, const char *from, const char *to, bool *found)
{
    struct pg_arena scratch = {0};
    struct targets targets;
    bool ok = find_targets(&scratch, catalog, from, to, &targets);
    *found = false;
    for (uint32_t f = 0; ok && f < catalog->functions.count; f++) {
        if (!is_called(catalog, f, from))
            continue;
        uint32_t target = pg_idmap_get(&targets.modules, module_key(catalog, f));
        if (target == PG_NONE || target == f)
            target = targets.first[targets.first[0] == f];
        if (target != PG_NONE)
            merge(catalog, f, target, UINT64_MAX);
        *found |= target != PG_NONE;
    }
    pg_arena_release(&scratch);
    return ok;
}

bool pg_merge_given_renames(struct pg_arena *arena, struct pg_catalog *catalog)
{
    const struct pg_align_options *options = catalog->options;
    for (size_t i = 0; i < options->rename_from.count; i++) {
        const char *from = options->rename_from.items[i], *to = options->rename_to.items[i];
        bool found;
        if (!merge_given(catalog, from, to, &found))
            return false;
        if (found || catalog->side_count < 2)
            continue;
        const char *text = pg_arena_printf(arena, "rename = %s -> %s matches no pair of functions", from, to);
        if (!text || !PG_PUSH(arena, &catalog->warnings, text))
            return false;
    }
    return options->rename_from.count == 0 || pg_catalog_compact(catalog);
}

struct pg_step pg_step_of(const struct pg_catalog *catalog, size_t side)
{
    if (side >= catalog->first_day)
        return (struct pg_step){side, 0};
    return (struct pg_step){catalog->options->in_sequence ? side - 1 : 0, side};
}

bool pg_ever_together(const struct pg_catalog *catalog, uint32_t a, uint32_t b)
{
    for (size_t side = 0; side < catalog->side_count; side++)
        if (pg_side_has(catalog, side, a) && pg_side_has(catalog, side, b))
            return true;
    return false;
}

/* A rename between an earlier day and the base is none of the head's business. */
static void merge_at(struct pg_catalog *catalog, struct pg_renaming r)
{
    merge(catalog, r.old, r.new, r.step.after > 0 ? UINT64_C(1) << r.step.after % 64 : 0);
}

bool pg_merge_renames(struct pg_catalog *catalog, const struct pg_renames *renames)
{
    for (size_t i = 0; i < renames->count; i++)
        merge_at(catalog, renames->items[i]);
    return renames->count == 0 || pg_catalog_compact(catalog);
}

static bool note_presence(struct pg_arena *arena, struct pg_catalog *catalog)
{
    catalog->present = PG_NEW(arena, uint8_t, catalog->side_count * catalog->functions.count / 8 + 1);
    for (const struct pg_catalog_run *run = catalog->runs; catalog->present && run < catalog->runs + catalog->run_count;
         run++) {
        for (size_t i = 0; i < run->profile->symbol_count; i++) {
            size_t bit = run->side * catalog->functions.count + run->functions[i];
            catalog->present[bit / 8] |= (uint8_t)(1U << bit % 8);
        }
    }
    return catalog->present != NULL;
}

/* Pairs a removed and an added function of one name, if there is just one of each. `only` has room for these two for
 * each name: plus 1, or PG_NONE if there are several. */
static void merge_namesakes_at(struct pg_catalog *catalog, struct pg_step step, uint32_t *only)
{
    const struct pg_function *functions = catalog->functions.items;
    memset(only, 0, 2 * catalog->name_count * sizeof *only);
    for (uint32_t f = 0; f < catalog->functions.count; f++) {
        bool added = pg_side_has(catalog, step.after, f);
        uint32_t *one = &only[2 * functions[f].name_id + added];
        if (added != pg_side_has(catalog, step.before, f))
            *one = *one == 0 ? f + 1 : PG_NONE;
    }
    for (uint32_t f = 0; f < catalog->functions.count; f++) {
        uint32_t removed = only[2 * functions[f].name_id], added = only[2 * functions[f].name_id + 1];
        if (removed == f + 1 && added != 0 && added != PG_NONE && !pg_ever_together(catalog, f, added - 1))
            merge_at(catalog, (struct pg_renaming){f, added - 1, step});
    }
}

bool pg_merge_namesakes(struct pg_arena *arena, struct pg_catalog *catalog)
{
    struct pg_arena scratch = {0};
    uint32_t *only = PG_NEW(&scratch, uint32_t, 2 * catalog->name_count);
    bool ok = only && note_presence(&scratch, catalog);
    for (size_t side = 1; ok && side < catalog->side_count; side++)
        merge_namesakes_at(catalog, pg_step_of(catalog, side), only);
    pg_arena_release(&scratch);
    return ok && pg_catalog_compact(catalog) && note_presence(arena, catalog);
}
