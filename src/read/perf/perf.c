/* The text of `perf script`: a header for each sample, then its frames from the leaf up.
 *
 * Neither indentation nor blank lines survive every copy, so a line is known by its shape, and a sample ends where
 * the next one starts. */
#include "read/common/native_stack.h"
#include "read/perf/events.h"
#include "read/perf/order.h"
#include "read/perf/stack.h"

#define CUT_OFF "the file looks cut off; run `perf script` again"

enum { LINES_AHEAD = 64 };

struct perf {
    struct pg_reading *r;
    struct pg_perf_events events;
    struct pg_perf_stack stack;

    /* The current sample. */
    struct pg_perf_event *event; /* NULL if there is none */
    uint64_t period;
    bool flat;  /* its one frame stood on the header's line */
    bool ended; /* a blank line came last */

    bool has_stacks, has_modules;
    size_t spaced, unspaced; /* earlier samples with and without a blank line after them */
};

static bool is_comment(struct pg_str line)
{
    return pg_str_is(line, "#") || pg_str_starts(line, "# ") || pg_str_starts(line, "#\t");
}

static enum pg_match perf_probe(struct pg_str head)
{
    enum { MOST_LINES = 200, MOST_STRAY_LINES = 20 };
    size_t headers = 0, timed = 0, frames = 0, others = 0;
    struct pg_str line, file;
    uint64_t number;
    bool announced = pg_str_starts(pg_str_trim_left(head), "# ========") && pg_str_contains(head, "\n# perf version");
    while (headers + frames < MOST_LINES && others < MOST_STRAY_LINES && pg_str_take_line(&head, &line)) {
        struct pg_perf_header header;
        struct pg_perf_frame frame;
        line = pg_str_trim(line);
        if (line.len == 0 || is_comment(line))
            continue;
        if (pg_perf_parse_header(line, &header)) {
            headers++;
            timed += header.has_time && (header.event.len > 0 || header.is_record);
            frames += pg_perf_parse_frame(header.rest, &frame) && frame.closed;
        } else if (headers > 0 && pg_perf_parse_frame(line, &frame)) {
            frames += frame.closed || timed > 0;
        } else {
            others += headers == 0 || !pg_perf_parse_source(line, &file, &number);
        }
    }
    if (headers > 0 && frames > 0 && headers + frames > others)
        return PG_MATCH_CERTAIN;
    return timed > others || (announced && others == 0) ? PG_MATCH_PLAUSIBLE : PG_MATCH_NO;
}

static bool end_sample(struct perf *p)
{
    struct pg_perf_event *event = p->event;
    struct pg_perf_stack *stack = &p->stack;
    p->event = NULL;
    if (!event)
        return true;
    if (!pg_perf_stack_close(stack) || !pg_perf_stack_enter_sites(stack))
        return false;
    size_t depth = stack->symbols.count;
    if (depth > 0 && p->flat)
        return pg_perf_add_flat(&p->events, event, stack->symbols.items[0], p->period);
    p->has_stacks |= depth > 0;
    if (stack->root_first)
        pg_reverse_symbols(stack->symbols.items, 0, depth);
    return pg_perf_add_stack(&p->events, event, pg_builder_stack(p->r->out, stack->symbols.items, depth), p->period);
}

static bool malformed(struct perf *p, struct pg_str line, const char *what)
{
    const char *remedy = p->r->in->unterminated ? CUT_OFF : "use the default fields of `perf script`, or --lenient";
    line = pg_str_trim(line);
    return pg_reading_malformed(p->r, remedy, "\"%.*s\" %s", PG_QUOTE(line), what);
}

static bool push_frame(struct perf *p, struct pg_str line, const struct pg_perf_frame *frame)
{
    if (!frame->closed && p->has_modules && p->r->in->unterminated)
        return malformed(p, line, "lacks its module");
    p->has_modules |= frame->closed;
    return pg_perf_stack_push(&p->stack, line, frame);
}

static bool start_sample(struct perf *p, struct pg_str line, const struct pg_perf_header *header)
{
    if (!end_sample(p))
        return false;
    if (header->is_record)
        return true;
    struct pg_perf_event *event = pg_perf_event_for(&p->events, header);
    if (!event)
        return false;
    if (event->has_period != header->has_period)
        return malformed(p, line, "and earlier samples of its event do not both have a period");
    p->event = event;
    p->period = header->period;
    pg_perf_stack_clear(&p->stack);
    struct pg_perf_frame frame;
    bool tracepoint = pg_str_find_char(event->name, ':') != PG_NOT_FOUND;
    p->flat = pg_perf_parse_frame(header->rest, &frame) && (frame.closed || !tracepoint);
    return !p->flat || push_frame(p, header->rest, &frame);
}

