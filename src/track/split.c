#include "track/split.h"

#include "runs/workloads.h"

#include <strings.h>

struct splitting {
    struct pg_arena *arena;
    struct pg_error *err;
    const struct pg_entry *entries;
    const struct pg_side *sides;
    size_t count;
    bool equal_work;

    struct pg_side *added; /* per commit: the runs that have no origin */
    const char ***names;   /* [commit][run] */
    const char *unlike;
};

static bool start(struct splitting *s)
{
    s->added = PG_NEW(s->arena, struct pg_side, s->count);
    s->names = PG_NEW(s->arena, const char **, s->count);
    for (size_t i = 0; !s->arena->failed && i < s->count; i++) {
        const struct pg_side *side = &s->sides[i];
        const struct pg_profile **runs = PG_NEW(s->arena, const struct pg_profile *, side->run_count);
        s->names[i] = PG_NEW(s->arena, const char *, side->run_count);
        s->added[i] = (struct pg_side){side->label, runs, 0};
        for (size_t r = 0; runs && s->names[i] && r < side->run_count; r++) {
            const char *benchmark = s->entries[i].origins[r].benchmark;
            s->names[i][r] = benchmark ? benchmark : "";
            if (!benchmark)
                runs[s->added[i].run_count++] = side->runs[r];
        }
    }
    return !s->arena->failed || pg_fail_memory(s->err);
}

/* With `naming` NULL, all get the one name. */
static bool name_added_runs(struct splitting *s, const struct pg_naming *naming, const char *name)
{
    for (size_t i = 0; i < s->count; i++) {
        const struct pg_str *names = naming ? pg_name_runs(s->arena, &s->added[i], *naming) : NULL;
        for (size_t r = 0, next = 0; !s->arena->failed && r < s->sides[i].run_count; r++) {
            if (s->entries[i].origins[r].benchmark)
                continue;
            s->names[i][r] = names ? pg_arena_strndup(s->arena, names[next].ptr, names[next].len) : name;
            next++;
        }
    }
    return !s->arena->failed || pg_fail_memory(s->err);
}

/* Looks at two commits at a time, as a gate would, since benchmarks come and go. */
static bool find_workloads(struct splitting *s, struct pg_workloads *workloads)
{
    *workloads = (struct pg_workloads){0};
    for (size_t end = s->count, taken; end > 0 && workloads->items.count == 0; end -= taken) {
        taken = end > 1 && s->added[end - 1].run_count > 0 && s->added[end - 2].run_count > 0 ? 2 : 1;
        if (s->added[end - 1].run_count > 0 &&
            !pg_find_workloads(s->arena, s->added + end - taken, taken, s->equal_work, workloads, s->err))
            return false;
        s->unlike = workloads->items.count > 0 ? NULL : s->unlike ? s->unlike : workloads->unlike;
    }
    return true;
}

static bool join_the_only_benchmark(struct splitting *s)
{
    const struct pg_profile *pair[2] = {NULL, NULL}; /* the newest added run, and the oldest paired one */
    const char *only = NULL;
    for (size_t i = 0; i < s->count; i++) {
        for (size_t r = 0; r < s->sides[i].run_count; r++) {
            const char *name = s->entries[i].origins[r].benchmark;
            if (name && only && strcasecmp(name, only) != 0)
                return true;
            if (!name || !only)
                pair[name != NULL] = s->sides[i].runs[r];
            only = only ? only : name;
        }
    }
    struct pg_workloads workloads;
    return !pair[0] || !pair[1] ||
           (pg_find_workloads(s->arena, &(struct pg_side){"", pair, 2}, 1, false, &workloads, s->err) &&
            (workloads.unlike || name_added_runs(s, NULL, only)));
}

