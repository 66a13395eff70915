/* The Firefox Profiler's processed format, which samply writes too: tables of parallel columns, in which a sample
 * leads to a stack, a frame, a function and a name.
 *
 * Successive versions moved tables from each thread to `shared` and renamed columns. Each is used where it is
 * found, so nothing here depends on the version's number. */
#include "base/bounds.h"
#include "read/firefox/symbols.h"
#include "read/json/detect.h"
#include "read/json/stacks.h"

#include <math.h>

enum { NEWEST_VERSION = 75 };

/* From version 71 on, a table may have a column of flags, and a cell whose bit is not set holds anything. */
enum { FRAME_HAS_ADDRESS = 1 << 1 }; /* and a library */
enum { FRAME_HAS_LINE = 1 << 4 };
enum { FUNCTION_HAS_RESOURCE = 1 << 2, FUNCTION_HAS_SOURCE = 1 << 3, FUNCTION_HAS_LINE = 1 << 4 };

struct tables {
    struct pg_json_numbers stack_frame, stack_prefix, stack_prefix_offset;
    struct pg_json_numbers frame_function, frame_address, frame_library, frame_line, frame_flags, function_flags;
    struct pg_json_numbers function_name, function_resource, function_file, function_source, function_line;
    struct pg_json_numbers resource_name, resource_library, source_file;
    struct pg_json_texts strings;

    /* Only in a thread. */
    struct pg_json_numbers sample_stack, sample_weight, sample_cpu;
    uint32_t weight_type;
};

struct firefox {
    struct pg_json_reader j;
    struct tables shared;
    PG_VEC(struct tables) threads;
    PG_VEC(struct pg_firefox_library) libraries;
    struct pg_firefox_symbols symbols;
    double version, interval;
    uint32_t cpu_unit;

    struct tables thread;
    struct pg_firefox_library library;
};

static bool add_thread(struct pg_json_reader *j, void *base)
{
    struct firefox *f = (void *)((char *)base - offsetof(struct firefox, thread));
    struct tables thread = f->thread;
    f->thread = (struct tables){0};
    return PG_JSON_PUSH(j, &f->threads, thread);
}

static bool add_library(struct pg_json_reader *j, void *base)
{
    struct firefox *f = base;
    struct pg_firefox_library library = f->library;
    f->library = (struct pg_firefox_library){0};
    return PG_JSON_PUSH(j, &f->libraries, library);
}

#define COLUMN(key, member) \
    { \
        key, PG_JSON_INTO(struct tables, member) \
    }
#define INTO(member) PG_JSON_INTO(struct firefox, member)

static const struct pg_json_field table_fields[] = {
    {"samples", PG_JSON_OBJECT_OF(COLUMN("stack", sample_stack), COLUMN("weight", sample_weight),
                                  COLUMN("weightType", weight_type), COLUMN("threadCPUDelta", sample_cpu))},
    {"stackTable", PG_JSON_OBJECT_OF(COLUMN("frame", stack_frame), COLUMN("prefix", stack_prefix),
                                     COLUMN("prefixOffset", stack_prefix_offset))},
    {"frameTable",
     PG_JSON_OBJECT_OF(COLUMN("func", frame_function), COLUMN("address", frame_address), COLUMN("lib", frame_library),
                       COLUMN("line", frame_line), COLUMN("flags", frame_flags))},
    {"funcTable", PG_JSON_OBJECT_OF(COLUMN("name", function_name), COLUMN("resource", function_resource),
                                    COLUMN("fileName", function_file), COLUMN("source", function_source),
                                    COLUMN("lineNumber", function_line), COLUMN("flags", function_flags))},
    {"resourceTable", PG_JSON_OBJECT_OF(COLUMN("name", resource_name), COLUMN("lib", resource_library))},
    {"sources", PG_JSON_OBJECT_OF(COLUMN("filename", source_file))},
    COLUMN("stringArray", strings),
    {0},
};

static const struct pg_json_field meta_fields[] = {
    {"preprocessedProfileVersion", INTO(version)},
    {"interval", INTO(interval)},
    {"sampleUnits", PG_JSON_OBJECT_OF({"threadCPUDelta", INTO(cpu_unit)})},
    {0},
};

