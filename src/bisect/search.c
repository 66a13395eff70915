/* A span of history is halved down to two neighbours, which a gate then sets against each other. Whatever part of the
 * span's rise that does not confirm lies before or after them, so those two spans are searched in their turn. That one
 * rule recovers from a wrong turn, and finds the second step of a regression. */
#include "bisect/search.h"

#include "base/sort.h"
#include "git/lineage.h"

#include <math.h>

enum { MOST_SPANS = 24 }; /* four steps, each with its neighbours and a merge, take fewer */

struct span {
    const char *ends[PG_RECORDED_SIDES];
    size_t merge; /* PG_NOT_FOUND, or the step that is the merge of this branch */
};

struct search {
    struct pg_bisector *b;
    PG_VEC(struct span) spans;
    PG_VEC(struct pg_bisect_step) steps; /* one that gave way to a step on its branch has no commits */
};

/* The commits of a span. The rise lies after `fast`, and no later than `slow`. */
struct line {
    struct pg_paths commits;
    bool *skipped;
    size_t fast, slow;
    double fast_rise, slow_rise; /* over the first commit */
};

static bool add_span(struct search *s, const char *from, const char *to, size_t merge)
{
    return !from || strcmp(from, to) == 0 || PG_PUSH(s->b->git->arena, &s->spans, (struct span){{from, to}, merge}) ||
           pg_fail_memory(s->b->git->err);
}

/* Near the middle, but away from a commit that was skipped, since its neighbours are likely to be broken too. */
static size_t choose_commit(const struct line *line)
{
    size_t best = PG_NOT_FOUND, before = PG_NOT_FOUND, after = line->fast;
    double most = 0;
    for (size_t i = line->fast + 1; i < line->slow; i++) {
        before = line->skipped[i] ? i : before;
        while (after < line->slow && (after < i || !line->skipped[after]))
            after++;
        double distance = fmin(before == PG_NOT_FOUND ? INFINITY : (double)(i - before),
                               after == line->slow ? INFINITY : (double)(after - i));
        double worth = fmin((double)(i - line->fast), (double)(line->slow - i)) * (1 - 1 / (distance + 1));
        if (worth > most) {
            most = worth;
            best = i;
        }
    }
    return best;
}

/* *usable becomes false if the span's oldest commit does not build or run. */
static bool halve(struct pg_bisector *b, struct line *line, double threshold, bool *usable)
{
    for (size_t i; *usable && (i = choose_commit(line)) != PG_NOT_FOUND;) {
        const char *commits[] = {line->commits.items[0], line->commits.items[i]}, *broken;
        struct pg_rise rise;
        if (!pg_probe(b, commits, threshold, &rise, &broken))
            return false;
        *usable = broken != commits[PG_BASE_SIDE];
        line->skipped[i] = broken != NULL;
        if (broken)
            continue;
        *(rise.size > threshold ? &line->slow : &line->fast) = i;
        *(rise.size > threshold ? &line->slow_rise : &line->fast_rise) = rise.size;
        size_t left = line->slow - line->fast;
        pg_bisect_tell(b, pg_git_printf(b->git, "%.*s is %s (%+.1f%% of the total); %zu commit%s left",
                                        PG_SHORT_COMMIT(commits[1]), rise.size > threshold ? "slow" : "fast",
                                        100 * rise.size, left, left == 1 ? "" : "s"));
    }
    return true;
}

/* The rise may have been made on the branch, or only by putting the two together. */
static bool add_branches(struct search *s, const char *merge, const char *before)
{
    struct pg_git *git = s->b->git;
    const char *parents = pg_git_ask(git, "rev-parse", pg_git_printf(git, "%s^@", merge));
    for (struct pg_str rest = pg_str_of(parents ? parents : ""), word; pg_str_take_line(&rest, &word);) {
        const char *parent = pg_git_printf(git, "%.*s", (int)word.len, word.ptr);
        if (strcmp(parent, before) != 0 &&
            !add_span(s, pg_git_ask(git, "merge-base", before, parent), parent, s->steps.count - 1))
            return false;
    }
    return !git->failed;
}

