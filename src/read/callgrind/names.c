#include "read/callgrind/names.h"

struct name {
    struct pg_str function;
    struct pg_str module; /* if the name holds one */
    bool nested;
};

/* How well a piece's file can stand for the whole function. */
enum rank { NO_FILE, GUESSED, LIBRARY, HEADER, SOURCE, UNIT };

/* The pieces that share a function's name and object. */
struct family {
    struct pg_str home; /* the best of their files */
    enum rank rank;
};

/* Python's lsprof converter writes "name package.module:12". */
static bool split_lsprof(struct pg_str text, struct name *name)
{
    struct pg_str place = pg_str_take_last_word(&text), module = pg_str_take_until(&place, ':');
    text = pg_str_trim_right(text);
    if (text.len == 0 || module.len == 0 || !pg_str_all_digits(place))
        return false;
    *name = (struct name){.function = text, .module = module};
    return true;
}

/* Valgrind writes `f'2` for recursion and `f'caller'caller` for a context. A quote that opens a word is part of the
 * name: a Rust lifetime, or Python's <method 'read' of 'file' objects>. */
static struct name split_name(struct pg_str text, bool native)
{
    struct name name = {.function = text, .module = PG_STR("")};
    if (!native && split_lsprof(text, &name))
        return name;
    for (size_t i = 1; i + 1 < text.len; i++) {
        if (text.ptr[i] != '\'' || strchr(" <&(,:", text.ptr[i - 1]))
            continue;
        struct pg_str rest = pg_str_from(text, i + 1);
        name.nested = pg_str_all_digits(pg_str_take_until(&rest, '\''));
        if (native || name.nested)
            name.function.len = i;
        break;
    }
    return name;
}

bool pg_callgrind_is_known(struct pg_str path)
{
    return path.len > 0 && !pg_str_is(path, "???") && !pg_str_is(path, "~");
}

static bool ends_in_any(struct pg_str text, const char *endings)
{
    size_t dot = pg_str_find_last(text, '.');
    for (struct pg_str rest = pg_str_of(endings); dot != PG_NOT_FOUND && rest.len > 0;)
        if (pg_str_same(pg_str_take_word(&rest), pg_str_from(text, dot)))
            return true;
    return false;
}

/* Files of rank UNIT each have their own function: only C and C++ sources can give two functions one name, and
 * only Valgrind follows inlining. */
static enum rank rank_of(const struct pg_callgrind_graph *graph, const struct pg_callgrind_piece *piece)
{
    struct pg_str path = graph->strings.list.items[piece->file];
    if (!pg_callgrind_is_known(path))
        return NO_FILE;
    if (!piece->defined)
        return GUESSED;
    if (!graph->native || ends_in_any(path, ".c .cc .cpp .cxx .C .m"))
        return UNIT;
    if (pg_str_contains(path, "/include/") || pg_str_starts(path, "/rustc/") || pg_str_contains(path, "/.cargo/"))
        return LIBRARY;
    return ends_in_any(path, ".h .hh .hpp .hxx .tcc .inc .inl .ipp .def") ? HEADER : SOURCE;
}

/* Ties go by name, so that the order of the file changes nothing. Both strings are terminated. */
static void offer_home(struct family *family, struct pg_str file, enum rank rank)
{
    if (rank > family->rank || (rank == family->rank && rank != NO_FILE && strcmp(file.ptr, family->home.ptr) < 0))
        *family = (struct family){file, rank};
}

static bool is_system_library(struct pg_str object)
{
    pg_str_cut_prefix(&object, "/usr");
    return pg_str_starts(object, "/lib") && pg_str_contains(pg_str_base_name(object), ".so");
}

/* Only the last part of a path is the module, as two builds seldom lie in one folder. The system's libraries go by
 * their whole paths, as in perf, whether or not this machine has their debug information. */
