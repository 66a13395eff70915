#include "support.h"

#include "diff/names/names.h"

struct spelling {
    const char *format, *given, *stable; /* each is "name" or "name\tmodule"; `stable` is NULL if nothing changes */
};

/* clang-format off */
static const struct spelling known[] = {
    {"perf", "_ZN2db4findEi", "db::find(int)"},
    {"perf", "_ZN2db4findEd.isra.0.cold@plt", "db::find(double)"},
    {"gprof", "__ZN2db4findERKSs", "db::find(std::string const&)"},
    {"gprof", "f(std::basic_ostream<char, std::char_traits<char> >&)", "f(std::ostream&)"},
    {"gprof", "db::find(int) [clone .part.3] [clone .cold]", "db::find(int)"},
    {"folded", "db::find(int) (.llvm.881)", "db::find(int)"},
    {"perf", "_ZN3app4step17h0123456789abcdefE.llvm.77", "app::step"},
    {"perf", "_RNvCs1234abcd_3app4step", "app::step"},
    {"perf", "app[5f3a1c2e9b7d4086]::step", "app::step"},
    {"folded", "_$LT$T$u20$as$u20$a..B$GT$::f::h0123456789abcdef", "<T as a::B>::f"},
    {"folded", "app::run::_$u7b$$u7b$closure$u7d$$u7d$", "app::run::{{closure}}"},
    {"folded", "scan.constprop.0.isra.1.cold", "scan"},
    {"folded", "scan.__uniq.1234.lto_priv.0", "scan"},
    {"gprof", "scan.1204", "scan"},
    {"gprof", "main.cold", "main"},
    {"callgrind", "read@@GLIBC_2.2.5", "read"},
    {"pprof", "scan+0x2a", "scan"},
    {"perf", "__strlen_avx2_rtm", "strlen"},
    {"perf", "__strcasecmp_l_evex", "strcasecmp_l"},
    {"perf", "__ieee754_exp_fma", "exp"},
    {"folded", "a/Shop$$Lambda$7/0x0000000800c03000.run", "a/Shop$$Lambda.run"},
    {"folded", "a/Shop$$Lambda+0x0000000800c03000/5521.accept", "a/Shop$$Lambda.accept"},
    {"folded", "a/Shop$$Lambda$lambda$pay$2$88123456.0x00000000000a1000.get", "a/Shop$$Lambda$lambda$pay$2.get"},
    {"folded", "java/lang/invoke/LambdaForm$MH.0x0000000800c01000.invoke", "java/lang/invoke/LambdaForm$MH.invoke"},
    {"folded", "GeneratedMethodAccessor5.invoke", "GeneratedMethodAccessor.invoke"},
    {"folded", "jdk/proxy2/$Proxy9.save", "jdk/proxy/$Proxy.save"},
    {"folded", "Shop$$EnhancerBySpringCGLIB$$1a2b3c4d.pay", "Shop$$EnhancerBySpringCGLIB.pay"},
    {"speedscope", "Shop.pay_[j]", "Shop.pay"},
    {"perf", "JS:*draw /srv/app.js:3:9\t/tmp/perf-41.map", "draw\t/srv/app.js"},
    {"perf", "LazyCompile:~\t/srv/app.js", "(anonymous)\t/srv/app.js"},
    {"speedscope", "(anonymous app.3f2a1b9c.js:12)", "(anonymous app.js)"},
    {"firefox", "/srv/app.js:1:1", "(anonymous)\t/srv/app.js"},
    {"perf", "<[u8; 4: usize] as a::B>::f", "<[u8; 4] as a::B>::f"},
    {"julia", "jfptr_YY.fitYY.YY.0_2210.1", "jfptr_YY.fitYY.YY.0_"},
    {"pprof", "app.py:-1 - run", "run\tapp.py"},
    {"pprof", "./app.ts:run:31", "run\t./app.ts"},
    {"speedscope", "run (app.py:7)", "run\tapp.py"},
    {"pprof", "main.(*Set[go.shape.[]int]).Add", "main.(*Set[...]).Add"},
    {"callgrind", "Shop->{closure:/srv/a.php:5-9}", "Shop->{closure:a.php}\t/srv/a.php"},
    {"callgrind", "{closure:Shop::pay():12}", "{closure:Shop::pay()}"},
    {"callgrind", "require_once::/srv/a.php\t/srv/a.php", "require_once::a.php\t/srv/a.php"},
    {"pstats", "<function f at 0x7f3a10>", "<function f>"},
    {"pstats", "<len>\t~", "<built-in method builtins.len>\t~"},
    {"julia", "#fit#12", "fit"},
    {"julia", "(::#kw##fit)", "fit"},
    {"julia", "(::M.var\"#fit##kw\")", "fit"},
    {"julia", "fit##kw", "fit"},
    {"julia", "kwcall(::NamedTuple, ::typeof(fit), n::Int64)", "fit"},
    {"julia", "(::getfield(M, Symbol(\"##3#4\")))", "(anonymous)"},
    {"julia", "#fit##0", "(anonymous in fit)"},
    {"julia", "(::Model{Float64})", "(::Model)"},
    {"julia", "jfptr_hash_64_2210.clone_1", "jfptr_hash_64_"},
    {"julia", "f\t/home/u/.julia/packages/CSV/aB3dE/src/file.jl", "f\t@CSV/src/file.jl"},
    {"julia", "f\t/b/share/julia/stdlib/v1.6/Random/src/RNGs.jl", "f\t@Random/src/RNGs.jl"},
    {"julia", "f\t.\\array.jl", "f\t@Base/array.jl"},
    {"ghc", "step_a4Kq.go_a4Kr", "step.go"},
    {"ghc", "<*>_a12", "<*>"},
    {"ghc-json", "CAF:lvl7_rabc", "CAF:lvl"},
    {"ghc", "CAF:table12", "CAF:table"},
    {"folded", "_app_views_carts_show_html_erb___1936483467125_3500", "_app_views_carts_show_html_erb"},
    {"pprof", "block in _app_views_carts__row_html_erb__77_3520\ta.erb", "block in _app_views_carts__row_html_erb\ta.erb"},
    {"folded", "#<Class:0x000055d0c81a4e28>#sha256", "#<Class>#sha256"},
    {"folded", "#<Class:#<Cart:0x00007f01aa02bb30>>.price", "#<Class:#<Cart>>.price"},
    {"pprof", "build - Rakefile:33", "build\tRakefile"},
    {"folded", "total -\tlib/cart.rb", "total\tlib/cart.rb"},
    {"folded", "julia_advect_4411", "julia_advect_"},
    {"perf", "julia_advect_4411\t[jit]", "julia_advect_\t[jit]"},
    {"perf", "py::Cart.sum:/ci/app.py\t[jit]", "py::Cart.sum\t/ci/app.py"},
    {"folded", "int32 [Shop] Shop.Cart::Sum()[OptimizedTier1]", "int32 [Shop] Shop.Cart::Sum()"},
    {"folded", "shop/Cart.sum:33_[j]", "shop/Cart.sum"},
    {"folded", "Cart.<init>:33@7", "Cart.<init>"},
    {"folded", "class@anonymous /srv/a.php:12$3f::match", "class@anonymous a.php::match\t/srv/a.php"},
    {"folded", "tid:4121", "thread"},
    {"speedscope", "Process64 shop (4120) Args: -v", "Process64 shop"},
    {"speedscope", "Thread (4127) CPU=12ms", "thread"},
    {"folded", "nginx-41/42", "nginx"},
    {"folded", "nginx-4121", "nginx"},
    {"folded", "pool-2-thread-7", "pool-thread"},
    {"folded", "kworker/3:1", "kworker"},
    {"folded", "[GC Thread#3 tid=88]", "[GC Thread]"},
    {"folded", "process 41:\"python app.py\"", "process"},
    {"folded", "thread (0x7F3A): ThreadPoolExecutor-0_1", "thread: ThreadPoolExecutor"},
    {"perf", "pool worker 3", "pool worker"},
    {"folded", "T0:4121", "thread"},
    {"folded", "P4121", "process"},
    {"perf", "f\t/lib/libz.so.1.2.13 (deleted)", "f\t/lib/libz.so"},
    {"perf", "f\t/lib/libc-2.31.so", "f\t/lib/libc.so"},
    {"firefox", "f\tlibsqlite3.0.dylib", "f\tlibsqlite3.dylib"},
    {"perf", "f\tdeps/app-0123456789abcdef", "f\tdeps/app"},
    {"cpuprofile", "f\tfile:///C:/web/index-BxK3a9_z.js", "f\tC:/web/index.js"},
    {"pprof", "f\tmod/x/text@v0.14.0-rc.1/a.go", "f\tmod/x/text/a.go"},
    {"pstats", "f\t/usr/lib/python3.12/os.py", "f\t/usr/lib/python/os.py"},
};

