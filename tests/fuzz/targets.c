#include "tests/fuzz/targets.h"

#include "gate/gate.h"
#include "read/read.h"
#include "report/report.h"
#include "stats/test.h"
#include "store/record.h"
#include "write/write.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define REQUIRE(condition) ((condition) ? (void)0 : broken(#condition, __LINE__))

static _Noreturn void broken(const char *condition, int line)
{
    fprintf(stderr, "%s:%d: broken promise: %s\n", __FILE__, line, condition);
    abort();
}

/* Passes `ok` on. A failure must have a cause, and no small input may claim more memory than there is. */
static bool explained(bool ok, const struct pg_error *err)
{
    REQUIRE(ok || (err->cause[0] && strcmp(err->cause, "out of memory") != 0));
    return ok;
}

static void check_column(const double *column, size_t count, bool may_be_unknown)
{
    for (size_t i = 0; column && i < count; i++)
        REQUIRE(isnan(column[i]) ? may_be_unknown : isfinite(column[i]) && column[i] >= 0);
}

/* What model/profile.h promises. */
static void check_profile(const struct pg_profile *p)
{
    REQUIRE(p->default_metric < p->metric_count && p->node_count > 0);
    for (size_t i = 0; i < p->symbol_count; i++)
        REQUIRE(strlen(p->symbols[i].name) > 0 && p->symbols[i].module);
    for (size_t i = 1; i < p->node_count; i++)
        REQUIRE(p->nodes[i].parent < i && p->nodes[i].symbol < p->symbol_count);
    for (size_t i = 0; i < p->edge_count; i++)
        REQUIRE(p->edges[i].caller < p->symbol_count && p->edges[i].callee < p->symbol_count);
    for (size_t m = 0; m < p->metric_count; m++) {
        const struct pg_values *values = &p->values[m];
        check_column(&p->metrics[m].quantum, 1, false);
        check_column(&values->total, 1, !p->has_stacks);
        check_column(values->self, p->node_count, false);
        check_column(values->function_self, p->symbol_count, false);
        check_column(values->function_inclusive, p->symbol_count, true);
        check_column(values->edge_cost, p->edge_count, false);
    }
}

static bool read_side(struct pg_arena *arena, const char *format, struct pg_str input, struct pg_side *side)
{
    struct pg_error err = {0};
    struct pg_read_options options = {.format = format, .lenient = input.len % 4 == 0};
    if (!explained(pg_read_memory(arena, input, "input", &options, side, &err), &err))
        return false;
    REQUIRE(side->run_count > 0);
    for (size_t i = 0; i < side->run_count; i++)
        check_profile(side->runs[i]);
    return true;
}

static void render(struct pg_arena *arena, const struct pg_format *format, const struct pg_result *result)
{
    struct pg_report_options options = {.top = 5, .tree = true, .width = 60, .colour = true, .source_root = "/srv"};
    struct pg_output out;
    struct pg_str text;
    pg_output_to_memory(&out, arena);
    format->result(arena, result, &options, &out);
    REQUIRE(pg_output_text(&out, &text) && strlen(text.ptr) == text.len);
}

static bool report(struct pg_arena *arena, const struct pg_policy *policy, const struct pg_side *sides, size_t count)
{
    struct pg_error err = {0};
    struct pg_result result;
    struct pg_request request = {.task = count == 1 ? PG_TASK_SHOW : PG_TASK_GATE,
                                 .policy = policy,
                                 .sides = sides,
                                 .side_count = count,
                                 .all_metrics = true};
    if (!explained(pg_evaluate(arena, &request, &result, &err), &err))
        return false;
    REQUIRE(count == 1 || (result.verdict == PG_VERDICT_FAIL) == (result.findings.count > 0));
    for (size_t i = 0; pg_format_at(i); i++)
        if (count > 1 || !pg_format_at(i)->needs_comparison)
            render(arena, pg_format_at(i), &result);
    return true;
}

static void convert(struct pg_arena *arena, const struct pg_side *side)
{
    for (size_t i = 0; pg_writer_at(i); i++) {
        struct pg_error err = {0};
        struct pg_output out;
        pg_output_to_memory(&out, arena);
        explained(pg_writer_at(i)->write(arena, side, NULL, &out, &err), &err);
    }
}

static bool load_policy(struct pg_arena *arena, struct pg_str text, struct pg_policy *policy)
{
    struct pg_error err = {0};
    int fd = memfd_create("policy", MFD_CLOEXEC);
    REQUIRE(fd >= 0 && write(fd, text.ptr, text.len) == (ssize_t)text.len);
    struct pg_policy_source source = {.path = pg_arena_printf(arena, "/proc/self/fd/%d", fd), .today = "2026-01-31"};
    bool ok = pg_policy_load(arena, &source, policy, &err);
    close(fd);
    return explained(ok, &err);
}

