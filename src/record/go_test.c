#include "record/go_test.h"

#include "base/output.h"
#include "base/quote.h"
#include "record/go_results.h"
#include "record/turn.h"

#include <math.h>

/* Seconds: for all benchmarks of the warm-up, and the least for one. */
static const double RUN_SECONDS = 0.3, LEAST_SECONDS = 0.05;

/* `go test -exec` starts this in the package's folder, with the binary and its flags. It leaves a script, named for
 * the package, that starts a copy of the binary in the same way. */
static const char KEEPER[] =
    "#!/bin/sh -e\n"
    "quote() { printf \"'%s' \" \"$(printf %s \"$1\" | sed \"s/'/'\\\\\\\\''/g\")\"; }\n"
    "script=$PROFGATE_TESTS/$(printf %s \"${PWD#\"$PROFGATE_ROOT\"}\" | cksum | cut -d ' ' -f 1)\n"
    "mkdir -p \"$script.d\"\n"
    "binary=$script.d/${1##*/}\n"
    "cp \"$1\" \"$binary\"\n"
    "shift\n"
    "{\n"
    "    echo \"cd $(quote \"$PWD\")\"\n"
    "    (unset TMPDIR PWD OLDPWD PROFGATE_PADDING; export -p)\n"
    "    printf 'exec '\n"
    "    for word in \"$binary\" \"$@\"; do quote \"$word\"; done\n"
    "    echo '\"$@\"'\n"
    "} > \"$script.sh\"\n";

/* `go test` strips its binaries unless told otherwise. */
#define BUILD \
    "export PROFGATE_TESTS=%s PROFGATE_ROOT=\"$PWD\"\n" \
    "export PATH=\"$PROFGATE_TESTS:$PATH\"\n" \
    "export GOFLAGS=\"'-ldflags=-s=false -w=false' $(go env GOFLAGS) -exec=profgate-keep\"\n" \
    "(%s\n)\n" \
    "for script in \"$PROFGATE_TESTS\"/*.sh; do\n" \
    "    [ -e \"$script\" ] || continue\n" \
    "    echo \"" PG_GO_PACKAGE "${script##*/}\"\n" \
    "    sh \"$script\" " ONLY_BENCHMARKS " -test.benchtime=30ms -test.cpu=1\n" \
    "done"
#define ONLY_BENCHMARKS "-test.run='^$' -test.count=1 -test.v=false"

bool pg_is_go_test(const char *command)
{
    bool after_go = false;
    for (struct pg_str rest = pg_str_of(command), word; (word = pg_str_take_word(&rest)).len > 0;) {
        if (after_go && pg_str_is(word, "test"))
            return true;
        after_go = pg_str_is(pg_str_base_name(word), "go");
    }
    return false;
}

static bool build_side(struct pg_recorder *recorder, struct pg_go_suite *suite, size_t side,
                       struct pg_go_results *results)
{
    struct pg_arena *arena = recorder->arena;
    struct pg_turn turn;
    const struct pg_turn *failed;
    if (!pg_turn_init(recorder, &turn, "build", 1, side) ||
        !pg_write_helper(arena, turn.job.folder, "profgate-keep", KEEPER, recorder->err))
        return false;
    turn.job.time_limit = INFINITY; /* as for any build */
    suite->folders[side] = pg_shell_word(arena, turn.job.folder);
    turn.job.command =
        suite->folders[side] ? pg_arena_printf(arena, BUILD, suite->folders[side], turn.job.command) : NULL;
    return (turn.job.command || pg_fail_memory(recorder->err)) &&
           pg_take_turns(recorder, arena, &turn, 1, turn.stage, &failed) &&
           (!failed || pg_blame_turn(recorder, failed)) &&
           pg_read_go_results(arena, turn.job.log, results, recorder->err);
}

static const struct pg_go_result *find_like(const struct pg_go_results *results, const struct pg_go_result *wanted)
{
    for (size_t i = 0; i < results->count; i++)
        if (strcmp(results->items[i].name, wanted->name) == 0 &&
            strcmp(results->items[i].package, wanted->package) == 0)
            return &results->items[i];
    return NULL;
}

