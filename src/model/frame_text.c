#include "model/frame_text.h"

static void cut_mark(struct pg_str *text)
{
    if (text->len > 4 && text->ptr[text->len - 1] == ']' && pg_str_starts(pg_str_from(*text, text->len - 4), "_["))
        text->len -= 4;
}

static void cut_offset(struct pg_str *text)
{
    size_t end = text->len;
    while (end > 0 && pg_is_hex(text->ptr[end - 1]))
        end--;
    if (end > 3 && end < text->len && pg_str_ends(pg_str_slice(*text, 0, end), "+0x"))
        text->len = end - 3;
}

/* Removes a final ":12", ":12-15" or ":-1", which is no line. */
static bool cut_number(struct pg_str *text, uint64_t *number)
{
    size_t colon = pg_str_find_last(*text, ':');
    if (colon == PG_NOT_FOUND || pg_str_ends(pg_str_slice(*text, 0, colon), ":"))
        return false;
    struct pg_str last = pg_str_from(*text, colon + 1), first = pg_str_take_until(&last, '-');
    if (first.len == 0 && pg_str_is(last, "1"))
        *number = 0;
    else if ((last.len > 0 && !pg_str_all_digits(last)) || !pg_parse_u64(first, number))
        return false;
    text->len = colon;
    return true;
}

bool pg_cut_position(struct pg_str *text, uint64_t *line)
{
    if (!cut_number(text, line))
        return false;
    cut_number(text, line);
    return true;
}

/* "app.py" or "<frozen os>", but not a parameter list or "anonymous namespace". */
static bool is_file_name(struct pg_str text)
{
    size_t dot = pg_str_find_last(text, '.');
    if (pg_str_starts(text, "<") && pg_str_ends(text, ">"))
        return true;
    if (dot == PG_NOT_FOUND || dot == 0 || dot + 1 == text.len || text.len - dot > 6)
        return false;
    for (size_t i = dot + 1; i < text.len; i++)
        if (!pg_is_letter(text.ptr[i]) || text.ptr[dot + 1] < 'a')
            return false;
    return true;
}

static bool split_bracketed(struct pg_str text, struct pg_frame_text *frame)
{
    if (!pg_str_cut_suffix(&text, ")"))
        return false;
    size_t open = text.len;
    for (size_t depth = 1; depth > 0 && open > 0;) {
        open--;
        depth += (size_t)(text.ptr[open] == ')') - (size_t)(text.ptr[open] == '(');
    }
    if (open < 2 || text.ptr[open - 1] != ' ')
        return false;
    struct pg_frame_text found = {pg_str_slice(text, 0, open - 1), pg_str_from(text, open + 1), 0, true};
    if (!pg_cut_position(&found.file, &found.line) && !is_file_name(found.file))
        return false;
    *frame = found;
    return true;
}

static bool split_suffixed(struct pg_str text, struct pg_frame_text *frame)
{
    uint64_t line;
    if (!pg_cut_position(&text, &line))
        return false;
    size_t colon = pg_str_find_last(text, ':');
    if (colon != PG_NOT_FOUND && colon + 1 < text.len && is_file_name(pg_str_slice(text, 0, colon))) {
        *frame = (struct pg_frame_text){pg_str_from(text, colon + 1), pg_str_slice(text, 0, colon), line, true};
        return true;
    }
    struct pg_str file = pg_str_take_last_word(&text);
    text = pg_str_trim_right(text);
    if (text.len == 0 || !(is_file_name(file) || pg_str_starts(file, "node:")))
        return false;
    *frame = (struct pg_frame_text){text, file, line, false};
    return true;
}

/* rbspy's dash tells that a file follows, be it a Rakefile, a path with blanks or `(unknown)`. */
static bool split_dashed(struct pg_str text, struct pg_frame_text *frame)
{
    size_t dash = pg_str_find(text, " - ");
    if (dash == PG_NOT_FOUND || dash == 0)
        return false;
    struct pg_str left = pg_str_slice(text, 0, dash), right = pg_str_from(text, dash + strlen(" - "));
    uint64_t line = 0;
    if (pg_cut_position(&right, &line) || pg_str_is(right, "(unknown)"))
        *frame = (struct pg_frame_text){left, right, line, true};
    else if (pg_cut_position(&left, &line) && is_file_name(left))
        *frame = (struct pg_frame_text){right, left, line, true};
    else
        return false;
    return true;
}

static bool split_pstats(struct pg_str text, struct pg_frame_text *frame)
{
    size_t open = pg_str_cut_suffix(&text, ")") ? pg_str_find_last(text, '(') : PG_NOT_FOUND;
    if (open == PG_NOT_FOUND)
        return false;
    struct pg_frame_text found = {pg_str_from(text, open + 1), pg_str_slice(text, 0, open), 0, false};
    if (!cut_number(&found.file, &found.line) || !is_file_name(found.file))
        return false;
    *frame = found;
    return true;
}

static bool split_trampoline(struct pg_str text, struct pg_frame_text *frame)
{
    struct pg_str file = text;
    if (!pg_str_cut_prefix(&file, "py::"))
        return false;
    text.len = strlen("py::") + pg_str_take_until(&file, ':').len;
    if (file.len == 0 || file.ptr[0] == ':') /* C++ in a namespace py */
        return false;
    *frame = (struct pg_frame_text){text, file, 0, false};
    return true;
}

struct pg_frame_text pg_frame_text_split(struct pg_str text)
{
    text = pg_str_trim(text);
    cut_mark(&text);
    cut_offset(&text);
    struct pg_frame_text frame = {text, PG_STR(""), 0, false};
    if (!split_trampoline(text, &frame) && !split_bracketed(text, &frame) && !split_pstats(text, &frame) &&
        !split_dashed(text, &frame))
        split_suffixed(text, &frame);
    return frame;
}

uint32_t pg_frame_text_symbol(struct pg_builder *b, struct pg_str text)
{
    struct pg_frame_text frame = pg_frame_text_split(text);
    uint32_t symbol = pg_builder_symbol(b, frame.name, frame.file);
    return pg_builder_locate(b, symbol, frame.file, frame.line) ? symbol : PG_NONE;
}
