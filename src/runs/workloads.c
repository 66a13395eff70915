#include "runs/workloads.h"

#include "runs/likeness.h"

#include <math.h>

/* Beyond any noise that was seen in repeats: on a busy machine their totals differ up to twofold. */
static const struct pg_unlikeness PLAINLY = {.share = 0.2, .clocked_ratio = 4, .exact_ratio = 1.5};
/* Enough if the two files are called by different words, and it shows on every side. */
static const struct pg_unlikeness NOTICEABLY = {.share = 0.02, .clocked_ratio = 2, .exact_ratio = 1.02};

/* Coarsest first. */
static const struct pg_naming namings[] = {
    {PG_NO_NUMBERS, false},
    {PG_NO_NUMBERS, true},
    {PG_ALL_BUT_THE_LAST_NUMBER, false},
    {PG_ALL_BUT_THE_LAST_NUMBER, true},
    {PG_ALL_NUMBERS, false},
    {PG_ALL_NUMBERS, true},
};

enum { MOST_WORKLOADS = 500 }; /* every pair is looked at */

struct search {
    struct pg_arena scratch;
    const struct pg_side *sides;
    size_t side_count;
    struct pg_unlikeness plainly, noticeably;
    struct pg_sketch **sketches; /* [side][run] */

    /* Under the naming that is being tried. */
    struct pg_strings names;
    uint32_t **name_of;              /* [side][run] */
    const struct pg_sketch **firsts; /* [name * side_count + side]; NULL where the side lacks the name */
};

static bool sketch_runs(struct search *s)
{
    struct pg_sketch_names names = {0};
    s->sketches = PG_NEW(&s->scratch, struct pg_sketch *, s->side_count);
    s->name_of = PG_NEW(&s->scratch, uint32_t *, s->side_count);
    for (size_t i = 0; !s->scratch.failed && i < s->side_count; i++) {
        const struct pg_side *side = &s->sides[i];
        s->sketches[i] = PG_NEW(&s->scratch, struct pg_sketch, side->run_count);
        s->name_of[i] = PG_NEW(&s->scratch, uint32_t, side->run_count);
        for (size_t r = 0; s->sketches[i] && r < side->run_count; r++)
            if (!pg_sketch_of(&s->scratch, &names, side->runs[r], &s->sketches[i][r]))
                return false;
    }
    return !s->scratch.failed;
}

/* Sets each run against the first, and the smallest against the largest. */
static bool find_unlike(const struct search *s, size_t side, size_t pair[2])
{
    const struct pg_sketch *runs = s->sketches[side];
    size_t smallest = 0, largest = 0;
    pair[0] = 0;
    for (pair[1] = 1; pair[1] < s->sides[side].run_count; pair[1]++) {
        const struct pg_sketch *run = &runs[pair[1]];
        if (pg_are_unlike(&runs[0], run, s->plainly))
            return true;
        smallest = run->total < runs[smallest].total ? pair[1] : smallest;
        largest = run->total > runs[largest].total ? pair[1] : largest;
    }
    pair[0] = smallest;
    pair[1] = largest;
    return pg_are_unlike(&runs[smallest], &runs[largest], s->plainly);
}

static bool apply_naming(struct search *s, struct pg_naming naming)
{
    s->names = (struct pg_strings){0};
    for (size_t i = 0; i < s->side_count; i++) {
        const struct pg_str *names = pg_name_runs(&s->scratch, &s->sides[i], naming);
        for (size_t r = 0; names && r < s->sides[i].run_count; r++)
            s->name_of[i][r] = pg_strings_intern(&s->scratch, &s->names, names[r]);
    }
    s->firsts = PG_NEW(&s->scratch, const struct pg_sketch *, s->names.list.count * s->side_count);
    return !s->scratch.failed;
}

/* Also fills in `firsts`. */
static bool namesakes_are_repeats(struct search *s)
{
    for (size_t i = 0; i < s->side_count; i++) {
        for (size_t r = 0; r < s->sides[i].run_count; r++) {
            const struct pg_sketch **first = &s->firsts[s->name_of[i][r] * s->side_count + i];
            if (!*first)
                *first = &s->sketches[i][r];
            else if (pg_are_unlike(*first, &s->sketches[i][r], s->plainly))
                return false;
        }
    }
    return true;
}

static size_t count_common_names(const struct search *s)
{
    size_t common = 0;
    for (size_t name = 0; name < s->names.list.count; name++) {
        size_t sides = 0;
        for (size_t i = 0; i < s->side_count; i++)
            sides += s->firsts[name * s->side_count + i] != NULL;
        common += sides == s->side_count;
    }
    return common;
}

