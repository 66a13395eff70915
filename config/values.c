#include "config/values.h"

#include "base/bounds.h"
#include "base/instant.h"

static bool starts_comment(struct pg_str text, size_t at, enum pg_comments comments)
{
    char c = text.ptr[at];
    if (comments == PG_COMMENTS_NONE || (c != ';' && c != '#'))
        return false;
    if (comments == PG_COMMENTS_ANYWHERE)
        return true;
    if (at > 0 && !pg_is_space(text.ptr[at - 1]))
        return false;
    return c == ';' || comments == PG_COMMENTS_SHELL ||
           (comments == PG_COMMENTS_NAMES && (at + 1 == text.len || pg_is_space(text.ptr[at + 1])));
}

/* Where a shell command's comment starts, or its length. PG_NOT_FOUND if a quotation is left open. */
static size_t command_end(struct pg_str text)
{
    char quote = 0;
    for (size_t at = 0; at < text.len; at++) {
        char c = text.ptr[at];
        if (c == '\\' && quote != '\'')
            at++;
        else if (c == quote)
            quote = 0;
        else if (!quote && (c == '"' || c == '\''))
            quote = c;
        else if (!quote && starts_comment(text, at, PG_COMMENTS_SHELL))
            return at;
    }
    return quote ? PG_NOT_FOUND : text.len;
}

/* The length, with its marks, of the quotation that `text` starts with, or 0. */
static size_t quotation_length(struct pg_str text)
{
    if (!pg_str_starts(text, "\"") && !pg_str_starts(text, "'"))
        return 0;
    size_t close = pg_str_find_char(pg_str_from(text, 1), text.ptr[0]);
    return close == PG_NOT_FOUND ? 0 : close + 2;
}

struct pg_str pg_value_unquote(struct pg_str text)
{
    text = pg_str_trim(text);
    return text.len > 0 && quotation_length(text) == text.len ? pg_str_slice(text, 1, text.len - 1) : text;
}

bool pg_value_split(struct pg_str rest, enum pg_comments comments, struct pg_value *value, struct pg_error *err)
{
    struct pg_str start = pg_str_trim_left(rest);
    size_t quoted = quotation_length(start), end = rest.len - start.len + quoted;
    if (quoted == 0 && pg_str_starts(start, "\""))
        return pg_fail(err, NULL, 0, "end it with \"", "the quotation is not closed");
    if (comments == PG_COMMENTS_SHELL && (end = command_end(rest)) == PG_NOT_FOUND)
        return pg_fail(err, NULL, 0, "close it on the same line", "the quotation is not closed");
    while (end < rest.len && !starts_comment(rest, end, comments))
        end++;
    struct pg_str text = pg_str_trim_right(pg_str_slice(rest, 0, end));
    value->comment = pg_str_from(rest, text.len);
    value->quoted = quoted > 0 && quoted == pg_str_trim(text).len;
    value->text = pg_str_trim(pg_value_unquote(text));
    return value->text.len > 0 || pg_fail(err, NULL, 0, "give one, or leave the key out", "the value is missing");
}

bool pg_value_is_off(struct pg_str text)
{
    return pg_str_is_nocase(text, "off");
}

static size_t number_length(struct pg_str text)
{
    size_t at = 0;
    for (; at < text.len; at++) {
        char c = text.ptr[at];
        bool exponent = (c == 'e' || c == 'E') && at > 0 && at + 1 < text.len && !pg_is_letter(text.ptr[at + 1]);
        if (!pg_is_digit(c) && c != '.' && c != ',' && c != '+' && c != '-' && !exponent)
            break;
    }
    return at;
}

