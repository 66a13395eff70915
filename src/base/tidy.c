#include "base/tidy.h"

#define ESCAPE '\x1B'
#define NO_BREAK_SPACE "\xC2\xA0"

struct pg_tidy {
    bool bare_cr, stamped, fenced, wrapped;
    bool outside;   /* of a fenced block */
    bool line_held; /* the last call kept back an incomplete line */
};

/* Returns the new length. */
static size_t use_plain_blanks(char *text, size_t length)
{
    const char *first = memchr(text, NO_BREAK_SPACE[0], length);
    size_t kept = first ? (size_t)(first - text) : length;
    for (size_t at = kept; at < length; at++) {
        text[kept++] = text[at];
        if (pg_str_starts((struct pg_str){text + at, length - at}, NO_BREAK_SPACE)) {
            text[kept - 1] = ' ';
            at++;
        }
    }
    return kept;
}

/* A hyperlink or window title: ESC ] TEXT, then BEL or ESC and a backslash. */
static size_t command_length(struct pg_str s)
{
    size_t at = 2;
    while (at < s.len && s.ptr[at] != '\a' && s.ptr[at] != ESCAPE && s.ptr[at] != '\n')
        at++;
    struct pg_str end = pg_str_from(s, at);
    return pg_str_starts(end, "\a") ? at + 1 : pg_str_starts(end, "\x1B\\") ? at + 2 : 0;
}

/* The length of the control sequence that `s` starts with, or 0. */
static size_t control_length(struct pg_str s)
{
    if (pg_str_starts(s, "\x1B(B"))
        return 3;
    if (pg_str_starts(s, "\x1B]"))
        return command_length(s);
    if (!pg_str_starts(s, "\x1B["))
        return 0;
    size_t at = 2;
    while (at < s.len && s.ptr[at] >= '0' && s.ptr[at] <= '?')
        at++;
    return at < s.len && pg_is_letter(s.ptr[at]) ? at + 1 : 0;
}

static size_t remove_controls(char *line, size_t length)
{
    if (!memchr(line, ESCAPE, length))
        return length;
    size_t kept = 0;
    for (size_t at = 0; at < length;) {
        size_t skipped = line[at] == ESCAPE ? control_length((struct pg_str){line + at, length - at}) : 0;
        if (skipped == 0)
            line[kept++] = line[at++];
        at += skipped;
    }
    return kept;
}

bool pg_tidy_goes_by_line(const struct pg_tidy *tidy)
{
    return !(tidy->bare_cr || tidy->stamped || tidy->fenced || tidy->wrapped);
}

bool pg_tidy_may_change(struct pg_str text)
{
    return memchr(text.ptr, ESCAPE, text.len) || memchr(text.ptr, NO_BREAK_SPACE[0], text.len);
}

size_t pg_tidy_line(char *line, size_t length)
{
    return remove_controls(line, use_plain_blanks(line, length));
}

/* Removes a prefix that looks like `shape`, in which 9 stands for any digit. */
static bool cut_shape(struct pg_str *s, const char *shape)
{
    size_t length = strlen(shape);
    if (s->len < length)
        return false;
    for (size_t i = 0; i < length; i++)
        if (shape[i] == '9' ? !pg_is_digit(s->ptr[i]) : shape[i] != s->ptr[i])
            return false;
    *s = pg_str_from(*s, length);
    return true;
}

static bool cut_time(struct pg_str *line)
{
    struct pg_str s = *line;
    pg_str_cut_prefix(&s, "\xEF\xBB\xBF");
    bool bracketed = pg_str_cut_prefix(&s, "[");
    bool dated = cut_shape(&s, "9999-99-99T") || cut_shape(&s, "9999-99-99 ") || cut_shape(&s, "9999/99/99 ");
    if (!cut_shape(&s, "99:99:99"))
        return false;
    if (cut_shape(&s, ".9") || cut_shape(&s, ",9"))
        while (cut_shape(&s, "9"))
            continue;
    if (!cut_shape(&s, "Z") && !cut_shape(&s, "+99:99") && !cut_shape(&s, "-99:99") && !cut_shape(&s, "+9999"))
        cut_shape(&s, "-9999");
    if (bracketed && !pg_str_cut_prefix(&s, "]"))
        return false;
    if (!pg_str_cut_prefix(&s, " ") && pg_str_trim(s).len > 0)
        return false;
    if (!dated && !bracketed) /* Jenkins puts two blanks */
        pg_str_cut_prefix(&s, " ");
    else if (!cut_shape(&s, "99O ") && !cut_shape(&s, "99E ") && !cut_shape(&s, "99O+")) /* GitLab's stream tag */
        cut_shape(&s, "99E+");
    *line = s;
    return true;
}

