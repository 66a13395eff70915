/* The sentences that all reports for people share. Each is a phrase; see phrase.h.
 *
 * Nothing here reports failure: when memory runs out, phrases and lists come back empty and the arena's `failed`
 * is set, for the renderer to check once at its end. */
#ifndef PG_REPORT_WORDING_H
#define PG_REPORT_WORDING_H

#include "gate/result.h"
#include "report/common/phrase.h"

enum { PG_CODE_COLUMNS = 160 }; /* of a line of source, where no terminal sets the width */

#define PG_ESTIMATED_PATHS "Call paths are estimated, as the profiler recorded no whole stacks."

struct pg_wording {
    struct pg_arena *arena;
    const struct pg_result *result;
    size_t name_columns;     /* longer names lose their middle; 0 sets no limit */
    const char *source_root; /* may be NULL */
};

static inline const char *pg_say_name(const struct pg_wording *w, const char *name)
{
    return pg_phrase_name(w->arena, name, w->name_columns);
}

static inline const char *pg_row_noun(const struct pg_result *result)
{
    return pg_results_in(&result->alignment) ? "benchmark" : "function";
}

/* What a p-value must not exceed; 0 if nothing is tested. */
static inline double pg_alpha_of(const struct pg_result *result)
{
    return result->policy->gate.alpha.on ? result->policy->gate.alpha.value : 0;
}

/* The wording of benchmark number `index` by itself. */
static inline struct pg_wording pg_wording_for(const struct pg_wording *w, size_t index)
{
    struct pg_wording part = *w;
    part.result = pg_benchmark_at(w->result, index);
    return part;
}

/* "benchmark parse" between the two texts; "" unless the result has several. */
const char *pg_say_benchmark(const struct pg_wording *w, const struct pg_result *benchmark, const char *before,
                             const char *after);

/* "PASS", "FAIL" or "INCONCLUSIVE"; NULL unless the task is a gate. */
const char *pg_say_verdict(const struct pg_wording *w);

/* What follows the verdict, or stands alone: "parse is 48% slower". No full stop. */
const char *pg_say_headline(const struct pg_wording *w);

/* Sentences on the whole: the totals and the runs, what could have been caught, the machine's speed, estimated
 * paths. For `show`, the metrics on offer. */
struct pg_texts pg_say_overview(const struct pg_wording *w);

/* Parts of the overview: the sentences on one metric of one benchmark; that the policy lets an inconclusive gate
 * through, or NULL. */
struct pg_texts pg_say_metric(const struct pg_wording *w, size_t metric);
const char *pg_say_leniency(const struct pg_wording *w);

/* "2.21 s -> 2.39 s", and "+8.3% (+0.41% to +16%)" or as much of that as is known. */
const char *pg_say_levels(const struct pg_wording *w, const struct pg_metric *metric, const struct pg_delta *d);
const char *pg_say_growth(const struct pg_wording *w, const struct pg_delta *d);

/* "base" and "head"; with more sides "head 1", "head 2". */
const char *pg_say_side(const struct pg_wording *w, size_t side);

/* "parse is 48% slower". */
const char *pg_say_claim(const struct pg_wording *w, const struct pg_finding *finding);

/* "parse +48%: 310 ms -> 459 ms (+149 ms, 12% of the total)". */
const char *pg_say_summary(const struct pg_wording *w, const struct pg_finding *finding);

/* The summary, and the one thing more that matters for its kind, such as the runs that would settle it. */
const char *pg_say_brief(const struct pg_wording *w, const struct pg_finding *finding);

/* How sure, the rule, the source, the path and so on, as far as they are known. */
struct pg_details {
    struct pg_detail {
        const char *label, *phrase;
        const char *code; /* NULL, or a line of source to follow; not a phrase */
    } items[16];
    size_t count;
};
struct pg_details pg_say_details(const struct pg_wording *w, const struct pg_finding *finding);

/* Adds the changed line and those that grew most, which pg_say_details starts with. */
void pg_say_lines(const struct pg_wording *w, const struct pg_finding *finding, struct pg_details *details);

/* Where to annotate: the changed line, else the one that grew most, else the function's first. `finding` may be NULL.
 */
struct pg_place {
    const char *file; /* not a phrase; NULL if unknown */
    uint32_t line;    /* 0 if unknown */
};
struct pg_place pg_place_of(const struct pg_wording *w, const struct pg_finding *finding);

/* Not a phrase: the brief and the details as plain lines, each with its line end. */
const char *pg_finding_text(const struct pg_wording *w, const struct pg_finding *finding);

/* NULL for a drift finding, whose comparison is not in the result. */
const struct pg_comparison *pg_comparison_of(const struct pg_result *result, const struct pg_finding *finding);

const char *pg_say_refactoring(const struct pg_wording *w, const struct pg_metric *metric,
                               const struct pg_refactoring *refactoring);

/* What does not fail a gate, under headings: doubtful, accepted, faster, refactored and so on. None is empty. */
struct pg_sections {
    struct pg_section {
        const char *title;
        struct pg_texts lines;            /* the last says how many were left out, if any were */
        const struct pg_finding *changes; /* the first `change_count` lines tell of these, in order */
        size_t change_count;
        bool urgent; /* bears on the verdict, so it should not be folded away */
    } items[7];
    size_t count;
};
/* `limit` is the most changes to list in a group; 0 for all. */
struct pg_sections pg_say_groups(const struct pg_wording *w, size_t limit);

/* What to do about a gate that failed. NULL for any other result. It introduces the accept block, if there is one. */
const char *pg_say_next_step(const struct pg_wording *w, bool with_block);

/* INI text, not a phrase: [accept] sections that cover the first `limit` findings (0 for all), ready to paste.
 * NULL unless a gate failed on something that can be accepted. */
const char *pg_accept_block(const struct pg_wording *w, size_t limit);

/* The function's source file, relative to the source root if it lies there. Not a phrase. NULL if unknown. */
const char *pg_source_file(const struct pg_wording *w, const struct pg_function *function);

#endif
