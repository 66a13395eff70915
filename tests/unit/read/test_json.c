#include "support.h"

#include "base/bounds.h"

/* The documents here are written with ' for ". */
static const char *quoted(const char *text)
{
    char *copy = pg_arena_strdup(&test_arena, text);
    assert_non_null(copy);
    for (char *c = copy; (c = strchr(c, '\'')) != NULL;)
        *c = '"';
    return copy;
}

static const struct pg_profile *read_json(const char *text)
{
    return read_text(quoted(text));
}

static const char *repeated(const char *before, const char *piece, size_t times, const char *after)
{
    size_t length = strlen(piece);
    char *middle = PG_NEW(&test_arena, char, times *length + 1);
    assert_non_null(middle);
    for (size_t i = 0; i < times * length; i++)
        middle[i] = piece[i % length];
    return pg_arena_printf(&test_arena, "%s%s%s", before, middle, after);
}

static const struct pg_symbol *symbol_named(const struct pg_profile *p, const char *name)
{
    size_t i = 0;
    while (i < p->symbol_count && strcmp(p->symbols[i].name, name) != 0)
        i++;
    assert_true(i < p->symbol_count);
    return &p->symbols[i];
}

#define V8_NODES \
    "'nodes':[{'id':9,'callFrame':{'functionName':'(root)'},'children':[5]}," \
    "{'id':5,'hitCount':1,'children':[3],'callFrame':{'functionName':'','url':'a.js','lineNumber':0}}," \
    "{'id':3,'hitCount':3,'callFrame':{'functionName':'f','url':'a.js','lineNumber':6}}]"
#define SPEEDSCOPE(profile) "{'shared':{'frames':[{'name':'a'},{'name':'b'}]},'profiles':[{" profile "}]}"
#define SAMPLED(rest) SPEEDSCOPE("'type':'sampled','unit':'seconds'," rest)
#define EVENTED(events) SPEEDSCOPE("'type':'evented','unit':'seconds','events':[" events "]")
#define FIREFOX(stacks, samples) \
    "{'meta':{'preprocessedProfileVersion':49},'threads':[{'stringArray':['f'],'funcTable':{'name':[0,7]}," \
    "'frameTable':{'func':[0,1]},'stackTable':{" stacks "},'samples':{" samples "}}]}"

