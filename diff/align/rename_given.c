/* The renames that the user gave. */
#include "diff/align/rename.h"

#include "diff/align/pattern.h"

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
            pg_catalog_merge(catalog, f, target, UINT64_MAX);
        *found |= target != PG_NONE;
    }
    pg_arena_release(&scratch);
    return ok;
}

bool pg_merge_given_renames(struct pg_arena *arena, struct pg_catalog *catalog, const struct pg_align_options *options,
                            struct pg_warnings *warnings)
{
    for (size_t i = 0; i < options->rename_from.count; i++) {
        const char *from = options->rename_from.items[i], *to = options->rename_to.items[i];
        bool found;
        if (!merge_given(catalog, from, to, &found))
            return false;
        if (found || catalog->side_count < 2)
            continue;
        const char *text = pg_arena_printf(arena, "rename = %s -> %s matches no pair of functions", from, to);
        if (!text || !PG_PUSH(arena, warnings, text))
            return false;
    }
    return options->rename_from.count == 0 || pg_catalog_compact(catalog);
}
