/* For every tool here, {out} is a folder that exists. */
#include "record/tools.h"

#include "base/output.h"
#include "base/quote.h"
#include "record/folder.h"
#include "record/perf_text.h"

#include <math.h>
#include <stdio.h>
#include <sys/stat.h>

#define PROOF ".done"

/* A function's figure is limited by its number of samples, so the rate is high. A long run gets no more of them than
 * can be unwound in a few seconds. */
static const double PERF_RATE = 4999, PERF_LEAST_RATE = 99, PERF_MOST_SAMPLES = 20000;
/* py-spy takes a tenth of a second to find a process. */
static const double PY_SPY_LEAST_CPU = 0.5;

/* Build ids and BPF events cost a second a run. Time in the kernel goes to the function that entered it. */
#define PERF_WORDS \
    "perf", "record", "-q", "-B", "-N", "--no-bpf-event", "--user-callchains", "-e", "cpu-clock", "-o", \
        "{out}/perf.data"
#define PERF_REMEDY "install perf, and allow it: sysctl kernel.perf_event_paranoid=1, or in Docker --cap-add PERFMON"

/* Libraries seldom have frame pointers, even if the program does. Go code always has. */
static const struct pg_tool perf = {.name = "perf",
                                    .remedy = PERF_REMEDY,
                                    .repeatable = true,
                                    .words = (const char *const[]){PERF_WORDS, "--call-graph", "dwarf,16384", NULL}};
static const struct pg_tool perf_for_go = {
    .name = "perf", .remedy = PERF_REMEDY, .words = (const char *const[]){PERF_WORDS, "--call-graph", "fp", NULL}};

static const struct pg_tool callgrind = {.name = "callgrind",
                                         .remedy = "install valgrind",
                                         .exact = true,
                                         .words = (const char *const[]){"valgrind", "-q", "--tool=callgrind",
                                                                        "--trace-children=yes",
                                                                        "--callgrind-out-file={out}/%p", NULL}};

const struct pg_tool pg_tool_go = {.name = "Go's profiler", .remedy = "check that `go test -cpuprofile FILE` works"};

/* NODE_OPTIONS does not take --cpu-prof, and reaches Node under npm and in scripts as no argument would. */
static const struct pg_tool node = {
    .name = "V8's profiler",
    .remedy = "let the program end by itself or by process.exit()",
    .wall_clock = true,
    .repeatable = true,
    .preamble = "export NODE_OPTIONS=\"${NODE_OPTIONS-} --require \\\"$PROFGATE_TOOLS/profile.cjs\\\"\"",
    .helper_name = "profile.cjs",
    .helper = "const session = new (require('inspector').Session)();\n"
              "const file = `${process.env.PROFGATE_OUT}/${process.pid}-${require('worker_threads').threadId}`;\n"
              "session.connect();\n"
              "session.post('Profiler.enable');\n"
              "session.post('Profiler.setSamplingInterval', {interval: 500});\n"
              "session.post('Profiler.start');\n"
              "process.on('exit', () => session.post('Profiler.stop', (error, reply) => {\n"
              "  if (!error) require('fs').writeFileSync(file, JSON.stringify(reply.profile));\n"
              "}));\n"};

/* py-spy passes on no exit status, and kills the shell as soon as no Python is left, so an idle one stays to the end.
 * On the program's own core it never reads a stack that is changing. */
static const struct pg_tool py_spy = {
    .name = "py-spy",
    .remedy = "install py-spy, and in Docker allow it by --cap-add SYS_PTRACE",
    .wall_clock = true,
    .words = (const char *const[]){"py-spy", "record", "--format", "speedscope", "--rate", "500", "--subprocesses",
                                   "--nonblocking", "--full-filenames", "--output", "{out}/samples", NULL},
    .preamble = "python3 -I -S -c 'import _signal; _signal.pause()' &\ntrap \"kill $! || :\" EXIT",
    .epilogue = ": > {out}/" PROOF};

static const struct pg_tool cprofile = {.name = "cProfile",
                                        .remedy = "run Python without -I, -E and -S",
                                        .repeatable = true,
                                        .preamble = "export PYTHONPATH=\"$PROFGATE_TOOLS${PYTHONPATH:+:$PYTHONPATH}\"",
                                        .helper_name = "sitecustomize.py",
                                        .helper =
                                            "import atexit, cProfile, os, sys, time\n"
                                            "sys.path.remove(os.path.dirname(__file__))\n"
                                            "this = sys.modules.pop('sitecustomize')\n"
                                            "try:\n"
                                            "    import sitecustomize\n"
                                            "except ImportError:\n"
                                            "    sys.modules['sitecustomize'] = this\n"
                                            "profile = cProfile.Profile(time.thread_time_ns, 1e-9)\n"
                                            "out = os.environ['PROFGATE_OUT']\n"
                                            "atexit.register(lambda: profile.dump_stats(f'{out}/{os.getpid()}'))\n"
                                            "profile.enable()\n"};