static void faults_are_named(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"{'name':'shop','version':2}", "not a profile"},
        {"[{'name':'shop'}]", "not a profile"},
        {"['a','b']", "not a profile"},
        {"{'snapshot':{'meta':{'node_fields':[]}},'nodes':[1]}", "heap snapshot"},
        {"{'meta':{'version':27},'threads':[{'samples':{'schema':{'stack':0},'data':[[0]]}}]}", "raw Gecko"},
        {"\xDC\xDFJSLB\x01", "JSLB"},
        {"{'string_table':[],'data':[]}", "symbols"},
        {"{'traceEvents':[{'ph':'X','ts':0,'dur':1},", "stops before"},
        {"[{'ph':'X','ts':0,'dur':1},{'ph':'X','ts':2,'dur':1", "stops before"},
        {"[{'ph':'X','ts':0,'dur':1}] []", "bad JSON"},
        {"[{'ph':'X','ts':1e999}]", "out of range"},
        {"[{'ph':'X','ts':[]}]", "an array is out of place in \"ts\""},
        {"[{'ph':'B'}]", "no \"ts\""},
        {"{'stackFrames':{'1':{'parent':1}},'samples':[{'ts':0,'sf':1}]}", "back to itself"},
        {"{'stackFrames':{'1':{}},'samples':[{'ts':0,'sf':2}]}", "never defined"},
        {"{" V8_NODES ",'samples':[4]}", "node 4 is used"},
        {"{" V8_NODES ",'samples':[3,3],'timeDeltas':[1]}", "2 samples but 1 times"},
        {"{'nodes':[{'id':1,'callFrame':{}},{'id':1}]}", "two nodes"},
        {"{'nodes':[{'id':1,'callFrame':{},'children':[3]},{'id':2,'children':[3]},{'id':3}]}", "two parents"},
        {"{'nodes':[{'id':1,'callFrame':{},'parent':2},{'id':2,'parent':1}],'samples':[1]}", "back to itself"},
        {SAMPLED("'samples':[[0]],'weights':[]"), "1 samples but 0 weights"},
        {SAMPLED("'samples':[[2]],'weights':[1]"), "frame 2 is used"},
        {SAMPLED("'samples':[[0.5]],'weights':[1]"), "not the index"},
        {SAMPLED("'samples':[[0],[0]],'weights':[2,-1]"), "negative"},
        {SPEEDSCOPE("'type':'sampled','unit':'hours'"), "not a unit"},
        {SPEEDSCOPE("'type':'sampled'"), "\"unit\" is missing"},
        {EVENTED("{'type':'O','frame':0,'at':0}"), "never closed"},
        {EVENTED("{'type':'O','frame':0,'at':0},{'type':'C','frame':1,'at':1}"), "innermost"},
        {EVENTED("{'type':'O','frame':0,'at':2},{'type':'C','frame':0,'at':1}"), "follows one at 2"},
        {FIREFOX("'frame':[0],'prefix':[null]", "'stack':[1]"), "stack 1 is used"},
        {FIREFOX("'frame':[0],'prefix':[0]", "'stack':[0]"), "back to itself"},
        {FIREFOX("'frame':[0],'prefixOffset':[1]", "'stack':[0]"), "caller of stack 0"},
        {FIREFOX("'frame':[2],'prefix':[null]", "'stack':[0]"), "frame of stack 0"},
        {FIREFOX("'frame':[1],'prefix':[null]", "'stack':[0]"), "no function with a name"},
        {FIREFOX("'frame':[0],'prefix':[null]", "'stack':[0],'weight':[1,1]"), "1 samples but 2 values"},
        {"{'tick_interval':1,'cost_centres':[],'profile':{'id':4,'entries':1,'alloc':0,'ticks':0}}", "centre 4"},
    };
    for (size_t i = 0; i < PG_COUNT(cases); i++)
        assert_contains(read_error(quoted(cases[i][0])).cause, cases[i][1]);
}

static void faults_have_their_line_in_any_chunk(void **state)
{
    (void)state;
    const char *event = "{'ph':'X','ts':0,'dur':1},\n";
    assert_int_equal(read_error(quoted(repeated("[\n", event, 20000, "{'ph' 1},\n{}]"))).line, 20002);
    assert_int_equal(read_error(quoted(repeated("[\n", event, 20000, "{'ph':'X'},\n{}]"))).line, 20002);
    assert_int_equal(read_error(quoted(repeated("[\n", event, 20000, "{'ph':\n"))).line, 20002);
    assert_int_equal(read_error(quoted("{\n'program': 'a\\p',\n'arguments': [],\n'rts_arguments': [?")).line, 4);
}

static void nesting_is_bounded(void **state)
{
    (void)state;
    assert_contains(read_error(quoted(repeated("{'traceEvents':[],'x':", "[", PG_MAX_JSON_DEPTH, ""))).cause, "deeper");
    const char *opened = repeated("{'head':", "{'functionName':'f','children':[", 50000, "{'hitCount':1}");
    assert_int_equal(read_json(repeated(opened, "]}", 50000, "}"))->node_count, 50002);
}

static void the_telling_key_may_lie_beyond_the_head(void **state)
{
    (void)state;
    const struct pg_profile *p = read_json(repeated("{'samples':[", "3,", PG_HEAD_BYTES, "5]," V8_NODES "}"));
    assert_close(self_at(p, "samples", "(anonymous);f"), PG_HEAD_BYTES, 0);
    p = read_json(repeated("{'notes':'", "x", 8 * PG_HEAD_BYTES, "','traceEvents':[{'ph':'X','ts':0,'dur':2}]}"));
    assert_close(p->values[0].total, 2e-6, 1e-12);
}

static void brackets_alone_are_not_json(void **state)
{
    (void)state;
    assert_string_equal(read_text("{main};f 1\n")->format, "folded");
    assert_string_equal(read_text("[unknown];f 1\n")->format, "folded");
}

