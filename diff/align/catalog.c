/* Two builds rarely lie in one folder, so a module's path cannot be compared whole; yet its last part alone would
 * merge `init` of net/util.c with `init` of disk/util.c. A function therefore keeps just as much of the end of its
 * path as it takes to tell it from namesakes in the same run. A tree of names, and below each the parts of its
 * paths from last to first, finds that length. */
#include "diff/align/steps.h"

#include "base/parallel.h"
#include "diff/names/names.h"

enum { BATCH = 2048 }; /* spellings that one thread names at a time */

/* One distinct symbol, as some run spells it. */
struct spelling {
    const struct pg_symbol *symbol;
    const char *format;
    struct pg_stable_name stable;
    uint64_t hash;       /* of that name */
    uint32_t name, leaf; /* in the tree: its name, and the first part of its module */
    uint32_t function;
    bool library;
};

/* A name, or one part of a module's path. Most have one child at most, which then needs no table. */
struct word {
    uint64_t hash; /* of it and all above it; 64 bits spare a copy and a comparison of every name */
    uint32_t parent, first_child, length; /* the last only of a part */

    uint32_t run, leaf; /* the last to pass; run counts from 1 */
    uint32_t function;  /* plus 1, once a function ends here */
    bool ambiguous;     /* two modules of one run passed */
};

struct builder {
    struct pg_arena *arena, *scratch;
    bool raw_names, with_modules;
    struct pg_idmap spelling_ids; /* by key_of */
    struct pg_idmap word_ids;     /* by hash, for all but first children */
    PG_VEC(uint64_t) keys;
    PG_VEC(struct spelling) spellings;
    PG_VEC(struct word) words; /* the tree, from PG_ROOT */
};

static bool has_modules(const struct pg_profile *profile)
{
    for (size_t s = 0; s < profile->symbol_count; s++)
        if (profile->symbols[s].module[0])
            return true;
    return false;
}

/* One profiler's module is a binary, another's a source file, and a third has none. */
static bool modules_compare(const struct pg_catalog *catalog)
{
    const struct pg_profile *first = catalog->runs[0].profile;
    bool first_has = has_modules(first);
    for (size_t r = 1; r < catalog->run_count; r++) {
        const struct pg_profile *profile = catalog->runs[r].profile;
        if (strcmp(profile->format, first->format) != 0 || has_modules(profile) != first_has)
            return false;
    }
    return true;
}

/* Finds or adds. PG_NONE when memory runs out. */
static uint32_t descend(struct builder *b, uint32_t parent, uint64_t hash, size_t length)
{
    uint32_t first = b->words.items[parent].first_child, id = (uint32_t)b->words.count;
    if (first == PG_ROOT)
        b->words.items[parent].first_child = id;
    else if (b->words.items[first].hash == hash || (first = pg_idmap_intern(b->scratch, &b->word_ids, hash, id)) != id)
        return first;
    return PG_PUSH(b->scratch, &b->words, (struct word){hash, parent, .length = (uint32_t)length}) ? id : PG_NONE;
}

static bool name_batch(void *builder, size_t batch, struct pg_arena *arena, struct pg_error *err)
{
    const struct builder *b = builder;
    for (size_t i = batch * BATCH; i < b->spellings.count && i < (batch + 1) * BATCH; i++) {
        struct spelling *s = &b->spellings.items[i];
        s->stable = (struct pg_stable_name){s->symbol->name, s->symbol->module, false};
        if (!b->raw_names && !pg_stable_name(arena, s->symbol, s->format, &s->stable))
            return pg_fail_memory(err);
        s->hash = pg_hash_text(pg_str_of(s->stable.name));
        s->library = pg_is_library(s->symbol, s->stable.module);
    }
    return true;
}

static bool place_spelling(struct builder *b, struct spelling *s)
{
    s->leaf = s->name = descend(b, PG_ROOT, s->hash, 0);
    for (struct pg_str rest = pg_str_of(b->with_modules ? s->stable.module : ""); s->leaf != PG_NONE;) {
        size_t slash = b->raw_names ? PG_NOT_FOUND : pg_str_find_last(rest, '/');
        struct pg_str part = slash == PG_NOT_FOUND ? rest : pg_str_from(rest, slash + 1);
        s->leaf = descend(b, s->leaf, pg_hash(part.ptr, part.len, b->words.items[s->leaf].hash), part.len);
        if (slash == PG_NOT_FOUND)
            break;
        rest.len = slash;
    }
    return s->leaf != PG_NONE;
}

