#include "store/choose.h"

#include "git/checkout.h"
#include "store/ancestry.h"
#include "store/pin.h"

/* Recorded ancestors among which the nearest is sought; more than one matters only where branches were merged. */
enum { RIVALS = 16, SHORTEST_PREFIX = 4 };

static const char *behind(struct pg_git *git, size_t distance, const char *what)
{
    return pg_git_printf(git, "%zu commit%s behind %s", distance, distance == 1 ? "" : "s", what);
}

static bool fail_empty(struct pg_git *git, const struct pg_suite *suite, struct pg_choice *choice)
{
    struct pg_paths names;
    const char *others = "";
    if (!pg_store_suites(git->arena, suite->store, &names, git->err))
        return false;
    for (size_t i = 0; i < names.count && i < 8; i++)
        if (strcmp(names.items[i], suite->name) != 0)
            others = pg_git_printf(git, "%s%s%s", others, others[0] ? ", " : " (other suites: ", names.items[i]);
    choice->missing = !git->failed;
    return pg_fail(
        git->err, suite->store, 0,
        "record a baseline with `profgate baseline add`, or let a first run pass with [baseline] on_missing = pass",
        "the store is empty: it has no record in the suite \"%s\"%s%s", suite->name, others, others[0] ? ")" : "");
}

/* Someone else's unmerged work is no baseline: against its regression, the same one here would pass. *count takes in
 * the newest entry that is not such work, or all of them if there is none. */
static bool pass_over_topics(struct pg_git *git, const struct pg_suite *suite, const char *target, size_t *count)
{
    *count = suite->entry_count;
    for (size_t i = suite->entry_count; i-- > 0;) {
        struct pg_entry *entry = &suite->entries[i];
        bool aside = pg_looks_like_hash(entry->commit) && pg_git_distance(git, entry->commit, "HEAD") == PG_NOT_FOUND &&
                     pg_git_commit(git, "HEAD");
        if (git->failed || (aside && !pg_entries_describe(git->arena, entry, 1, 1, git->err)))
            return false;
        if (!aside || !entry->branch[0] || strcmp(entry->branch, pg_branch_of(git, NULL)) == 0 ||
            strcmp(entry->branch, target ? target : pg_guess_target(git)) == 0) {
            *count = i + 1;
            break;
        }
    }
    return !git->failed;
}

/* A rebase gives many commits one time, and then only git can tell which is last. */
static bool choose_latest(struct pg_git *git, const struct pg_suite *suite, const char *target,
                          struct pg_choice *choice)
{
    size_t count;
    if (!pass_over_topics(git, suite, target, &count))
        return false;
    const struct pg_entry *end = suite->entries + count;
    struct pg_suite tied = {.entry_count = 1};
    while (tied.entry_count < count && (end - tied.entry_count - 1)->time == end[-1].time)
        tied.entry_count++;
    tied.entries = PG_NEW(git->arena, struct pg_entry, tied.entry_count);
    if (!tied.entries)
        return pg_fail_memory(git->err);
    memcpy(tied.entries, end - tied.entry_count, tied.entry_count * sizeof *tied.entries);
    if (!pg_suite_order(git->arena, &tied, git->err))
        return false;
    choice->entry = pg_suite_entry(suite, tied.entries[tied.entry_count - 1].commit);
    return true;
}

static bool fail_no_ancestor(struct pg_git *git, const struct pg_suite *suite, const char *where,
                             struct pg_choice *choice)
{
    bool shallow = pg_git_is_shallow(git);
    if (git->failed)
        return false;
    if (shallow)
        return pg_fail(git->err, NULL, 0, PG_SHALLOW_REMEDY,
                       "this shallow clone shows no recorded commit at or before %s", where);
    choice->missing = true;
    return pg_fail(
        git->err, suite->folder, 0,
        "record the target branch with `profgate baseline add`, or let this pass with [baseline] on_missing = pass",
        "no commit is recorded at or before %s", where);
}

static bool choose_merge_base(struct pg_git *git, const struct pg_suite *suite, const char *target,
                              struct pg_choice *choice)
{
    struct pg_merge_base base;
    struct pg_ancestors ancestors;
    if (!pg_find_merge_base(git, target, &base) ||
        !pg_find_ancestors(git, suite, base.commit, RIVALS, SIZE_MAX, &ancestors))
        return false;
    if (!ancestors.answered)
        return pg_fail(git->err, NULL, 0, "check the repository with `git fsck`", "git cannot walk the history (%s)",
                       git->complaint);
    const char *where = pg_git_printf(git, "the merge base with %s (%.*s)", base.target, PG_SHORT_COMMIT(base.commit));
    if (ancestors.found.count == 0)
        return fail_no_ancestor(git, suite, where, choice);
    size_t least = PG_NOT_FOUND;
    for (size_t i = 0; i < ancestors.found.count; i++) {
        struct pg_ancestor rival = ancestors.found.items[i];
        size_t distance = rival.hidden ? PG_NOT_FOUND : pg_git_distance(git, rival.entry->commit, base.commit);
        if (i == 0 || distance < least) {
            least = distance;
            choice->entry = rival.entry;
        }
    }
    choice->position = least == PG_NOT_FOUND ? NULL : behind(git, least, where);
    return true;
}