static void a_name_need_not_be_utf8(void **state)
{
    (void)state;
    assert_close(self_at(read_json("[{'ph':'X','name':'caf\xE9','ts':0,'dur':1}]"), "calls", "caf\xE9"), 1, 0);
}

static void a_v8_sample_lasts_until_the_next(void **state)
{
    (void)state;
    const struct pg_profile *p =
        read_json("{" V8_NODES ",'startTime':100,'endTime':200,'samples':[5,3,5,3],'timeDeltas':[40,10,-5,25]}");
    assert_close(self_at(p, "time", "(anonymous)"), 30e-6, 1e-12);
    assert_close(self_at(p, "time", "(anonymous);f"), 30e-6, 1e-12);
    assert_close(self_at(p, "samples", "(anonymous);f"), 2, 0);
    assert_string_equal(p->metrics[p->default_metric].name, "time");
    assert_close(p->metrics[p->default_metric].quantum, 15e-6, 1e-12);
    assert_string_equal(symbol_named(p, "f")->module, "a.js");
    assert_int_equal(symbol_named(p, "f")->line, 7);
}

static void hit_counts_serve_without_samples(void **state)
{
    (void)state;
    const struct pg_profile *p = read_json("{'profile':{" V8_NODES ",'startTime':0,'endTime':400}}");
    assert_close(self_at(p, "time", "(anonymous);f"), 300e-6, 1e-12);
}

static void a_weight_is_one_sample_only_where_many_show_it(void **state)
{
    (void)state;
    assert_close(read_json(SAMPLED("'samples':[[0],[1]],'weights':[3,3]"))->metrics[0].quantum, 0, 0);
    const char *start = "{'shared':{'frames':[{'name':'a'}]},'profiles':[{'type':'sampled','unit':'milliseconds',"
                        "'samples':[";
    const char *samples = repeated(start, "[0],", 30, "[0]],'weights':[");
    assert_close(read_json(repeated(samples, "9,11,", 15, "10]}]}"))->metrics[0].quantum, 0.01, 1e-12);
    assert_int_equal(read_json(EVENTED(""))->metrics[0].noise, PG_NOISE_MEASURED);
}

static void rounding_does_not_nest_neighbours(void **state)
{
    (void)state;
    const struct pg_profile *p =
        read_json("[{'ph':'X','name':'a','ts':0.1,'dur':0.2},{'ph':'X','name':'b','ts':0.3,'dur':5}]");
    assert_close(self_at(p, "time", "b"), 5e-6, 1e-12);
    assert_int_equal(p->warning_count, 0);
}

static void slices_that_do_not_fit_are_reported(void **state)
{
    (void)state;
    const struct pg_profile *p = read_json("[{'ph':'E','ts':0},{'ph':'X','name':'a','ts':0,'dur':10},"
                                           "{'ph':'X','name':'b','ts':6,'dur':10},{'ph':'B','name':'c','ts':12}]");
    assert_close(self_at(p, "time", "a;b"), 4e-6, 1e-12);
    assert_close(self_at(p, "time", "c"), 4e-6, 1e-12);
    assert_int_equal(p->warning_count, 3);
}

static void only_real_calls_are_counted(void **state)
{
    (void)state;
    const struct pg_profile *p = read_json("[{'ph':'X','name':'Total price','ts':0,'dur':1,'args':{'data':3}}]");
    assert_close(self_at(p, "calls", "Total price"), 1, 0);
    p = read_json("[{'ph':'B','cat':'py-spy','name':'f','ts':0,'args':{'filename':'a.py'}},{'ph':'E','ts':1}]");
    assert_true(pg_profile_find_metric(p, "calls") == PG_NOT_FOUND);
    assert_string_equal(p->symbols[0].module, "a.py");
}

#define BEGUN(id, ts) "{'ph':'P','name':'Profile','tid':1,'id':'" id "','ts':" ts ",'args':{'data':{'startTime':1}}},"
#define CHUNK(id, ts) \
    "{'args':{'data':{'cpuProfile':{" V8_NODES ",'samples':[3,3]},'timeDeltas':[1,1]}}," \
    "'ph':'P','name':'ProfileChunk','tid':2,'id':'" id "','ts':" ts "},"

