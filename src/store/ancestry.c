#include "store/ancestry.h"

/* More would overflow a command line. The ancestors of these are ordered too, so little is lost. */
enum { MOST_TIPS = 10000 };

/* Finds entries by whole hash, also those that were recorded under the start of one. */
struct index {
    struct pg_strings hashes;
    PG_VEC(struct pg_entry *) entries;
    uint64_t lengths; /* bit n - 1: some hash has n digits */
};

static bool build_index(struct pg_arena *arena, const struct pg_suite *suite, struct index *index)
{
    *index = (struct index){0};
    for (size_t i = 0; i < suite->entry_count; i++) {
        struct pg_str hash = pg_str_of(suite->entries[i].commit);
        if (!pg_looks_like_hash(hash.ptr))
            continue;
        if (pg_strings_intern(arena, &index->hashes, hash) == PG_NONE ||
            !PG_PUSH(arena, &index->entries, &suite->entries[i]))
            return false;
        index->lengths |= UINT64_C(1) << (hash.len - 1);
    }
    return true;
}

static struct pg_entry *look_up(const struct index *index, struct pg_str hash)
{
    for (hash.len = hash.len < 64 ? hash.len : 64; hash.len > 0; hash.len--) {
        uint32_t id = index->lengths >> (hash.len - 1) & 1 ? pg_strings_find(&index->hashes, hash) : PG_NONE;
        if (id < index->entries.count)
            return index->entries.items[id];
    }
    return NULL;
}

/* Each line is a commit and its parents. Gives the number of lines, or PG_NOT_FOUND when memory runs out. */
static size_t scan_walk(struct pg_arena *arena, const struct index *index, struct pg_str lines, size_t wanted,
                        struct pg_ancestors *ancestors)
{
    struct pg_strings behind = {0};
    struct pg_str line;
    size_t count = 0;
    ancestors->found.count = 0;
    for (; ancestors->found.count < wanted && pg_str_take_line(&lines, &line); count++) {
        struct pg_str hash = pg_str_take_word(&line);
        struct pg_ancestor ancestor = {look_up(index, hash), pg_strings_find(&behind, hash) != PG_NONE};
        if (ancestor.entry && !PG_PUSH(arena, &ancestors->found, ancestor))
            return PG_NOT_FOUND;
        while ((ancestor.entry || ancestor.hidden) && line.len > 0)
            if (pg_strings_intern(arena, &behind, pg_str_take_word(&line)) == PG_NONE)
                return PG_NOT_FOUND;
    }
    return count;
}

/* Asks for a short stretch first, and in git's default order: any other makes it read the whole history. */
bool pg_find_ancestors(struct pg_git *git, const struct pg_suite *suite, const char *start, size_t wanted, size_t reach,
                       struct pg_ancestors *ancestors)
{
    struct index index;
    *ancestors = (struct pg_ancestors){0};
    if (!build_index(git->arena, suite, &index))
        return pg_fail_memory(git->err);
    wanted = wanted < index.entries.count ? wanted : index.entries.count;
    for (size_t stretch = wanted + 16;; stretch *= 8) {
        const char *limit = pg_git_printf(git, "--max-count=%zu", stretch);
        const char *lines = pg_git_ask(git, "rev-list", "--parents", "--missing=allow-any", limit, start, "--");
        ancestors->answered = lines != NULL;
        if (!lines)
            return !git->failed;
        size_t seen = scan_walk(git->arena, &index, pg_str_of(lines), wanted, ancestors);
        if (seen == PG_NOT_FOUND)
            return pg_fail_memory(git->err);
        if (ancestors->found.count == wanted || seen < stretch || seen >= reach)
            return true;
    }
}

/* Every commit that leads up to an entry, parents first. Empty if git knows none. */
static struct pg_str ask_for_order(struct pg_git *git, const struct index *index)
{
    static const char *const command[] = {"rev-list", "--date-order", "--reverse", "--missing=allow-any",
                                          "--ignore-missing"};
    size_t tips = index->entries.count < MOST_TIPS ? index->entries.count : MOST_TIPS;
    const char **words = PG_NEW(git->arena, const char *, PG_COUNT(command) + tips + 2);
    if (!words || tips == 0)
        return PG_STR("");
    memcpy(words, command, sizeof command);
    for (size_t i = 0; i < tips; i++)
        words[PG_COUNT(command) + i] = index->entries.items[index->entries.count - 1 - i]->commit;
    words[PG_COUNT(command) + tips] = "--";
    const char *lines = pg_git_run(git, words);
    return pg_str_of(lines ? lines : "");
}

static bool order_entries(struct pg_git *git, struct pg_suite *suite)
{
    size_t count = suite->entry_count, placed = 0, next = 0;
    struct pg_entry *by_time = PG_NEW(git->arena, struct pg_entry, count);
    size_t *known = PG_NEW(git->arena, size_t, count), known_count = 0;
    bool *is_known = PG_NEW(git->arena, bool, count);
    struct index index;
    if (!by_time || !known || !is_known || !build_index(git->arena, suite, &index))
        return pg_fail_memory(git->err);
    struct pg_str lines = ask_for_order(git, &index), line;
    if (git->failed || git->arena->failed)
        return git->failed ? false : pg_fail_memory(git->err);
    while (pg_str_take_line(&lines, &line)) {
        const struct pg_entry *entry = look_up(&index, line);
        if (entry && !is_known[entry - suite->entries]) {
            known[known_count++] = (size_t)(entry - suite->entries);
            is_known[entry - suite->entries] = true;
        }
    }
    memcpy(by_time, suite->entries, count * sizeof *by_time);
    for (size_t k = 0; k <= known_count; k++) {
        for (; next < (k < known_count ? known[k] : count); next++)
            if (!is_known[next])
                suite->entries[placed++] = by_time[next];
        if (k < known_count)
            suite->entries[placed++] = by_time[known[k]];
    }
    return true;
}

bool pg_suite_order(struct pg_arena *arena, struct pg_suite *suite, struct pg_error *err)
{
    struct pg_git git = {.arena = arena, .err = err};
    return suite->entry_count < 2 || order_entries(&git, suite);
}
