#include "tests/fuzz/promises.h"

#include "model/results.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

_Noreturn void broken(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: broken promise: %s\n", file, line, condition);
    abort();
}

bool explained(bool ok, const struct pg_error *err)
{
    REQUIRE(ok || (err->cause[0] && strcmp(err->cause, "out of memory") != 0));
    return ok;
}

static void check_column(const double *column, size_t count, bool may_be_unknown)
{
    for (size_t i = 0; column && i < count; i++)
        REQUIRE(isnan(column[i]) ? may_be_unknown : isfinite(column[i]) && column[i] >= 0);
}

void check_profile(const struct pg_profile *p)
{
    REQUIRE(p->default_metric < p->metric_count && p->node_count > 0);
    for (size_t i = 0; i < p->symbol_count; i++)
        REQUIRE(strlen(p->symbols[i].name) > 0 && p->symbols[i].module);
    for (size_t i = 1; i < p->node_count; i++)
        REQUIRE(p->nodes[i].parent < i && p->nodes[i].symbol < p->symbol_count);
    for (size_t i = 0; i < p->stack_count; i++)
        REQUIRE(p->stacks[i] < p->node_count && (i == 0 || p->stacks[i - 1] < p->stacks[i]));
    for (size_t i = 0; i < p->edge_count; i++)
        REQUIRE(p->edges[i].caller < p->symbol_count && p->edges[i].callee < p->symbol_count);
    for (size_t m = 0; m < p->metric_count; m++) {
        const struct pg_values *values = &p->values[m];
        check_column(&p->metrics[m].quantum, 1, false);
        check_column(&values->total, 1, !p->has_stacks);
        check_column(values->stack_self, p->stack_count, false);
        check_column(values->function_self, p->symbol_count, false);
        check_column(values->function_inclusive, p->symbol_count, true);
        check_column(values->edge_cost, p->edge_count, false);
    }
}

const char *file_with(struct pg_str content)
{
    static int fd = -1;
    static char path[32];
    if (fd < 0) {
        fd = memfd_create("input", MFD_CLOEXEC);
        snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    }
    REQUIRE(ftruncate(fd, 0) == 0 && pwrite(fd, content.ptr, content.len, 0) == (ssize_t)content.len);
    return path;
}

bool load_policy(struct pg_arena *arena, struct pg_str text, struct pg_policy *policy)
{
    struct pg_error err = {0};
    struct pg_policy_source source = {.path = file_with(text), .today = "2026-01-31"};
    return explained(pg_policy_load(arena, &source, policy, &err), &err);
}

static void check_finding(const struct pg_finding *f)
{
    REQUIRE(isfinite(f->amount.delta) && f->amount.p_adjusted >= 0 && f->amount.p_adjusted <= 1);
    REQUIRE(f->kind == PG_CHANGE_OVER_BUDGET || (pg_higher_is_better(f->metric) ? -1 : 1) * f->amount.delta > 0);
    REQUIRE(f->function ? f->path.count > 0 && f->path.items[f->path.count - 1] == f->function->name
                        : f->path.count == 0);
}

bool evaluate(struct pg_arena *arena, struct pg_request request, struct pg_result *result)
{
    struct pg_error err = {0};
    request.task = request.side_count == 1 ? PG_TASK_SHOW : PG_TASK_GATE;
    request.all_metrics = true;
    if (!explained(pg_evaluate(arena, &request, result, &err), &err))
        return false;
    REQUIRE(request.side_count == 1 || (result->verdict == PG_VERDICT_FAIL) == (result->findings.count > 0));
    for (size_t i = 0; i < result->findings.count; i++)
        check_finding(&result->findings.items[i]);
    return true;
}

void render(struct pg_arena *arena, const struct pg_format *format, const struct pg_result *result,
            const struct pg_history *history)
{
    struct pg_report_options options = {.top = 5, .tree = true, .width = 60, .colour = true, .source_root = "/srv"};
    struct pg_output out;
    struct pg_str text;
    pg_output_to_memory(&out, arena);
    if (result && (result->side_count > 1 || !format->needs_comparison))
        format->result(arena, result, &options, &out);
    else if (!result && format->history)
        format->history(arena, history, &options, &out);
    REQUIRE(pg_output_text(&out, &text) && strlen(text.ptr) == text.len);
}
