/* JUnit XML. Test names hold no figures, so that a service can follow a test from one build to the next. */
#include "lines/lines.h"
#include "report/common/escape.h"
#include "report/report.h"
#include "report/wording/wording.h"

enum { NAME_COLUMNS = 200, UNWRAPPED = 1 << 20 };

enum outcome { PASSED, FAILED, ERRED, SKIPPED, OUTCOMES };

struct test {
    const char *name, *message, *body; /* text, or phrases without their marks */
    enum outcome outcome;
    const struct pg_finding *finding; /* may be NULL */
};

struct suite {
    struct pg_wording w;
    PG_VEC(struct test) tests;
    struct pg_strings names;
    size_t counts[OUTCOMES];
};

/* GitLab drops all but the first of two tests with one name. */
static void add_test(struct suite *s, struct test test)
{
    struct pg_arena *arena = s->w.arena;
    const char *stem = test.name = pg_phrase_text(arena, test.name);
    for (size_t n = s->tests.count + 1; !arena->failed && pg_strings_find(&s->names, pg_str_of(test.name)) != PG_NONE;
         n++)
        test.name = pg_phrase(arena, "%s (%zu)", stem, n);
    pg_strings_intern(arena, &s->names, pg_str_of(test.name));
    if (PG_PUSH(arena, &s->tests, test))
        s->counts[test.outcome]++;
}

static const char *test_name(const struct pg_wording *w, const struct pg_result *benchmark,
                             const struct pg_metric *metric, size_t side, const char *subject)
{
    bool sides = w->result->side_count > 2;
    return pg_phrase(w->arena, "%s%s%s%s: %s", pg_say_benchmark(w, benchmark, "", ", "), pg_say_name(w, metric->name),
                     sides ? " in " : "", sides ? pg_say_side(w, side) : "", subject);
}

static void add_finding(struct suite *s, const struct pg_finding *f, enum outcome outcome)
{
    const struct pg_wording *w = &s->w;
    const char *subject = f->function ? pg_say_name(w, pg_blamed_name(f)) : pg_whole_name(pg_result_of(w->result, f));
    if (f->pin)
        subject = pg_phrase(w->arena, "%s since %s", subject, pg_say_name(w, f->pin));
    add_test(s, (struct test){test_name(w, f->benchmark, f->metric, f->side, subject),
                              pg_phrase_text(w->arena, pg_say_claim(w, f)), pg_finding_text(w, f), outcome, f});
}

static bool has_test(const struct suite *s, const struct pg_result *benchmark, const struct pg_metric *metric,
                     size_t side, bool total)
{
    for (size_t i = 0; i < s->tests.count; i++) {
        const struct pg_finding *f = s->tests.items[i].finding;
        if (f && pg_result_of(s->w.result, f) == benchmark && !f->pin && f->side == side && !f->function == total &&
            strcmp(f->metric->name, metric->name) == 0)
            return true;
    }
    return false;
}

/* So that a clean gate shows what it checked. */
static void add_passes(struct suite *s, const struct pg_result *benchmark, const struct pg_metric *metric, size_t side)
{
    if (!has_test(s, benchmark, metric, side, true))
        add_test(s, (struct test){.name = test_name(&s->w, benchmark, metric, side, pg_whole_name(benchmark))});
    add_test(s, (struct test){.name = test_name(&s->w, benchmark, metric, side,
                                                pg_phrase(s->w.arena, "all %s%ss",
                                                          has_test(s, benchmark, metric, side, false) ? "other " : "",
                                                          pg_row_noun(benchmark)))});
}

static const char *whole_report(const struct pg_wording *w, const struct pg_report_options *options)
{
    struct pg_report_options plain = *options;
    plain.colour = false;
    plain.width = UNWRAPPED;
    struct pg_output out;
    pg_output_to_memory(&out, w->arena);
    pg_render_text(w->arena, w->result, &plain, &out);
    struct pg_str text;
    return pg_output_text(&out, &text) ? text.ptr : "";
}