static bool read_frame(struct perf *p, struct pg_str line, const struct pg_perf_frame *frame)
{
    if (!p->event)
        return malformed(p, line, "belongs to no sample");
    if (p->flat) /* what followed the event was a data address */
        pg_perf_stack_clear(&p->stack);
    p->flat = false;
    return push_frame(p, line, frame);
}

static bool read_new_line(struct perf *p, struct pg_str line, bool after_blank)
{
    struct pg_perf_header header;
    struct pg_perf_frame frame;
    struct pg_str file;
    uint64_t number = 0;
    pg_reading_spend_on(p->r, line);
    bool is_frame = pg_perf_parse_frame(line, &frame), indented = line.ptr[0] == '\t';
    if (is_frame && indented)
        return read_frame(p, line, &frame);
    if (is_comment(pg_str_trim_left(line)))
        return true;
    if (pg_perf_parse_header(line, &header)) {
        p->spaced += p->event && after_blank;
        p->unspaced += p->event && !after_blank;
        return start_sample(p, line, &header);
    }
    /* A broken header of a thread such as "dd" starts like a frame, too. */
    if (is_frame && (frame.closed || (!after_blank && !p->flat)))
        return read_frame(p, line, &frame);
    if (p->event && pg_perf_stack_depth(&p->stack) > 0 && pg_perf_parse_source(line, &file, &number))
        return pg_perf_stack_locate(&p->stack, file, number);
    if (pg_str_starts(line, "PERF_RECORD_"))
        return true;
    return malformed(p, line, "is neither a sample's header nor a frame") && (!after_blank || end_sample(p));
}

static bool read_line(struct perf *p, struct pg_str line)
{
    bool after_blank = p->ended, blank = pg_str_trim_right(line).len == 0;
    p->ended = blank && (after_blank || !p->r->in->unterminated); /* else it is the start of a line that was cut */
    return blank || read_new_line(p, line, after_blank);
}

static bool read_lines(struct perf *p, const struct pg_str *lines, size_t count)
{
    struct pg_perf_sighting sightings[LINES_AHEAD];
    size_t first = p->r->in->line;
    pg_perf_stack_foresee(&p->stack, lines, count, sightings);
    for (size_t i = 0; i < count; i++) {
        size_t recalled = 0;
        bool ok = !p->event || p->flat || pg_perf_stack_recall(&p->stack, sightings + i, count - i, &recalled);
        p->ended &= recalled == 0;
        i += recalled;
        p->r->in->line = first + (i < count ? i : count - 1);
        if (!ok || (i < count && !read_line(p, lines[i])))
            return false;
    }
    return true;
}

/* perf ends every call graph with a blank line, even an empty one. Copies lose the last, so its absence proves a cut
 * only straight after a header. */
static bool check_last_sample(struct perf *p)
{
    if (!p->event || p->ended)
        return true;
    if (pg_perf_stack_depth(&p->stack) == 0 && (p->has_stacks || p->has_modules)) {
        p->event = NULL;
        return pg_reading_malformed(p->r, CUT_OFF, "the last sample has no frames");
    }
    if (p->spaced == 0 || p->unspaced > 0)
        return pg_reading_warn_if_unended(p->r);
    return pg_builder_warn(p->r->out, "the last sample lacks the blank line that ends all others, so the file may be "
                                      "cut off; copy it whole, or run `perf script` again");
}

bool pg_perf_read_script(struct pg_reading *r, bool root_first)
{
    struct perf p = {.r = r, .events = {.r = r}, .stack = {.r = r, .root_first = root_first, .sites.r = r}};
    struct pg_str lines[LINES_AHEAD];
    for (size_t count; (count = pg_input_lines(r->in, lines, LINES_AHEAD, r->err)) > 0;)
        if (!read_lines(&p, lines, count))
            return false;
    return check_last_sample(&p) && end_sample(&p) && pg_perf_events_finish(&p.events);
}

static bool perf_read(struct pg_reading *r)
{
    return pg_perf_read_script(r, pg_perf_looks_root_first(pg_input_window(r->in)));
}

const struct pg_reader pg_reader_perf = {.name = "perf", .probe = perf_probe, .read = perf_read};
