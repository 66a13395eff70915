#include "support.h"

#include "base/folder.h"
#include "config/policy.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static struct pg_policy policy;
static struct pg_error error;

static void write_file(const char *path, struct pg_str bytes)
{
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes.ptr, 1, bytes.len, file), bytes.len);
    assert_int_equal(fclose(file), 0);
}

/* `settings` ends with NULL. */
static bool try_bytes(struct pg_str bytes, const char *const *settings)
{
    char path[] = "/tmp/profgate-policy-XXXXXX";
    assert_int_equal(close(mkstemp(path)), 0);
    write_file(path, bytes);
    struct pg_policy_source source = {path, settings, 0, "2026-06-15"};
    while (settings[source.setting_count])
        source.setting_count++;
    error = (struct pg_error){0};
    bool ok = pg_policy_load(&test_arena, &source, &policy, &error);
    unlink(path);
    return ok;
}

#define try_with(text, ...) try_bytes(pg_str_of(text), (const char *const[]){__VA_ARGS__, NULL})

static void load(const char *text)
{
    if (!try_with(text, NULL))
        fail_msg("line %zu: %s", error.line, error.cause);
}

static const char *message(void)
{
    return pg_arena_printf(&test_arena, "%s; %s", error.cause, error.remedy ? error.remedy : "");
}

static void check_limit(struct pg_limit limit, double value)
{
    assert_true(limit.on);
    assert_close(limit.value, value, 1e-15);
}

static void empty_file_and_template_give_the_defaults(void **state)
{
    (void)state;
    const char *texts[] = {"", pg_policy_template()};
    for (size_t i = 0; i < PG_COUNT(texts); i++) {
        load(texts[i]);
        check_limit(policy.gate.alpha, 0.01);
        check_limit(policy.total.max_increase, 0.05);
        check_limit(policy.total.max_unconfirmed, 0.25);
        check_limit(policy.frames.max_increase, 0.10);
        check_limit(policy.frames.min_share, 0.01);
        check_limit(pg_policy_for_pairs(&test_arena, &policy)->frames.max_increase, 0.05);
        assert_close(policy.noise.total_spread, 0.15, 0);
        assert_close(policy.noise.frame_spread, 0.10, 0);
        assert_int_equal(policy.baseline.window, 20);
        assert_false(policy.gate.pass_inconclusive || policy.total.max_value.on || policy.baseline.pass_missing);
        assert_int_equal(policy.gate.metrics.count + policy.rules.count + policy.accepts.count + policy.warnings.count,
                         0);
    }
}

static void template_works_with_its_examples_uncommented(void **state)
{
    (void)state;
    char *text = pg_arena_strdup(&test_arena, pg_policy_template());
    for (char *line = text; (line = strstr(line, "\n; ")); line++)
        if (line[3] == '[' || (line[3] >= 'a' && line[3] <= 'z'))
            line[1] = ' ';
    load(text);
    assert_int_equal(policy.warnings.count, 0);
    assert_int_equal(policy.gate.metrics.count, 2);
    assert_string_equal(policy.rules.items[0].patterns.items[0], "main;**;parse_*");
    assert_string_equal(policy.normalize.hide.items[0], "runtime.asyncPreempt");
    assert_string_equal(policy.drifts.items[0].pin, "v1.0");
    check_limit(policy.accepts.items[0].up_to, 1.2);
}

static void examples_are_valid(void **state)
{
    (void)state;
    struct pg_paths paths = {0};
    assert_true(pg_list_folder(&test_arena, "../config/examples", &paths, &error));
    assert_true(paths.count >= 3);
    for (size_t i = 0; i < paths.count; i++) {
        struct pg_policy_source source = {.path = paths.items[i], .today = "2026-06-15"};
        if (!pg_policy_load(&test_arena, &source, &policy, &error))
            fail_msg("%s:%zu: %s", error.file, error.line, error.cause);
        assert_int_equal(policy.warnings.count, 0);
    }
}

