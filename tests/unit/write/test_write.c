#include "support.h"

#include "model/builder.h"
#include "write/write.h"

static const char *const names[] = {"=cmd()", "a;b\\", "say \"hi\",\r\nthen", "'-x", "\tt\\;", "# 1", "::f 2", "Total"};
static const double values[] = {0.1, 2.25, 1e-7, 3, 1234567.5, 1, 2, 4};
static const double ON_ROOT = 0.5;

static const struct pg_profile *awkward_run(double factor)
{
    struct pg_builder b;
    struct pg_error err;
    assert_true(pg_builder_init(&b, &test_arena, &err));
    uint32_t metric = pg_builder_metric(&b, (struct pg_metric){"+ops (all)", "ops", PG_NOISE_EXACT, false, 0.5});
    uint32_t node = PG_ROOT;
    assert_true(pg_builder_add(&b, node, metric, ON_ROOT * factor));
    for (size_t i = 0; i < PG_COUNT(names); i++) {
        node =
            pg_builder_child(&b, node, pg_builder_symbol(&b, pg_str_of(names[i]), i % 2 ? PG_STR("") : PG_STR("@m;")));
        assert_true(pg_builder_add(&b, node, metric, values[i] * factor));
    }
    return pg_builder_finish(&b, "test", "test");
}

static bool convert(const struct pg_side *side, const char *format, struct pg_str *bytes, struct pg_error *err)
{
    size_t index = 0;
    while (strcmp(pg_writer_at(index)->name, format) != 0)
        index++;
    struct pg_output out;
    pg_output_to_memory(&out, &test_arena);
    bool written = pg_writer_at(index)->write(&test_arena, side, NULL, &out, err);
    assert_true(pg_output_text(&out, bytes));
    return written;
}

static struct pg_side round_trip(const struct pg_side *side, const char *format, struct pg_str *bytes)
{
    struct pg_side back = *side; /* the analyser does not know that fail_msg never returns */
    struct pg_error err;
    if (!convert(side, format, bytes, &err) ||
        !pg_read_memory(&test_arena, *bytes, "test", &(struct pg_read_options){0}, &back, &err))
        fail_msg("%s: line %zu: %s", format, err.line, err.cause);
    assert_string_equal(back.runs[0]->format, format);
    return back;
}

static void totals_and_depth_survive_every_format(void **state)
{
    (void)state;
    const struct pg_profile *runs[] = {awkward_run(1), awkward_run(2)};
    for (size_t i = 0; pg_writer_at(i); i++) {
        struct pg_str bytes;
        struct pg_side back = round_trip(&(struct pg_side){"test", runs, 2}, pg_writer_at(i)->name, &bytes);
        double total = 0;
        for (size_t j = 0; j < back.run_count; j++)
            total += back.runs[j]->values[0].total;
        assert_close(total, 3 * runs[0]->values[0].total, 1e-14);
        size_t stand_in = strcmp(pg_writer_at(i)->name, "folded") == 0; /* for the root's cost */
        assert_int_equal(back.runs[0]->node_count, runs[0]->node_count + stand_in);
    }
}

static void csv_keeps_runs_names_and_metrics(void **state)
{
    (void)state;
    const struct pg_profile *runs[] = {awkward_run(0), awkward_run(1)};
    struct pg_str text;
    struct pg_side back = round_trip(&(struct pg_side){"test", runs, 2}, "csv", &text);
    assert_int_equal(back.run_count, 2);
    const struct pg_profile *p = back.runs[1];
    for (size_t i = 0; i < PG_COUNT(names); i++) {
        assert_string_equal(p->symbols[i].name, names[i]);
        assert_string_equal(p->symbols[i].module, runs[1]->symbols[i].module);
        assert_close(node_self(p, 0, i + 1), values[i], 0);
    }
    assert_close(node_self(p, 0, PG_ROOT), ON_ROOT, 0);
    assert_string_equal(p->metrics[0].name, "+ops (all)");
    assert_string_equal(p->metrics[0].unit, "ops");
    assert_int_equal(p->metrics[0].noise, PG_NOISE_EXACT);
    assert_close(p->metrics[0].quantum, 0.5, 0);
    assert_contains(text.ptr, "module,\"'+ops");
    assert_contains(text.ptr, "\n2,\"'=cmd()\",\"'@m\\;\",0.1\n");
}

static void unknown_self_values_fit_only_csv(void **state)
{
    (void)state;
    const struct pg_profile *run = read_text("function,inclusive (s)\nmain,2\n");
    struct pg_side side = {"test", &run, 1};
    struct pg_str bytes;
    struct pg_error err;
    assert_false(convert(&side, "folded", &bytes, &err));
    assert_false(convert(&side, "pprof", &bytes, &err));
    assert_contains(err.cause, "only inclusive values of time");
    assert_int_equal(bytes.len, 0);
    const struct pg_values *back = round_trip(&side, "csv", &bytes).runs[0]->values;
    assert_null(back->stack_self);
    assert_close(back->function_inclusive[0], 2, 0);
}

static void folded_counts_are_samples_or_plain_decimals(void **state)
{
    (void)state;
    const struct pg_profile *run = read_text("path,time (ns),samples\na;b,5,2\n");
    struct pg_str text;
    round_trip(&(struct pg_side){"test", &run, 1}, "folded", &text);
    assert_string_equal(text.ptr, "a;b 2\n");
    run = read_text("path,time (ns)\na;b,5\n");
    round_trip(&(struct pg_side){"test", &run, 1}, "folded", &text);
    assert_string_equal(text.ptr, "a;b 0.000000005\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(totals_and_depth_survive_every_format),
        ARENA_TEST(csv_keeps_runs_names_and_metrics),
        ARENA_TEST(unknown_self_values_fit_only_csv),
        ARENA_TEST(folded_counts_are_samples_or_plain_decimals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