/* Takes the number off the front of `text`, and leaves its unit. */
static bool take_number(struct pg_str *text, const char *remedy, double *number, struct pg_error *err)
{
    char digits[64];
    size_t length = number_length(*text);
    struct pg_str copy = {digits, length < sizeof digits ? length : 0};
    memcpy(digits, text->ptr, copy.len);
    size_t comma = pg_str_find_char(copy, ',');
    if (comma != PG_NOT_FOUND)
        digits[comma] = '.';
    if (!pg_parse_double(copy, number) || *number > PG_MAX_VALUE)
        return pg_fail(err, NULL, 0, remedy, "\"%.*s\" is not a number", PG_QUOTE(*text));
    if (digits[0] == '-')
        return pg_fail(err, NULL, 0, remedy, "\"%.*s\" is negative", PG_QUOTE(*text));
    if (comma != PG_NOT_FOUND && comma + 4 == length && *number >= 1)
        return pg_fail(err, NULL, 0, "leave the comma out, or write a point",
                       "the comma in \"%.*s\" could mark thousands or decimals", PG_QUOTE(*text));
    *text = pg_str_from(*text, length);
    if (!pg_str_cut_prefix(text, "\xC2\xA0")) /* the no-break spaces that some locales put before a unit */
        pg_str_cut_prefix(text, "\xE2\x80\xAF");
    *text = pg_str_trim(*text);
    return true;
}

bool pg_value_percent(struct pg_str text, double *fraction, struct pg_error *err)
{
    const char *remedy = "write a percentage such as 5%";
    struct pg_str unit = text;
    double number;
    if (!take_number(&unit, remedy, &number, err))
        return false;
    *fraction = number / 100;
    if (pg_str_is(unit, "%") || (unit.len == 0 && number == 0))
        return true;
    if (unit.len > 0)
        return pg_fail(err, NULL, 0, remedy, "\"%.*s\" is not a percentage", PG_QUOTE(text));
    if (number < 1)
        return pg_fail(err, NULL, 0, NULL, "\"%.*s\" needs a percent sign; write %g%% (or %g%%, if you mean so little)",
                       PG_QUOTE(text), number * 100, number);
    return pg_fail(err, NULL, 0, NULL, "\"%.*s\" needs a percent sign; write %g%%", PG_QUOTE(text), number);
}

bool pg_value_chance(struct pg_str text, double *chance, struct pg_error *err)
{
    const char *remedy = "write the chance of a false alarm, such as 0.01 or 1%, or off";
    struct pg_str unit = text;
    if (!take_number(&unit, remedy, chance, err))
        return false;
    if (pg_str_cut_prefix(&unit, "%"))
        *chance /= 100;
    /* More than a half is a level of confidence, written where its complement belongs. */
    return (unit.len == 0 && *chance > 0 && *chance <= 0.5) ||
           pg_fail(err, NULL, 0, remedy, "\"%.*s\" is not a number above 0 and up to 0.5", PG_QUOTE(text));
}

static const struct unit {
    const char *spelling, *base;
    double times, over; /* apart, so that 200ms is exactly 0.2 */
} units[] = {
    {"", NULL, 1, 1},
    {"ns", "seconds", 1, 1e9},
    {"us", "seconds", 1, 1e6},
    {"\xC2\xB5s", "seconds", 1, 1e6},
    {"\xCE\xBCs", "seconds", 1, 1e6},
    {"ms", "seconds", 1, 1e3},
    {"s", "seconds", 1, 1},
    {"sec", "seconds", 1, 1},
    {"second", "seconds", 1, 1},
    {"seconds", "seconds", 1, 1},
    {"min", "seconds", 60, 1},
    {"h", "seconds", 3600, 1},
    {"B", "bytes", 1, 1},
    {"bytes", "bytes", 1, 1},
    {"kB", "bytes", 1e3, 1},
    {"MB", "bytes", 1e6, 1},
    {"GB", "bytes", 1e9, 1},
    {"TB", "bytes", 1e12, 1},
    {"KiB", "bytes", 0x1p10, 1},
    {"MiB", "bytes", 0x1p20, 1},
    {"GiB", "bytes", 0x1p30, 1},
    {"TiB", "bytes", 0x1p40, 1},
    {"samples", "samples", 1, 1},
    {"calls", "count", 1, 1},
    {"count", "count", 1, 1},
};