static const struct pg_json_field library_fields[] = {
    {"name", INTO(library.name)}, {"breakpadId", INTO(library.id)}, {0}};

static const struct pg_json_field profile_fields[] = {
    {"meta", PG_JSON_OBJECT, .inside = meta_fields, .required = true},
    {"libs", PG_JSON_LIST_OF(library_fields, .end = add_library), .loose = true},
    {"shared", PG_JSON_OBJECT, .inside = table_fields, .at = offsetof(struct firefox, shared)},
    {"threads", PG_JSON_LIST_OF(table_fields, .at = offsetof(struct firefox, thread), .end = add_thread),
     .required = true},
    {0},
};

/* One set of tables on its way into the builder. */
struct walk {
    struct firefox *f;
    const struct tables *t;
    struct pg_json_stacks stacks;
    uint32_t *sites; /* NULL, or per frame: 1 + its site, or 0 */
};

static double cell(const struct pg_json_numbers *column, uint32_t row)
{
    return row < column->count ? column->items[row] : NAN;
}

/* The cell of `column` at the row that `index` gives. NAN if either is missing. */
static double follow(const struct pg_json_numbers *column, double index)
{
    return cell(column, pg_json_index(index, column->count));
}

/* `row`, or NAN if the table has flags and the row lacks this one. */
static double row_with(const struct pg_json_numbers *flags, double row, uint32_t flag)
{
    uint32_t given = pg_json_index(follow(flags, row), PG_NONE);
    return flags->count == 0 || (given != PG_NONE && given & flag) ? row : NAN;
}

/* A text, or `otherwise` if there is no such string. */
static uint32_t string_at(const struct walk *w, double index, uint32_t otherwise)
{
    const struct pg_json_texts *strings = w->t->strings.count > 0 ? &w->t->strings : &w->f->shared.strings;
    uint32_t row = pg_json_index(index, strings->count);
    return row == PG_NONE ? otherwise : strings->items[row];
}

static uint32_t find_symbol(const struct walk *w, uint32_t frame)
{
    struct firefox *f = w->f;
    const struct tables *t = w->t;
    double function = cell(&t->frame_function, frame), native = row_with(&t->frame_flags, frame, FRAME_HAS_ADDRESS);
    double resource = follow(&t->function_resource, row_with(&t->function_flags, function, FUNCTION_HAS_RESOURCE));
    double source = follow(&t->function_source, row_with(&t->function_flags, function, FUNCTION_HAS_SOURCE));
    double file =
        t->function_source.count > 0 ? follow(&f->shared.source_file, source) : follow(&t->function_file, function);
    struct pg_json_frame named = {string_at(w, follow(&t->function_name, function), PG_NONE), string_at(w, file, 0),
                                  follow(&t->function_line, row_with(&t->function_flags, function, FUNCTION_HAS_LINE))};
    if (named.name == PG_NONE) {
        (void)pg_json_damaged(&f->j, "frame %u leads to no function with a name", (unsigned)frame);
        return PG_NONE;
    }
    double index =
        t->frame_library.count > 0 ? follow(&t->frame_library, native) : follow(&t->resource_library, resource);
    uint32_t library = pg_json_index(index, f->libraries.count), module = 0;
    if (library != PG_NONE)
        module = f->libraries.items[library].name;
    else if (index >= 0 || named.file == 0) /* a script's resource is only its host */
        module = string_at(w, follow(&t->resource_name, resource), 0);
    if (pg_str_starts(pg_json_text(&f->j, named.name), "0x")) {
        uint32_t name = pg_firefox_symbols_find(&f->symbols, library, follow(&t->frame_address, native));
        named.name = name == PG_NONE ? named.name : name;
    }
    return pg_json_symbol(&f->j, named, module);
}

static bool caller_of(void *context, uint32_t row, uint32_t *caller)
{
    const struct walk *w = context;
    const struct tables *t = w->t;
    bool relative = t->stack_prefix_offset.count > 0;
    const struct pg_json_numbers *column = relative ? &t->stack_prefix_offset : &t->stack_prefix;
    double given = cell(column, row);
    bool root = row < column->count && (relative ? given == 0 : isnan(given) || given == -1);
    *caller = root ? PG_NONE : pg_json_index(relative ? row - given : given, t->stack_frame.count);
    return root || *caller != PG_NONE ||
           pg_json_damaged(&w->f->j, "the caller of stack %u does not exist", (unsigned)row);
}

