#include "lines/extent.h"

enum { TAB_COLUMNS = 8 };

static bool has_word(struct pg_str text, struct pg_str word)
{
    while (word.len > 0 && text.len > 0)
        if (pg_str_same(pg_str_take_identifier(&text), word))
            return true;
    return false;
}

static struct pg_str first_word(struct pg_str text)
{
    return pg_str_take_identifier(&text);
}

/* The last word outside brackets that is not among `but`. */
static struct pg_str last_word(struct pg_str text, struct pg_str but)
{
    struct pg_str last = PG_STR("");
    for (size_t depth = 0; text.len > 0;) {
        if (pg_is_identifier_char(text.ptr[0])) {
            struct pg_str word = pg_str_take_identifier(&text);
            last = depth == 0 && !pg_is_digit(word.ptr[0]) && !has_word(but, word) ? word : last;
            continue;
        }
        depth += strchr("(<[{", text.ptr[0]) != NULL;
        depth -= depth > 0 && strchr(")>]}", text.ptr[0]);
        text = pg_str_from(text, 1);
    }
    return last;
}

struct pg_str pg_short_name(const char *name)
{
    return last_word(pg_str_of(name), PG_STR("const cold part isra constprop lto_priv llvm"));
}

/* `#` starts a comment unless a word follows it, as in C's directives; `*` goes on with one if a blank follows. */
bool pg_is_code(const struct pg_source_file *file, uint32_t line)
{
    struct pg_str text = pg_str_trim_left(pg_source_line(file, line));
    if (pg_str_starts(text, "/*")) {
        size_t end = pg_str_find(text, "*/");
        return end != PG_NOT_FOUND && end + 2 < text.len;
    }
    if (pg_str_starts(text, "#") || pg_str_starts(text, "*"))
        return text.len > 1 && !strchr(" \t/#!", text.ptr[1]);
    return text.len > 0 && !pg_str_starts(text, "//");
}

size_t pg_indent_of(struct pg_str line)
{
    size_t columns = 0;
    for (size_t i = 0; i < line.len && pg_is_space(line.ptr[i]); i++)
        columns = line.ptr[i] == '\t' ? (columns / TAB_COLUMNS + 1) * TAB_COLUMNS : columns + 1;
    return columns;
}

static bool is_macro(struct pg_str text)
{
    text = pg_str_trim_left(text);
    return pg_str_starts(text, "#") && pg_str_is(first_word(text), "define");
}

/* Whether the line's indentation tells where it belongs. Directives and labels stand anywhere, and a line that starts
 * with `{`, `)` or `where` goes on with a header. */
static bool is_placed(const struct pg_source_file *file, uint32_t line)
{
    struct pg_str text = pg_str_trim_left(pg_source_line(file, line)), rest = text,
                  word = pg_str_take_identifier(&rest);
    if (!pg_is_code(file, line) || strchr("{)", text.ptr[0]) || pg_str_is(text, "where"))
        return false;
    if (text.ptr[0] == '#')
        return is_macro(text) && pg_str_ends(text, "\\");
    return !(word.ptr == text.ptr && pg_str_is(rest, ":"));
}

/* The header of the block that holds `line`, or 0. */
static uint32_t header_of(const struct pg_source_file *file, uint32_t line)
{
    struct pg_str text = pg_source_line(file, line), start = pg_str_trim_left(text);
    size_t indent = pg_indent_of(text);
    if (start.len > 0 && strchr("{})", start.ptr[0]))
        indent++;
    while (indent > 0 && --line > 0)
        if (is_placed(file, line) && pg_indent_of(pg_source_line(file, line)) < indent)
            return line;
    return 0;
}

static struct pg_extent block_at(const struct pg_source_file *file, uint32_t header)
{
    struct pg_extent block = {file, header, header};
    size_t indent = pg_indent_of(pg_source_line(file, header));
    for (uint32_t line = header + 1; line <= file->lines.count; line++) {
        struct pg_str text = pg_source_line(file, line), start = pg_str_trim_left(text);
        if (!is_placed(file, line))
            continue;
        bool ends = pg_indent_of(text) <= indent;
        if (!ends || (pg_indent_of(text) == indent && (start.ptr[0] == '}' || pg_str_is(start, "end"))))
            block.last = line;
        if (ends)
            break;
    }
    return block;
}

/* What stands before the first `=` that assigns, or nothing. */
static struct pg_str assigned_part(struct pg_str text)
{
    size_t equals = pg_str_find_char(text, '=');
    bool assigns = equals != PG_NOT_FOUND && equals > 0 && !strchr("<>!", text.ptr[equals - 1]) &&
                   !pg_str_starts(pg_str_from(text, equals), "==") && equals < pg_str_find_char(text, '(');
    return pg_str_slice(text, 0, assigns ? equals : 0);
}