static struct pg_str take_profile(struct pg_str *input)
{
    size_t end = pg_str_find(*input, "\n\f\n");
    struct pg_str profile = pg_str_slice(*input, 0, end == PG_NOT_FOUND ? input->len : end);
    *input = pg_str_from(*input, end == PG_NOT_FOUND ? input->len : end + 3);
    return profile;
}

static bool gate_under(struct pg_arena *arena, struct pg_str policy_text, struct pg_str profiles)
{
    struct pg_policy policy;
    PG_VEC(const struct pg_profile *) runs[2] = {0};
    if (!load_policy(arena, policy_text, &policy))
        return false;
    for (size_t turn = 0; profiles.len > 0; turn = !turn) {
        struct pg_side one;
        if (!read_side(arena, NULL, take_profile(&profiles), &one))
            return false;
        for (size_t i = 0; i < one.run_count; i++)
            REQUIRE(PG_PUSH(arena, &runs[turn], one.runs[i]));
    }
    if (runs[0].count == 0)
        return false;
    struct pg_side sides[2] = {{"base", runs[0].items, runs[0].count}, {"head", runs[1].items, runs[1].count}};
    convert(arena, &sides[0]);
    return report(arena, &policy, sides, runs[1].count > 0 ? 2 : 1);
}

static bool run_detect(struct pg_arena *arena, struct pg_str input)
{
    return read_side(arena, NULL, input, &(struct pg_side){0});
}

static bool run_gate(struct pg_arena *arena, struct pg_str input)
{
    return gate_under(arena, PG_STR(""), input);
}

static bool run_policy(struct pg_arena *arena, struct pg_str input)
{
    return gate_under(arena, input,
                      PG_STR("main;parse;lex 1000\nmain;emit 500\nmain;old_name 300\n\f\n"
                             "main;parse;lex 2000\nmain;emit 400\nmain;new_name 300\nmain;checksum 250\n"));
}

static bool parse_record(struct pg_arena *arena, struct pg_str text, uint64_t checksum, struct pg_record *record)
{
    struct pg_error err = {0};
    struct pg_store_file file = {.path = "record", .subject = "v1", .checksum = checksum};
    return explained(pg_record_parse(arena, &file, text, PG_WHOLE, record, &err), &err);
}

static bool run_record(struct pg_arena *arena, struct pg_str input)
{
    struct pg_error err = {0};
    struct pg_output out;
    struct pg_str text;
    struct pg_record record;
    struct pg_policy policy;
    uint64_t checksum;
    parse_record(arena, input, 0, &record); /* the checks that come before the checksum */
    pg_output_to_memory(&out, arena);
    pg_sheet_begin(&out, PG_RECORD_KIND);
    pg_puts(&out, "commit,v1\ntime,1970-01-01T00:00:00Z\n");
    pg_put(&out, input);
    REQUIRE(pg_sheet_end(&out, &text, &checksum, &err) && load_policy(arena, PG_STR(""), &policy));
    if (!parse_record(arena, text, checksum, &record))
        return false;
    for (size_t i = 0; i < record.runs.count; i++)
        check_profile(record.runs.items[i].profile);
    struct pg_side sides[2] = {{"base", &record.runs.items[0].profile, 1},
                               {"head", &record.runs.items[record.runs.count - 1].profile, 1}};
    report(arena, &policy, sides, 2);
    return true;
}

static const struct {
    const char *name;
    bool (*run)(struct pg_arena *arena, struct pg_str input);
} targets[] = {{"gate", run_gate}, {"detect", run_detect}, {"policy", run_policy}, {"record", run_record}};

const char *fuzz_target_name(size_t index)
{
    return index < PG_COUNT(targets) ? targets[index].name : pg_read_format_name(index - PG_COUNT(targets));
}

void fuzz_start(void)
{
    setenv("PATH", "/nonexistent", 1); /* what looks like perf.data must not reach the real perf */
    pg_stats_init();
}

bool fuzz_run(const char *target, struct pg_str input)
{
    struct pg_arena arena = {0};
    size_t index = 0;
    while (fuzz_target_name(index) && strcmp(fuzz_target_name(index), target) != 0)
        index++;
    REQUIRE(fuzz_target_name(index));
    bool accepted = index < PG_COUNT(targets) ? targets[index].run(&arena, input)
                                              : read_side(&arena, target, input, &(struct pg_side){0});
    REQUIRE(!arena.failed);
    pg_arena_release(&arena);
    return accepted;
}
