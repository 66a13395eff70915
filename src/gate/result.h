/* All that `show`, `diff` and `gate` found. Every report renders this and nothing else. */
#ifndef PG_GATE_RESULT_H
#define PG_GATE_RESULT_H

#include "config/policy.h"
#include "gate/comparison.h"

enum pg_task { PG_TASK_SHOW, PG_TASK_DIFF, PG_TASK_GATE };
enum pg_verdict { PG_VERDICT_PASS, PG_VERDICT_FAIL, PG_VERDICT_INCONCLUSIVE };

struct pg_metric_result {
    struct pg_figures figures;
    const struct pg_comparison *comparisons; /* [side - 1]; none for `show` */
    /* Every function, the most important first: for `show` by self value; otherwise those that a change blames,
     * then the rest by how much their self value moved. */
    const uint32_t *ranking;
};

/* What a benchmark harness said of one call, in the runs that were profiled. */
struct pg_per_call {
    const char *benchmark; /* NULL if it said nothing */
    const struct pg_metric *metric;
    double base, head;
};

/* A change, put in the policy's terms. It stands alone, since a drift finding comes from another alignment. */
struct pg_finding {
    enum pg_change_kind kind;
    const struct pg_metric *metric;
    size_t side;

    const char *rule; /* "total", "frames", "rule parser", "accept new-checksum", "drift release" */
    struct pg_origin origin;
    struct pg_limit limit; /* the rule's max_increase or up_to as a fraction, or for a budget its max_value */
    const char *reason;    /* of an accept, or NULL */
    const char *pin;       /* of a drift rule, whose base is that pinned baseline; or NULL */

    const struct pg_function *function; /* NULL for the total */
    uint32_t function_id, node;         /* in the result's alignment; PG_NONE for the total and for drift */
    struct pg_texts path;               /* from the root down to the function; empty for the total */
    struct pg_texts chain;              /* below the function, along the growth: the cause may lie anywhere on it */
    bool self_only, one_path, is_new, in_library; /* as in pg_change */

    struct pg_delta amount;
    double most_growth;            /* as in pg_change */
    double share;                  /* amount.delta over the base total, or NAN */
    double base_calls, head_calls; /* per run; NAN if the profiles have no call counts */
    const char *via;               /* NULL, or the caller or callee in which the rule was broken */
    double via_ratio;
    size_t runs_needed;
    struct pg_per_call per_call;

    const struct pg_lines *lines;      /* NULL until lines/lines.h finds them */
    const struct pg_result *benchmark; /* NULL, or the one of the result's `benchmarks` that this comes from */
};

struct pg_findings {
    struct pg_finding *items;
    size_t count, capacity;
};

#define PG_PEAK_RSS "peak_rss"

/* Peak resident memory in bytes. All zero unless profgate made the runs. */
struct pg_peak_rss {
    double base, head;
    bool gated, with_profiler;
};

struct pg_result {
    enum pg_task task;
    const struct pg_policy *policy;
    /* Its first `side_count` sides are those to report; any after them only measured the spread between days. */
    struct pg_alignment alignment;
    size_t side_count;
    bool stand_in; /* there was no base, and side 0 is only a copy of the head */
    enum pg_pairing pairing;

    /* The first `judged_count` metrics were asked for, and findings come from them alone. Any others are there
     * because the request wanted all that the sides share. */
    const struct pg_metric_result *metrics;
    size_t metric_count, judged_count;

    enum pg_verdict verdict;     /* for `diff` too, as what a gate would say */
    struct pg_findings findings; /* what fails the gate, the most important first, totals last */
    struct pg_findings others;   /* every other change, in the order of pg_change_kind */
    struct pg_texts doubts;      /* sentences: why the verdict is inconclusive, and how to settle it */
    struct pg_texts notes;       /* sentences: facts about the set-up, such as which stored baseline was taken */
    struct pg_texts warnings;
    struct pg_peak_rss peak_rss;

    /* After pg_merge_results. The verdict, findings and sentences then span all benchmarks, while the alignment and the
     * metrics are those of the first, which is the worst. */
    const char *name; /* of the benchmark; may be NULL */
    const struct pg_result *benchmarks;
    size_t benchmark_count;
};

/* The result whose alignment and metrics the finding's ids refer to. */
static inline const struct pg_result *pg_result_of(const struct pg_result *result, const struct pg_finding *finding)
{
    return finding->benchmark ? finding->benchmark : result;
}

/* A result that was never merged is its own only benchmark. */
static inline size_t pg_benchmark_count(const struct pg_result *result)
{
    return result->benchmarks ? result->benchmark_count : 1;
}

static inline const struct pg_result *pg_benchmark_at(const struct pg_result *result, size_t index)
{
    return result->benchmarks ? &result->benchmarks[index] : result;
}

/* What a finding with no function is about. */
static inline const char *pg_whole_name(const struct pg_result *result)
{
    return pg_results_in(&result->alignment) ? "the geometric mean" : "the total";
}

/* "pass", "fail" or "inconclusive". */
const char *pg_verdict_name(enum pg_verdict verdict);

#endif