static void keys_reach_their_fields(void **state)
{
    (void)state;
    load("[gate]\nmetric = TIME, Ir\nalpha = 5%\non_inconclusive = Pass\n"
         "[noise]\ntotal_spread = 3%\nframe_spread = 4%\n"
         "[normalize]\nnames = raw\nhide = a, b\ndrop = c\nfocus = d\nroot = e\nscale = Function: std::sort\n"
         "rename = A::operator->() -> B::operator->()\nrename = x->y\n"
         "[csv]\nfunction = Name\npath = Stack\nmodule = Lib\nrun = Run #\\1\nvalues = a, b\n"
         "[baseline]\nstore = kept\nsuite = arm\ntarget_branch = trunk\non_missing = pass\nwindow = 7\n"
         "[accept all]\ntotal = yes\nmetric = calls\nup_to = 40ms\nreason = see ticket # 12 ; comment\n");
    assert_string_equal(policy.gate.metrics.items[0], "time");
    assert_string_equal(policy.gate.metrics.items[1], "Ir");
    check_limit(policy.gate.alpha, 0.05);
    assert_true(policy.gate.pass_inconclusive && policy.normalize.raw_names && policy.baseline.pass_missing);
    assert_close(policy.noise.total_spread, 0.03, 0);
    assert_close(policy.noise.frame_spread, 0.04, 0);
    assert_int_equal(policy.normalize.scale, PG_SCALE_BY_FUNCTION);
    assert_int_equal(policy.baseline.window, 7);
    const struct pg_accept *accept = &policy.accepts.items[0];
    const struct pg_rename *renames = policy.normalize.renames.items;
    const char *pairs[][2] = {
        {policy.normalize.hide.items[1], "b"},
        {policy.normalize.drop.items[0], "c"},
        {policy.normalize.focus.items[0], "d"},
        {policy.normalize.root.items[0], "e"},
        {policy.normalize.yardstick, "std::sort"},
        {renames[0].from, "A::operator->()"},
        {renames[0].to, "B::operator->()"},
        {renames[1].to, "y"},
        {policy.csv.function, "Name"},
        {policy.csv.path, "Stack"},
        {policy.csv.module, "Lib"},
        {policy.csv.run, "Run #\\1"},
        {policy.csv.values, "a, b"},
        {policy.baseline.store, "/tmp/kept"},
        {policy.baseline.suite, "arm"},
        {policy.baseline.target_branch, "trunk"},
        {accept->metric, "calls"},
        {accept->reason, "see ticket # 12"},
        {accept->up_to_value.unit, "seconds"},
    };
    for (size_t i = 0; i < PG_COUNT(pairs); i++)
        assert_string_equal(pairs[i][0], pairs[i][1]);
    assert_true(accept->total && !accept->up_to.on);
}

static void rules_inherit_from_frames_wherever_it_stands(void **state)
{
    (void)state;
    load("[rule a]\nmatch = f\nmax_value = 1s\n\n[rule b]\nmatch = g\nmax_increase = off\n[drift c]\npin = v1\n"
         "[frames]\nmax_increase = 7%\nmin_share = 2%\n[total]\nmax_increase = off\n");
    check_limit(policy.rules.items[0].max_increase, 0.07);
    check_limit(policy.rules.items[0].min_share, 0);
    assert_false(policy.rules.items[1].max_increase.on);
    assert_string_equal(policy.rules.items[1].title, "rule b");
    assert_int_equal(policy.rules.items[1].origin.line, 5);
    check_limit(policy.drifts.items[0].max_increase, 0.07);
    check_limit(policy.drifts.items[0].min_share, 0.02);
    assert_false(policy.total.max_unconfirmed.on);
}