static bool note_line(struct walk *w, uint32_t frame, uint32_t symbol)
{
    struct pg_reading *r = w->f->j.r;
    double given = follow(&w->t->frame_line, row_with(&w->t->frame_flags, frame, FRAME_HAS_LINE));
    uint32_t line = pg_json_index(given, PG_NONE);
    if (!r->options->lines || line == PG_NONE || line == 0)
        return true;
    if (!w->sites && !(w->sites = PG_NEW(r->scratch, uint32_t, w->t->frame_function.count)))
        return pg_fail_memory(r->err);
    w->sites[frame] = pg_builder_line(r->out, symbol, line) + 1;
    return w->sites[frame] != 0;
}

/* The stack's rows have been checked, since it has a node. */
static bool enter_lines(struct walk *w, uint32_t row)
{
    uint32_t stack[PG_MAX_SITE_DEPTH] = {0};
    size_t depth = 0;
    while (row != PG_NONE && depth < PG_MAX_SITE_DEPTH) {
        stack[depth++] = w->sites[(uint32_t)w->t->stack_frame.items[row]] - 1;
        if (!caller_of(w, row, &row))
            return false;
    }
    return pg_builder_enter_sites(w->f->j.r->out, stack, depth);
}

static uint32_t descend(void *context, uint32_t node, uint32_t row)
{
    struct walk *w = context;
    uint32_t frame = pg_json_index(w->t->stack_frame.items[row], w->t->frame_function.count);
    if (frame == PG_NONE) {
        (void)pg_json_damaged(&w->f->j, "the frame of stack %u does not exist", (unsigned)row);
        return PG_NONE;
    }
    uint32_t symbol = find_symbol(w, frame);
    return note_line(w, frame, symbol) ? pg_builder_child(w->f->j.r->out, node, symbol) : PG_NONE;
}

static struct walk *start_walk(struct walk *w, struct firefox *f, const struct tables *t)
{
    *w = (struct walk){f, t, {&f->j, t->stack_frame.count, w, .caller = caller_of, .descend = descend}, NULL};
    return w;
}

/* A column of a thread's samples, and what it counts towards. */
struct measure {
    const struct pg_json_numbers *column;
    double absent; /* the value of null, and of every sample if the column is empty */
    double scale;
    uint32_t metric;
};

enum { MAX_MEASURES = 3 };

/* 0 for a unit that is not one of time. */
static double seconds_in(struct pg_str unit)
{
    if (pg_str_is(unit, "ns"))
        return 1e-9;
    return pg_str_is(unit, "\u00B5s") || pg_str_is(unit, "us") ? 1e-6 : 0;
}

/* Returns how many there are; 0 on failure. */
static size_t find_measures(struct firefox *f, const struct tables *thread, struct measure measures[MAX_MEASURES])
{
    struct pg_builder *b = f->j.r->out;
    struct pg_str type = pg_json_text(&f->j, thread->weight_type);
    const struct pg_json_numbers *weights = &thread->sample_weight;
    double interval = f->interval * 1e-3, cpu_scale = seconds_in(pg_json_text(&f->j, f->cpu_unit));
    size_t count = 0;
    if (pg_str_is(type, "tracing-ms")) {
        measures[count++] =
            (struct measure){weights, 1, 1e-3, pg_builder_metric(b, PG_METRIC_TIME(PG_NOISE_MEASURED, 0))};
    } else if (pg_str_is(type, "bytes")) {
        measures[count++] = (struct measure){weights, 1, 1, pg_builder_metric(b, PG_METRIC_ALLOC(PG_NOISE_SAMPLED, 0))};
    } else if (type.len == 0 || pg_str_is(type, "samples")) {
        struct pg_metric time = PG_METRIC_TIME(PG_NOISE_SAMPLED, interval);
        if (interval > 0)
            measures[count++] = (struct measure){weights, 1, interval, pg_builder_metric(b, time)};
        measures[count++] = (struct measure){weights, 1, 1, pg_builder_metric(b, PG_METRIC_SAMPLES(1))};
        time.name = "cpu_time";
        if (cpu_scale > 0 && thread->sample_cpu.count > 0)
            measures[count++] = (struct measure){&thread->sample_cpu, 0, cpu_scale, pg_builder_metric(b, time)};
    } else {
        (void)pg_json_damaged(&f->j, "\"%.*s\" is not a type of weight", PG_QUOTE(type));
    }
    for (size_t i = 0; i < count; i++)
        if (measures[i].metric == PG_NONE)
            return 0;
    return count;
}

