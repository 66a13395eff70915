#include "read/perf/line.h"

/* perf pads a period to this width, which tells it from a thread id where no time stands between them. */
enum { PERIOD_WIDTH = 10 };

/* A thread's name has 15 bytes, or some more on Android, so the time or event comes within this many words. */
enum { MOST_LEADING_WORDS = 24 };

static bool is_time(struct pg_str word)
{
    return pg_str_cut_suffix(&word, ":") && pg_str_all_digits(pg_str_take_until(&word, '.')) && word.len >= 3 &&
           pg_str_all_digits(word);
}

static bool is_event(struct pg_str word)
{
    return word.len > 1 && word.ptr[word.len - 1] == ':' && (pg_is_letter(word.ptr[0]) || word.ptr[0] == '_');
}

static bool is_cpu(struct pg_str word)
{
    return pg_str_cut_prefix(&word, "[") && pg_str_cut_suffix(&word, "]") && pg_str_all_digits(word);
}

/* "12", "12/14" or "-1". */
static bool is_thread(struct pg_str word)
{
    pg_str_cut_prefix(&word, "-");
    if (!pg_str_all_digits(pg_str_take_until(&word, '/')))
        return false;
    pg_str_cut_prefix(&word, "-");
    return word.len == 0 || pg_str_all_digits(word);
}

static bool is_closed_frame(struct pg_str text)
{
    struct pg_perf_frame frame;
    return pg_perf_parse_frame(text, &frame) && frame.closed;
}

static bool parse_after_time(struct pg_str rest, struct pg_perf_header *header)
{
    *header = (struct pg_perf_header){.event = PG_STR(""), .has_time = true};
    struct pg_str after_first = rest, first = pg_str_take_word(&after_first);
    struct pg_str after_second = after_first, second = pg_str_take_word(&after_second);
    header->is_record = pg_str_starts(first, "PERF_RECORD_");
    if (pg_parse_u64(first, &header->period) && (second.len == 0 || is_event(second) || is_closed_frame(after_first))) {
        header->has_period = true;
        rest = after_first;
        first = second;
        after_first = after_second;
    }
    if (is_event(first)) {
        header->event = pg_str_slice(first, 0, first.len - 1);
        rest = after_first;
    }
    header->rest = pg_str_trim(rest);
    struct pg_perf_frame frame;
    return header->is_record || header->event.len > 0 || header->rest.len == 0 || pg_perf_parse_frame(rest, &frame);
}

/* `before` is all that precedes the event. */
static bool parse_untimed(struct pg_str before, struct pg_str event, struct pg_str rest, struct pg_perf_header *header)
{
    *header = (struct pg_perf_header){.event = pg_str_slice(event, 0, event.len - 1), .rest = pg_str_trim(rest)};
    struct pg_str last = pg_str_take_last_word(&before);
    size_t width = before.len + last.len - pg_str_trim_right(before).len;
    struct pg_str earlier = pg_str_take_last_word(&before);
    if (earlier.len == 0 || !(is_thread(last) || is_cpu(last)))
        return false;
    header->has_period = (is_cpu(earlier) || width > PERIOD_WIDTH) && pg_parse_u64(last, &header->period);
    size_t colon = pg_str_find_char(header->event, ':');
    bool tracepoint = colon != PG_NOT_FOUND && colon + 1 < header->event.len && header->event.ptr[colon + 1] != ':';
    return header->rest.len == 0 || tracepoint || is_closed_frame(header->rest);
}

/* A thread's name can hold anything, so this looks for the time, and failing that for the event. */
bool pg_perf_parse_header(struct pg_str line, struct pg_perf_header *header)
{
    for (int timed = 1; timed >= 0; timed--) {
        struct pg_str rest = line;
        for (size_t i = 0; i < MOST_LEADING_WORDS && rest.len > 0; i++) {
            struct pg_str before = pg_str_slice(line, 0, line.len - rest.len), word = pg_str_take_word(&rest);
            if (timed ? is_time(word) && parse_after_time(rest, header)
                      : is_event(word) && parse_untimed(before, word, rest, header))
                return true;
        }
    }
    return false;
}

