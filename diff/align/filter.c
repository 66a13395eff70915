#include "diff/align/steps.h"

/* Of a function; of a node, all but HIDE are inherited from its ancestors. */
enum { HIDE = 4, DROP = 8, FOCUS = 16, ROOT = 32, NEEDED = 64 };

static bool flag_functions(struct pg_arena *arena, struct pg_catalog *catalog, const char *key,
                           struct pg_name_list patterns, uint8_t flag, uint8_t *flags)
{
    for (size_t i = 0; i < patterns.count; i++) {
        bool matched = false;
        for (size_t f = 0; f < catalog->functions.count; f++) {
            if (pg_function_matches(pg_str_of(patterns.items[i]), &catalog->functions.items[f])) {
                flags[f] |= flag;
                matched = true;
            }
        }
        const char *text =
            matched ? NULL : pg_arena_printf(arena, "%s = %s matches no function", key, patterns.items[i]);
        if (!matched && !(text && PG_PUSH(arena, &catalog->warnings, text)))
            return false;
    }
    return true;
}

static void decide(const struct pg_catalog_run *run, const uint8_t *flags, uint8_t given, uint8_t *fates)
{
    const struct pg_profile *p = run->profile;
    fates[PG_ROOT] = given;
    for (size_t n = 1; n < p->node_count; n++)
        fates[n] = (uint8_t)((fates[p->nodes[n].parent] & ~HIDE) | flags[run->functions[p->nodes[n].symbol]]);
    for (size_t n = p->node_count; n-- > 0;) {
        if ((fates[n] & (DROP | FOCUS | ROOT)) == (FOCUS | ROOT))
            fates[n] |= PG_FATE_COUNTS | NEEDED;
        if (n == PG_ROOT || !(fates[n] & NEEDED))
            continue;
        fates[p->nodes[n].parent] |= NEEDED;
        if ((fates[n] & (HIDE | ROOT)) == ROOT)
            fates[n] |= PG_FATE_FRAME;
    }
}

static bool forget_unused(struct pg_arena *scratch, const struct pg_catalog_run *run, const uint8_t *fates)
{
    const struct pg_profile *p = run->profile;
    bool *used = PG_NEW(scratch, bool, p->symbol_count);
    if (!used)
        return false;
    for (size_t n = 1; n < p->node_count; n++)
        used[p->nodes[n].symbol] |= (fates[n] & PG_FATE_FRAME) != 0;
    for (size_t s = 0; s < p->symbol_count; s++)
        if (!used[s])
            run->functions[s] = PG_NONE;
    return true;
}

bool pg_filter_stacks(struct pg_arena *arena, struct pg_arena *scratch, struct pg_catalog *catalog, uint8_t ***fates)
{
    const struct pg_align_options *options = catalog->options;
    *fates = NULL;
    if (options->hide.count + options->drop.count + options->focus.count + options->root.count == 0)
        return true;
    uint8_t *flags = PG_NEW(scratch, uint8_t, catalog->functions.count);
    *fates = PG_NEW(scratch, uint8_t *, catalog->run_count);
    if (!flags || !*fates || !flag_functions(arena, catalog, "hide", options->hide, HIDE, flags) ||
        !flag_functions(arena, catalog, "drop", options->drop, DROP, flags) ||
        !flag_functions(arena, catalog, "focus", options->focus, FOCUS, flags) ||
        !flag_functions(arena, catalog, "root", options->root, ROOT, flags))
        return false;
    uint8_t given = (options->focus.count == 0 ? FOCUS : 0) | (options->root.count == 0 ? ROOT : 0);
    for (size_t r = 0; r < catalog->run_count; r++) {
        uint8_t *of_run = (*fates)[r] = PG_NEW(scratch, uint8_t, catalog->runs[r].profile->node_count);
        if (!of_run)
            return false;
        decide(&catalog->runs[r], flags, given, of_run);
        if (!forget_unused(scratch, &catalog->runs[r], of_run))
            return false;
    }
    return true;
}
