#include "store/ancestry.h"
#include "store/choose.h"

/* Commits that are searched for recent records, and candidates that are tried for each place in the window. */
enum { REACH = 2000, TRIES = 2 };

/* The entries before the chosen one, nearest first. */
struct candidates {
    PG_VEC(struct pg_entry) entries;
    size_t vouched; /* git says that this many are ancestors; the rest are only older */
};

static bool find_candidates(struct pg_git *git, const struct pg_suite *suite, const struct pg_entry *chosen,
                            size_t most, struct candidates *candidates)
{
    struct pg_ancestors ancestors = {0};
    const struct pg_entry *oldest = chosen;
    if (pg_looks_like_hash(chosen->commit) &&
        !pg_find_ancestors(git, suite, chosen->commit, most + 1, REACH, &ancestors))
        return false;
    for (size_t i = 0; i < ancestors.found.count; i++) {
        const struct pg_entry *entry = ancestors.found.items[i].entry;
        if (entry != chosen && !PG_PUSH(git->arena, &candidates->entries, *entry))
            return pg_fail_memory(git->err);
        oldest = entry < oldest ? entry : oldest;
    }
    candidates->vouched = candidates->entries.count;
    bool room = candidates->entries.count < most && oldest > suite->entries;
    if (room && (!ancestors.answered || pg_git_is_shallow(git)))
        for (; candidates->entries.count < most && oldest > suite->entries; oldest--)
            if (!PG_PUSH(git->arena, &candidates->entries, oldest[-1]))
                return pg_fail_memory(git->err);
    return !git->failed;
}

static bool has_metric_of(const struct pg_profile *model, const struct pg_profile *run, const char *name)
{
    size_t wanted = pg_profile_find_metric(model, name), found = pg_profile_find_metric(run, name);
    return wanted == PG_NOT_FOUND ||
           (found != PG_NOT_FOUND && strcmp(model->metrics[wanted].unit, run->metrics[found].unit) == 0);
}

static bool is_like(const struct pg_side *chosen, const struct pg_side *side, const struct pg_window_request *request)
{
    const struct pg_profile *model = chosen->runs[0];
    for (size_t i = 0; i < side->run_count; i++) {
        const struct pg_profile *run = side->runs[i];
        if (strcmp(model->format, run->format) != 0 ||
            (request->metric_count == 0 && !has_metric_of(model, run, model->metrics[model->default_metric].name)))
            return false;
        for (size_t m = 0; m < request->metric_count; m++)
            if (!has_metric_of(model, run, request->metrics[m]))
                return false;
    }
    return true;
}

static bool on_other_branch(const struct pg_entry *a, const struct pg_entry *b)
{
    return a->branch[0] && b->branch[0] && strcmp(a->branch, b->branch) != 0;
}

/* The window grows towards the front of its arrays. */
static void prepend(struct pg_window *window, const struct pg_entry *entry, const struct pg_side *side)
{
    *--window->entries = *entry;
    *--window->sides = *side;
    window->count++;
}

bool pg_load_window(struct pg_arena *arena, const struct pg_suite *suite, const struct pg_entry *chosen,
                    const struct pg_side *side, const struct pg_window_request *request, struct pg_window *window,
                    struct pg_error *err)
{
    struct pg_git git = {.arena = arena, .err = err};
    struct candidates candidates = {0};
    size_t most = request->most < suite->entry_count ? request->most : suite->entry_count;
    if (most > 1 && !find_candidates(&git, suite, chosen, (most - 1) * TRIES, &candidates))
        return false;
    struct pg_entry *entries = PG_NEW(arena, struct pg_entry, most + 1);
    struct pg_side *sides = PG_NEW(arena, struct pg_side, most + 1), *loaded = PG_NEW(arena, struct pg_side, most);
    if (!entries || !sides || !loaded)
        return pg_fail_memory(err);
    *window = (struct pg_window){entries + most + 1, sides + most + 1, 0};
    prepend(window, chosen, side);
    for (size_t next = 0; window->count < most && next < candidates.entries.count;) {
        size_t left = candidates.entries.count - next,
               batch = most - window->count < left ? most - window->count : left;
        if (!pg_entries_load(arena, candidates.entries.items + next, batch, request->threads, loaded, err))
            return false;
        for (size_t i = 0; i < batch; i++, next++) {
            const struct pg_entry *entry = &candidates.entries.items[next];
            if (request->benchmark && !pg_select_benchmark(arena, entry, request->benchmark, &loaded[i]))
                return pg_fail_memory(err);
            if (loaded[i].run_count > 0 && is_like(side, &loaded[i], request) &&
                (next < candidates.vouched || !on_other_branch(chosen, entry)))
                prepend(window, entry, &loaded[i]);
        }
    }
    return true;
}