static const struct spelling untouched[] = {
    {"folded", "sha256", NULL}, {"folded", "sha-512", NULL}, {"folded", "rsa-2048", NULL}, {"folded", "P256", NULL},
    {"folded", "vec3", NULL}, {"folded", "worker_2", NULL}, {"folded", "deadbeef", NULL}, {"folded", "step_a4Kq", NULL},
    {"folded", "main.cold", NULL}, {"folded", "Cache.cold", NULL}, {"folded", "main.worker.func1.2", NULL},
    {"folded", "x/worker-2/pool.Run", NULL}, {"folded", "Shop.lambda$pay$0", NULL}, {"folded", "A$C$B.run", NULL},
    {"folded", "JS::Call", NULL}, {"folded", "#private", NULL}, {"folded", "[Symbol.iterator]", NULL},
    {"folded", "[]", NULL}, {"folded", "-[Shop pay:]", NULL}, {"perf", "julia_set_1024\tapp", NULL},
    {"folded", "_mix_8_16", NULL}, {"folded", "Cart#sha256", NULL}, {"perf", "py::cast::load", NULL},
    {"perf", "f()[abi:cxx11]", NULL}, {"chrome-trace", "parse - phase 2", NULL},
    {"pprof", "app.cold\tapp.go", NULL}, {"perf", "main.init.0\tapp", NULL}, {"perf", "main._omp_fn.1\tapp", NULL},
    {"perf", "?find@@YAHH@Z", NULL}, {"perf", "_Zap", NULL}, {"perf", "__blend_avx2", NULL}, {"perf", "strlen_avx2", NULL},
    {"gprof", "f()::{lambda(int)#2}::operator()(int) const", NULL}, {"gprof", "f() [clone ._omp_fn.0]", NULL},
    {"chrome-trace", "step.2", NULL}, {"chrome-trace", "Phase 2", NULL}, {"pstats", "<lambda>\ta.py", NULL},
    {"chrome-trace", "worker phase 2", NULL}, {"ghc", "??", NULL},
    {"ghc", "hash_sha256", NULL}, {"ghc", "read_s16", NULL}, {"ghc", "get_arg1", NULL}, {"ghc", "main2", NULL},
    {"ghc", "to_asInt", NULL}, {"ghc", "conv_s2d", NULL}, {"ghc", "CAF:main_result", NULL}, {"julia", "dot_kernel_8", NULL},
    {"cpuprofile", "f\t/srv/app-2/report-20260101.js", NULL}, {"cpuprofile", "f\t/srv/my-DateUtil.js", NULL},
};

