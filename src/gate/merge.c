#include "gate/merge.h"

#include <math.h>
#include <string.h>

static double weight_of(const struct pg_finding *finding)
{
    return isnan(finding->share) ? INFINITY : fabs(finding->share);
}

/* Whether `a` goes before `b` of another benchmark. A function says more than a total, which only sums them up. */
static bool fails_worse(const struct pg_finding *a, const struct pg_finding *b)
{
    return !a->function != !b->function ? a->function != NULL : weight_of(a) > weight_of(b);
}

static bool matters_more(const struct pg_finding *a, const struct pg_finding *b)
{
    return a->kind != b->kind ? a->kind < b->kind : fails_worse(a, b);
}

static int worst_first(const void *left, const void *right)
{
    static const int ranks[] = {[PG_VERDICT_FAIL] = 0, [PG_VERDICT_INCONCLUSIVE] = 1, [PG_VERDICT_PASS] = 2};
    const struct pg_result *a = left, *b = right;
    int order = ranks[a->verdict] - ranks[b->verdict];
    if (order == 0 && a->findings.count > 0 && b->findings.count > 0)
        order = fails_worse(b->findings.items, a->findings.items) - fails_worse(a->findings.items, b->findings.items);
    return order != 0 ? order : strcmp(a->name, b->name);
}

/* Each list keeps its own order, which knows more than the shares tell. */
static bool interleave(struct pg_arena *arena, const struct pg_result *from, const struct pg_findings *more,
                       bool (*precedes)(const struct pg_finding *, const struct pg_finding *), struct pg_findings *all)
{
    struct pg_findings old = *all;
    if (more->count == 0)
        return true;
    size_t count = old.count + more->count;
    *all = (struct pg_findings){pg_arena_resize(arena, NULL, count, sizeof *all->items), 0, count};
    if (!all->items)
        return false;
    for (size_t i = 0, j = 0; i < old.count || j < more->count; all->count++) {
        bool take_new = i == old.count || (j < more->count && precedes(&more->items[j], &old.items[i]));
        all->items[all->count] = take_new ? more->items[j++] : old.items[i++];
        if (take_new)
            all->items[all->count].benchmark = from;
    }
    pg_arena_free(arena, old.items);
    return true;
}

static const struct pg_texts *list_at(const struct pg_result *result, size_t offset)
{
    return (const void *)((const char *)result + offset);
}

static bool all_say(const struct pg_result *merged, size_t list, const char *sentence)
{
    bool found = true;
    for (size_t b = 0; found && b < merged->benchmark_count; b++) {
        const struct pg_texts *texts = list_at(&merged->benchmarks[b], list);
        found = false;
        for (size_t i = 0; !found && i < texts->count; i++)
            found = strcmp(texts->items[i], sentence) == 0;
    }
    return found;
}

/* `list` is the offset of the sentences in a result. */
static bool gather(struct pg_arena *arena, const struct pg_result *merged, size_t list, struct pg_texts *into)
{
    for (size_t b = 0; b < merged->benchmark_count; b++) {
        const struct pg_texts *texts = list_at(&merged->benchmarks[b], list);
        for (size_t i = 0; i < texts->count; i++) {
            const char *text = texts->items[i];
            if (!all_say(merged, list, text))
                text = pg_arena_printf(arena, "benchmark \"%s\": %s", merged->benchmarks[b].name, text);
            else if (b > 0)
                continue;
            if (!text || !PG_PUSH(arena, into, text))
                return false;
        }
    }
    return true;
}

bool pg_merge_results(struct pg_arena *arena, const struct pg_result *results, size_t count, struct pg_result *merged,
                      struct pg_error *err)
{
    struct pg_result *parts = PG_NEW(arena, struct pg_result, count);
    if (!parts)
        return pg_fail_memory(err);
    memcpy(parts, results, count * sizeof *parts);
    pg_sort(parts, count, sizeof *parts, worst_first);
    *merged = parts[0];
    merged->benchmarks = parts;
    merged->benchmark_count = count;
    merged->findings = merged->others = (struct pg_findings){0};
    merged->doubts = merged->notes = merged->warnings = (struct pg_texts){0};
    bool ok = true;
    for (size_t b = 0; ok && b < count; b++)
        ok = interleave(arena, &parts[b], &parts[b].findings, fails_worse, &merged->findings) &&
             interleave(arena, &parts[b], &parts[b].others, matters_more, &merged->others);
    struct pg_texts *doubts = merged->verdict == PG_VERDICT_FAIL ? &merged->warnings : &merged->doubts;
    return (ok && gather(arena, merged, offsetof(struct pg_result, doubts), doubts) &&
            gather(arena, merged, offsetof(struct pg_result, warnings), &merged->warnings) &&
            gather(arena, merged, offsetof(struct pg_result, notes), &merged->notes)) ||
           pg_fail_memory(err);
}