static uint32_t make_symbol(const struct pg_callgrind_graph *graph, const struct pg_callgrind_piece *piece,
                            struct name name, const struct family *family, struct pg_builder *out)
{
    struct pg_str file = graph->strings.list.items[piece->file], object = graph->strings.list.items[piece->object];
    struct pg_str home = family->rank > NO_FILE ? family->home : PG_STR("");
    if (rank_of(graph, piece) == UNIT && !graph->splits_inlined)
        home = file;
    struct pg_str module = name.module;
    if (module.len == 0 && is_system_library(object))
        module = object;
    else if (module.len == 0)
        module = pg_str_base_name(home.len == 0 && pg_callgrind_is_known(object) ? object : home);
    uint32_t symbol = pg_builder_symbol(out, name.function, module);
    return pg_builder_locate(out, symbol, home, pg_str_same(home, file) ? piece->line : 0) ? symbol : PG_NONE;
}

struct member {
    struct name name;
    uint32_t family;
};

static bool find_families(const struct pg_callgrind_graph *graph, struct pg_arena *scratch, struct member *members,
                          struct family *families)
{
    struct pg_strings functions = {0};
    struct pg_idmap ids = {0};
    for (uint32_t i = 0; i < graph->pieces.count; i++) {
        const struct pg_callgrind_piece *piece = &graph->pieces.items[i];
        members[i].name = split_name(graph->strings.list.items[piece->name], graph->native);
        uint32_t function = pg_strings_intern(scratch, &functions, members[i].name.function);
        uint64_t key = pg_pair_key(function, piece->object);
        uint32_t family = pg_idmap_get(&ids, key);
        members[i].family = family == PG_NONE ? i : family;
        if (function == PG_NONE || !pg_idmap_put(scratch, &ids, key, members[i].family))
            return false;
        offer_home(&families[members[i].family], graph->strings.list.items[piece->file], rank_of(graph, piece));
    }
    return true;
}

struct pg_callgrind_owner *pg_callgrind_find_owners(const struct pg_callgrind_graph *graph, struct pg_builder *out,
                                                    struct pg_arena *scratch)
{
    size_t count = graph->pieces.count;
    struct pg_callgrind_owner *owners = PG_NEW(scratch, struct pg_callgrind_owner, count);
    struct member *members = PG_NEW(scratch, struct member, count);
    struct family *families = PG_NEW(scratch, struct family, count);
    if (!owners || !members || !families || !find_families(graph, scratch, members, families)) {
        (void)pg_fail_memory(out->err);
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        owners[i].nested = members[i].name.nested;
        owners[i].symbol =
            make_symbol(graph, &graph->pieces.items[i], members[i].name, &families[members[i].family], out);
        if (owners[i].symbol == PG_NONE)
            return NULL;
    }
    return owners;
}

/* 0 unless the event's name says what unit of time it counts. */
static double seconds_of(struct pg_str event, bool xdebug)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"10ns", 1e-8}, {"ns", 1e-9},           {"nanoseconds", 1e-9}, {"us", 1e-6},
                 {"µs", 1e-6},   {"microseconds", 1e-6}, {"ms", 1e-3},          {"milliseconds", 1e-3}};
    if (xdebug && pg_str_is(event, "Time"))
        return 1e-6;
    if (pg_str_cut_prefix(&event, "Time_(") || pg_str_cut_prefix(&event, "cpu("))
        pg_str_cut_suffix(&event, ")");
    for (size_t i = 0; i < PG_COUNT(units); i++)
        if (pg_str_is_nocase(event, units[i].name))
            return units[i].seconds;
    return 0;
}

struct pg_metric pg_callgrind_metric(const char *event, bool xdebug, double *scale)
{
    struct pg_str name = pg_str_of(event);
    *scale = seconds_of(name, xdebug);
    if (*scale > 0)
        return PG_METRIC_TIME(PG_NOISE_MEASURED, *scale);
    *scale = 1;
    if (pg_str_is_nocase(name, "hits") || pg_str_starts(name, "samples"))
        return (struct pg_metric){event, "samples", PG_NOISE_SAMPLED, true, 1};
    if (pg_str_is_nocase(name, "ticks") || pg_str_contains(name, "Time") || pg_str_contains(name, "time"))
        return (struct pg_metric){event, "ticks", PG_NOISE_MEASURED, true, 1};
    bool bytes = pg_str_starts(name, "Memory") || pg_str_contains(name, "bytes");
    return (struct pg_metric){event, bytes ? "bytes" : "count", PG_NOISE_EXACT, false, 0};
}