/* With each thread's load at both ends, and the number of processors that it refers to, the reader knows what CPU time
 * the samples stand for. That of the whole process would add the compiler's, and the recorder's own second. */
#define JFR_SETTING(name, value) "<setting name='" name "'>" value "</setting>"
#define JFR_EVENT(name, settings) "<event name='jdk." name "'>" JFR_SETTING("enabled", "true") settings "</event>\n"
/* clang-format off */
#define JFR_SETTINGS(more) \
    "<configuration version='2.0'>\n" \
    JFR_EVENT("ExecutionSample", JFR_SETTING("period", "2 ms")) \
    JFR_EVENT("NativeMethodSample", JFR_SETTING("period", "2 ms")) \
    JFR_EVENT("ThreadCPULoad", JFR_SETTING("period", "everyChunk")) \
    JFR_EVENT("ThreadStart", JFR_SETTING("stackTrace", "false")) \
    JFR_EVENT("IntFlag", JFR_SETTING("period", "beginChunk")) \
    JFR_EVENT("ActiveSetting", "") \
    more "</configuration>\n"
#define JFR_ALLOCATIONS \
    JFR_EVENT("ObjectAllocationInNewTLAB", JFR_SETTING("stackTrace", "true")) \
    JFR_EVENT("ObjectAllocationOutsideTLAB", JFR_SETTING("stackTrace", "true"))
/* Without DebugNonSafepoints, a sample in compiled code goes to the nearest safepoint, often in another method. */
#define JFR_TOOL(options, events) { \
    .name = "JFR", .remedy = "use a JDK of version 11 or later, and let the program end by itself", \
    .wall_clock = true, .knows_cpu = true, .helper_name = PG_JFR_SETTINGS, .helper = JFR_SETTINGS(events), \
    .preamble = "export JAVA_TOOL_OPTIONS=\"-XX:ActiveProcessorCount=$(nproc) -XX:+UnlockDiagnosticVMOptions " \
                "-XX:+DebugNonSafepoints -XX:FlightRecorderOptions=stackdepth=2048 " \
                "'-Djava.io.tmpdir=${TMPDIR:-/tmp}' " options " ${JAVA_TOOL_OPTIONS-}\""}
#define JFR_AT_START \
    "-Xlog:jfr*=off '-XX:StartFlightRecording=filename=$PROFGATE_OUT,settings=$PROFGATE_TOOLS/" PG_JFR_SETTINGS "'"
/* clang-format on */

/* By whether JMH starts the recording, and whether allocations are wanted. */
static const struct pg_tool jfr[2][2] = {{JFR_TOOL(JFR_AT_START, ""), JFR_TOOL(JFR_AT_START, JFR_ALLOCATIONS)},
                                         {JFR_TOOL("", ""), JFR_TOOL("", JFR_ALLOCATIONS)}};

const struct pg_tool pg_tool_none = {.name = "CPU time alone", .repeatable = true};

static enum pg_profiler profiler_for(struct pg_traits traits)
{
    struct pg_str program = pg_str_of(traits.program);
    if (pg_str_is(program, "node") || pg_str_is(program, "nodejs"))
        return PG_PROFILER_NODE;
    if (pg_str_starts(program, "python"))
        return PG_PROFILER_PYTHON;
    return traits.jmh || pg_str_is(program, "java") ? PG_PROFILER_JFR : PG_PROFILER_PERF;
}

void pg_choose_tools(enum pg_profiler profiler, struct pg_traits traits, const struct pg_tool *tools[PG_MOST_TOOLS + 1])
{
    bool automatic = profiler == PG_PROFILER_AUTO;
    if (automatic && traits.go_test && !traits.wants_allocations)
        *tools++ = &perf_for_go; /* it takes fifty times as many samples as Go can */
    switch (!automatic ? profiler : traits.go_test ? PG_PROFILER_GO : profiler_for(traits)) {
    case PG_PROFILER_PERF:
        *tools++ = traits.go_test ? &perf_for_go : &perf;
        break;
    case PG_PROFILER_CALLGRIND:
        *tools++ = &callgrind;
        break;
    case PG_PROFILER_GO:
        *tools++ = &pg_tool_go;
        break;
    case PG_PROFILER_NODE:
        *tools++ = &node;
        break;
    case PG_PROFILER_PYTHON:
        if (traits.cpu >= PY_SPY_LEAST_CPU)
            *tools++ = &py_spy;
        *tools++ = &cprofile;
        break;
    case PG_PROFILER_JFR:
        *tools++ = &jfr[traits.jmh][traits.wants_allocations];
        break;
    default:
        automatic = true;
    }
    if (automatic)
        *tools++ = &pg_tool_none;
    *tools = NULL;
}