static void numbers_are_read_as_people_write_them(void **state)
{
    (void)state;
    const char *percentages[] = {"2.5%",     "2.5 %",      "2,5%",         "+2.5%",
                                 "\"2.5%\"", "2.5%;tight", "2.5% # tight", "2,5\xC2\xA0%"};
    for (size_t i = 0; i < PG_COUNT(percentages); i++) {
        load(pg_arena_printf(&test_arena, "[frames]\nmax_increase = %s", percentages[i]));
        check_limit(policy.frames.max_increase, 0.025);
    }
    static const struct {
        const char *text, *unit;
        double value;
    } amounts[] = {{"200 ms", "seconds", 0.2}, {"1,5S", "seconds", 1.5},        {"3MiB", "bytes", 3145728},
                   {"2kb", "bytes", 2000},     {"5\xC2\xB5s", "seconds", 5e-6}, {"2e6", "none", 2e6},
                   {"9 calls", "count", 9}};
    for (size_t i = 0; i < PG_COUNT(amounts); i++) {
        load(pg_arena_printf(&test_arena, "[total]\nmax_value = %s", amounts[i].text));
        assert_close(policy.total.max_value.value, amounts[i].value, 0);
        assert_string_equal(policy.total.max_value.unit ? policy.total.max_value.unit : "none", amounts[i].unit);
    }
}

static void patterns_arrive_whole(void **state)
{
    (void)state;
    const char *longest = pg_arena_printf(&test_arena, "std::map<%08000d, a = b>::find", 0);
    const char *cases[][2] = {
        {"main;**;parse_*  ; * within a name", "main;**;parse_*"},
        {"std::sort", "std::sort"},
        {"#fit#3", "#fit#3"},
        {"String#each # Ruby", "String#each"},
        {"\"a ;b, c\" ;note", "a;b, c"},
        {"main; parse", "main;parse"},
        {"<[u8; 32] as T>::f", "<[u8; 32] as T>::f"},
        {"f(int, char)", "f(int, char)"},
        {"foldl'", "foldl'"},
        {"operator=", "operator="},
        {longest, longest},
    };
    for (size_t i = 0; i < PG_COUNT(cases); i++) {
        load(pg_arena_printf(&test_arena, "[rule r]\nmatch = %s\n; %0300d min_share = 9%%\n", cases[i][0], 0));
        assert_int_equal(policy.rules.items[0].patterns.count, 1);
        assert_string_equal(policy.rules.items[0].patterns.items[0], cases[i][1]);
        check_limit(policy.rules.items[0].min_share, 0);
        assert_int_equal(policy.warnings.count, 0);
    }
}

static void habits_change_nothing(void **state)
{
    (void)state;
    const char *plain = "[rule r]\nmatch = f\nmax_increase = 3%\n";
    char wide[128] = "\xFF\xFE";
    for (size_t i = 0; plain[i]; i++)
        wide[2 + 2 * i] = plain[i];
    const struct pg_str texts[] = {
        {wide, 2 + 2 * strlen(plain)},
        PG_STR("\xEF\xBB\xBF[RULE r]\r\nMatch = f\r\n\r\nMAX_INCREASE=3%"),
        PG_STR("  [ rule \"r\" ] ; note\n\tmatch: f\n      max_increase = 3%\n"),
        PG_STR("Ours:\n```ini\n[rule.r]\nmatch = f\nmax_increase = 3%\n```\nThanks\n"),
        PG_STR(
            "2026-06-15T10:00:00Z [rule r]\n2026-06-15T10:00:00Z match = f\n2026-06-15T10:00:01Z max_increase = 3%\n"),
    };
    for (size_t i = 0; i < PG_COUNT(texts); i++) {
        assert_true(try_bytes(texts[i], (const char *const[]){NULL}));
        assert_string_equal(policy.rules.items[0].title, "rule r");
        assert_string_equal(policy.rules.items[0].patterns.items[0], "f");
        check_limit(policy.rules.items[0].max_increase, 0.03);
    }
}

