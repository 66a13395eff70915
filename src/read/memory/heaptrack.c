/* heaptrack's data file, as src/interpret/heaptrack_interpret.cpp writes it. A line is a letter and numbers in hex:
 *
 *     s [LENGTH] TEXT                            a string; these, addresses and traces count from 1
 *     i ADDRESS MODULE [FUNCTION [FILE LINE]]... an address, and the functions that it was inlined into
 *     t ADDRESS CALLER                           a trace
 *     a SIZE TRACE                               a kind of block; these count from 0
 *     + KIND, - KIND                             one is allocated or freed */
#include "read/common/table_text.h"
#include "read/memory/heap.h"

#define DAMAGED "the file is damaged; record it again"

enum { OLDEST_VERSION = 1, SIZED_STRINGS_VERSION = 3, NEWEST_VERSION = 3 };

struct trace {
    uint32_t address, caller;
    double values[PG_HEAP_METRICS];
};

/* Copying all counts at each new peak would take quadratic time. A kind's count at the peak is instead noted when it
 * first changes after that peak. */
struct kind {
    double size;
    uint32_t trace;
    uint64_t allocated, live, at_peak;
    uint64_t peak; /* the one that at_peak is for */
};

struct heaptrack {
    struct pg_reading *r;
    struct pg_heap heap;
    uint64_t version;
    PG_VEC(struct pg_str) strings;
    PG_VEC(struct pg_heap_frame) frames;
    PG_VEC(size_t) frames_end; /* per address */
    PG_VEC(struct trace) traces;
    PG_VEC(struct kind) kinds;
    double live, most; /* bytes */
    uint64_t peaks;
    bool ended;
};

#define PUSH(h, vec, ...) (PG_PUSH((h)->r->scratch, vec, __VA_ARGS__) || pg_fail_memory((h)->r->err))

static bool take_hex(struct pg_str *line, uint64_t *number)
{
    struct pg_str word = pg_str_take_word(line);
    *number = 0;
    for (size_t i = 0; i < word.len; i++) {
        char c = word.ptr[i];
        if (!pg_is_hex(c))
            return false;
        *number = *number << 4 | (uint64_t)(pg_is_digit(c) ? c - '0' : (c | 0x20) - 'a' + 10);
    }
    return word.len > 0 && word.len <= 2 * sizeof *number;
}

/* Every line builds on those before it, so none can be skipped. */
static bool take_number(struct heaptrack *h, struct pg_str *line, uint64_t *number)
{
    return take_hex(line, number) || pg_reading_fail(h->r, DAMAGED, "a number is missing or not in hex");
}

static bool take_index(struct heaptrack *h, struct pg_str *line, size_t count, uint32_t *index)
{
    uint64_t number;
    if (!take_number(h, line, &number))
        return false;
    *index = (uint32_t)number;
    return (number < count && number < PG_NONE) ||
           pg_reading_fail(h->r, DAMAGED, "the line refers to one that has not come yet");
}

static bool read_version(struct heaptrack *h, struct pg_str line)
{
    uint64_t release;
    if (h->version != 0)
        return pg_reading_fail(h->r, "give each run a file of its own", "a second recording starts here");
    return (take_hex(&line, &release) && take_hex(&line, &h->version) && h->version >= OLDEST_VERSION &&
            h->version <= NEWEST_VERSION) ||
           pg_reading_fail(h->r, "convert it with `heaptrack_print FILE --print-massif run.massif`",
                           "only versions %d to %d of heaptrack's format are read", OLDEST_VERSION, NEWEST_VERSION);
}

static bool read_string(struct heaptrack *h, struct pg_str line)
{
    uint64_t length;
    if (h->version >= SIZED_STRINGS_VERSION && !take_number(h, &line, &length))
        return false;
    line = pg_str_trim(line);
    const char *copy = pg_arena_strndup(h->r->scratch, line.ptr, line.len);
    return (copy || pg_fail_memory(h->r->err)) && PUSH(h, &h->strings, (struct pg_str){copy, line.len});
}

static bool read_address(struct heaptrack *h, struct pg_str line)
{
    const struct pg_str *strings = h->strings.items;
    uint64_t address;
    uint32_t module;
    if (!take_number(h, &line, &address) || !take_index(h, &line, h->strings.count, &module))
        return false;
    do {
        uint32_t name = 0, file = 0;
        uint64_t number = 0;
        struct pg_heap_frame frame;
        if ((line.len > 0 && !take_index(h, &line, h->strings.count, &name)) ||
            (line.len > 0 && !(take_index(h, &line, h->strings.count, &file) && take_number(h, &line, &number))))
            return false;
        if (!pg_heap_frame(&h->heap, strings[name], strings[module], strings[file], number, &frame) ||
            !PUSH(h, &h->frames, frame))
            return false;
    } while (line.len > 0);
    return PUSH(h, &h->frames_end, h->frames.count);
}

static bool read_trace(struct heaptrack *h, struct pg_str line)
{
    struct trace trace = {0};
    return take_index(h, &line, h->frames_end.count, &trace.address) &&
           take_index(h, &line, h->traces.count, &trace.caller) && PUSH(h, &h->traces, trace);
}

static bool read_kind(struct heaptrack *h, struct pg_str line)
{
    uint64_t size;
    uint32_t trace;
    return take_number(h, &line, &size) && take_index(h, &line, h->traces.count, &trace) &&
           PUSH(h, &h->kinds, (struct kind){.size = (double)size, .trace = trace});
}

