#include "record/jmh.h"

#include "base/input.h"
#include "base/output.h"
#include "base/quote.h"
#include "record/turn.h"

#include <math.h>

/* Seconds to measure for all benchmarks, and the least for one. The warm-up makes as many calls again. */
static const double RUN_SECONDS = 1, LEAST_SECONDS = 0.5, MOST_BATCH = 2e9;
enum { ITERATIONS = 5 };

#define OWN_OPTIONS " -f -wf -wi -i -w -r -bm -bs -wbs -opi -tu -rf -rff -o -foe -prof "
/* JMH refuses to run beside another copy of itself. */
#define UNLOCK "export JAVA_TOOL_OPTIONS=\"${JAVA_TOOL_OPTIONS-} -Djmh.ignoreLock=true\"\n"
#define ONE_FORK "-f 1 -wf 0 -opi 1 -foe true"
#define TRIAL "-bm avgt -tu ns -bs 1 -wbs 1 -wi 2 -w 200ms -i 1 -r 200ms -rf csv -rff {out}"

/* A word as the shell sees it, with its quotes. Sets *plain to false if it holds an operator. */
static struct pg_str take_word(struct pg_str *rest, bool *plain)
{
    size_t end = 0;
    *rest = pg_str_trim_left(*rest);
    for (char quote = 0; end < rest->len && (quote || !pg_is_space(rest->ptr[end])); end++) {
        char c = rest->ptr[end];
        if (c == '\\' && quote != '\'' && end + 1 < rest->len)
            end++;
        else if (quote ? c == quote : c == '"' || c == '\'')
            quote ^= c;
        else if (!quote && strchr(";&|<>()`#", c))
            *plain = false;
    }
    struct pg_str word = pg_str_slice(*rest, 0, end);
    *rest = pg_str_from(*rest, end);
    return word;
}

/* A zip file spells out the names of its members. */
static bool lists_benchmarks(const char *folder, struct pg_str jar)
{
    static const char LIST[] = "META-INF/BenchmarkList";
    struct pg_arena scratch = {0};
    struct pg_error ignored;
    if (jar.len > 1 && (jar.ptr[0] == '"' || jar.ptr[0] == '\''))
        jar = pg_str_slice(jar, 1, jar.len - 1);
    const char *start = pg_str_starts(jar, "/") ? "" : folder ? folder : ".";
    const char *path = pg_arena_printf(&scratch, "%s/%.*s", start, (int)jar.len, jar.ptr);
    struct pg_input *in = path ? pg_input_open(&scratch, path, NULL, &ignored) : NULL;
    bool found = false;
    while (in && pg_input_fill(in, PG_HEAD_BYTES, &ignored)) {
        struct pg_str window = pg_input_window(in);
        found = pg_str_contains(window, LIST);
        if (found || window.len < PG_HEAD_BYTES)
            break;
        pg_input_consume(in, window.len - sizeof LIST);
    }
    pg_input_close(in);
    pg_arena_release(&scratch);
    return found;
}

static bool is_own_option(struct pg_str option)
{
    for (struct pg_str own = PG_STR(OWN_OPTIONS); own.len > 0;)
        if (pg_str_same(pg_str_take_word(&own), option))
            return true;
    return false;
}

bool pg_split_jmh(struct pg_arena *arena, const char *command, const char *folder, struct pg_jmh_command *parts)
{
    struct pg_str rest = pg_str_trim_right(pg_str_of(command)), word;
    bool plain = true, after_jar = false;
    while ((word = take_word(&rest, &plain)).len > 0 && !pg_str_is(word, "org.openjdk.jmh.Main") &&
           !(after_jar && lists_benchmarks(folder, word)))
        after_jar = pg_str_is(word, "-jar");
    if (word.len == 0)
        return false;
    *parts = (struct pg_jmh_command){{command, (size_t)(rest.ptr - command)}, "", ""};
    plain = !pg_str_contains(rest, "\n");
    while ((word = take_word(&rest, &plain)).len > 0 && !arena->failed) {
        struct pg_str value = word, option = pg_str_take_until(&value, '=');
        bool is_option = word.ptr[0] == '-';
        if (is_option && option.len == word.len && !pg_str_starts(pg_str_trim_left(rest), "-")) {
            take_word(&rest, &plain);
            word.len = (size_t)(rest.ptr - word.ptr);
        }
        const char **list = is_option ? &parts->options : &parts->patterns;
        if (!is_option || !is_own_option(option))
            *list = pg_arena_printf(arena, "%s %.*s", *list, (int)word.len, word.ptr);
    }
    return plain && !arena->failed;
}

/* The benchmarks of one side, with the seconds that a call takes for all its parameters together. */
struct trial {
    struct pg_strings names;
    PG_VEC(double) seconds;
};

/* "shop.Bench.parse","avgt",1,1,812.5,NaN,"ns/op". A score with a decimal comma is quoted, and loses its fraction. */
static bool add_row(struct pg_arena *arena, struct trial *trial, struct pg_str row)
{
    enum { SCORE_COLUMN = 4 };
    struct pg_str name = pg_str_take_until(&row, ','), score = name;
    for (int i = 0; i < SCORE_COLUMN; i++)
        score = pg_str_take_until(&row, ',');
    pg_str_cut_prefix(&score, "\"");
    double nanoseconds;
    if (!pg_str_cut_prefix(&name, "\"") || !pg_str_cut_suffix(&name, "\"") || pg_str_contains(name, ":") ||
        !pg_parse_double(score, &nanoseconds))
        return true;
    uint32_t id = pg_strings_intern(arena, &trial->names, name);
    if (id == PG_NONE || (id == trial->seconds.count && !PG_PUSH(arena, &trial->seconds, 0)))
        return false;
    trial->seconds.items[id] += fmax(nanoseconds, 1) / 1e9;
    return true;
}