static const struct {
    const char *text;
    size_t line;
    const char *says;
} faults[] = {
    {"\n[frame]", 2, "did you mean [frames]?"},
    {"[rules a]", 1, "did you mean [rule NAME]?"},
    {"[thresholds]", 1, "the sections are [gate], [total]"},
    {"[rule]", 1, "needs a name"},
    {"[gate fast]", 1, "takes no name"},
    {"[gate", 1, "not closed"},
    {"[gate ;]\nalpha = 1%", 1, "not closed"},
    {"[gate] alpha = 1%", 1, "follows the section header"},
    {"[gate]\n[total]\n[GATE]", 3, "already on line 1"},
    {"[rule a]\nmatch = f\n[rule A]\nmatch = g", 3, "already on line 1"},
    {"alpha = 1%", 1, "put it under [gate]"},
    {"[frames]\nmax_increse = 5%", 2, "did you mean max_increase?"},
    {"[frames]\nalpha = 1%", 2, "it belongs in [gate]"},
    {"[frames]\nthreshold = 1%", 2, "its keys are max_increase, min_share"},
    {"[frames]\nmin_share = 1%\n\nMin_Share = 2%", 4, "on line 2"},
    {"[frames]\nstd::sort = 5%", 2, "goes in a value"},
    {"[frames]\nmax_increase 5%\n[gate]", 2, "KEY = VALUE"},
    {"[frames]\n= 5%", 2, "KEY = VALUE"},
    {"[frames]\nmax_increase = ; later", 2, "missing"},
    {"[frames]\nmax_increase = 5", 2, "write 5%"},
    {"[frames]\nmax_increase = 0.05", 2, "write 5% (or 0.05%"},
    {"[frames]\nmax_increase = -5%", 2, "negative"},
    {"[frames]\nmax_increase = nan%", 2, "not a number"},
    {"[frames]\nmax_increase = 5ms", 2, "not a percentage"},
    {"[total]\nmax_value = 1,000ms", 2, "thousands or decimals"},
    {"[total]\nmax_value = 5%", 2, "goes in max_increase"},
    {"[total]\nmax_value = 5 parsecs", 2, "not a known unit"},
    {"[gate]\nalpha = 0.95", 2, "such as 0.01"},
    {"[gate]\nalpha = 0", 2, "above 0"},
    {"[gate]\nmetric = time, Time", 2, "twice"},
    {"[gate]\non_inconclusive = warn", 2, "fail or pass"},
    {"\n[rule a]\nmax_increase = 1%", 2, "[rule a] has no `match`"},
    {"[rule a]\nmatch = main ;parse", 2, "cut the pattern to \"main\""},
    {"[rule a]\nmatch = main ; ** ; parse", 2, "cut the pattern"},
    {"[accept a]\nmatch = main ; parse", 2, "cut the pattern to \"main\""},
    {"[accept a]\nuntil = 03/04/2027", 2, "year, month and day"},
    {"[rule a]\nmatch = # later", 2, "missing"},
    {"[rule a]\nmatch = main;;parse", 2, "empty name"},
    {"[rule a]\nmatch = \"main", 2, "not closed"},
    {"[rule a]\nmatch = f\n  g", 3, "on one line"},
    {"[rule a]\nmetric = time, calls", 2, "more than one"},
    {"[drift a]", 1, "has no `pin`"},
    {"[accept a]", 1, "has no `match`"},
    {"[accept a]\nmatch = f\ntotal = yes", 1, "both"},
    {"[accept a]\nup_to = 120", 2, "write 120%"},
    {"[accept a]\nuntil = 2027-02-29", 2, "not a date"},
    {"[normalize]\nrename = a b", 2, "no arrow"},
    {"[normalize]\nrename = a -> b -> c", 2, "one arrow"},
    {"[normalize]\nscale = function:", 2, "function:NAME"},
    {"[baseline]\nwindow = 2.5", 2, "whole number"},
};

static void faults_name_line_and_remedy(void **state)
{
    (void)state;
    for (size_t i = 0; i < PG_COUNT(faults); i++) {
        if (try_with(faults[i].text, NULL))
            fail_msg("accepted: %s", faults[i].text);
        assert_contains(message(), faults[i].says);
        assert_contains(error.file, "profgate-policy-");
        assert_int_equal(error.line, faults[i].line);
    }
}

