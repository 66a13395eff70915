/* The text that Julia's Profile.print writes: a tree or a flat table, whole or in groups by thread and task.
 *
 * This file finds the printout among whatever was pasted with it. From Julia 1.4 or so it has a heading and a
 * footer. Older and grouped output just stops, so there a stray line is known to lie inside only once a row follows. */
#include "read/julia/julia.h"

enum line_kind { BLANK, TREE_HEADING, FLAT_HEADING, OLD_FLAT_HEADING, RULE, GROUP, FOOTER, OTHER };

struct julia {
    struct pg_reading *r;
    struct pg_julia_printout printout;
    struct pg_strings texts;
    bool headed, grouped, ended;
    PG_VEC(size_t) strays; /* lines since the last row */
    size_t broken_row;     /* the first of them, if it starts like a row */
    size_t ignored, first_ignored, second_heading;
    bool buffer_full;
    bool bare_count; /* the last line is only a number, as a row is that was cut before its place */
};

static bool has_words(struct pg_str line, const char *words)
{
    struct pg_str wanted = pg_str_of(words);
    while (wanted.len > 0)
        if (!pg_str_same(pg_str_take_word(&line), pg_str_take_word(&wanted)))
            return false;
    return true;
}

/* "Thread 1 (default)" or "Task 0x00007f7469dfc010", perhaps with the other and a count after it. */
static bool is_group(struct pg_str line)
{
    struct pg_str first = pg_str_take_word(&line), id = pg_str_take_word(&line);
    line = pg_str_trim(line);
    return (pg_str_is(first, "Thread") ? pg_str_all_digits(id) : pg_str_is(first, "Task") && pg_str_starts(id, "0x")) &&
           (line.len == 0 || pg_str_ends(line, ")") || pg_str_contains(line, "Total snapshots:"));
}

static enum line_kind kind_of(struct pg_str line)
{
    line = pg_str_trim(line);
    if (line.len == 0)
        return BLANK;
    if (!pg_is_letter(line.ptr[0]))
        return pg_str_starts(line, "=====") ? RULE : OTHER;
    if (has_words(line, "Overhead ╎ [+additional indent]"))
        return TREE_HEADING;
    if (has_words(line, "Count Overhead File Line Function"))
        return FLAT_HEADING;
    if (has_words(line, "Count File Line Function"))
        return OLD_FLAT_HEADING;
    if (has_words(line, "Total snapshots:"))
        return FOOTER;
    return is_group(line) ? GROUP : OTHER;
}

static bool is_heading(enum line_kind kind)
{
    return kind == TREE_HEADING || kind == FLAT_HEADING || kind == OLD_FLAT_HEADING;
}

static enum pg_match julia_probe(struct pg_str head)
{
    size_t rows = 0, others = 0;
    struct pg_julia_row row;
    for (struct pg_str line; pg_str_take_line(&head, &line);) {
        enum line_kind kind = kind_of(line);
        if (is_heading(kind))
            return PG_MATCH_CERTAIN;
        bool is_row = pg_julia_parse_tree_row(line, &row) && row.file.len > 0;
        rows += is_row;
        others += !is_row && kind == OTHER;
    }
    return rows >= 3 || rows > others ? PG_MATCH_PLAUSIBLE : PG_MATCH_NO;
}

bool pg_julia_malformed(struct pg_reading *r, size_t line, const char *cause)
{
    size_t current = r->in->line;
    r->in->line = line;
    bool skip = pg_reading_malformed(r, "use the file as Julia wrote it, or --lenient", "%s", cause);
    r->in->line = current;
    return skip;
}

static bool is_inside(const struct julia *j)
{
    return j->headed || j->grouped || j->printout.rows.count > 0;
}

static bool refuse_stray(struct julia *j, size_t line)
{
    return pg_julia_malformed(j->r, line,
                              j->printout.flat ? "the line is not a row of counts, file, line and function"
                                               : "the line is not a row such as \"12 file.jl:34; function\"");
}