bool pg_value_budget(struct pg_str text, struct pg_budget *budget, struct pg_error *err)
{
    const char *remedy = "write an amount such as 200ms, 1.5s, 3MiB, 500 samples or 1000 calls";
    struct pg_str unit = text;
    double number;
    if (!take_number(&unit, remedy, &number, err))
        return false;
    for (size_t i = 0; i < PG_COUNT(units); i++) {
        if (pg_str_is_nocase(unit, units[i].spelling)) {
            *budget = (struct pg_budget){true, number * units[i].times / units[i].over, units[i].base};
            return true;
        }
    }
    if (pg_str_is(unit, "%"))
        return pg_fail(err, NULL, 0, "write an amount such as 200ms; a percentage goes in max_increase",
                       "\"%.*s\" is not an absolute amount", PG_QUOTE(text));
    return pg_fail(err, NULL, 0, remedy, "\"%.*s\" is not a known unit", PG_QUOTE(unit));
}

bool pg_value_either(struct pg_str text, const char *no, const char *yes, bool *out, struct pg_error *err)
{
    *out = pg_str_is_nocase(text, yes);
    return *out || pg_str_is_nocase(text, no) ||
           pg_fail(err, NULL, 0, NULL, "\"%.*s\" is not a choice; write %s or %s", PG_QUOTE(text), no, yes);
}

bool pg_value_yes_or_no(struct pg_str text, bool *yes, struct pg_error *err)
{
    return pg_value_either(text, "false", "true", yes, err) || pg_value_either(text, "off", "on", yes, err) ||
           pg_value_either(text, "0", "1", yes, err) || pg_value_either(text, "no", "yes", yes, err);
}

bool pg_value_date(struct pg_arena *arena, struct pg_str text, const char **date, struct pg_error *err)
{
    pg_instant day;
    if (!pg_instant_parse_date(text, &day))
        return pg_fail(err, NULL, 0, "write year, month and day, as in 2027-01-31", "\"%.*s\" is not a date",
                       PG_QUOTE(text));
    *date = pg_arena_strndup(arena, pg_instant_show(day).text, strlen("2027-01-31"));
    return *date || pg_fail_memory(err);
}

/* Other metrics are spelled as the profile spells them, such as cachegrind's Ir. */
static const char *metric_name(struct pg_arena *arena, struct pg_str name)
{
    static const char *const common[] = {"time", "samples", "alloc_bytes", "calls"};
    for (size_t i = 0; i < PG_COUNT(common); i++)
        if (pg_str_is_nocase(name, common[i]))
            return common[i];
    return pg_arena_strndup(arena, name.ptr, name.len);
}

bool pg_value_metrics(struct pg_arena *arena, struct pg_str text, struct pg_texts *metrics, struct pg_error *err)
{
    for (struct pg_str rest = text; rest.len > 0;) {
        struct pg_str word = pg_value_unquote(pg_str_take_until(&rest, ','));
        if (word.len == 0)
            return pg_fail(err, NULL, 0, "put one comma between names", "\"%.*s\" has an empty name", PG_QUOTE(text));
        const char *name = metric_name(arena, word);
        if (!name || !PG_PUSH(arena, metrics, name))
            return pg_fail_memory(err);
        for (size_t i = 0; i + 1 < metrics->count; i++)
            if (strcmp(metrics->items[i], name) == 0)
                return pg_fail(err, NULL, 0, "name each metric once", "\"%s\" is there twice", name);
    }
    return true;
}

static bool has_any(struct pg_str text, const char *characters)
{
    for (; *characters; characters++)
        if (pg_str_find_char(text, *characters) != PG_NOT_FOUND)
            return true;
    return false;
}

/* The comment's text, if it starts with a semicolon and could be frames: single words, with more semicolons between. */
static struct pg_str frames_in_comment(struct pg_value value)
{
    struct pg_str comment = pg_str_trim(value.comment);
    if (value.quoted || !pg_str_cut_prefix(&comment, ";"))
        return PG_STR("");
    for (struct pg_str rest = comment; rest.len > 0;)
        if (has_any(pg_str_trim(pg_str_take_until(&rest, ';')), " \t"))
            return PG_STR("");
    return comment;
}