static void what_is_too_long_is_refused_not_cut(void **state)
{
    (void)state;
    load(pg_arena_printf(&test_arena, "[rule %044d]\nmatch = f", 1));
    assert_int_equal(strlen(policy.rules.items[0].title), 49);
    assert_false(try_with(pg_arena_printf(&test_arena, "[rule %045d]\nmatch = f", 1), NULL));
    assert_contains(error.cause, "longer than 49");
    assert_false(try_with(pg_arena_printf(&test_arena, "[rule r]\nmatch = %09000d", 1), NULL));
    assert_contains(error.cause, "longer than 8192");
    assert_false(try_bytes(PG_STR("[rule r]\nmatch = f\0g"), (const char *const[]){NULL}));
    assert_contains(error.cause, "not text");
}

static void an_accept_expires_after_its_last_day(void **state)
{
    (void)state;
    load("[accept old]\nmatch = f\nuntil = 2026-6-14\n[accept today]\nmatch = g\nuntil = 2026/06/15\n");
    assert_true(policy.accepts.items[0].expired);
    assert_false(policy.accepts.items[1].expired);
    assert_int_equal(policy.warnings.count, 1);
    assert_contains(policy.warnings.items[0], ":1: [accept old] expired on 2026-06-14");
}

static void set_replaces_adds_and_creates(void **state)
{
    (void)state;
    const char *text = "[gate]\nmetric = time\nalpha = 1%\n[rule v1.2]\nmatch = f\n";
    assert_true(try_with(text, "gate.alpha=0.05", "Gate.Metric = calls", "rule v1.2.match=operator=",
                         "rule.v1.2.min_share=5%", "rule.new.match=a ;b", "frames.max_increase=20%"));
    check_limit(policy.gate.alpha, 0.05);
    assert_int_equal(policy.gate.metrics.count, 1);
    assert_string_equal(policy.gate.metrics.items[0], "calls");
    assert_string_equal(policy.rules.items[0].patterns.items[1], "operator=");
    check_limit(policy.rules.items[0].min_share, 0.05);
    check_limit(policy.rules.items[0].max_increase, 0.2);
    assert_string_equal(policy.rules.items[1].patterns.items[0], "a;b");
    assert_string_equal(policy.frames.origin.file, "--set");

    const char *wrong[][2] = {{"alpha=0.05", "SECTION.KEY=VALUE"},
                              {"gate.alpha", "SECTION.KEY=VALUE"},
                              {"gate.alfa=1%", "did you mean alpha?"},
                              {"rule.v1.3.min_share=1%", "check the name"}};
    for (size_t i = 0; i < PG_COUNT(wrong); i++) {
        assert_false(try_with(text, wrong[i][0]));
        assert_string_equal(error.file, "--set");
        assert_contains(message(), wrong[i][1]);
    }
}

static void search_stops_at_the_top_of_a_checkout(void **state)
{
    (void)state;
    char top[] = "/tmp/profgate-policy-XXXXXX";
    int home = open(".", O_RDONLY);
    assert_true(mkdtemp(top) && chdir(top) == 0 && mkdir("repo", 0700) == 0 && mkdir("repo/src", 0700) == 0);
    write_file("profgate.ini", PG_STR("[baseline]\nstore = kept\n"));
    assert_int_equal(chdir("repo/src"), 0);

    assert_true(pg_policy_load(&test_arena, &(struct pg_policy_source){0}, &policy, &error));
    assert_string_equal(policy.file, "../../profgate.ini");
    assert_string_equal(policy.baseline.store, "../../kept");
    const char *misnamed[] = {"../Profgate.ini", "../profgate.ini.txt", "../.profgate.ini", "../PROFGATE.INI"};
    for (size_t i = 0; i < PG_COUNT(misnamed); i++) {
        write_file(misnamed[i], PG_STR(""));
        assert_false(pg_policy_load(&test_arena, &(struct pg_policy_source){0}, &policy, &error));
        assert_contains(error.cause, misnamed[i]);
        assert_int_equal(remove(misnamed[i]), 0);
    }
    write_file("../.git", PG_STR("gitdir: elsewhere\n"));
    assert_true(pg_policy_load(&test_arena, &(struct pg_policy_source){0}, &policy, &error));
    assert_null(policy.file);
    assert_false(pg_policy_load(&test_arena, &(struct pg_policy_source){.path = "absent.ini"}, &policy, &error));
    assert_string_equal(error.file, "absent.ini");

    assert_int_equal(chdir(top), 0);
    const char *made[] = {"repo/.git", "repo/src", "repo", "profgate.ini"};
    for (size_t i = 0; i < PG_COUNT(made); i++)
        assert_int_equal(remove(made[i]), 0);
    assert_true(fchdir(home) == 0 && close(home) == 0 && rmdir(top) == 0);
}

