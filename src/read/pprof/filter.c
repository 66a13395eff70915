/* The expressions are RE2's, and come from the file. They go to regcomp only if they keep to the part of the syntax
 * that costs it little: it copies whatever is counted or repeated, and so can be made to take exponential time. */
#include "read/pprof/filter.h"

#include "base/output.h"

#include <errno.h>

enum { LONGEST_EXPRESSION = 4096, DEEPEST_GROUP = 16, MOST_REPEATS = 64, LONGEST_NAME = 1024 };

static bool put_escape(struct pg_output *out, char c, bool in_class)
{
    const char *members = c == 'd' ? "0-9" : c == 'w' ? "[:alnum:]_" : c == 's' ? "[:space:]" : NULL;
    if (members)
        pg_printf(out, in_class ? "%s" : "[%s]", members);
    else if (pg_is_letter(c) || pg_is_digit(c) || c == '\0' || (in_class && strchr("]^-", c)))
        return false;
    else
        pg_printf(out, !in_class && strchr(".[]()*+?{}|^$\\", c) ? "\\%c" : "%c", c);
    return true;
}

/* Rewrites `text` as a POSIX expression for a whole name. False if it goes beyond the safe part. */
static bool translate(struct pg_str text, struct pg_output *out)
{
    size_t depth = 0, repeats = 0;
    bool in_class = false;
    char previous = '(';
    pg_puts(out, "^(");
    while (text.len > 0) {
        char c = text.ptr[0];
        text = pg_str_from(text, 1);
        if (c == '\\') {
            if (text.len == 0 || !put_escape(out, text.ptr[0], in_class))
                return false;
            text = pg_str_from(text, 1);
        } else if (c == '\0' || (in_class && (c == '[' || (c == ']' && strchr("[^", previous))))) {
            return false;
        } else if (in_class || c == '[') {
            in_class = c != ']';
            pg_putc(out, c);
        } else if (c == '^' || c == '$') {
            continue; /* the whole name must match anyway */
        } else {
            bool repeat = c == '*' || c == '+' || c == '?';
            if (c == '{' || (c == '(' && ++depth > DEEPEST_GROUP) || (c == ')' && depth-- == 0) ||
                (repeat && (++repeats > MOST_REPEATS || strchr(c == '?' ? "(|*+?" : "(|*+?)", previous))))
                return false;
            if (c == '(')
                pg_str_cut_prefix(&text, "?:");
            pg_putc(out, c);
        }
        previous = c;
    }
    pg_puts(out, ")$");
    return true;
}

static bool compile(struct pg_reading *r, struct pg_str text, regex_t *regex, bool *compiled)
{
    struct pg_output out;
    struct pg_str posix;
    pg_output_to_memory(&out, r->scratch);
    if (text.len == 0 || text.len > LONGEST_EXPRESSION || !translate(text, &out))
        return true;
    int status = pg_output_text(&out, &posix) ? regcomp(regex, posix.ptr, REG_EXTENDED | REG_NOSUB) : REG_ESPACE;
    *compiled = status == 0;
    return status != REG_ESPACE || pg_fail_memory(r->err);
}

bool pg_pprof_filter_init(struct pg_pprof_filter *filter, struct pg_reading *r, struct pg_str drop, struct pg_str keep)
{
    *filter = (struct pg_pprof_filter){0};
    if (drop.len == 0)
        return true;
    if (!compile(r, drop, &filter->drop, &filter->drops) || !compile(r, keep, &filter->keep, &filter->keeps))
        return false;
    if (filter->drops && (filter->keeps || keep.len == 0))
        return true;
    struct pg_str refused = filter->drops ? keep : drop;
    pg_pprof_filter_release(filter);
    return pg_builder_warn(r->out,
                           "no frames were dropped, because the profile's expression \"%.*s\" is too intricate; "
                           "use `hide` in [normalize] instead",
                           PG_QUOTE(refused));
}

void pg_pprof_filter_release(struct pg_pprof_filter *filter)
{
    if (filter->drops)
        regfree(&filter->drop);
    if (filter->keeps)
        regfree(&filter->keep);
    filter->drops = filter->keeps = false;
}

/* As pprof does, matches a name without its parameters. */
static struct pg_str without_parameters(struct pg_str name)
{
    pg_str_cut_prefix(&name, ".");
    for (struct pg_str rest = name; rest.len > 0;) {
        if (pg_str_cut_prefix(&rest, "(anonymous namespace)") || pg_str_cut_prefix(&rest, "operator()"))
            continue;
        if (rest.ptr[0] == '(')
            return pg_str_slice(name, 0, name.len - rest.len);
        rest = pg_str_from(rest, 1);
    }
    return name;
}

bool pg_pprof_filter_test(struct pg_pprof_filter *filter, struct pg_reading *r, struct pg_str name, bool *dropped)
{
    *dropped = false;
    if (!filter->drops)
        return true;
    name = without_parameters(name);
    if (name.len > LONGEST_NAME)
        name.len = LONGEST_NAME;
    if (!PG_RESERVE(r->scratch, &filter->name, name.len + 1))
        return pg_fail_memory(r->err);
    memcpy(filter->name.items, name.ptr, name.len);
    filter->name.items[name.len] = '\0';
    errno = 0; /* glibc reports a failure as no match */
    *dropped = regexec(&filter->drop, filter->name.items, 0, NULL, 0) == 0 &&
               !(filter->keeps && regexec(&filter->keep, filter->name.items, 0, NULL, 0) == 0);
    return errno != ENOMEM || pg_fail_memory(r->err);
}
