#include "runs/runs.h"
#include "store/prune.h"
#include "store/record.h"
#include "support.h"

#include "model/builder.h"

#include <glob.h>
#include <math.h>

static const struct pg_stamp stamp = {"c0ffee1", "=main", 1772360430 * PG_SECOND + 250,
                                      .machine = {"Some \"CPU\", 3 GHz", 8}};

static void assert_same_text(const char *a, const char *b)
{
    assert_int_equal(!a, !b);
    if (a && b)
        assert_string_equal(a, b);
}

static void assert_same_values(const double *a, const double *b, size_t count)
{
    assert_int_equal(!a, !b);
    for (size_t i = 0; a && b && i < count; i++)
        assert_true(a[i] == b[i] || (isnan(a[i]) && isnan(b[i])));
}

static void assert_same_metrics(const struct pg_profile *a, const struct pg_profile *b)
{
    assert_int_equal(a->metric_count, b->metric_count);
    assert_int_equal(a->default_metric, b->default_metric);
    for (size_t m = 0; m < a->metric_count; m++) {
        assert_string_equal(a->metrics[m].name, b->metrics[m].name);
        assert_string_equal(a->metrics[m].unit, b->metrics[m].unit);
        assert_int_equal(a->metrics[m].noise, b->metrics[m].noise);
        assert_int_equal(a->metrics[m].clocked, b->metrics[m].clocked);
        assert_same_values(&a->metrics[m].quantum, &b->metrics[m].quantum, 1);
        assert_same_values(&a->values[m].total, &b->values[m].total, 1);
        for (size_t n = 0; n < a->node_count; n++)
            assert_same_values(&(double){node_self(a, m, n)}, &(double){node_self(b, m, n)}, 1);
        assert_same_values(a->values[m].function_self, b->values[m].function_self, a->symbol_count);
        assert_same_values(a->values[m].function_inclusive, b->values[m].function_inclusive, a->symbol_count);
        assert_same_values(a->values[m].edge_cost, b->values[m].edge_cost, a->edge_count);
    }
}

static void assert_same_profile(const struct pg_profile *a, const struct pg_profile *b)
{
    assert_string_equal(a->format, b->format);
    assert_int_equal(a->has_stacks, b->has_stacks);
    assert_int_equal(a->symbol_count, b->symbol_count);
    assert_int_equal(a->node_count, b->node_count);
    assert_int_equal(a->edge_count, b->edge_count);
    assert_int_equal(a->warning_count, b->warning_count);
    assert_memory_equal(a->nodes, b->nodes, a->node_count * sizeof *a->nodes);
    if (a->edge_count > 0)
        assert_memory_equal(a->edges, b->edges, a->edge_count * sizeof *a->edges);
    for (size_t i = 0; i < a->symbol_count; i++) {
        assert_string_equal(a->symbols[i].name, b->symbols[i].name);
        assert_string_equal(a->symbols[i].module, b->symbols[i].module);
        assert_same_text(a->symbols[i].alias, b->symbols[i].alias);
        assert_same_text(a->symbols[i].file, b->symbols[i].file);
        assert_int_equal(a->symbols[i].line, b->symbols[i].line);
    }
    for (size_t i = 0; i < a->warning_count; i++)
        assert_string_equal(a->warnings[i], b->warnings[i]);
    assert_same_metrics(a, b);
}

/* Gives the text of the record. */
static struct pg_str assert_round_trip(const struct pg_side *side)
{
    struct pg_error err = {0};
    struct pg_record made = {0}, read = {0};
    struct pg_store_file file = {.path = "record", .subject = stamp.commit, .time = stamp.time};
    struct pg_str text = PG_STR("");
    if (!pg_record_make(&test_arena, &stamp, side, &made, &err) ||
        !pg_record_spell(&test_arena, &made, &text, &file.checksum, &err) ||
        !pg_record_parse(&test_arena, &file, text, PG_WHOLE, &read, &err)) {
        fail_msg("%s: %s", side->label, err.cause);
        return text;
    }
    assert_string_equal(read.stamp.branch, stamp.branch);
    assert_string_equal(read.stamp.machine.cpu, stamp.machine.cpu);
    assert_int_equal(read.stamp.machine.cores, stamp.machine.cores);
    assert_int_equal(read.runs.count, side->run_count);
    for (size_t i = 0; i < read.runs.count; i++)
        assert_same_profile(side->runs[i], read.runs.items[i].profile);
    return text;
}