static const struct spelling unknown[] = {
    {"callgrind", "0x0000000000001190\t/lib/libz.so.1", "[libz.so]\t/lib/libz.so"},
    {"callgrind", "???\t???", "[unknown]\t???"},
    {"perf", "[unknown]\t[kernel.kallsyms]", "[kernel.kallsyms]\t[kernel.kallsyms]"},
    {"perf", "[app-0123456789abcdef]\tapp-0123456789abcdef", "[app]\tapp"},
    {"perf", "[app]\t/srv/app", NULL},
    {"folded", "[perf-41.map]", "[perf.map]"},
    {"folded", "[[vdso]]", "[vdso]"},
    {"folded", "[nginx]", NULL},
    {"folded", "00007f3a10c04a20", "[unknown]"},
    {"folded", "", "[unknown]"},
    {"speedscope", "libz.so.1+0x2a", "[libz.so]"},
    {"julia", "unknown function (pointer: 0x7f3a)", "[unknown]"},
};
/* clang-format on */

static struct pg_stable_name stable_of(const char *format, const char *name, const char *module)
{
    struct pg_stable_name once, twice;
    assert_true(pg_stable_name(&test_arena, &(struct pg_symbol){.name = name, .module = module}, format, &once));
    assert_true(
        pg_stable_name(&test_arena, &(struct pg_symbol){.name = once.name, .module = once.module}, format, &twice));
    assert_true(once.name[0] != '\0');
    if (twice.name != once.name || twice.module != once.module || twice.unknown != once.unknown)
        fail_msg("%s: \"%.99s\" in \"%.99s\" became \"%.99s\", and then changed again", format, name, module,
                 once.name);
    return once;
}