/* A function's header has parameters, is no statement, and has a body: after it, or within the line. */
static bool is_function(const struct pg_source_file *file, uint32_t line)
{
    struct pg_str text = pg_str_trim_left(pg_source_line(file, line)), word = first_word(text);
    if (pg_str_is(word, "def"))
        return true;
    if (!is_placed(file, line) || strchr("}#.", text.ptr[0]) || !pg_str_contains(text, "(") ||
        pg_str_is(text, "const (") || pg_str_is(text, "var (") ||
        has_word(PG_STR("if else elif for foreach while do switch case match try catch except with return class"),
                 word))
        return false;
    if (assigned_part(text).len > 0 && !pg_str_contains(text, "=>") && !has_word(text, PG_STR("function")) &&
        !has_word(text, PG_STR("func")))
        return false;
    return pg_str_ends(text, "}") || (!pg_str_ends(text, ";") && block_at(file, line).last > line);
}

struct pg_extent pg_extent_around(const struct pg_source_file *file, uint32_t line, struct pg_str name)
{
    uint32_t named = 0, innermost = 0, outermost = line;
    for (uint32_t at = line; at > 0; at = header_of(file, at)) {
        outermost = at;
        if (!is_function(file, at))
            continue;
        innermost = innermost ? innermost : at;
        named = has_word(pg_source_line(file, at), name) ? at : named;
    }
    return block_at(file, named ? named : innermost ? innermost : outermost);
}

/* The word before the parameters. Attributes, macros and Go's receivers have brackets too, but come earlier; what
 * follows the parameters starts with punctuation or a keyword. */
static struct pg_str function_name(struct pg_str header)
{
    static const char others[] = "__attribute__ noexcept throw requires decltype func";
    struct pg_str name = last_word(assigned_part(header), PG_STR(""));
    size_t from = 0, depth = 0;
    for (size_t i = 0, end = name.len > 0 ? 0 : header.len; i < end; i++) {
        char c = header.ptr[i];
        bool is_scope =
            c == ':' && (pg_str_starts(pg_str_from(header, i), "::") || (i > 0 && header.ptr[i - 1] == ':'));
        if (depth == 0 && name.len > 0 && strchr("{:=-/#", c) && !is_scope)
            break;
        if (c == '(' && depth++ == 0) {
            struct pg_str word = last_word(pg_str_slice(header, from, i), PG_STR(""));
            name = word.len > 0 && !has_word(pg_str_of(others), word) ? word : name;
        } else if (c == ')' && depth > 0 && --depth == 0) {
            from = i + 1;
        }
    }
    return name.len > 0 ? name : last_word(header, PG_STR(""));
}

struct pg_extent pg_extent_named(const struct pg_source_file *file, struct pg_str name)
{
    for (uint32_t line = 1; name.len > 0 && line <= file->lines.count; line++) {
        struct pg_str text = pg_source_line(file, line);
        if (!memmem(text.ptr, text.len, name.ptr, name.len) || !pg_str_same(function_name(text), name) ||
            !is_function(file, line))
            continue;
        uint32_t outer = header_of(file, line);
        while (outer > 0 && !is_function(file, outer))
            outer = header_of(file, outer);
        if (outer == 0)
            return block_at(file, line);
    }
    return (struct pg_extent){0};
}

/* A type may come before the name, after a colon, or as in Go straight after it. */
static struct pg_str value_name(struct pg_str text)
{
    if (is_macro(text)) {
        pg_str_take_identifier(&text);
        return pg_str_take_identifier(&text);
    }
    struct pg_str part = assigned_part(text);
    size_t brace = pg_str_find_last(part, '{'), colon = pg_str_find(part, ": ");
    part.len = colon == PG_NOT_FOUND ? part.len : colon;
    return last_word(brace < part.len ? pg_str_from(part, brace + 1) : part,
                     PG_STR("int int32 int64 uint uint32 uint64 float32 float64 string bool byte"));
}

enum pg_definition pg_definition_around(const struct pg_source_file *file, uint32_t line, struct pg_str *name)
{
    enum pg_definition found = PG_DEFINES_NOTHING;
    for (uint32_t at = line; at > 0; at = header_of(file, at)) {
        struct pg_str text = pg_source_line(file, at);
        if (is_macro(text)) {
            *name = value_name(text);
            return PG_DEFINES_VALUE;
        }
        if (is_function(file, at)) {
            *name = function_name(text);
            found = PG_DEFINES_FUNCTION;
        } else if (found == PG_DEFINES_NOTHING && value_name(text).len > 0) {
            *name = value_name(text);
            found = PG_DEFINES_VALUE;
        }
    }
    return found;
}

bool pg_extent_uses(struct pg_extent extent, struct pg_str word)
{
    for (uint32_t line = extent.first; line <= extent.last; line++) {
        struct pg_str text = pg_source_line(extent.file, line);
        if (memmem(text.ptr, text.len, word.ptr, word.len) && has_word(text, word) && pg_is_code(extent.file, line))
            return true;
    }
    return false;
}
