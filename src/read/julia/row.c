/* The syntax of one row:
 *
 *   older tree   INDENT [+N ]COUNT FILE:LINE; FUNCTION
 *   newer tree   [OVERHEAD]╎INDENT [+N ]COUNT FILE:LINE; FUNCTION     from 1.12 with two blanks for "; "
 *   flat table   COUNT [OVERHEAD] FILE LINE FUNCTION */
#include "read/julia/julia.h"

#define BAR "╎"
enum { BAR_SPACING = 5, MOST_DIGITS = 12 };

/* Removes a number from the start. It is small enough for sums never to overflow. */
static bool take_number(struct pg_str *s, uint64_t *value)
{
    size_t length = 0;
    while (length < s->len && pg_is_digit(s->ptr[length]))
        length++;
    if (length > MOST_DIGITS || !pg_parse_u64(pg_str_slice(*s, 0, length), value))
        return false;
    *s = pg_str_from(*s, length);
    return true;
}

static bool take_count(struct pg_str *s, uint64_t *value)
{
    if (!take_number(s, value) || s->len == 0 || !pg_is_space(s->ptr[0]))
        return false;
    *s = pg_str_trim_left(*s);
    return true;
}

/* Where the arguments or type parameters start, or a parenthesis around the name closes. */
static size_t name_length(struct pg_str text)
{
    bool quoted = false, enclosed = pg_str_starts(text, "(");
    size_t open = 0;
    for (size_t at = 0; at < text.len; at++) {
        char c = text.ptr[at];
        quoted ^= c == '"';
        if (quoted)
            continue;
        open += c == '(';
        if (enclosed ? (c == '{' && open == 1) || (c == ')' && --open == 0) : at > 0 && (c == '(' || c == '{'))
            return at;
    }
    return text.len;
}

/* `f(x::Int)` gives `f`, and `(Vector{T})(n)` gives `Vector`. A callable object `(::F{T})(x)` gives `(::F`, which
 * is closed again when the row is kept. */
static struct pg_str name_of(struct pg_str text)
{
    text = pg_str_trim(text);
    if (pg_str_starts(text, "0x")) { /* combine=false */
        pg_str_take_word(&text);
        text = pg_str_trim_left(text);
    }
    if (pg_str_starts(text, "[unknown f"))
        return PG_STR("");
    size_t length = name_length(text);
    bool enclosed = length < text.len && pg_str_starts(text, "(") && !pg_str_starts(text, "(::");
    return pg_str_slice(text, enclosed, length);
}

static bool is_unknown(struct pg_str text)
{
    pg_str_cut_prefix(&text, "[");
    pg_str_cut_prefix(&text, "any ");
    return pg_str_starts(text, "unknown stackf") || pg_str_starts(text, "unknown func") || pg_str_starts(text, "@0x");
}

/* Files hold colons too, so the one that counts is known by the line number and separator after it. */
static bool split_frame(struct pg_str text, struct pg_julia_row *row)
{
    for (size_t at = 0; at < text.len; at++) {
        struct pg_str rest = pg_str_from(text, at + 1);
        uint64_t line = 0;
        if (text.ptr[at] != ':' || !(pg_str_cut_prefix(&rest, "?") || take_number(&rest, &line)))
            continue;
        bool semicolon = pg_str_cut_prefix(&rest, ";");
        if ((semicolon || row->barred) && (rest.len == 0 || pg_is_space(rest.ptr[0]))) {
            row->file = pg_str_slice(text, 0, at);
            row->line = line;
            row->name = name_of(rest);
            return true;
        }
    }
    return row->barred && pg_julia_drop_ellipsis(&text); /* the display ended before the function */
}

static void take_indent(struct pg_str *line, struct pg_julia_row *row)
{
    for (;; row->indent++) {
        if (row->barred && pg_str_cut_prefix(line, BAR))
            row->squeezed |= (row->indent + 1) % BAR_SPACING != 0;
        else if (!pg_str_cut_prefix(line, " "))
            break;
    }
    row->depth = row->indent;
}

bool pg_julia_parse_tree_row(struct pg_str line, struct pg_julia_row *row)
{
    *row = (struct pg_julia_row){.name = PG_STR(""), .file = PG_STR("")};
    struct pg_str rest = pg_str_trim(line);
    uint64_t overhead = 0, extra;
    take_number(&rest, &overhead);
    row->barred = pg_str_cut_prefix(&rest, BAR);
    if (row->barred)
        row->overhead = overhead;
    else
        rest = pg_str_trim_right(line);
    take_indent(&rest, row);
    size_t before = rest.len;
    if (pg_str_cut_prefix(&rest, "+")) {
        if (!take_count(&rest, &extra))
            return false;
        row->depth += before - rest.len + extra;
    }
    if (!take_count(&rest, &row->count) || row->overhead > row->count)
        return false;
    row->adrift = pg_str_is(rest, "unknown stackframe");
    return is_unknown(rest) || split_frame(rest, row);
}

/* Whether `word` is a line number. One of five digits touches a file that fills its column. */
static bool ends_file(struct pg_str word, size_t *digits, uint64_t *line)
{
    *line = 0;
    *digits = word.len;
    if (pg_str_is(word, "?") || pg_str_is(word, "-1"))
        return true;
    struct pg_str file = word;
    while (file.len > 0 && pg_is_digit(file.ptr[file.len - 1]))
        file.len--;
    *digits -= file.len;
    return (file.len == 0 || *digits >= 5) && pg_parse_u64(pg_str_from(word, file.len), line);
}

bool pg_julia_parse_flat_row(struct pg_str line, bool has_overhead, struct pg_julia_row *row)
{
    *row = (struct pg_julia_row){.name = PG_STR(""), .file = PG_STR("")};
    line = pg_str_trim(line);
    if (!take_count(&line, &row->count) || (has_overhead && !take_count(&line, &row->overhead)) ||
        row->overhead > row->count)
        return false;
    if (is_unknown(line))
        return true;
    /* Columns drift, and a folder can be named "try 2 again": the first number wins unless one follows ".jl". */
    bool found = false;
    for (struct pg_str rest = line, word; (word = pg_str_take_word(&rest)).len > 0;) {
        size_t digits;
        uint64_t number;
        if (!ends_file(word, &digits, &number))
            continue;
        struct pg_str file = pg_str_trim(pg_str_slice(line, 0, (size_t)(word.ptr - line.ptr) + word.len - digits));
        bool certain = pg_str_ends(file, ".jl");
        if (certain || !found) {
            row->file = pg_str_is(file, "[unknown file]") ? PG_STR("") : file;
            row->line = number;
            row->name = name_of(rest);
            found = true;
        }
        if (certain)
            break;
    }
    return found;
}