/* Returns its digits. */
static struct pg_str cut_offset(struct pg_str *text)
{
    struct pg_str rest = *text;
    while (rest.len > 0 && pg_is_hex(rest.ptr[rest.len - 1]))
        rest.len--;
    struct pg_str digits = pg_str_from(*text, rest.len);
    if (!pg_str_cut_suffix(&rest, "+0x"))
        return PG_STR("");
    *text = rest;
    return digits;
}

/* Removes the last balanced "(...)" if it is a module, and not the parameters of a name that has none after it. */
static bool cut_module(struct pg_str *text, struct pg_str *module)
{
    if (!pg_str_ends(*text, ")"))
        return false;
    size_t open = text->len - 1, depth = 1;
    while (depth > 0 && open > 0) {
        open--;
        depth += (size_t)(text->ptr[open] == ')') - (size_t)(text->ptr[open] == '(');
    }
    if (depth > 0 || (open > 0 && text->ptr[open - 1] != ' '))
        return false;
    *module = pg_str_slice(*text, open + 1, text->len - 1);
    *text = pg_str_trim_right(pg_str_slice(*text, 0, open));
    return true;
}

bool pg_perf_parse_frame(struct pg_str line, struct pg_perf_frame *frame)
{
    struct pg_str address = pg_str_take_word(&line);
    *frame = (struct pg_perf_frame){.address = address, .name = line, .module = PG_STR("")};
    if (frame->address.len == 0 || frame->address.len > 16)
        return false;
    for (size_t i = 0; i < frame->address.len; i++)
        if (!pg_is_hex(frame->address.ptr[i]))
            return false;
    frame->name = pg_str_trim(line);
    frame->closed = cut_module(&frame->name, &frame->module);
    frame->placed = frame->closed && !pg_str_is(frame->module, "inlined");
    frame->offset = cut_offset(&frame->name);
    cut_offset(&frame->module);
    pg_str_cut_suffix(&frame->module, " (deleted)");
    if (pg_str_is(frame->name, "[unknown]"))
        frame->name.len = 0;
    if (!frame->placed || pg_str_is(frame->module, "[unknown]"))
        frame->module.len = 0;
    return true;
}

bool pg_perf_parse_source(struct pg_str line, struct pg_str *file, uint64_t *number)
{
    line = pg_str_trim(line);
    *file = PG_STR("");
    if (pg_str_cut_suffix(&line, "(inlined)"))
        line = pg_str_trim_right(line);
    size_t colon = pg_str_find_last(line, ':'), bracket = pg_str_find_last(line, '[');
    if (colon != PG_NOT_FOUND && pg_parse_u64(pg_str_from(line, colon + 1), number)) {
        if (!pg_str_starts(line, "??"))
            *file = pg_str_slice(line, 0, colon);
        return true;
    }
    return line.len == 0 || pg_str_ends(line, ":?") ||
           (bracket != PG_NOT_FOUND && pg_str_ends(line, "]") && pg_is_hex(line.ptr[bracket + 1]));
}

static struct pg_str without_modifiers(struct pg_str event)
{
    size_t colon = pg_str_find_last(event, ':');
    if (colon == PG_NOT_FOUND)
        return event;
    for (size_t i = colon + 1; i < event.len; i++)
        if (!strchr("ukhIGHpPSDWebRX", event.ptr[i]))
            return event;
    return pg_str_slice(event, 0, colon);
}

struct pg_str pg_perf_event_name(struct pg_str event)
{
    struct pg_str rest = event, outer = pg_str_take_until(&rest, '/');
    struct pg_str terms = pg_str_take_until(&rest, '/');
    if (pg_str_contains(terms, "event=") || pg_str_contains(terms, "config=")) /* a raw event is known by its terms */
        return pg_str_slice(event, 0, event.len - rest.len);
    struct pg_str first = pg_str_take_until(&terms, ',');
    if (pg_str_find_char(outer, ',') < pg_str_find_char(outer, '=')) /* an event and its terms, without their unit */
        outer.len = pg_str_find_char(outer, ',');
    bool unit = pg_str_is(outer, "cpu") || pg_str_starts(outer, "cpu_") || pg_str_starts(outer, "arm");
    return without_modifiers(unit && first.len > 0 && !pg_str_contains(first, "=") ? first : outer);
}