static bool try_side(struct pg_recorder *recorder, struct pg_jmh_command command, size_t side, struct trial *trial)
{
    struct pg_arena *arena = recorder->arena;
    struct pg_turn turn;
    const struct pg_turn *failed;
    if (!pg_turn_init(recorder, &turn, "trial", 1, side))
        return false;
    const char *results = pg_arena_printf(arena, "%s/" PG_OUT_NAME, turn.job.folder);
    turn.job.command = pg_arena_printf(arena, UNLOCK "%.*s%s%s " ONE_FORK " " TRIAL, (int)command.launcher.len,
                                       command.launcher.ptr, command.patterns, command.options);
    if (!((results && turn.job.command) || pg_fail_memory(recorder->err)) ||
        !pg_take_turns(recorder, arena, &turn, 1, turn.stage, &failed) || (failed && !pg_blame_turn(recorder, failed)))
        return false;
    struct pg_input *in = pg_input_open(arena, results, NULL, recorder->err);
    bool ok = in != NULL;
    for (struct pg_str row; ok && pg_input_line(in, &row, recorder->err);)
        ok = add_row(arena, trial, row) || pg_fail_memory(recorder->err);
    ok = ok && !in->failed;
    pg_input_close(in);
    return ok;
}

static bool add_calls(struct pg_recorder *recorder, struct pg_jmh_suite *suite, const struct trial *trials)
{
    struct pg_arena *arena = recorder->arena;
    double seconds = fmax(RUN_SECONDS / fmax((double)trials[1].seconds.count, 1), LEAST_SECONDS) / ITERATIONS;
    for (size_t side = 0; side < PG_RECORDED_SIDES; side++) {
        for (size_t i = 0; i < trials[side].seconds.count; i++) {
            struct pg_str name = trials[side].names.list.items[i];
            uint32_t other = pg_strings_find(&trials[1 - side].names, name);
            if (other == PG_NONE && !pg_announce(recorder, "%s is left out, since only the %s has it", name.ptr,
                                                 pg_recorded_side_name(side)))
                return false;
            if (other == PG_NONE || side == 0)
                continue;
            double slower = fmax(trials[0].seconds.items[other], trials[1].seconds.items[i]);
            const char *pattern = pg_arena_printf(arena, "^\\Q%s\\E$", name.ptr);
            struct pg_jmh_call call = {pattern ? pg_shell_word(arena, pattern) : NULL,
                                       fmin(fmax(rint(seconds / slower), 1), MOST_BATCH)};
            if (!call.pattern || !PG_PUSH(arena, &suite->calls, call))
                return pg_fail_memory(recorder->err);
        }
    }
    return suite->calls.count > 0 || pg_fail(recorder->err, NULL, 0, "commit the benchmark first, or check the pattern",
                                             "the base and the head have no JMH benchmark in common");
}

bool pg_prepare_jmh(struct pg_recorder *recorder, struct pg_jmh_suite *suite)
{
    const struct pg_benchmark *benchmark = recorder->benchmark;
    struct trial trials[PG_RECORDED_SIDES] = {0};
    for (size_t s = 0; s < PG_RECORDED_SIDES; s++)
        if (!pg_split_jmh(recorder->arena, benchmark->commands[s], benchmark->folders[s], &suite->commands[s]))
            return !recorder->arena->failed || pg_fail_memory(recorder->err);
    return try_side(recorder, suite->commands[0], 0, &trials[0]) &&
           try_side(recorder, suite->commands[1], 1, &trials[1]) && add_calls(recorder, suite, trials);
}

const char *pg_jmh_command(struct pg_arena *arena, const struct pg_jmh_suite *suite, size_t side, bool recorded)
{
    const struct pg_jmh_command *command = &suite->commands[side];
    struct pg_output out;
    struct pg_str text;
    pg_output_to_memory(&out, arena);
    pg_puts(&out, UNLOCK);
    for (size_t i = 0; i < suite->calls.count; i++) {
        const struct pg_jmh_call *call = &suite->calls.items[i];
        pg_printf(&out, "(%.*s %s%s " ONE_FORK " -bm ss -wi %d -wbs %.0f -i %d -bs %.0f", (int)command->launcher.len,
                  command->launcher.ptr, call->pattern, command->options, ITERATIONS, call->batch, ITERATIONS,
                  call->batch);
        if (recorded)
            pg_puts(&out, " -prof \"jfr:dir=$PROFGATE_OUT;configName=$PROFGATE_TOOLS/" PG_JFR_SETTINGS "\"");
        pg_puts(&out, ") || exit\n");
    }
    if (recorded) /* each set of parameters has a folder */
        pg_puts(&out, "for one in \"$PROFGATE_OUT\"/*/; do\n"
                      "    mv \"${one}profile.jfr\" \"${one%/}.jfr\" && rmdir \"$one\" || exit\n"
                      "done\n");
    return pg_output_text(&out, &text) ? text.ptr : NULL;
}