static bool add_step(struct search *s, const struct line *line, size_t merge, struct pg_bisect_step step)
{
    struct pg_git *git = s->b->git;
    struct pg_commit *commits = PG_NEW(git->arena, struct pg_commit, line->slow - line->fast);
    for (size_t i = line->fast + 1; commits && i <= line->slow; i++)
        commits[step.commit_count++] =
            (struct pg_commit){line->commits.items[i], pg_git_subject(git, line->commits.items[i])};
    step.commits = commits;
    if (merge != PG_NOT_FOUND) {
        struct pg_bisect_step *outer = &s->steps.items[merge];
        step.merge = outer->merge ? outer->merge : outer->commits->hash;
        outer->commit_count = 0;
    }
    if (!commits || !PG_PUSH(git->arena, &s->steps, step))
        return pg_fail_memory(git->err);
    return step.commit_count > 1 || add_branches(s, commits->hash, step.before);
}

static bool search_span(struct search *s, struct span span, double size)
{
    struct pg_bisector *b = s->b;
    struct line line = {.slow_rise = size};
    bool usable = true;
    if (!pg_git_lineage(b->git, span.ends[0], span.ends[1], &line.commits))
        return false;
    if (line.commits.count < 2)
        return true;
    line.slow = line.commits.count - 1;
    if (!(line.skipped = PG_NEW(b->git->arena, bool, line.commits.count)))
        return pg_fail_memory(b->git->err);
    if (!halve(b, &line, size / 2, &usable) || !usable)
        return !usable;

    const char *commits[] = {line.commits.items[line.fast], line.commits.items[line.slow]}, *broken;
    struct pg_bisect_step step = {.before = commits[0]};
    struct pg_rise rise;
    pg_bisect_tell(b, pg_git_printf(b->git, "confirming %.*s against %.*s", PG_SHORT_COMMIT(commits[1]),
                                    PG_SHORT_COMMIT(commits[0])));
    if (!pg_confirm(b, commits, &rise, &step.result, &broken))
        return false;
    step.part = step.result.findings.count > 0 ? rise.size / b->followed->share : 0;
    if (step.part > 0 && !add_step(s, &line, span.merge, step))
        return false;
    double least = PG_LEAST_STEP * b->followed->share;
    if (step.part > 0 && size - rise.size < least)
        return true;
    return ((step.part > 0 && line.fast_rise < least) || add_span(s, span.ends[0], commits[0], span.merge)) &&
           ((step.part > 0 && size - line.slow_rise < least) || add_span(s, commits[1], span.ends[1], span.merge));
}

static int largest_first(const void *first, const void *second)
{
    const struct pg_bisect_step *a = first, *b = second;
    return a->part != b->part ? (a->part > b->part ? -1 : 1) : strcmp(a->before, b->before);
}

bool pg_search_steps(struct pg_bisector *b)
{
    struct search s = {.b = b};
    const double least = PG_LEAST_STEP * b->followed->share;
    if (!search_span(&s, (struct span){{b->out->good, b->out->bad}, PG_NOT_FOUND}, b->followed->share))
        return false;
    for (size_t i = 0; i < s.spans.count && i < MOST_SPANS; i++) {
        struct span span = s.spans.items[i];
        struct pg_rise rise;
        const char *broken;
        pg_bisect_tell(b,
                       pg_git_printf(b->git, "looking %s, from %.*s to %.*s",
                                     span.merge == PG_NOT_FOUND ? "for the rest of the rise" : "at the merged branch",
                                     PG_SHORT_COMMIT(span.ends[0]), PG_SHORT_COMMIT(span.ends[1])));
        if (!pg_probe(b, span.ends, least, &rise, &broken) ||
            (!broken && rise.size > least && !search_span(&s, span, rise.size)))
            return false;
    }
    pg_sort(s.steps.items, s.steps.count, sizeof *s.steps.items, largest_first);
    for (size_t i = 0; i < s.steps.count; i++)
        if (s.steps.items[i].commit_count > 0 && !PG_PUSH(b->git->arena, &b->out->steps, s.steps.items[i]))
            return pg_fail_memory(b->git->err);
    return !b->git->failed;
}
