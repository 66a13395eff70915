/* The fixed words by which JSON and CSV name kinds of things. Scripts rely on them. */
#ifndef PG_REPORT_WORDING_TERMS_H
#define PG_REPORT_WORDING_TERMS_H

#include "gate/result.h"

static inline const char *pg_task_term(enum pg_task task)
{
    return task == PG_TASK_SHOW ? "show" : task == PG_TASK_DIFF ? "diff" : "gate";
}

static inline const char *pg_change_term(enum pg_change_kind kind)
{
    static const char *const terms[] = {
        [PG_CHANGE_OVER_LIMIT] = "over_limit",   [PG_CHANGE_OVER_BUDGET] = "over_budget",
        [PG_CHANGE_DOUBTFUL] = "doubtful",       [PG_CHANGE_ACCEPTED] = "accepted",
        [PG_CHANGE_SLOWER] = "slower",           [PG_CHANGE_FASTER] = "faster",
        [PG_CHANGE_UNCONFIRMED] = "unconfirmed", [PG_CHANGE_CONTRIBUTOR] = "carrier",
    };
    return terms[kind];
}

static inline const char *pg_transfer_term(enum pg_transfer_kind kind)
{
    return kind == PG_TRANSFER_CODE ? "code" : kind == PG_TRANSFER_CALLS ? "calls" : "whole";
}

static inline const char *pg_refactoring_term(enum pg_refactoring_kind kind)
{
    static const char *const terms[] = {
        [PG_REFACTOR_RENAMED] = "renamed",   [PG_REFACTOR_MOVED] = "moved",     [PG_REFACTOR_INLINED] = "inlined",
        [PG_REFACTOR_OUTLINED] = "outlined", [PG_REFACTOR_WRAPPER] = "wrapper", [PG_REFACTOR_NEW] = "new",
        [PG_REFACTOR_REMOVED] = "removed",
    };
    return terms[kind];
}

#endif