/* Called at a line that belongs to the printout. */
static bool refuse_strays(struct julia *j)
{
    bool inside = is_inside(j);
    for (size_t i = 0; inside && i < j->strays.count; i++)
        if (!refuse_stray(j, j->strays.items[i]))
            return false;
    size_t broken = inside ? 0 : j->broken_row;
    j->strays.count = j->broken_row = 0;
    return broken == 0 || refuse_stray(j, broken);
}

/* Tells a damaged row at either end of the printout from page text such as "2 comments". */
static bool starts_like_row(const struct julia *j, struct pg_str line)
{
    if (pg_str_contains(line, "╎"))
        return true;
    bool cut_short = j->r->in->unterminated && pg_is_space(line.ptr[0]);
    struct pg_str count = pg_str_take_word(&line), file = pg_str_take_word(&line);
    if (pg_str_cut_prefix(&count, "+"))
        file = pg_str_take_word(&line);
    return pg_str_all_digits(count) &&
           (cut_short || pg_str_starts(file, ".") || pg_str_starts(file, "/") || pg_str_contains(file, ".jl"));
}

static bool note_stray(struct julia *j, struct pg_str line)
{
    if (!is_inside(j))
        j->strays.count = j->broken_row = 0;
    if (j->strays.count == 0 && starts_like_row(j, line))
        j->broken_row = j->r->in->line;
    return PG_PUSH(j->r->scratch, &j->strays, j->r->in->line) || pg_fail_memory(j->r->err);
}

static bool keep_text(struct julia *j, struct pg_str *text)
{
    uint32_t id = pg_strings_intern(j->r->scratch, &j->texts, *text);
    if (id != PG_NONE)
        *text = j->texts.list.items[id];
    return id != PG_NONE;
}

/* Restores the parenthesis that went with a callable object's signature. */
static bool close_name(struct julia *j, struct pg_str *name)
{
    struct pg_str uncut = *name;
    if (!pg_str_starts(*name, "(::") || pg_julia_drop_ellipsis(&uncut))
        return true;
    char *closed = pg_arena_strndup(j->r->scratch, name->ptr, name->len);
    if (!closed)
        return false;
    closed[name->len] = ')';
    *name = (struct pg_str){closed, name->len + 1};
    return true;
}

static bool read_row(struct julia *j, struct pg_str line)
{
    struct pg_julia_printout *p = &j->printout;
    struct pg_julia_row row;
    if (!(p->flat ? pg_julia_parse_flat_row(line, p->has_overhead, &row) : pg_julia_parse_tree_row(line, &row)))
        return note_stray(j, line);
    if (!j->headed && p->rows.count == 0)
        p->has_overhead = row.barred;
    if (!p->flat && row.barred != p->has_overhead)
        return note_stray(j, line);
    row.input_line = j->r->in->line;
    if (!refuse_strays(j))
        return false;
    return (close_name(j, &row.name) && keep_text(j, &row.name) && keep_text(j, &row.file) &&
            PG_PUSH(j->r->scratch, &p->rows, row)) ||
           pg_fail_memory(j->r->err);
}

static void ignore_rows(struct julia *j, size_t first_line, size_t count)
{
    if (j->ignored == 0)
        j->first_ignored = first_line;
    j->ignored += count;
}

static bool refuse_second(struct julia *j, size_t line)
{
    return pg_fail(j->r->err, j->r->in->name, line, "keep each in a file of its own", "a second printout starts here");
}

/* Rows before the first heading or group are quoted from some other printout. */
static void start_afresh(struct julia *j)
{
    if (j->headed || j->grouped)
        return;
    if (j->printout.rows.count > 0)
        ignore_rows(j, j->printout.rows.items[0].input_line, j->printout.rows.count);
    j->printout.rows.count = j->strays.count = j->broken_row = 0;
}

