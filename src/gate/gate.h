/* Sides and a policy in, a result out. */
#ifndef PG_GATE_GATE_H
#define PG_GATE_GATE_H

#include "base/hash.h"
#include "gate/result.h"

/* Where the base was recorded on another day, its own runs understate the noise. */
struct pg_other_days {
    bool apply;
    /* Recent records of code like the base's, one side each. With fewer than five the spread is assumed. */
    const struct pg_side *records;
    size_t count;
};

struct pg_request {
    enum pg_task task;
    const struct pg_policy *policy;
    const struct pg_side *sides; /* one for `show`, two for `gate`, two or more for `diff` */
    size_t side_count;
    const double *work;      /* NULL, or units of work for each side */
    bool all_metrics;        /* also compare, without judging, the other metrics that the sides share */
    enum pg_pairing pairing; /* other_days overrides it */
    double alpha_share;      /* the part of the policy's alpha that this request may spend; 0 means all */
    bool stand_in;           /* there is no base, so the head was given for it: only budgets can fail */
    struct pg_other_days other_days;
    const struct pg_strings *edited; /* NULL, or the functions whose source changed, as that source names them */
};

/* The result lives in `arena` and points into the sides and the policy. Refuses to compare a run that is empty or
 * incomplete, or sides with no metric in common. */
bool pg_evaluate(struct pg_arena *arena, const struct pg_request *request, struct pg_result *result,
                 struct pg_error *err);

/* Gates the head of `request` against `pinned` under one [drift] rule, and adds what fails to `result`, which came
 * from the same request. */
bool pg_evaluate_drift(struct pg_arena *arena, const struct pg_request *request, const struct pg_rule *drift,
                       const struct pg_side *pinned, struct pg_result *result, struct pg_error *err);

/* Adds to `result` what `other`, a gate of the same sides on a metric of its own, found of its total. */
bool pg_adopt_total(struct pg_arena *arena, struct pg_result *result, const struct pg_result *other,
                    struct pg_error *err);

/* The policy's [normalize] section for pg_align. `metric` is the one to detect renames by. */
bool pg_align_options_of(struct pg_arena *arena, const struct pg_policy *policy, const char *metric,
                         struct pg_align_options *options, struct pg_error *err);

/* For a harness's results, whose names are the user's own, numbers and all. */
void pg_align_by_name_alone(struct pg_align_options *options);

#endif
