#include "read/pstats/namesakes.h"

#include "base/hash.h"

/* A function's place in the order of the source. */
struct place {
    uint32_t file, line, name; /* `name` is of the file and the name together */
    struct pg_pstats_function *function;
};

/* The functions of one name in one file. */
struct family {
    uint32_t members;
    const struct place *landmark; /* of the last member that was named */
    uint32_t since;               /* members after that landmark */
};

static int by_place(const void *left, const void *right)
{
    const struct place *a = left, *b = right;
    if (a->file != b->file)
        return a->file < b->file ? -1 : 1;
    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    struct pg_str x = a->function->name, y = b->function->name;
    return x.len != y.len ? (x.len < y.len ? -1 : 1) : memcmp(x.ptr, y.ptr, x.len);
}

static bool rename_after(struct pg_arena *arena, struct pg_pstats_function *function, struct family *family,
                         const struct place *landmark)
{
    family->since = family->landmark == landmark ? family->since + 1 : 1;
    family->landmark = landmark;
    struct pg_str name = function->name, after = landmark ? landmark->function->name : PG_STR("");
    unsigned number = family->since > 1 || !landmark ? family->since : 0; /* %.0u prints nothing for 0 */
    const char *own = pg_arena_printf(arena, "%.*s(%s%.*s%s%.0u)", (int)name.len, name.ptr, landmark ? "after " : "",
                                      (int)after.len, after.ptr,
                                      !landmark ? "#"
                                      : number  ? " #"
                                                : "",
                                      number);
    if (own)
        function->name = pg_str_of(own);
    return own != NULL;
}

bool pg_pstats_part_namesakes(struct pg_arena *arena, struct pg_pstats_function *functions, size_t count)
{
    struct pg_strings files = {0};
    struct pg_idmap names = {0};
    struct place *places = PG_NEW(arena, struct place, count);
    struct family *families = PG_NEW(arena, struct family, count);
    if (!places || !families)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t file = pg_strings_intern(arena, &files, functions[i].file);
        uint64_t key = pg_hash(functions[i].name.ptr, functions[i].name.len, file);
        uint32_t first = pg_idmap_get(&names, key);
        places[i] = (struct place){file, functions[i].line, first == PG_NONE ? i : first, &functions[i]};
        families[places[i].name].members++;
        if (file == PG_NONE || !pg_idmap_put(arena, &names, key, places[i].name))
            return false;
    }
    pg_sort(places, count, sizeof *places, by_place);
    const struct place *class = NULL, *named = NULL;
    for (const struct place *p = places; p < places + count; p++) {
        bool anonymous = pg_str_starts(p->function->name, "<");
        if (p > places && p->file != p[-1].file)
            class = named = NULL;
        if (families[p->name].members > 1) {
            if (!rename_after(arena, p->function, &families[p->name], class && !anonymous ? class : named))
                return false;
        } else if (!anonymous) {
            named = p;
            class = p->function->is_class ? p : class;
        }
    }
    return true;
}