/* Either may be the shorter: a hash can be abbreviated when it is asked for, and when it was recorded. */
static bool match_hash(struct pg_git *git, const struct pg_suite *suite, const char *hash, struct pg_choice *choice)
{
    for (size_t i = 0; i < suite->entry_count && strlen(hash) >= SHORTEST_PREFIX; i++) {
        const char *commit = suite->entries[i].commit;
        if (!pg_looks_like_hash(commit) ||
            !(pg_str_starts(pg_str_of(commit), hash) || pg_str_starts(pg_str_of(hash), commit)))
            continue;
        if (choice->entry)
            return pg_fail(git->err, suite->folder, 0,
                           "give the commit as `profgate baseline list --format csv` shows it", "@%s could be %s or %s",
                           hash, choice->entry->commit, commit);
        choice->entry = &suite->entries[i];
    }
    return true;
}

static bool fail_unknown(struct pg_git *git, const struct pg_suite *suite, const struct pg_pins *pins, const char *name)
{
    const char **known = PG_NEW(git->arena, const char *, pins->count + 2);
    if (!known)
        return pg_fail_memory(git->err);
    known[0] = "latest";
    known[1] = "merge-base";
    for (size_t i = 0; i < pins->count; i++)
        known[2 + i] = pins->items[i].name;
    const char *meant = pg_str_suggest(pg_str_of(name), known, pins->count + 2);
    return pg_fail(git->err, suite->folder, 0, "`profgate baseline list` shows what there is",
                   "@%s is neither a pin nor a recorded commit%s", name,
                   meant ? pg_git_printf(git, " (did you mean @%s?)", meant) : "");
}

static bool choose_named(struct pg_git *git, const struct pg_suite *suite, const char *name, struct pg_choice *choice)
{
    struct pg_pins pins;
    if (!pg_suite_pins(git->arena, suite, &pins, git->err))
        return false;
    const struct pg_pin *pin = pg_find_pin(&pins, name);
    choice->entry = pg_suite_entry(suite, pin ? pin->commit : name);
    if (choice->entry)
        return true;
    if (pin) {
        pg_error_set_dangling(git->err, pin);
        return false;
    }
    const char *hash = pg_git_commit(git, name);
    if (hash)
        choice->entry = pg_suite_entry(suite, hash);
    if (git->failed || (!choice->entry && !match_hash(git, suite, hash ? hash : name, choice)))
        return false;
    if (!choice->entry && hash)
        return pg_fail(git->err, suite->folder, 0, "record it with `profgate baseline add`, or use @merge-base",
                       "@%s is commit %.*s, which has no record", name, PG_SHORT_COMMIT(hash));
    return choice->entry || fail_unknown(git, suite, &pins, name);
}

/* A pin with no record at all shows that records were lost, not that none was made yet. */
static bool check_never_used(struct pg_git *git, const struct pg_suite *suite)
{
    struct pg_pins pins;
    if (!pg_suite_pins(git->arena, suite, &pins, git->err))
        return false;
    if (pins.count > 0)
        pg_error_set_dangling(git->err, &pins.items[0]);
    return pins.count == 0;
}

bool pg_choose(struct pg_arena *arena, const struct pg_suite *suite, const char *name, const char *target_branch,
               struct pg_choice *choice, struct pg_error *err)
{
    struct pg_git git = {.arena = arena, .err = err};
    *choice = (struct pg_choice){0};
    if (suite->entry_count == 0)
        return check_never_used(&git, suite) && fail_empty(&git, suite, choice);
    if (strcmp(name, "merge-base") == 0)
        return choose_merge_base(&git, suite, target_branch, choice) && !git.failed;
    if (!(strcmp(name, "latest") == 0 ? choose_latest(&git, suite, target_branch, choice)
                                      : choose_named(&git, suite, name, choice)))
        return false;
    const char *commit = choice->entry->commit;
    size_t distance = pg_looks_like_hash(commit) ? pg_git_distance(&git, commit, "HEAD") : PG_NOT_FOUND;
    choice->position = distance == PG_NOT_FOUND ? NULL : behind(&git, distance, "HEAD");
    return !git.failed;
}