/* Where a commit has paired runs, others would only add the machine's noise. */
static bool add_commit(const struct splitting *s, size_t i, struct pg_track *track)
{
    const struct pg_side *side = &s->sides[i];
    const struct pg_profile **runs = PG_NEW(s->arena, const struct pg_profile *, side->run_count);
    struct pg_run_origin *origins = PG_NEW(s->arena, struct pg_run_origin, side->run_count);
    if (!runs || !origins)
        return false;
    struct pg_entry entry = s->entries[i];
    size_t count = 0;
    for (int paired = 1; paired >= 0 && count == 0; paired--) {
        for (size_t r = 0; r < side->run_count; r++) {
            if (strcasecmp(s->names[i][r], track->benchmark) == 0 && (entry.origins[r].reference != NULL) == paired) {
                origins[count] = entry.origins[r];
                runs[count++] = side->runs[r];
            }
        }
    }
    if (count == 0)
        return true;
    entry.origins = origins;
    entry.format = runs[0]->format;
    entry.run_count = count;
    track->unlike = origins->reference ? track->unlike : s->unlike;
    track->entries[track->count] = entry;
    track->sides[track->count++] = (struct pg_side){side->label, runs, count};
    return true;
}

static bool start_track(struct pg_arena *arena, const char *benchmark, size_t room, struct pg_track *track)
{
    *track = (struct pg_track){.benchmark = benchmark,
                               .entries = PG_NEW(arena, struct pg_entry, room),
                               .sides = PG_NEW(arena, struct pg_side, room)};
    return track->entries && track->sides;
}

static bool add_track(const struct splitting *s, const char *name, struct pg_tracks *tracks)
{
    for (size_t t = 0; t < tracks->count; t++)
        if (strcasecmp(tracks->items[t].benchmark, name) == 0)
            return true;
    struct pg_track track;
    bool ok = start_track(s->arena, name, s->count, &track);
    for (size_t i = 0; ok && i < s->count; i++)
        ok = add_commit(s, i, &track);
    return ok && PG_PUSH(s->arena, tracks, track);
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const struct pg_track *)left)->benchmark, ((const struct pg_track *)right)->benchmark);
}

bool pg_split_benchmarks(struct pg_arena *arena, const struct pg_entry *entries, const struct pg_side *sides,
                         size_t count, bool equal_work, struct pg_tracks *tracks, struct pg_error *err)
{
    struct splitting s = {arena, err, entries, sides, count, .equal_work = equal_work};
    struct pg_workloads workloads;
    *tracks = (struct pg_tracks){0};
    if (!start(&s) || !find_workloads(&s, &workloads) ||
        !(workloads.items.count > 0 ? name_added_runs(&s, &workloads.items.items->naming, NULL)
                                    : join_the_only_benchmark(&s)))
        return false;
    for (size_t i = count; i-- > 0;) {
        size_t known = tracks->count;
        for (size_t r = 0; r < sides[i].run_count; r++)
            if (!add_track(&s, s.names[i][r], tracks))
                return pg_fail_memory(err);
        pg_sort(tracks->items + known, tracks->count - known, sizeof *tracks->items, by_name);
    }
    return true;
}

static bool has_metric(const struct pg_side *side, const struct pg_metric *metric)
{
    for (size_t r = 0; r < side->run_count; r++) {
        size_t index = pg_profile_find_metric(side->runs[r], metric->name);
        if (index == PG_NOT_FOUND || strcmp(side->runs[r]->metrics[index].unit, metric->unit) != 0)
            return false;
    }
    return true;
}

bool pg_narrow_track(struct pg_arena *arena, const struct pg_track *track, const struct pg_metric *metric,
                     struct pg_track *narrowed)
{
    if (!start_track(arena, track->benchmark, track->count, narrowed))
        return false;
    narrowed->unlike = track->unlike;
    for (size_t i = 0; i < track->count; i++) {
        if (has_metric(&track->sides[i], metric)) {
            narrowed->entries[narrowed->count] = track->entries[i];
            narrowed->sides[narrowed->count++] = track->sides[i];
        }
    }
    return true;
}