static void two_profilers_on_one_thread_count_once(void **state)
{
    (void)state;
    const struct pg_profile *p = read_json("[" BEGUN("a", "1") BEGUN("b", "2") CHUNK("a", "8") CHUNK("b", "9") BEGUN(
        "c", "10") CHUNK("c", "20") "{'ph':'X','name':'t','ts':0,'dur':7}");
    assert_close(self_at(p, "samples", "(anonymous);f"), 4, 0);
    assert_close(self_at(p, "trace_time", "t"), 7e-6, 1e-12);
    assert_contains(p->warnings[0], "overlap");
}

static void firefox_weights_have_a_type(void **state)
{
    (void)state;
    const char *bytes = FIREFOX("'frame':[0],'prefix':[null]", "'stack':[0],'weight':[64],'weightType':'bytes'");
    assert_close(self_at(read_json(bytes), "alloc_bytes", "f"), 64, 0);
    const char *traced = FIREFOX("'frame':[0],'prefix':[null]", "'stack':[0],'weight':[5],'weightType':'tracing-ms'");
    assert_close(self_at(read_json(traced), "time", "f"), 0.005, 1e-12);
    assert_contains(read_json("{'meta':{'preprocessedProfileVersion':99},'threads':[]}")->warnings[0], "99");
}

static void ghc_places_are_noted(void **state)
{
    (void)state;
    const struct pg_profile *p =
        read_json("{'cost_centres':[{'id':1,'label':'f','module':'M','src_loc':'C:\\\\M.hs:(8,3)-(9,58)'}],"
                  "'profile':{'children':[],'id':1,'entries':1,'alloc':0,'ticks':0},'tick_interval':1000}");
    assert_string_equal(p->symbols[0].module, "M");
    assert_string_equal(p->symbols[0].file, "C:\\M.hs");
    assert_int_equal(p->symbols[0].line, 8);
}

static void firefox_cells_without_their_flag_are_empty(void **state)
{
    (void)state;
    const struct pg_profile *p = read_json(
        "{'meta':{'preprocessedProfileVersion':75},'libs':[{'name':'libz.so'}],'threads':[{'samples':{'stack':[2]}}],"
        "'shared':{'stringArray':['a.js','script','native','label'],'sources':{'filename':[0]},"
        "'resourceTable':{'name':[0]},'stackTable':{'frame':[0,1,2],'prefixOffset':[0,1,1]},"
        "'frameTable':{'flags':[0,2,0],'func':[0,1,2],'lib':[0,0,0],'address':[0,16,0]},"
        "'funcTable':{'flags':[25,0,0],'name':[1,2,3],'resource':[0,0,0],'source':[0,0,0],'lineNumber':[7,7,7]}}}");
    assert_int_equal(p->warning_count, 0);
    assert_string_equal(p->symbols[0].module, "a.js");
    assert_int_equal(p->symbols[0].line, 7);
    assert_string_equal(p->symbols[1].module, "libz.so");
    assert_null(p->symbols[1].file);
    assert_string_equal(p->symbols[2].module, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(faults_are_named),
        ARENA_TEST(faults_have_their_line_in_any_chunk),
        ARENA_TEST(nesting_is_bounded),
        ARENA_TEST(the_telling_key_may_lie_beyond_the_head),
        ARENA_TEST(brackets_alone_are_not_json),
        ARENA_TEST(a_name_need_not_be_utf8),
        ARENA_TEST(a_v8_sample_lasts_until_the_next),
        ARENA_TEST(hit_counts_serve_without_samples),
        ARENA_TEST(a_weight_is_one_sample_only_where_many_show_it),
        ARENA_TEST(rounding_does_not_nest_neighbours),
        ARENA_TEST(slices_that_do_not_fit_are_reported),
        ARENA_TEST(only_real_calls_are_counted),
        ARENA_TEST(two_profilers_on_one_thread_count_once),
        ARENA_TEST(firefox_weights_have_a_type),
        ARENA_TEST(ghc_places_are_noted),
        ARENA_TEST(firefox_cells_without_their_flag_are_empty),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
