#include "store/prune.h"

#include "base/hash.h"
#include "git/checkout.h"
#include "store/listing.h"
#include "store/pin.h"

#include <errno.h>
#include <unistd.h>

bool pg_parse_cutoff(const char *text, pg_instant now, pg_instant *cutoff)
{
    static const struct {
        const char *letters, *word;
        int64_t hours;
    } units[] = {
        {"h", "hour", 1}, {"d", "day", 24}, {"w", "week", 7 * 24}, {"mo", "month", 30 * 24}, {"y", "year", 365 * 24}};
    size_t digits = strspn(text, "0123456789");
    struct pg_str unit = pg_str_trim(pg_str_of(text + digits)), singular = unit;
    pg_str_cut_suffix(&singular, "s");
    uint64_t count;
    for (size_t i = 0; i < PG_COUNT(units); i++) {
        if (!(pg_str_is(unit, units[i].letters) || pg_str_is(singular, units[i].word)) ||
            !pg_parse_u64((struct pg_str){text, digits}, &count))
            continue;
        pg_instant step = units[i].hours * 3600 * PG_SECOND;
        *cutoff = count > (uint64_t)(now / step) ? 0 : now - (pg_instant)count * step;
        return true;
    }
    return pg_instant_parse(pg_str_of(text), cutoff);
}

static bool is_pinned(const struct pg_pins *pins, const struct pg_entry *entry)
{
    for (size_t i = 0; i < pins->count; i++)
        if (strcmp(pins->items[i].commit, entry->commit) == 0)
            return true;
    return false;
}

/* The earliest record goes last, so that an interrupted prune leaves the commit where it was in time. */
static bool remove_entry(const struct pg_entry *entry, struct pg_error *err)
{
    for (size_t i = entry->record_count; i-- > 0;)
        if (unlink(entry->records[i].path) != 0 && errno != ENOENT)
            return pg_fail_errno(err, entry->records[i].path, "remove");
    return true;
}

/* Marks the entries that are among the newest of their branch. Counted over all, a busy topic would push out main. */
static bool mark_newest(struct pg_arena *arena, const struct pg_suite *suite, const struct pg_prune_request *request,
                        bool *newest, struct pg_error *err)
{
    struct pg_git git = {.arena = arena, .err = err};
    struct pg_strings branches = {0};
    const char *target = request->target_branch ? request->target_branch : pg_guess_target(&git);
    size_t *seen = PG_NEW(arena, size_t, suite->entry_count);
    for (size_t i = suite->entry_count; i-- > 0;) {
        const char *name = suite->entries[i].branch;
        uint32_t branch = pg_strings_intern(arena, &branches, pg_str_of(name));
        if (!seen || branch == PG_NONE)
            return pg_fail_memory(err);
        size_t newer = seen[branch]++;
        newest[i] = newer < request->keep || (newer == 0 && request->spare_target && strcmp(name, target) == 0);
    }
    return !git.failed;
}

static bool prune(struct pg_arena *arena, const struct pg_suite *opened, const struct pg_prune_request *request,
                  struct pg_pruned *pruned, struct pg_error *err)
{
    struct pg_suite suite;
    struct pg_pins pins;
    if (!pg_suite_open(arena, opened->store, opened->name, &suite, err) || !pg_suite_pins(arena, &suite, &pins, err) ||
        !pg_suite_order(arena, &suite, err) ||
        !pg_entries_describe(arena, suite.entries, suite.entry_count, request->threads, err))
        return false;
    bool *newest = PG_NEW(arena, bool, suite.entry_count);
    if (!(newest || pg_fail_memory(err)) || !mark_newest(arena, &suite, request, newest, err))
        return false;
    for (size_t i = 0; i < suite.entry_count; i++) {
        const struct pg_entry *entry = &suite.entries[i];
        if (newest[i] || entry->time >= request->before)
            continue;
        if (is_pinned(&pins, entry))
            pruned->spared++;
        else if (!PG_PUSH(arena, &pruned->removed, *entry))
            return pg_fail_memory(err);
    }
    pruned->kept = suite.entry_count - pruned->removed.count;
    for (size_t i = 0; i < pruned->removed.count && !request->dry_run; i++)
        if (!remove_entry(&pruned->removed.items[i], err))
            return false;
    return true;
}

bool pg_suite_prune(struct pg_arena *arena, const struct pg_suite *suite, const struct pg_prune_request *request,
                    struct pg_pruned *pruned, struct pg_error *err)
{
    *pruned = (struct pg_pruned){0};
    if (suite->entry_count == 0)
        return true;
    int lock = pg_lock_folder(arena, suite->folder, err);
    if (lock < 0)
        return false;
    bool ok = prune(arena, suite, request, pruned, err);
    close(lock);
    return ok;
}