static void check_all(const struct spelling *cases, size_t count, bool are_unknown)
{
    for (size_t i = 0; i < count; i++) {
        struct pg_str module = pg_str_of(cases[i].given), name = pg_str_take_until(&module, '\t');
        struct pg_stable_name stable =
            stable_of(cases[i].format, pg_arena_strndup(&test_arena, name.ptr, name.len), module.ptr);
        assert_string_equal(
            pg_arena_printf(&test_arena, "%s%s%s", stable.name, *stable.module ? "\t" : "", stable.module),
            cases[i].stable ? cases[i].stable : cases[i].given);
        if (stable.unknown != are_unknown)
            fail_msg("\"%s\" is wrongly %s", cases[i].given, are_unknown ? "known" : "unknown");
    }
}

static void unstable_parts_go(void **state)
{
    (void)state;
    check_all(known, PG_COUNT(known), false);
}

static void what_a_programmer_wrote_stays(void **state)
{
    (void)state;
    check_all(untouched, PG_COUNT(untouched), false);
}

static void frames_without_a_symbol_take_their_modules_name(void **state)
{
    (void)state;
    check_all(unknown, PG_COUNT(unknown), true);
}

static void an_alias_replaces_the_name_as_it_is(void **state)
{
    (void)state;
    struct pg_symbol symbol = {.name = "wrapcoforall_fn_chpl7", .module = "", .alias = "worker loop #2"};
    struct pg_stable_name stable;
    assert_true(pg_stable_name(&test_arena, &symbol, "chplvis", &stable));
    assert_string_equal(stable.name, symbol.alias);
}

