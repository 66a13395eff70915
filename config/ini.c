/* inih's line buffer holds 199 bytes on most builds, and it takes what does not fit for a new line. So it is handed
 * only as much of each line as fits, which is enough to find the key, and the value is taken from the whole line. */
#include "config/ini.h"

#include <ini.h>

struct reading {
    struct pg_input *in;
    const struct pg_ini_handler *handler;
    struct pg_error *err;
    struct pg_str line;
    enum { IDLE, GAVE_KEY, GAVE_HEADER, GAVE_PROBE, FAILED } state;
};

static bool is_blank_or_comment(struct pg_str text)
{
    text = pg_str_trim_left(text);
    return text.len == 0 || text.ptr[0] == ';' || text.ptr[0] == '#';
}

static bool check_header(struct pg_str line, struct pg_error *err)
{
    size_t close = pg_str_find_char(line, ']');
    if (close == PG_NOT_FOUND || pg_str_find(line, " ;") < close || pg_str_find(line, "\t;") < close)
        return pg_fail(err, NULL, 0, "end it with ]", "the section header \"%.*s\" is not closed", PG_QUOTE(line));
    if (close - 1 > PG_INI_MAX_SECTION)
        return pg_fail(err, NULL, 0, "choose a short name, and put the function's name in `match`",
                       "the section name is longer than %d bytes", PG_INI_MAX_SECTION);
    struct pg_str after = pg_str_trim(pg_str_from(line, close + 1));
    return is_blank_or_comment(after) || pg_fail(err, NULL, 0, "give each key a line of its own",
                                                 "\"%.*s\" follows the section header", PG_QUOTE(after));
}

static bool check_line(struct pg_str line, struct pg_error *err)
{
    if (pg_str_find_char(line, '\0') != PG_NOT_FOUND)
        return pg_fail(err, NULL, 0, "check that the file is a policy", "the line is not text");
    if (line.len > PG_INI_MAX_LINE)
        return pg_fail(err, NULL, 0, "shorten it; in a pattern, * stands for any part of a name",
                       "the line is longer than %d bytes", PG_INI_MAX_LINE);
    return !pg_str_starts(line, "[") || check_header(line, err);
}

static bool fail_syntax(const struct reading *r)
{
    return pg_fail(r->err, NULL, 0, "write KEY = VALUE on one line, [SECTION], or a comment that starts with ;",
                   "cannot make sense of \"%.*s\"", PG_QUOTE(r->line));
}

/* Finds the next line that says something, or leaves r->line empty at the end. */
static bool advance(struct reading *r)
{
    if (r->state != IDLE) /* inih refused the last line, or the handler would have been called */
        return fail_syntax(r);
    while (pg_input_line(r->in, &r->line, r->err)) {
        pg_str_cut_prefix(&r->line, "\xEF\xBB\xBF"); /* left inside by joining two files */
        r->line = pg_str_trim(r->line);
        if (!check_line(r->line, r->err))
            return false;
        if (!is_blank_or_comment(r->line))
            return true;
    }
    r->line = PG_STR("");
    return !r->in->failed;
}

static char *give(char *buffer, int size, struct pg_str text)
{
    size_t room = (size_t)size - 3; /* a line that fills the buffer counts as too long */
    size_t length = text.len < room ? text.len : room;
    memcpy(buffer, text.ptr, length);
    memcpy(buffer + length, "\n", 2);
    return buffer;
}

static char *next_line(char *buffer, int size, void *stream)
{
    struct reading *r = stream;
    if (r->state == GAVE_HEADER) { /* inih reports a section only along with a key */
        r->state = GAVE_PROBE;
        return give(buffer, size, PG_STR("probe="));
    }
    if (r->state == FAILED || !advance(r)) {
        r->state = FAILED;
        return NULL;
    }
    if (r->line.len == 0)
        return NULL;
    r->state = r->line.ptr[0] == '[' ? GAVE_HEADER : GAVE_KEY;
    return give(buffer, size, r->line);
}

static bool report_key(const struct reading *r, struct pg_str key)
{
    size_t separator = key.len;
    while (separator < r->line.len && pg_is_space(r->line.ptr[separator]))
        separator++;
    if (key.len == 0 || separator >= r->line.len)
        return fail_syntax(r);
    if (pg_str_starts(pg_str_from(r->line, separator), "::"))
        return pg_fail(r->err, NULL, 0, "a function's name goes in a value, as in match = std::sort",
                       "\"%.*s\" does not start with a key", PG_QUOTE(r->line));
    return r->handler->key(r->handler->state, key, pg_str_from(r->line, separator + 1), r->in->line, r->err);
}

static int take_pair(void *user, const char *section, const char *name, const char *value)
{
    (void)value;
    struct reading *r = user;
    bool ok = r->state == GAVE_PROBE ? r->handler->section(r->handler->state, pg_str_of(section), r->in->line, r->err)
                                     : report_key(r, pg_str_of(name));
    r->state = ok ? IDLE : FAILED;
    return ok;
}

bool pg_ini_read(struct pg_input *in, const struct pg_ini_handler *handler, struct pg_error *err)
{
    if (!pg_input_tidy_text(in, err))
        return false;
    struct reading r = {in, handler, err, PG_STR(""), IDLE};
    int status = ini_parse_stream(next_line, &r, take_pair, &r);
    if (status == 0 && r.state == IDLE)
        return true;
    if (r.state != FAILED)
        (void)(status < 0 ? pg_fail_memory(err) : fail_syntax(&r));
    pg_error_locate(err, in->name, in->line);
    return false;
}