static void every_fixture_round_trips(void **state)
{
    (void)state;
    glob_t paths;
    size_t with_stacks = 0, without = 0;
    assert_int_equal(glob("fixtures/*/*", 0, NULL, &paths), 0);
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        struct pg_error err;
        struct pg_side side;
        const char *path = paths.gl_pathv[i];
        if (!pg_read_sides(&test_arena, &path, 1, &(struct pg_read_options){0}, &side, NULL, &err))
            continue; /* not a profile */
        assert_round_trip(&side);
        *(side.runs[0]->has_stacks ? &with_stacks : &without) += 1;
    }
    globfree(&paths);
    assert_true(with_stacks >= 5 && without >= 1);
}

static void any_name_and_value_survives_and_no_cell_is_a_formula(void **state)
{
    (void)state;
    static const double values[] = {0.1, 1.0 / 3, 5e-324, 1e100, 0x1p53 + 2, 0x1p64, 123456789.125};
    struct pg_error err;
    struct pg_builder b;
    assert_true(pg_builder_init(&b, &test_arena, &err));
    uint32_t metric = pg_builder_metric(&b, (struct pg_metric){"-odd,", "@unit", PG_NOISE_MEASURED, false, 1e-9});
    for (unsigned byte = 1; byte < 256; byte++) {
        char letters[] = {(char)byte, '%', '4', '1', (char)byte};
        struct pg_str name = {letters, sizeof letters};
        uint32_t symbol = pg_builder_symbol(&b, name, name);
        assert_true(pg_builder_alias(&b, symbol, name) && pg_builder_locate(&b, symbol, name, byte));
        assert_true(pg_builder_add(&b, pg_builder_child(&b, PG_ROOT, symbol), metric, values[byte % PG_COUNT(values)]));
    }
    assert_true(pg_builder_add(&b, PG_ROOT, metric, 7) && pg_builder_warn(&b, "two\r\nlines"));
    const struct pg_profile *run = pg_builder_finish(&b, "odd", "csv");
    struct pg_str text = assert_round_trip(&(struct pg_side){"odd", &run, 1});
    for (size_t i = 0; i < text.len; i++)
        assert_true(text.ptr[i] == '\n' || (text.ptr[i] >= ' ' && text.ptr[i] <= '~' && text.ptr[i] != ';'));
    static const char *const formulas[] = {",=", ",+", ",-", ",@", ",\"=", ",\"+", ",\"-", ",\"@"};
    for (size_t i = 0; i < PG_COUNT(formulas); i++)
        assert_false(pg_str_contains(text, formulas[i]));
}

/* Reads a record that has a right checksum, whatever its rows are. */
static bool parse_rows(const char *rows, struct pg_error *err)
{
    struct pg_output out;
    struct pg_store_file file = {.path = "record", .subject = "c"};
    struct pg_record record;
    struct pg_str text;
    pg_output_to_memory(&out, &test_arena);
    pg_sheet_begin(&out, PG_RECORD_KIND, PG_FIRST_VERSION);
    pg_printf(&out, "commit,c\ntime,1970-01-01T00:00:00Z\nbranch,\ncpu,\ncores,0\nrun,0000000000000001,f,folded\n%s",
              rows);
    assert_true(pg_sheet_end(&out, &text, &file.checksum, err));
    return pg_record_parse(&test_arena, &file, text, PG_WHOLE, &record, err);
}

#define METRIC "metric,samples,samples,sampled,1,1\n"
#define STACKS "profile,stacks,0\n" METRIC "symbol,f,,,,0\nroot,0\n"

static void bad_rows_are_refused_by_line(void **state)
{
    (void)state;
    static const struct {
        const char *rows, *cause;
        size_t line;
    } cases[] = {
        {"", "\"profile\" row", 8},
        {"profile,trees,0\n", "either", 8},
        {"profile,stacks,0\nmetric,a,b,loud,1,1\n", "noise", 9},
        {"profile,stacks,0\n" METRIC METRIC, "twice", 10},
        {"profile,stacks,0\n" METRIC "symbol,f%00,,,,0\n", "malformed", 10},
        {"profile,stacks,0\n" METRIC "symbol,f%4,,,,0\n", "malformed", 10},
        {"profile,stacks,0\n" METRIC "symbol,\"f,,,,0\n", "malformed", 10},
        {"profile,functions,0\n" METRIC "symbol,f,,,,0,1,\nedge,0,1,1\n", "cell 3", 11},
        {STACKS "frame,1,0,5\n", "cell 2", 12},
        {STACKS "frame,0,1,5\n", "cell 3", 12},
        {STACKS "frame,0,0,-5\n", "cell 4", 12},
        {STACKS "frame,0,0,\n", "out of range", 12},
        {STACKS "frame,0,0\n", "4 cells", 12},
        {STACKS "frame,0,0,5\nframe,0,0,5\n", "twice", 13},
        {STACKS "\nframe,0,0,5\n", "malformed", 12},
        {STACKS "frame,0,0,5\n" STACKS, "out of place", 13},
    };
    struct pg_error err = {0};
    assert_true(parse_rows(STACKS "frame,0,0,5\n", &err));
    for (size_t i = 0; i < PG_COUNT(cases); i++) {
        assert_false(parse_rows(cases[i].rows, &err));
        assert_contains(err.cause, cases[i].cause);
        assert_string_equal(err.file, "record");
        assert_int_equal(err.line, cases[i].line);
    }
}