/* Plainly on the one side that has both, or else by `bar` on all that have. */
static bool names_differ(const struct search *s, size_t a, size_t b, struct pg_unlikeness bar)
{
    size_t sides = 0, plain = 0;
    for (size_t i = 0; i < s->side_count; i++) {
        const struct pg_sketch *x = s->firsts[a * s->side_count + i], *y = s->firsts[b * s->side_count + i];
        if (!x || !y)
            continue;
        if (!pg_are_unlike(x, y, bar))
            return false;
        sides++;
        plain += pg_are_unlike(x, y, s->plainly);
    }
    return sides > 1 || plain > 0;
}

static bool namesakes_run_the_same_code(const struct search *s)
{
    const struct pg_unlikeness bar = {s->plainly.share, INFINITY, INFINITY};
    for (size_t name = 0; name < s->names.list.count; name++) {
        const struct pg_sketch *const *firsts = &s->firsts[name * s->side_count];
        for (size_t i = 1; firsts[0] && i < s->side_count; i++)
            if (firsts[i] && pg_are_unlike(firsts[0], firsts[i], bar))
                return false;
    }
    return true;
}

/* Words name benchmarks as soon as two of them differ. Numbers mostly count repeats, of which one may be an outlier,
 * so they name benchmarks only if all differ, and the sides agree on which is which. */
static bool naming_holds(struct search *s, struct pg_naming naming)
{
    size_t count = s->names.list.count, differing = 0;
    if (count < 2 || count > MOST_WORKLOADS || !namesakes_are_repeats(s) || count_common_names(s) == 0 ||
        pg_strings_find(&s->names, PG_STR("")) != PG_NONE)
        return false;
    bool by_words = naming.numbers == PG_NO_NUMBERS;
    for (size_t a = 0; a < count; a++)
        for (size_t b = 0; b < a && !(by_words && differing > 0); b++)
            differing += names_differ(s, a, b, by_words ? s->noticeably : s->plainly);
    return by_words ? differing > 0 : differing == count * (count - 1) / 2 && namesakes_run_the_same_code(s);
}

static bool search(struct search *s, struct pg_arena *arena, struct pg_workloads *workloads)
{
    if (!sketch_runs(s))
        return false;
    for (size_t i = 0, pair[2]; i < s->side_count && !workloads->unlike && !arena->failed; i++)
        if (find_unlike(s, i, pair))
            workloads->unlike = pg_arena_printf(arena, "%s and %s are too unlike to be runs of one benchmark",
                                                s->sides[i].runs[pair[0]]->source, s->sides[i].runs[pair[1]]->source);
    for (size_t n = 0; n < PG_COUNT(namings) && workloads->items.count == 0; n++) {
        if (!workloads->unlike && namings[n].numbers != PG_NO_NUMBERS)
            break;
        if (!apply_naming(s, namings[n]))
            return false;
        for (size_t i = 0, count = naming_holds(s, namings[n]) ? s->names.list.count : 0; i < count; i++) {
            struct pg_workload workload = {pg_arena_strdup(arena, s->names.list.items[i].ptr), namings[n]};
            if (!PG_PUSH(arena, &workloads->items, workload))
                return false;
        }
    }
    return !arena->failed;
}

bool pg_find_workloads(struct pg_arena *arena, const struct pg_side *sides, size_t count, bool equal_work,
                       struct pg_workloads *workloads, struct pg_error *err)
{
    struct search s = {.sides = sides, .side_count = count, .plainly = PLAINLY, .noticeably = NOTICEABLY};
    bool several = false;
    for (size_t i = 0; i < count; i++)
        several |= sides[i].run_count > 1 && !sides[i].runs[0]->results;
    if (!equal_work)
        s.plainly.clocked_ratio = s.plainly.exact_ratio = s.noticeably.clocked_ratio = s.noticeably.exact_ratio =
            INFINITY;
    *workloads = (struct pg_workloads){0};
    bool ok = !several || search(&s, arena, workloads);
    pg_arena_release(&s.scratch);
    return ok || pg_fail_memory(err);
}

bool pg_select_workload(struct pg_arena *arena, const struct pg_workload *workload, const struct pg_side *side,
                        struct pg_side *selected, struct pg_error *err)
{
    struct pg_arena scratch = {0};
    PG_VEC(const struct pg_profile *) runs = {0};
    const struct pg_str *names = pg_name_runs(&scratch, side, workload->naming);
    const char *label = pg_arena_printf(arena, "%s (%s)", side->label, workload->name);
    bool ok = names && label;
    for (size_t r = 0; ok && r < side->run_count; r++)
        ok = !pg_str_is(names[r], workload->name) || PG_PUSH(arena, &runs, side->runs[r]);
    pg_arena_release(&scratch);
    *selected = (struct pg_side){label, runs.items, runs.count};
    return ok || pg_fail_memory(err);
}
