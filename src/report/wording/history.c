#include "report/wording/history.h"

#include "base/hash.h"
#include "report/common/escape.h"
#include "report/common/units.h"

enum { SHORT_HASH = 10, FULL_HASH = 40, CPU_COLUMNS = 200 };

const char *pg_short_commit(const struct pg_history_wording *w, size_t record)
{
    const char *commit = w->history->records[record].commit;
    if (strlen(commit) >= FULL_HASH && strspn(commit, "0123456789abcdef") == strlen(commit))
        return pg_phrase(w->arena, "%.*s", SHORT_HASH, commit);
    return pg_plain_within(w->arena, commit, w->name_columns);
}

const char *pg_say_commit(const struct pg_history_wording *w, size_t record)
{
    return pg_phrase_name(w->arena, pg_short_commit(w, record), w->name_columns);
}

const char *pg_say_followed(const struct pg_history_wording *w, uint32_t function)
{
    return function == PG_NONE ? (w->history->of_results ? "the geometric mean" : "the total")
                               : pg_phrase_name(w->arena, w->history->functions[function].name, w->name_columns);
}

const char *pg_say_moves(const struct pg_history_wording *w, bool all)
{
    size_t change_count = 0, drift_count = 0;
    for (const struct pg_history *h = w->history; h; h = all ? h->next : NULL) {
        change_count += h->change_count;
        drift_count += h->drift_count;
    }
    const char *changes = pg_phrase(w->arena, "%zu change%s", change_count, pg_plural(change_count));
    const char *drifts = pg_phrase(w->arena, "%zu drift%s", drift_count, pg_plural(drift_count));
    if (change_count > 0)
        return drift_count > 0 ? pg_phrase(w->arena, "%s and %s", changes, drifts) : changes;
    return drift_count > 0 ? drifts : "No change";
}

const char *pg_say_measured(const struct pg_history_wording *w)
{
    const struct pg_history *h = w->history;
    const char *metric = pg_plain_within(w->arena, h->metric.name, w->name_columns);
    return h->benchmark
               ? pg_phrase(w->arena, "%s of %s", metric, pg_plain_within(w->arena, h->benchmark, w->name_columns))
               : metric;
}

const char *pg_say_collector(const struct pg_history_wording *w, const struct pg_history_move *move)
{
    if (move->collector == 0)
        return "";
    return pg_phrase(w->arena, "the garbage collector's cost moved with it, by %s",
                     pg_signed_amount(&w->history->metric, move->collector).text);
}

const char *pg_say_together(const struct pg_history_wording *w, const struct pg_history_move *move)
{
    if (!move->moved_together)
        return "";
    return w->history->metric.clocked ? "everything moved together, so the machine or the workload may be the cause"
                                      : "everything moved together, so the workload may be the cause";
}

struct pg_texts pg_history_warnings(struct pg_arena *arena, const struct pg_history *history)
{
    struct pg_strings seen = {0};
    struct pg_texts all = {0};
    for (const struct pg_history *h = history; h; h = h->next)
        for (size_t i = 0; i < h->warning_count; i++)
            if (pg_strings_intern(arena, &seen, pg_str_of(h->warnings[i])) == all.count)
                (void)PG_PUSH(arena, &all, h->warnings[i]);
    return all;
}

static const char *say_machine(const struct pg_history_wording *w, const struct pg_history_record *record)
{
    const char *cpu = record->cpu[0] ? pg_plain_within(w->arena, record->cpu, CPU_COLUMNS) : "an unknown CPU";
    return record->cores ? pg_phrase(w->arena, "%s with %zu core%s", cpu, record->cores, pg_plural(record->cores))
                         : cpu;
}

struct pg_caveats pg_say_caveats(const struct pg_history_wording *w, const struct pg_history_change *change)
{
    const struct pg_history_record *record = &w->history->records[change->record];
    struct pg_caveats caveats = {0};
    if (change->earliest < change->latest)
        caveats.items[caveats.count++] =
            pg_phrase(w->arena, "the likeliest of the commits from %s to %s; record more runs of them to be sure",
                      pg_say_commit(w, change->earliest), pg_say_commit(w, change->latest));
    if (record->new_machine && w->history->metric.clocked)
        caveats.items[caveats.count++] = pg_phrase(w->arena, "the machine changed here, from %s to %s",
                                                   say_machine(w, record - 1), say_machine(w, record));
    if (change->record + 1 == w->history->record_count && change->move.high > change->move.low)
        caveats.items[caveats.count++] = "only the newest commit shows it so far";
    return caveats;
}