static bool place_spellings(struct builder *b)
{
    size_t count = b->spellings.count;
    if (!PG_RESERVE(b->scratch, &b->words, 2 * count + 1) || !PG_PUSH(b->scratch, &b->words, (struct word){0}) ||
        !pg_idmap_reserve(b->scratch, &b->word_ids, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (i + PG_FETCH_AHEAD < count)
            pg_idmap_fetch(&b->word_ids, b->spellings.items[i + PG_FETCH_AHEAD].hash);
        if (!place_spelling(b, &b->spellings.items[i]))
            return false;
    }
    return true;
}

static uint64_t key_of(const struct pg_symbol *symbol)
{
    uint64_t key = pg_hash_text(pg_str_of(symbol->name));
    key = symbol->module[0] || symbol->alias ? pg_hash(symbol->module, strlen(symbol->module), key) : key;
    return symbol->alias ? pg_hash(symbol->alias, strlen(symbol->alias), key) : key;
}

/* Sets run->functions to the spelling of each symbol, for now. */
static bool find_spellings(struct builder *b, struct pg_catalog_run *run)
{
    const struct pg_profile *p = run->profile;
    run->functions = PG_NEW(b->arena, uint32_t, p->symbol_count);
    if (!run->functions || !PG_RESERVE(b->scratch, &b->keys, p->symbol_count) ||
        !pg_idmap_reserve(b->scratch, &b->spelling_ids, p->symbol_count))
        return false;
    for (size_t s = 0; s < p->symbol_count; s++)
        b->keys.items[s] = key_of(&p->symbols[s]);
    for (size_t s = 0; s < p->symbol_count; s++) {
        if (s + PG_FETCH_AHEAD < p->symbol_count)
            pg_idmap_fetch(&b->spelling_ids, b->keys.items[s + PG_FETCH_AHEAD]);
        struct spelling added = {&p->symbols[s], p->format, .function = PG_NONE};
        uint32_t fresh = (uint32_t)b->spellings.count;
        uint32_t id = run->functions[s] = pg_idmap_intern(b->scratch, &b->spelling_ids, b->keys.items[s], fresh);
        if (id == PG_NONE || (id == fresh && !PG_PUSH(b->scratch, &b->spellings, added)))
            return false;
    }
    return true;
}

static void mark_ambiguities(struct builder *b, const struct pg_catalog_run *run, uint32_t number)
{
    for (size_t s = 0; s < run->profile->symbol_count; s++) {
        uint32_t leaf = b->spellings.items[run->functions[s]].leaf;
        for (uint32_t n = leaf; n != PG_ROOT; n = b->words.items[n].parent) {
            struct word *word = &b->words.items[n];
            word->ambiguous |= word->run == number && word->leaf != leaf;
            word->run = number;
            word->leaf = leaf;
        }
    }
}

static bool resolve(struct builder *b, struct spelling *s, struct pg_catalog *catalog)
{
    struct word *end = &b->words.items[s->leaf];
    const char *module = s->stable.module;
    for (; end->parent != s->name && !b->words.items[end->parent].ambiguous; end = &b->words.items[end->parent])
        module += end->length + 1;
    if (end->function == 0) {
        struct pg_function function = {
            .name = s->stable.name, .module = module, .name_id = s->name, .unknown = s->stable.unknown};
        if (!PG_PUSH(b->arena, &catalog->functions, function))
            return false;
        end->function = (uint32_t)catalog->functions.count;
    }
    s->function = end->function - 1;
    catalog->functions.items[s->function].library |= s->library;
    return true;
}

/* The latest side's place wins, and within it the lowest line. `located` holds that side plus 1. */
static void locate(struct pg_function *function, const struct pg_symbol *symbol, size_t side, size_t *located)
{
    if (!symbol->file ||
        (*located == side + 1 && (symbol->line == 0 || (function->line && function->line <= symbol->line))))
        return;
    function->file = symbol->file;
    function->line = symbol->line;
    *located = side + 1;
}

static bool build(struct builder *b, struct pg_catalog *catalog)
{
    for (size_t r = 0; r < catalog->run_count; r++)
        if (!find_spellings(b, &catalog->runs[r]))
            return false;
    pg_arena_free(b->scratch, b->spelling_ids.slots);
    size_t *located = PG_NEW(b->scratch, size_t, b->spellings.count);
    catalog->successor = PG_NEW(b->arena, uint32_t, b->spellings.count);
    struct pg_error err;
    if (!located || !catalog->successor ||
        !pg_parallel(b->arena, b->spellings.count / BATCH + 1, 0, name_batch, b, &err) || !place_spellings(b) ||
        !PG_RESERVE(b->arena, &catalog->functions, b->spellings.count + 1))
        return false;
    catalog->name_count = b->words.count;
    for (size_t r = 0; r < catalog->run_count; r++)
        mark_ambiguities(b, &catalog->runs[r], (uint32_t)r + 1);
    for (uint32_t i = 0; i < b->spellings.count; i++) {
        catalog->successor[i] = i;
        if (!resolve(b, &b->spellings.items[i], catalog))
            return false;
    }
    for (struct pg_catalog_run *run = catalog->runs; run < catalog->runs + catalog->run_count; run++) {
        for (size_t s = 0; s < run->profile->symbol_count; s++) {
            uint32_t f = run->functions[s] = b->spellings.items[run->functions[s]].function;
            if (run->side < catalog->first_day)
                locate(&catalog->functions.items[f], &run->profile->symbols[s], run->side, &located[f]);
        }
    }
    return true;
}

bool pg_catalog_of(struct pg_arena *arena, const struct pg_side *sides, size_t side_count,
                   const struct pg_align_options *options, struct pg_catalog *catalog)
{
    *catalog = (struct pg_catalog){.sides = sides,
                                   .options = options,
                                   .side_starts = PG_NEW(arena, size_t, side_count + 1),
                                   .side_count = side_count,
                                   .first_day = side_count - options->day_count};
    if (!catalog->side_starts)
        return false;
    for (size_t s = 0; s < side_count; s++)
        catalog->side_starts[s + 1] = catalog->run_count += sides[s].run_count;
    catalog->runs = PG_NEW(arena, struct pg_catalog_run, catalog->run_count);
    if (!catalog->runs)
        return false;
    for (size_t s = 0; s < side_count; s++)
        for (size_t r = 0; r < sides[s].run_count; r++)
            catalog->runs[catalog->side_starts[s] + r] = (struct pg_catalog_run){sides[s].runs[r], s, NULL};

    struct pg_arena scratch = {0};
    struct builder b = {.arena = arena, .scratch = &scratch, .raw_names = options->raw_names};
    b.with_modules = modules_compare(catalog);
    bool ok = build(&b, catalog);
    pg_arena_release(&scratch);
    bool follows_moves = options->rename_metric || catalog->runs[0].profile->results; /* a benchmark's folder varies */
    return ok && pg_merge_given_renames(arena, catalog) &&
           (!follows_moves || side_count < 2 || pg_merge_namesakes(arena, catalog));
}