static void note_peak(const struct heaptrack *h, struct kind *kind)
{
    if (kind->peak != h->peaks)
        kind->at_peak = kind->live;
    kind->peak = h->peaks;
}

static bool read_event(struct heaptrack *h, struct pg_str line, bool allocates)
{
    uint32_t index;
    if (!take_index(h, &line, h->kinds.count, &index))
        return false;
    struct kind *kind = &h->kinds.items[index];
    note_peak(h, kind);
    if (!allocates && kind->live == 0)
        return pg_reading_malformed(h->r, DAMAGED, "a block is freed that was not allocated");
    kind->allocated += allocates;
    kind->live = allocates ? kind->live + 1 : kind->live - 1;
    h->live += allocates ? kind->size : -kind->size;
    if (h->live > h->most) {
        h->most = h->live;
        h->peaks++;
    }
    return true;
}

static bool read_line(struct heaptrack *h, struct pg_str line)
{
    struct pg_str rest = pg_str_from(line, 1);
    switch (line.ptr[0]) {
    case '+':
    case '-':
        return read_event(h, rest, line.ptr[0] == '+');
    case 'a':
        return read_kind(h, rest);
    case 't':
        return read_trace(h, rest);
    case 'i':
        return read_address(h, rest);
    case 's':
        return read_string(h, rest);
    case 'v':
        return read_version(h, rest);
    case 'x':
    case 'm':
        return pg_reading_fail(h->r, "convert it with `heaptrack --interpret FILE`",
                               "this is a raw heaptrack recording, which has no names yet");
    case '#':
        h->ended |= pg_str_starts(line, "# strings:");
        return true;
    case 'A': /* attached to a running program */
    case 'I': /* the machine's memory */
    case 'R': /* resident memory, heaptrack's own included */
    case 'S': /* a leak to suppress */
    case 'X': /* the command */
    case 'c': /* the clock */
        return true;
    default: /* the command can span lines */
        return h->strings.count == 1 ||
               pg_reading_malformed(h->r, DAMAGED, "\"%.*s\" is no line of heaptrack's", PG_QUOTE(line));
    }
}

static bool add_trace(struct heaptrack *h, const struct trace *trace)
{
    for (const struct trace *t = trace; t != h->traces.items; t = &h->traces.items[t->caller]) {
        size_t end = h->frames_end.items[t->address];
        if (t->address == 0 && !pg_heap_push(&h->heap, (struct pg_heap_frame){PG_NONE, PG_NONE}))
            return false;
        for (size_t f = t->address > 0 ? h->frames_end.items[t->address - 1] : 0; f < end; f++)
            if (!pg_heap_push(&h->heap, h->frames.items[f]))
                return false;
    }
    return pg_heap_add(&h->heap, trace->values);
}

static bool add_traces(struct heaptrack *h)
{
    for (size_t k = 0; k < h->kinds.count; k++) {
        struct kind *kind = &h->kinds.items[k];
        double *values = h->traces.items[kind->trace].values;
        note_peak(h, kind);
        values[PG_HEAP_PEAK_BYTES] += (double)kind->at_peak * kind->size;
        values[PG_HEAP_PEAK_OBJECTS] += (double)kind->at_peak;
        values[PG_HEAP_ALLOC_BYTES] += (double)kind->allocated * kind->size;
        values[PG_HEAP_ALLOC_OBJECTS] += (double)kind->allocated;
        values[PG_HEAP_INUSE_BYTES] += (double)kind->live * kind->size;
        values[PG_HEAP_INUSE_OBJECTS] += (double)kind->live;
    }
    for (size_t t = 0; t < h->traces.count; t++)
        if (h->traces.items[t].values[PG_HEAP_ALLOC_OBJECTS] > 0 && !add_trace(h, &h->traces.items[t]))
            return false;
    return true;
}

/* "v 10400 3" alone could be a folded stack, so the next line must be heaptrack's too. */
static enum pg_match heaptrack_probe(struct pg_str head)
{
    struct pg_str line;
    uint64_t release;
    head = pg_str_trim_left(head);
    return pg_str_take_line(&head, &line) && pg_str_cut_prefix(&line, "v ") && take_hex(&line, &release) &&
                   release >= 0x10000 && head.len > 0 && pg_str_find_char(PG_STR("XxIsA"), head.ptr[0]) != PG_NOT_FOUND
               ? PG_MATCH_CERTAIN
               : PG_MATCH_NO;
}

static bool heaptrack_read(struct pg_reading *r)
{
    struct heaptrack h = {.r = r, .heap.r = r};
    /* Threads run freely, and the peak depends on how they overlap. */
    if (!pg_heap_declare(&h.heap, PG_HEAP_PEAK_BYTES, PG_HEAP_METRICS, PG_NOISE_MEASURED) ||
        !PUSH(&h, &h.strings, PG_STR("")) || !PUSH(&h, &h.frames_end, 0) || !PUSH(&h, &h.traces, (struct trace){0}))
        return false;
    for (struct pg_str line; pg_input_line(r->in, &line, r->err);) {
        pg_quota_spend(r->scratch, PG_WORK_STEP); /* most are events, which are only counted */
        line = pg_str_trim(line);
        if (line.len > 0 && !read_line(&h, line))
            return false;
    }
    if (!h.ended)
        return pg_reading_fail(r, PG_REMEDY_CUT_OFF, "heaptrack's closing lines are missing");
    return add_traces(&h);
}

const struct pg_reader pg_reader_heaptrack = {.name = "heaptrack", .probe = heaptrack_probe, .read = heaptrack_read};
