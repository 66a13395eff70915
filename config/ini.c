/* inih splits the lines. The reader that feeds it counts them, and refuses what inih would cut or drop in silence. */
#include "config/ini.h"

#include <ini.h>

struct reading {
    struct pg_input *in;
    const struct pg_ini_handler *handler;
    struct pg_error *err;
    struct pg_str line;
    bool key_due; /* inih has a line that can only be a key, and has not reported one */
    bool failed;
};

static bool is_blank_or_comment(struct pg_str text)
{
    text = pg_str_trim_left(text);
    return text.len == 0 || text.ptr[0] == ';' || text.ptr[0] == '#';
}

static bool fail_syntax(const struct reading *r)
{
    return pg_fail(r->err, NULL, 0, "write KEY = VALUE on one line, [SECTION], or a comment that starts with ;",
                   "cannot make sense of \"%.*s\"", PG_QUOTE(r->line));
}

/* inih reports a section only along with a key, and ignores what follows the header. */
static bool report_header(const struct reading *r)
{
    struct pg_str line = r->line;
    size_t close = pg_str_find_char(line, ']');
    if (close == PG_NOT_FOUND || pg_str_find(line, " ;") < close || pg_str_find(line, "\t;") < close)
        return pg_fail(r->err, NULL, 0, "end it with ]", "the section header \"%.*s\" is not closed", PG_QUOTE(line));
    if (close - 1 > PG_INI_MAX_SECTION)
        return pg_fail(r->err, NULL, 0, "choose a short name, and put the function's name in `match`",
                       "the section name is longer than %d bytes", PG_INI_MAX_SECTION);
    struct pg_str after = pg_str_trim(pg_str_from(line, close + 1));
    if (!is_blank_or_comment(after))
        return pg_fail(r->err, NULL, 0, "give each key a line of its own", "\"%.*s\" follows the section header",
                       PG_QUOTE(after));
    return r->handler->section(r->handler->state, pg_str_slice(line, 1, close), r->in->line, r->err);
}

static bool check_line(struct reading *r, size_t longest)
{
    if (pg_str_find_char(r->line, '\0') != PG_NOT_FOUND)
        return pg_fail(r->err, NULL, 0, "check that the file is a policy", "the line is not text");
    if (r->line.len > longest)
        return pg_fail(r->err, NULL, 0, "shorten it; in a pattern, * stands for any part of a name",
                       "the line is longer than %zu bytes", longest);
    if (pg_str_starts(r->line, "["))
        return report_header(r);
    r->key_due = !is_blank_or_comment(r->line);
    return true;
}

/* As fgets, but without the indentation, which inih takes for the rest of the value above. */
static char *next_line(char *buffer, int size, void *stream)
{
    struct reading *r = stream;
    if (r->key_due && !r->failed)
        r->failed = !fail_syntax(r);
    if (r->failed || !pg_input_line(r->in, &r->line, r->err))
        return NULL;
    pg_str_cut_prefix(&r->line, "\xEF\xBB\xBF"); /* left inside by joining two files */
    r->line = pg_str_trim(r->line);
    r->failed = !check_line(r, (size_t)size - sizeof "\r\n");
    if (r->failed)
        return NULL;
    memcpy(mempcpy(buffer, r->line.ptr, r->line.len), "\n", sizeof "\n");
    return buffer;
}

static bool report_key(const struct reading *r, struct pg_str key, struct pg_str value)
{
    if (key.len == 0)
        return fail_syntax(r);
    if (pg_str_find(r->line, "::") == key.len)
        return pg_fail(r->err, NULL, 0, "a function's name goes in a value, as in match = std::sort",
                       "\"%.*s\" does not start with a key", PG_QUOTE(r->line));
    return r->handler->key(r->handler->state, key, value, r->in->line, r->err);
}

static int take_pair(void *user, const char *section, const char *name, const char *value)
{
    (void)section;
    struct reading *r = user;
    r->key_due = false;
    r->failed = !report_key(r, pg_str_of(name), pg_str_of(value));
    return !r->failed;
}

bool pg_ini_read(struct pg_input *in, const struct pg_ini_handler *handler, struct pg_error *err)
{
    if (!pg_input_tidy_text(in, err))
        return false;
    ini_max_line = PG_INI_MAX_LINE + (int)sizeof "\r\n";
    ini_allow_inline_comments = false; /* it would find one inside quotes, too */
    struct reading r = {.in = in, .handler = handler, .err = err, .line = PG_STR("")};
    int status = ini_parse_stream(next_line, &r, take_pair, &r);
    if (status == 0 && !r.failed && !in->failed)
        return true;
    if (!r.failed && !in->failed)
        (void)(status < 0 ? pg_fail_memory(err) : fail_syntax(&r));
    pg_error_locate(err, in->name, in->line);
    return false;
}