static bool comment_hides_frames(struct pg_value value)
{
    struct pg_str comment = pg_str_trim(value.comment);
    bool glued = !value.quoted && comment.len > 1 && comment.ptr[0] == ';' && !pg_is_space(comment.ptr[1]) &&
                 comment.ptr[1] != ';';
    return glued || (frames_in_comment(value).len > 0 && pg_str_starts(value.comment, " ;"));
}

/* The length of the first frame. A semicolon in square brackets is part of a name, as in Rust's [u8; 32]. */
static size_t frame_length(struct pg_str pattern)
{
    size_t at = 0;
    for (size_t depth = 0; at < pattern.len && (depth > 0 || pattern.ptr[at] != ';'); at++)
        depth += (size_t)(pattern.ptr[at] == '[') - (size_t)(pattern.ptr[at] == ']' && depth > 0);
    return at;
}

static bool add_pattern(struct pg_arena *arena, struct pg_str pattern, struct pg_texts *patterns, struct pg_error *err)
{
    char *copy = PG_NEW(arena, char, pattern.len + 1);
    if (!copy || !PG_PUSH(arena, patterns, copy))
        return pg_fail_memory(err);
    for (struct pg_str rest = pattern;; *copy++ = ';') {
        size_t length = frame_length(rest);
        struct pg_str frame = pg_str_trim(pg_str_slice(rest, 0, length));
        if (frame.len == 0)
            return pg_fail(err, NULL, 0, "put one ; between names, and ** for any number of frames",
                           "\"%.*s\" has an empty name", PG_QUOTE(pattern));
        memcpy(copy, frame.ptr, frame.len);
        copy += frame.len;
        if (length == rest.len)
            return true;
        rest = pg_str_from(rest, length + 1);
    }
}

bool pg_value_patterns(struct pg_arena *arena, struct pg_value value, struct pg_texts *patterns, struct pg_error *err)
{
    if (comment_hides_frames(value))
        return pg_fail(
            err, NULL, 0, "join frames with no blank, as in main;parse, or put the comment on a line of its own",
            "a ; after a blank starts a comment, which would cut the pattern to \"%.*s\"", PG_QUOTE(value.text));
    /* With no bracket in sight, a comma is not part of a signature. */
    if (value.quoted || has_any(value.text, "()<>[]{}"))
        return add_pattern(arena, value.text, patterns, err);
    for (struct pg_str rest = value.text; rest.len > 0;)
        if (!add_pattern(arena, pg_value_unquote(pg_str_take_until(&rest, ',')), patterns, err))
            return false;
    return true;
}

bool pg_value_rename(struct pg_arena *arena, struct pg_str text, struct pg_rename *rename, struct pg_error *err)
{
    const char *arrow = pg_str_contains(text, " -> ") ? " -> " : "->"; /* a name may hold operator-> */
    size_t skipped = quotation_length(text), at = pg_str_find(pg_str_from(text, skipped), arrow);
    if (at == PG_NOT_FOUND)
        return pg_fail(err, NULL, 0, "write old_name -> new_name", "\"%.*s\" has no arrow", PG_QUOTE(text));
    struct pg_str after = pg_str_trim(pg_str_from(text, skipped + at + strlen(arrow)));
    struct pg_str from = pg_value_unquote(pg_str_slice(text, 0, skipped + at)), to = pg_value_unquote(after);
    if (from.len == 0 || to.len == 0 || (to.len == after.len && pg_str_contains(to, arrow)))
        return pg_fail(err, NULL, 0, "write old_name -> new_name, with quotes round a name that holds an arrow",
                       "\"%.*s\" is not two names with one arrow between them", PG_QUOTE(text));
    rename->from = pg_arena_strndup(arena, from.ptr, from.len);
    rename->to = pg_arena_strndup(arena, to.ptr, to.len);
    return (rename->from && rename->to) || pg_fail_memory(err);
}