static bool cut_stamp(struct pg_str *line)
{
    if (cut_time(line))
        return true;
    struct pg_str rest = *line; /* `gh run view --log` writes job, step and line, with tabs between */
    pg_str_take_until(&rest, '\t');
    pg_str_take_until(&rest, '\t');
    if (!cut_time(&rest))
        return false;
    *line = rest;
    return true;
}

static bool is_fence(struct pg_str line)
{
    line = pg_str_trim(line);
    if (!pg_str_starts(line, "```") && !pg_str_starts(line, "~~~"))
        return false;
    while (line.len > 0 && (line.ptr[0] == '`' || line.ptr[0] == '~'))
        line = pg_str_from(line, 1);
    line = pg_str_trim(line);
    for (size_t i = 0; i < line.len; i++) /* what is left is the name of a language */
        if (!pg_is_letter(line.ptr[i]) && line.ptr[i] != '-' && line.ptr[i] != '+')
            return false;
    return true;
}

static bool unwrap_row(struct pg_str *line)
{
    struct pg_str s = pg_str_trim_right(*line);
    if (!pg_str_starts(s, "|") || !(pg_str_cut_suffix(&s, " | |") || pg_str_cut_suffix(&s, " |")))
        return false;
    pg_str_cut_prefix(&s, "|");
    pg_str_cut_prefix(&s, " ");
    *line = s;
    return true;
}

/* `head` is free of control sequences. Rows of several cells are a real table, which is left alone. */
static void survey(struct pg_tidy *tidy, struct pg_str head)
{
    size_t lines = 0, stamped = 0, wrapped = 0, tabular = 0;
    bool opened = false;
    while (head.len > 0) {
        struct pg_str line = pg_str_trim_right(pg_str_take_until(&head, tidy->bare_cr ? '\r' : '\n'));
        if (line.len == 0)
            continue;
        stamped += cut_stamp(&line);
        if (is_fence(line)) {
            opened = true;
            continue;
        }
        tidy->fenced |= opened;
        lines++;
        if (unwrap_row(&line))
            ++*(pg_str_contains(line, " | ") ? &tabular : &wrapped);
    }
    tidy->stamped = stamped * 2 > lines;
    tidy->wrapped = wrapped > tabular;
    tidy->outside = tidy->fenced;
}

struct pg_tidy *pg_tidy_new(struct pg_arena *arena, struct pg_str head)
{
    struct pg_tidy *tidy = PG_NEW(arena, struct pg_tidy, 1);
    char *plain = pg_arena_resize(arena, NULL, head.len, 1);
    if (!tidy || !plain)
        return NULL;
    memcpy(plain, head.ptr, head.len);
    tidy->bare_cr = pg_str_find_char(head, '\n') == PG_NOT_FOUND && pg_str_find_char(head, '\r') != PG_NOT_FOUND;
    survey(tidy, (struct pg_str){plain, pg_tidy_line(plain, head.len)});
    pg_arena_free(arena, plain);
    return tidy;
}

static struct pg_str tidy_line(struct pg_tidy *tidy, char *text, size_t length)
{
    struct pg_str line = {text, remove_controls(text, length)};
    if (tidy->stamped)
        cut_stamp(&line);
    if (tidy->fenced && is_fence(line)) {
        tidy->outside = !tidy->outside;
        line.len = 0;
    }
    if (tidy->outside)
        line.len = 0;
    if (tidy->wrapped)
        unwrap_row(&line);
    return line;
}

/* As pg_tidy_apply. The first `held` bytes have no line end. */
static size_t tidy_lines(struct pg_tidy *tidy, char *text, size_t *length, size_t held, bool last)
{
    size_t done = 0, at = 0;
    while (at < *length) {
        size_t from = at > held ? at : held;
        const char *newline = memchr(text + from, '\n', *length - from);
        if (!newline && !last)
            break;
        size_t end = newline ? (size_t)(newline - text) : *length;
        struct pg_str line = tidy_line(tidy, text + at, end - at);
        memmove(text + done, line.ptr, line.len);
        done += line.len;
        if (newline)
            text[done++] = '\n';
        at = end + (newline != NULL);
    }
    if (done < at)
        memmove(text + done, text + at, *length - at);
    *length -= at - done;
    tidy->line_held = done < *length;
    return done;
}

size_t pg_tidy_apply(struct pg_tidy *tidy, char *text, size_t *length, size_t fresh, bool last)
{
    size_t held = *length - fresh;
    for (size_t i = held; tidy->bare_cr && i < *length; i++)
        if (text[i] == '\r')
            text[i] = '\n';
    held -= held > 0; /* the last byte may be half of a no-break space */
    *length = held + use_plain_blanks(text + held, *length - held);
    if (tidy->stamped || tidy->fenced || tidy->wrapped || tidy->line_held || memchr(text, ESCAPE, *length))
        return tidy_lines(tidy, text, length, held, last);
    return *length - (!last && *length > 0 && text[*length - 1] == NO_BREAK_SPACE[0]);
}