static void benchmark_commands_arrive_whole(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"cmake -B build && cmake --build build   ; optional; it's once", "cmake -B build && cmake --build build"},
        {"cd bench; ./run --url=http://a/#b # a comment", "cd bench; ./run --url=http://a/#b"},
        {"python3 -c 'a() ; b(\"#\")' ; a comment", "python3 -c 'a() ; b(\"#\")'"},
        {"\"./my bench\" \"a \\\" ; b\"", "\"./my bench\" \"a \\\" ; b\""},
        {"find . -exec ./bench {} \\;", "find . -exec ./bench {} \\;"},
        {"\"./a ; ./b\"", "./a ; ./b"},
    };
    for (size_t i = 0; i < PG_COUNT(cases); i++) {
        load(pg_arena_printf(&test_arena, "[benchmark a b]\nrun = %s\nprofiler = Perf\nschedule = turns", cases[i][0]));
        const struct pg_benchmark_section *benchmark = policy.benchmarks.items;
        assert_string_equal(benchmark->run, cases[i][1]);
        assert_string_equal(benchmark->name, "a b");
        assert_string_equal(benchmark->profiler, "perf");
        assert_true(benchmark->in_turns);
    }
}

static void a_benchmark_needs_one_sound_command(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"build = make", "has no `run`"},
        {"run = a\nrecord = b {out}", "both `record` and `run`"},
        {"profiler = perf\nrecord = b {out}", "both `record` and `profiler`"},
        {"record = ./bench", "has no {out}"},
        {"run = a\nprofiler = vtune", "any other goes in `record`"},
        {"run = a\nschedule = parallel", "together or turns"},
        {"run = echo it's", "not closed"},
    };
    for (size_t i = 0; i < PG_COUNT(cases); i++) {
        assert_false(try_with(pg_arena_printf(&test_arena, "[benchmark a]\n%s", cases[i][0]), NULL));
        assert_true(error.line > 0);
        if (!strstr(message(), cases[i][1]))
            fail_msg("%s", message());
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(empty_file_and_template_give_the_defaults),
        ARENA_TEST(template_works_with_its_examples_uncommented),
        ARENA_TEST(examples_are_valid),
        ARENA_TEST(keys_reach_their_fields),
        ARENA_TEST(rules_inherit_from_frames_wherever_it_stands),
        ARENA_TEST(numbers_are_read_as_people_write_them),
        ARENA_TEST(patterns_arrive_whole),
        ARENA_TEST(benchmark_commands_arrive_whole),
        ARENA_TEST(a_benchmark_needs_one_sound_command),
        ARENA_TEST(habits_change_nothing),
        ARENA_TEST(faults_name_line_and_remedy),
        ARENA_TEST(what_is_too_long_is_refused_not_cut),
        ARENA_TEST(an_accept_expires_after_its_last_day),
        ARENA_TEST(set_replaces_adds_and_creates),
        ARENA_TEST(search_stops_at_the_top_of_a_checkout),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
