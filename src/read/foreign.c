#include "read/foreign.h"

#include "base/arena.h"

/* A kind is known by bytes at one place and, if those are shared, by more among the first MARK_REACH. */
struct kind {
    size_t offset;
    struct pg_str magic, mark;
    const char *name, *remedy;
};

enum { MARK_REACH = 4096 };

#define BYTES(literal) \
    { \
        literal, sizeof(literal) - 1 \
    }
#define ANY BYTES("")

#define FROM_DOTNET "convert it with `dotnet-trace convert --format speedscope FILE`"
#define FROM_ETW "convert it with `samply import --save-only FILE`, or save it from PerfView for speedscope"
#define FROM_INSTRUMENTS \
    "convert it with `xctrace export --input FILE.trace --xpath '//table[@schema=\"time-profile\"]' | " \
    "inferno-collapse-xctrace`"
#define FROM_V8 \
    "open the output of `node --prof-process --preprocess FILE` in speedscope and export it; or record " \
    "with `node --cpu-prof`"
#define FROM_MEMRAY "convert it with `memray transform csv FILE -o run.csv`"
#define FROM_PERFETTO "convert it with `traceconv json FILE run.json`"
#define FROM_STACKPROF "convert it with `stackprof --stackcollapse FILE`, which needs a recording with raw: true"
#define FROM_RECORDING_JFR "record with `java -XX:StartFlightRecording=filename=run.jfr,settings=profile`"

static const struct kind kinds[] = {
    {0, BYTES("Nettrace"), ANY, "a .NET trace (.nettrace)", FROM_DOTNET},
    {4, BYTES("!FastSerialization.1"), ANY, "a .NET trace (.netperf or .etlx)", FROM_DOTNET},
    {72, BYTES("\x02\0\x02\xC0"), ANY, "a Windows event trace (.etl)", FROM_ETW},
    {72, BYTES("\x02\0\x01\xC0"), ANY, "a Windows event trace (.etl)", FROM_ETW},
    {0, BYTES("bplist00"), BYTES("com.apple.xray"), "part of an Instruments trace", FROM_INSTRUMENTS},
    {0, BYTES("<?xml"), BYTES("<trace-query-result"), "an export of an Instruments trace",
     "convert it with `inferno-collapse-xctrace FILE`"},
    {0, BYTES("JAVA PROFILE 1.0"), ANY, "a Java heap dump or HPROF report", "for stacks, " FROM_RECORDING_JFR},
    {0, BYTES("nBpRoFiLeR"), ANY, "a VisualVM or NetBeans snapshot (.nps)",
     "export its hot spots from VisualVM as CSV; or " FROM_RECORDING_JFR},
    {0, BYTES("v8-version,"), ANY, "a V8 log, as from node --prof", FROM_V8},
    {0, BYTES("\x04\x08{"), BYTES("interval"), "a stackprof dump", FROM_STACKPROF},
    {0, BYTES("{\"version\":1."), BYTES("\"missed_samples\":"), "a stackprof dump", FROM_STACKPROF},
    {0, BYTES("go 1."), BYTES(" trace\0"), "a Go execution trace",
     "convert it with `go tool trace -pprof=sync FILE > sync.pb.gz` (or net, syscall, sched); for CPU time, record "
     "with -cpuprofile"},
    {0, BYTES("memray\0"), ANY, "a memray capture", FROM_MEMRAY},
    {0, BYTES("\x04\x22\x4D\x18"), BYTES("memray\0"), "a memray capture", FROM_MEMRAY},
    {0, BYTES("-----"), BYTES("\nms_print arguments:"), "a report of ms_print", "give the file that massif wrote"},
    {0, BYTES("SIMPLEPERF"), ANY, "a simpleperf report",
     "convert the recording with `pprof_proto_generator.py -i perf.data`"},
    {0, BYTES("*version\n"), BYTES("clock="), "an Android method trace",
     "record with simpleperf, and convert that with "
     "`pprof_proto_generator.py -i perf.data`"},
    {0, BYTES("NYTProf "), ANY, "a Devel::NYTProf profile", "convert it with `nytprofcalls FILE`"},
    {0, BYTES("rbspy"), BYTES("\n{\""), "a raw rbspy recording",
     "convert it with `rbspy report --format speedscope --input FILE --output run.json`"},
    {0, BYTES("MOJ"), BYTES("austin"), "Austin's binary output", "convert it with `mojo2austin FILE run.txt`"},
    {0, BYTES("\x81rforpl\xFF"), ANY, "LLVM's counters for coverage or PGO (.profraw)",
     "for costs, record with `perf record -g`"},
    {0, BYTES("<?xml"), BYTES("Flame graph stack visualization"), "a flame graph's picture",
     "give the folded stacks that it was drawn from"},
    {0,
     BYTES("\x7F"
           "ELF"),
     ANY, "a program or core dump", "to record a program, use `profgate check -- COMMAND`"},
    {0, BYTES("PK\x03\x04"), ANY, "a zip archive", "unpack it with `unzip FILE`"},
    {257, BYTES("ustar"), ANY, "a tar archive", "unpack it with `tar -xf FILE`"},
    {0,
     BYTES("\xFD"
           "7zXZ\0"),
     ANY, "packed by xz", "unpack it with `xz -d FILE`"},
    {4, BYTES("1AY&SY"), ANY, "packed by bzip2", "unpack it with `bzip2 -d FILE`"},
    {0, BYTES("\x04\x22\x4D\x18"), ANY, "packed by lz4", "unpack it with `lz4 -d FILE`"},
};

bool pg_check_not_foreign(const char *name, struct pg_str head, struct pg_error *err)
{
    size_t reach = head.len < MARK_REACH ? head.len : MARK_REACH;
    for (const struct kind *k = kinds; k < kinds + PG_COUNT(kinds); k++)
        if (head.len >= k->offset + k->magic.len && memcmp(head.ptr + k->offset, k->magic.ptr, k->magic.len) == 0 &&
            memmem(head.ptr, reach, k->mark.ptr, k->mark.len))
            return pg_fail(err, name, 0, k->remedy, "this is %s, which profgate does not read", k->name);
    return true;
}

bool pg_check_name_not_foreign(const char *name, struct pg_error *err)
{
    static const struct {
        const char *ending, *name, *remedy;
    } named[] = {
        {".snapshot", "a YourKit snapshot",
         "convert it with `java -Dexport.method.list.cpu -Dexport.csv -jar yourkit.jar -export FILE FOLDER`"},
        {".jps", "a JProfiler snapshot", "convert it with `jpexport FILE HotSpots -format=csv run.csv`"},
        {".etl", "a Windows event trace", FROM_ETW},
        {".pftrace", "a Perfetto trace", FROM_PERFETTO},
        {".perfetto-trace", "a Perfetto trace", FROM_PERFETTO},
        {".tracy", "a Tracy capture", "convert it with `tracy-csvexport --self FILE`"},
    };
    for (size_t i = 0; i < PG_COUNT(named); i++)
        if (pg_str_ends(pg_str_of(name), named[i].ending))
            return pg_fail(err, name, 0, named[i].remedy, "by its name this is %s, which profgate does not read",
                           named[i].name);
    return !(pg_str_ends(pg_str_of(name), "/form.template") || strstr(name, ".trace/")) ||
           pg_fail(err, name, 0, FROM_INSTRUMENTS,
                   "by its name this is part of an Instruments trace, which profgate does not read");
}