/* -bench takes one regular expression for each level of the name. */
static const char *pattern_for(struct pg_arena *arena, const char *name)
{
    struct pg_output out;
    struct pg_str pattern;
    pg_output_to_memory(&out, arena);
    pg_putc(&out, '^');
    for (const char *c = name; *c; c++) {
        if (strchr("\\.+*?()|[]{}^$", *c))
            pg_putc(&out, '\\');
        pg_put(&out, *c == '/' ? PG_STR("$/^") : (struct pg_str){c, 1});
    }
    pg_putc(&out, '$');
    return pg_output_text(&out, &pattern) ? pg_shell_word(arena, pattern.ptr) : NULL;
}

static bool add_benchmarks(struct pg_recorder *recorder, struct pg_go_suite *suite, const struct pg_go_results *results)
{
    struct pg_arena *arena = recorder->arena;
    double seconds = fmax(RUN_SECONDS / (double)results[1].count, LEAST_SECONDS);
    for (size_t side = 0; side < PG_RECORDED_SIDES; side++) {
        for (size_t i = 0; i < results[side].count; i++) {
            const struct pg_go_result *own = &results[side].items[i], *other = find_like(&results[1 - side], own);
            if (!other && !pg_announce(recorder, "%s is left out, since only the %s has it", own->name,
                                       pg_recorded_side_name(side)))
                return false;
            if (!other || side == 0)
                continue;
            const char *pattern = pattern_for(arena, own->name);
            double calls = ceil(seconds / fmax(fmax(own->seconds, other->seconds), 1e-9));
            if (!pattern || !PG_PUSH(arena, &suite->calls, (struct pg_go_call){own->package, pattern, calls}))
                return pg_fail_memory(recorder->err);
        }
    }
    return suite->calls.count > 0 ||
           pg_fail(recorder->err, NULL, 0, "commit the benchmark first, or check the pattern after -bench",
                   "the base and the head have no Go benchmark in common");
}

/* Without benchmarks, the tests are the work. */
static bool add_tests(struct pg_recorder *recorder, struct pg_go_suite *suite)
{
    struct pg_paths files;
    const char *folder = pg_arena_printf(recorder->arena, "%s/build-001-base", recorder->folder.work);
    if (!(folder || pg_fail_memory(recorder->err)) || !pg_list_folder(recorder->arena, folder, &files, recorder->err))
        return false;
    for (size_t i = 0; i < files.count; i++) {
        struct pg_str name = pg_str_base_name(pg_str_of(files.items[i]));
        if (pg_str_ends(name, ".sh") &&
            !PG_PUSH(recorder->arena, &suite->calls, (struct pg_go_call){name.ptr, NULL, 0}))
            return pg_fail_memory(recorder->err);
    }
    return suite->calls.count > 0 ||
           pg_fail(recorder->err, NULL, 0, "give a `go test -bench` command, without -exec, or choose another profiler",
                   "the base command started no Go test");
}

bool pg_prepare_go(struct pg_recorder *recorder, struct pg_go_suite *suite)
{
    struct pg_go_results results[PG_RECORDED_SIDES];
    if (!build_side(recorder, suite, 0, &results[0]) || !build_side(recorder, suite, 1, &results[1]))
        return false;
    if (results[0].count + results[1].count > 0 || strstr(recorder->benchmark->commands[1], "-bench"))
        return add_benchmarks(recorder, suite, results);
    return add_tests(recorder, suite);
}

const char *pg_go_command(struct pg_arena *arena, const struct pg_go_suite *suite, size_t side, size_t stretch,
                          const char *const *profiles)
{
    struct pg_output out;
    struct pg_str text;
    pg_output_to_memory(&out, arena);
    for (size_t i = 0; i < suite->calls.count; i++) {
        const struct pg_go_call *call = &suite->calls.items[i];
        pg_printf(&out, "sh %s/%s", suite->folders[side], call->package);
        if (call->pattern)
            pg_printf(&out, " " ONLY_BENCHMARKS " -test.bench=%s -test.benchtime=%.0fx", call->pattern,
                      call->count * (double)stretch);
        for (const char *const *kind = profiles; *kind; kind++)
            pg_printf(&out, " -test.%sprofile={out}/%s-%zu", *kind, *kind, i);
        pg_putc(&out, '\n');
    }
    return pg_output_text(&out, &text) ? text.ptr : NULL;
}