/* A type that grows exponentially, since each level refers back to an earlier one. */
static const char *exploding_type(void)
{
    const char *type = "1AIiiE";
    for (const char *level = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXY"; *level; level++)
        type = pg_arena_printf(&test_arena, "S_I%sS%c_E", type, *level);
    return pg_arena_printf(&test_arena, "1BI%sE", type);
}

static void exploding_names_stay_mangled(void **state)
{
    (void)state;
    const char *names[] = {
        pg_arena_printf(&test_arena, "_Z1f%s", exploding_type()),
        pg_arena_printf(&test_arena, "_Z1fDp%s", exploding_type()),
        "_RNvMINvC1a1bFGzzzzzzzzz_EuEu1f",
    };
    for (size_t i = 0; i < PG_COUNT(names); i++)
        assert_string_equal(stable_of("perf", names[i], "").name, names[i]);
}

static const char *const formats[] = {"folded", "perf", "callgrind", "julia", "ghc", "pstats"};

/* Quadratic work on these would not end within the time that a test run is given. */
static void long_repetitive_names_are_handled(void **state)
{
    (void)state;
    enum { REPEATS = 1 << 16 };
    /* A stable name of NULL stays as it is. */
    const struct {
        const char *format, *piece, *stable;
    } cases[] = {{"folded", "[", NULL},
                 {"perf", "-1", NULL},
                 {"callgrind", "@a", NULL},
                 {"gprof", ".isra.0", "f"},
                 {"gprof", ".cold", "f"},
                 {"perf", " (.a)", "f"},
                 {"pstats", "[go.shape.", NULL},
                 {"julia", "#1", NULL},
                 {"folded", "$$Lambda$a", NULL},
                 {"perf", "JS:", NULL},
                 {"ghc", "_a1bC.", NULL},
                 {"folded", ":1", NULL},
                 {"perf", "Generated1", NULL},
                 {"folded", "1", NULL},
                 {"perf", "\\", NULL},
                 {"folded", ":0x", NULL},
                 {"perf", "::h0123456789abcdef", NULL}};
    for (size_t i = 0; i < PG_COUNT(cases); i++) {
        size_t length = strlen(cases[i].piece);
        char *name = PG_NEW(&test_arena, char, 1 + REPEATS * length + 1);
        name[0] = 'f';
        for (size_t at = 0; at < REPEATS; at++)
            memcpy(name + 1 + at * length, cases[i].piece, length);
        if (strcmp(stable_of(cases[i].format, name, "").name, cases[i].stable ? cases[i].stable : name) != 0)
            fail_msg("a run of \"%s\" got the wrong name", cases[i].piece);
        assert_true(stable_of("perf", "0x1", name).unknown);
    }
}

static size_t random_below(uint64_t *seed, size_t bound)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*seed >> 33) % bound;
}

static struct pg_str random_part(uint64_t *seed)
{
    bool rare = random_below(seed, 6) == 0;
    struct pg_str s = pg_str_of(rare ? unknown[random_below(seed, PG_COUNT(unknown))].given
                                     : known[random_below(seed, PG_COUNT(known))].given);
    struct pg_str name = pg_str_take_until(&s, '\t');
    s = s.len > 0 && random_below(seed, 2) ? s : name;
    s = pg_str_from(s, random_below(seed, 2) * random_below(seed, s.len + 1));
    s.len -= random_below(seed, 2) * random_below(seed, s.len + 1);
    return s;
}

static const char *random_splice(uint64_t *seed)
{
    const char *text = "";
    for (size_t parts = random_below(seed, 4); parts > 0; parts--) {
        struct pg_str part = random_part(seed);
        text = pg_arena_printf(&test_arena, "%s%.*s", text, (int)part.len, part.ptr);
    }
    return text;
}

static void spliced_names_settle_at_once(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (size_t i = 0; i < 50000; i++) {
        const char *name = random_splice(&seed), *module = random_splice(&seed);
        stable_of(formats[i % PG_COUNT(formats)], name, module);
        pg_arena_release(&test_arena);
    }
}

static void likeness_follows_words(void **state)
{
    (void)state;
    assert_close(pg_name_likeness("parse_header", "ParseHeader(char const*)"), 1, 0);
    assert_close(pg_name_likeness("parse_header", "emit_row"), 0, 0);
    assert_close(pg_name_likeness("+", "-"), 0, 0);
    assert_true(pg_name_likeness("parse_header", "parseHeaderV2") > 0.7);
    assert_true(pg_name_likeness("HTTPParser", "http_parse") > 0.8);
    assert_true(pg_name_likeness("db::Table::scan", "store::scan") >
                pg_name_likeness("db::Table::scan", "db::Table::drop"));
    assert_close(pg_name_likeness("read_all", "read"), pg_name_likeness("read", "read_all"), 1e-12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(unstable_parts_go),
        ARENA_TEST(what_a_programmer_wrote_stays),
        ARENA_TEST(frames_without_a_symbol_take_their_modules_name),
        ARENA_TEST(an_alias_replaces_the_name_as_it_is),
        ARENA_TEST(exploding_names_stay_mangled),
        ARENA_TEST(long_repetitive_names_are_handled),
        ARENA_TEST(spliced_names_settle_at_once),
        ARENA_TEST(likeness_follows_words),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