bool pg_write_helper(struct pg_arena *arena, const char *folder, const char *name, const char *text,
                     struct pg_error *err)
{
    const char *path = pg_arena_printf(arena, "%s/%s", folder, name);
    if (!path)
        return pg_fail_memory(err);
    FILE *file = fopen(path, "we");
    bool ok = file && fputs(text, file) >= 0 && fchmod(fileno(file), 0755) == 0;
    return ((file && fclose(file) == 0) && ok) || pg_fail_errno(err, path, "write");
}

static bool is_perf(const struct pg_tool *tool)
{
    return tool == &perf || tool == &perf_for_go;
}

static const char *const *words_of(struct pg_arena *arena, const struct pg_tool *tool, double cpu)
{
    PG_VEC(const char *) words = {0};
    bool ok = true;
    for (const char *const *word = tool->words; ok && *word; word++)
        ok = PG_PUSH(arena, &words, *word);
    if (is_perf(tool))
        ok = ok &&
             PG_PUSH(arena, &words,
                     pg_arena_printf(arena, "-F%.0f", fmax(fmin(PERF_MOST_SAMPLES / cpu, PERF_RATE), PERF_LEAST_RATE)));
    return ok && PG_PUSH(arena, &words, "--") && PG_PUSH(arena, &words, NULL) ? words.items : NULL;
}

bool pg_apply_tool(struct pg_arena *arena, const struct pg_tool *tool, struct pg_traits traits,
                   const char *tools_folder, struct pg_job_spec *job, struct pg_error *err)
{
    const char *out = pg_arena_printf(arena, "%s/" PG_OUT_NAME, job->folder),
               *quoted = pg_shell_word(arena, tools_folder);
    if (tool->epilogue && out && job->command) {
        job->command = pg_arena_printf(arena, "(%s\n)\n%s", job->command, tool->epilogue);
        job->proof = pg_arena_printf(arena, "%s/" PROOF, out);
    }
    if (tool->preamble && quoted && job->command)
        job->command = pg_arena_printf(arena, "export PROFGATE_OUT={out} PROFGATE_TOOLS=%s\n%s\n%s", quoted,
                                       tool->preamble, job->command);
    job->profiler = tool->words ? words_of(arena, tool, traits.cpu) : NULL;
    job->keeps_core = tool->wall_clock;
    return (!arena->failed || pg_fail_memory(err)) && pg_make_folders(arena, out, err) &&
           (!tool->helper || pg_write_helper(arena, tools_folder, tool->helper_name, tool->helper, err));
}

static bool write_cpu_time(struct pg_arena *arena, const char *out, double cpu, struct pg_error *err)
{
    struct pg_output file;
    const char *path = pg_arena_printf(arena, "%s/time", out);
    if (!(path || pg_fail_memory(err)) || !pg_output_to_file(&file, arena, path, err))
        return false;
    pg_printf(&file, "function,self (s)\n" PG_PROGRAM_FRAME ",%.9f\n", cpu);
    return pg_output_finish(&file, err);
}

/* Each process writes a file. That of one which only started another program may be empty. */
static bool name_as_parts(struct pg_arena *arena, const char *out, struct pg_error *err)
{
    struct pg_paths files;
    struct stat status;
    if (!pg_list_folder(arena, out, &files, err))
        return false;
    for (size_t i = 0; i < files.count; i++) {
        const char *part = pg_arena_printf(arena, "%s/" PG_PART_PREFIX "%04zu", out, i + 1);
        if (!part)
            return pg_fail_memory(err);
        bool empty = stat(files.items[i], &status) == 0 && status.st_size == 0;
        if ((empty ? remove(files.items[i]) : rename(files.items[i], part)) != 0)
            return pg_fail_errno(err, files.items[i], "move");
    }
    return true;
}

bool pg_gather_output(struct pg_arena *arena, const struct pg_tool *tool, const struct pg_job_spec *job,
                      const struct pg_usage *usage, struct pg_error *err)
{
    const char *out = pg_arena_printf(arena, "%s/" PG_OUT_NAME, job->folder);
    const char *data = out ? pg_arena_printf(arena, "%s/perf.data", out) : NULL;
    if (!data)
        return pg_fail_memory(err);
    if (job->proof)
        remove(job->proof);
    return (tool != &pg_tool_none || write_cpu_time(arena, out, usage->cpu, err)) &&
           (!is_perf(tool) || pg_replace_with_text(arena, data, err)) && name_as_parts(arena, out, err);
}