static bool read_heading(struct julia *j, enum line_kind kind)
{
    if (j->headed && !(j->grouped && j->printout.flat && kind == FLAT_HEADING))
        return refuse_second(j, j->r->in->line);
    start_afresh(j);
    j->headed = true;
    j->printout.flat = kind != TREE_HEADING;
    j->printout.has_overhead = kind != OLD_FLAT_HEADING;
    return refuse_strays(j);
}

static bool read_snapshots(struct julia *j, struct pg_str line)
{
    size_t at = pg_str_find(line, "snapshots:");
    if (at == PG_NOT_FOUND)
        return true;
    line = pg_str_from(line, at + strlen("snapshots:"));
    struct pg_str count = pg_str_take_word(&line);
    uint64_t snapshots;
    pg_str_cut_suffix(&count, ".");
    if (!pg_parse_u64(count, &snapshots))
        return pg_julia_malformed(j->r, j->r->in->line, "the number of snapshots is missing");
    j->printout.snapshots += snapshots;
    j->printout.tables++;
    return true;
}

static bool read_after_end(struct julia *j, enum line_kind kind, struct pg_str line)
{
    struct pg_julia_row row;
    if (is_heading(kind) && j->second_heading == 0)
        j->second_heading = j->r->in->line;
    if (j->second_heading > 0 && (kind == FOOTER || kind == GROUP))
        return refuse_second(j, j->second_heading);
    if (pg_julia_parse_tree_row(line, &row) || (j->second_heading > 0 && pg_julia_parse_flat_row(line, true, &row)))
        ignore_rows(j, j->r->in->line, 1);
    return true;
}

static bool read_line(struct julia *j, struct pg_str line)
{
    enum line_kind kind = kind_of(line);
    j->buffer_full |= !is_inside(j) && pg_str_contains(line, "profile data buffer is full");
    if (kind == BLANK || kind == RULE)
        return true;
    j->bare_count = pg_str_all_digits(pg_str_trim(line));
    if (j->ended)
        return read_after_end(j, kind, line);
    if (is_heading(kind))
        return read_heading(j, kind);
    if (kind == GROUP) {
        start_afresh(j);
        j->grouped = true;
        return refuse_strays(j) && read_snapshots(j, line);
    }
    if (kind == FOOTER && is_inside(j)) {
        j->ended = true;
        return refuse_strays(j) && read_snapshots(j, line);
    }
    return read_row(j, line);
}

static bool check_whole(struct julia *j)
{
    struct pg_reading *r = j->r;
    if (j->printout.rows.count == 0 && j->printout.tables == 0)
        return pg_fail(r->err, r->in->name, 0, "check that Julia collected samples, and copy all that it printed",
                       "there is no row of Profile.print");
    if (j->printout.has_overhead && !j->grouped && !j->ended)
        return pg_reading_fail(r, "copy or record it again", "the file is cut off before \"Total snapshots\"");
    if (j->broken_row > 0 && !refuse_stray(j, j->broken_row))
        return false;
    if (!j->ended && (j->strays.count == 0 || j->bare_count) && !pg_reading_warn_if_unended(r))
        return false;
    if (j->printout.has_overhead && !j->headed &&
        !pg_builder_warn(r->out, "the heading is missing, and the first rows may be too; copy all that Julia printed"))
        return false;
    if (j->buffer_full && !pg_builder_warn(r->out, "Julia's sample buffer was full, so the end of the run is missing; "
                                                   "enlarge it with Profile.init(n = 10^8)"))
        return false;
    return j->ignored == 0 || pg_builder_warn(r->out, "left out %zu row%s of another printout, the first at line %zu",
                                              j->ignored, j->ignored == 1 ? "" : "s", j->first_ignored);
}

static bool julia_read(struct pg_reading *r)
{
    struct julia j = {.r = r};
    for (struct pg_str line; pg_reading_line(r, &line);)
        if (!read_line(&j, line))
            return false;
    return check_whole(&j) && pg_julia_join_cuts(r, &j.printout) && pg_julia_add_counts(r, &j.printout);
}

const struct pg_reader pg_reader_julia = {.name = "julia", .probe = julia_probe, .read = julia_read};