static void gather(struct suite *s, const struct pg_report_options *options)
{
    const struct pg_result *result = s->w.result;
    bool gate = result->task == PG_TASK_GATE, inconclusive = gate && result->verdict == PG_VERDICT_INCONCLUSIVE;
    for (size_t i = 0; i < result->findings.count; i++)
        add_finding(s, &result->findings.items[i], gate ? FAILED : PASSED);
    for (size_t i = 0; i < result->others.count; i++)
        if (result->others.items[i].kind == PG_CHANGE_ACCEPTED || result->others.items[i].kind == PG_CHANGE_DOUBTFUL)
            add_finding(s, &result->others.items[i], SKIPPED);
    for (size_t b = 0; b < pg_benchmark_count(result); b++) {
        const struct pg_result *benchmark = pg_benchmark_at(result, b);
        bool settled = !gate || benchmark->verdict != PG_VERDICT_INCONCLUSIVE;
        for (size_t i = 0; settled && i < benchmark->judged_count; i++)
            for (size_t side = 1; side < result->side_count; side++)
                add_passes(s, benchmark, &benchmark->metrics[i].figures.metric, side);
    }
    enum outcome outcome = !inconclusive ? PASSED : result->policy->gate.pass_inconclusive ? SKIPPED : ERRED;
    add_test(s, (struct test){gate ? "enough data for a verdict" : "report",
                              pg_phrase_text(s->w.arena, pg_say_headline(&s->w)), whole_report(&s->w, options), outcome,
                              NULL});
}

static void put_attribute(struct pg_output *out, const char *name, const char *value)
{
    pg_printf(out, " %s=\"", name);
    pg_put_xml(out, value);
    pg_putc(out, '"');
}

static void put_lines(struct pg_arena *arena, struct pg_output *out, const char *text)
{
    for (struct pg_str rest = pg_str_of(text), line; pg_str_take_line(&rest, &line);) {
        pg_put_xml(out, pg_phrase(arena, "%.*s", (int)line.len, line.ptr));
        pg_putc(out, '\n');
    }
}

static void put_test(const struct pg_wording *w, const struct test *test, struct pg_output *out)
{
    static const char *const elements[] = {
        [PASSED] = "system-out", [FAILED] = "failure", [ERRED] = "error", [SKIPPED] = "skipped"};
    pg_puts(out, "    <testcase classname=\"profgate\"");
    put_attribute(out, "name", test->name);
    struct pg_place place = pg_place_of(w, test->finding);
    if (place.file)
        put_attribute(out, "file", place.file);
    if (place.line > 0)
        pg_printf(out, " line=\"%u\"", (unsigned)place.line);
    pg_puts(out, " time=\"0\"");
    if (!test->body) {
        pg_puts(out, "/>\n");
        return;
    }
    pg_printf(out, ">\n      <%s", elements[test->outcome]);
    if (test->outcome != PASSED)
        put_attribute(out, "message", test->message);
    if (test->outcome == FAILED || test->outcome == ERRED)
        put_attribute(out, "type", test->outcome == FAILED ? "regression" : "inconclusive");
    pg_putc(out, '>');
    put_lines(w->arena, out, test->body);
    pg_printf(out, "</%s>\n    </testcase>\n", elements[test->outcome]);
}

void pg_render_junit(struct pg_arena *scratch, const struct pg_result *result, const struct pg_report_options *options,
                     struct pg_output *out)
{
    struct suite s = {.w = {scratch, result, NAME_COLUMNS, options->source_root}};
    gather(&s, options);
    const char *counts = pg_phrase(scratch, "name=\"profgate\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"",
                                   s.tests.count, s.counts[FAILED], s.counts[ERRED]);
    pg_printf(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n  <testsuite %s skipped=\"%zu\" time=\"0\">\n",
        counts, counts, s.counts[SKIPPED]);
    for (size_t i = 0; i < s.tests.count; i++)
        put_test(&s.w, &s.tests.items[i], out);
    pg_puts(out, "  </testsuite>\n</testsuites>\n");
    if (scratch->failed)
        pg_output_fail_memory(out);
}