static void times_are_read_and_spelt(void **state)
{
    (void)state;
    static const char *const good[][2] = {
        {"2024-02-29", "2024-02-29T00:00:00Z"},
        {"2026-03-01T10:20", "2026-03-01T10:20:00Z"},
        {"2026-03-01 10:20:30 +0100", "2026-03-01T09:20:30Z"},
        {"2026-12-31T23:20:30.5-05:30", "2027-01-01T04:50:30.500000Z"},
        {"2027/03/04", "2027-03-04T00:00:00Z"},
        {"2027-3-4 9:05", "2027-03-04T09:05:00Z"},
        {"4 March 2027", "2027-03-04T00:00:00Z"},
        {"Mar 4, 2027 10:20", "2027-03-04T10:20:00Z"},
        {"20270304", "2027-03-04T00:00:00Z"},
        {"2027-03-04 10:20:30 UTC", "2027-03-04T10:20:30Z"},
        {"Thu Mar 4 10:20:30 2027 +0100", "2027-03-04T09:20:30Z"},
        {"Thu, 4 Mar 2027 10:20:30 -0500", "2027-03-04T15:20:30Z"},
        {"Thu Mar  4 10:20:30 UTC 2027", "2027-03-04T10:20:30Z"},
        {"1804155630", "2027-03-04T10:20:30Z"},
        {"@1804155630 +0100", "2027-03-04T10:20:30Z"},
        {"21000301T102030.123456789Z", "2100-03-01T10:20:30.123456Z"},
    };
    static const char *const bad[] = {"",
                                      "yesterday",
                                      "03/04/2027",
                                      "4.3.27",
                                      "2027",
                                      "202734",
                                      "1804155630000",
                                      "2027-03-04 10:20 CET",
                                      "2100-02-29",
                                      "2026-13-01",
                                      "2026-04-31",
                                      "1969-12-31",
                                      "2026-03-01T",
                                      "2026-03-01T24:00",
                                      "2026-03-01T10:20:30.Z",
                                      "2026-03-01T10:20Zx",
                                      "1970-01-01T00:00+01:00"};
    pg_instant instant;
    for (size_t i = 0; i < PG_COUNT(good); i++) {
        assert_true(pg_instant_parse(pg_str_of(good[i][0]), &instant));
        assert_string_equal(pg_instant_exact(instant).text, good[i][1]);
    }
    for (size_t i = 0; i < PG_COUNT(bad); i++)
        assert_false(pg_instant_parse(pg_str_of(bad[i]), &instant));
}

static void ages_count_back(void **state)
{
    (void)state;
    const pg_instant day = 86400 * PG_SECOND;
    pg_instant cutoff;
    assert_true(pg_parse_cutoff("2 weeks", 100 * day, &cutoff) && cutoff == 86 * day);
    assert_true(pg_parse_cutoff("90d", 100 * day, &cutoff) && cutoff == 10 * day);
    assert_true(pg_parse_cutoff("99999999999999y", 100 * day, &cutoff) && cutoff == 0);
    assert_true(pg_parse_cutoff("1970-01-03", 100 * day, &cutoff) && cutoff == 2 * day);
    assert_false(pg_parse_cutoff("6m", 100 * day, &cutoff)); /* minutes or months? */
    assert_false(pg_parse_cutoff("90", 100 * day, &cutoff));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(every_fixture_round_trips),
        ARENA_TEST(any_name_and_value_survives_and_no_cell_is_a_formula),
        ARENA_TEST(bad_rows_are_refused_by_line),
        ARENA_TEST(times_are_read_and_spelt),
        ARENA_TEST(ages_count_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