static bool add_samples(struct walk *w, const struct tables *thread)
{
    struct pg_json_reader *j = &w->f->j;
    struct measure measures[MAX_MEASURES];
    size_t count = find_measures(w->f, thread, measures), samples = thread->sample_stack.count;
    for (const struct measure *m = measures; m < measures + count; m++)
        if (m->column->count != 0 && m->column->count != samples)
            return pg_json_damaged(j, "a thread has %zu samples but %zu values", samples, m->column->count);
    for (uint32_t i = 0; count > 0 && i < samples; i++) {
        double stack = thread->sample_stack.items[i];
        uint32_t row = pg_json_index(stack, w->stacks.count);
        if (row == PG_NONE && !isnan(stack) && stack != -1)
            return pg_json_damaged(j, "stack %.15g is used, but there are %zu", stack, w->stacks.count);
        uint32_t node = pg_json_stacks_node(&w->stacks, row);
        if (node == PG_NONE || (w->sites && !enter_lines(w, row)))
            return false;
        for (const struct measure *m = measures; m < measures + count; m++) {
            double given = cell(m->column, i), value = (isnan(given) ? m->absent : given) * m->scale;
            if (!pg_builder_add(j->r->out, node, m->metric, value) ||
                (w->sites && !pg_builder_add_to_sites(j->r->out, m->metric, value)))
                return false;
        }
    }
    return count > 0;
}

static bool add_threads(struct firefox *f)
{
    struct walk shared, own;
    start_walk(&shared, f, &f->shared);
    for (size_t i = 0; i < f->threads.count; i++) {
        const struct tables *thread = &f->threads.items[i];
        if (thread->sample_stack.count == 0)
            continue;
        if (!add_samples(thread->stack_frame.count > 0 ? start_walk(&own, f, thread) : &shared, thread))
            return false;
    }
    return f->j.r->out->metrics.count > 0 || add_samples(&shared, &(struct tables){0});
}

static bool is_slab_file(struct pg_str head)
{
    return pg_str_starts(head, "\xDC\xDFJSLB");
}

static enum pg_match firefox_probe(struct pg_str head)
{
    enum pg_json_format format = pg_json_detect(head);
    bool known = format == PG_JSON_FIREFOX || format == PG_JSON_SAMPLY_SYMBOLS || is_slab_file(head);
    return known ? PG_MATCH_CERTAIN : PG_MATCH_NO;
}

static bool firefox_read(struct pg_reading *r)
{
    if (is_slab_file(pg_input_window(r->in)))
        return pg_reading_fail(r, "save the profile as .json or .json.gz",
                               "this is a Firefox profile in the binary JSLB container");
    if (pg_json_detect(pg_input_window(r->in)) == PG_JSON_SAMPLY_SYMBOLS) {
        r->covered = r->listed;
        return r->covered ||
               pg_reading_fail(r, "give the profile that lies beside it", "this file holds only samply's symbols");
    }
    struct firefox f = {.j.r = r, .version = NAN};
    if (!pg_json_parse(&f.j, r->in, PG_JSON_FIELDS({.kind = PG_JSON_OBJECT, .inside = profile_fields}), &f))
        return false;
    if (isnan(f.version))
        return pg_reading_fail(r, "open it in the Firefox Profiler, and download it from there",
                               "this is a raw Gecko profile, not a processed one");
    if (f.version > NEWEST_VERSION &&
        !pg_builder_warn(r->out, "the format's version is %g, and profgate knows up to %d; check the figures",
                         f.version, NEWEST_VERSION))
        return false;
    return pg_firefox_symbols_load(&f.j, f.libraries.items, f.libraries.count, &f.symbols) && add_threads(&f);
}

const struct pg_reader pg_reader_firefox = {.name = "firefox", .probe = firefox_probe, .read = firefox_read};
