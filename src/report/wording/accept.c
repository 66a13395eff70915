/* The [accept] sections that would let a failed gate pass. */
#include "model/results.h"
#include "report/common/escape.h"
#include "report/common/unicode.h"
#include "report/wording/wording.h"

#include <math.h>

enum { TITLE_BYTES = 32, CALLERS = 2, PATTERN_COLUMNS = 200 };

#define HEADROOM 1.1

static bool is_word_char(char c)
{
    return pg_is_letter(c) || pg_is_digit(c) || c == '_';
}

/* What would end the value or a frame, or could not be shown as it is. */
static bool is_awkward(struct pg_str text)
{
    struct pg_char c = pg_first_char(text);
    return !c.valid || pg_char_is_hidden(c.code) || c.code == ';' || c.code == '"' || c.code == '*' ||
           pg_str_starts(text, "##");
}

/* An open bracket would swallow the semicolon that ends the frame. */
static bool has_open_bracket(struct pg_str text)
{
    size_t depth = 0;
    for (size_t i = 0; i < text.len; i++)
        depth += (size_t)(text.ptr[i] == '[') - (size_t)(text.ptr[i] == ']' && depth > 0);
    return depth > 0;
}

static void put_star(struct pg_output *out)
{
    if (out->buffer.count == 0 || out->buffer.items[out->buffer.count - 1] != '*')
        pg_putc(out, '*');
}

static void put_literal(struct pg_output *out, struct pg_str text)
{
    bool brackets = has_open_bracket(text);
    for (size_t at = 0; at < text.len;) {
        struct pg_str rest = pg_str_from(text, at);
        size_t length = pg_first_char(rest).length;
        bool at_edge = at == 0 || length == rest.len;
        if (is_awkward(rest) || (at_edge && rest.ptr[0] == ' ') || (brackets && rest.ptr[0] == '['))
            put_star(out);
        else
            pg_put(out, pg_str_slice(rest, 0, length));
        at += length;
    }
}

static void put_frame(struct pg_output *out, const char *name, size_t columns)
{
    struct pg_str text = pg_str_of(name);
    if (text.len > 0 && text.len <= columns) {
        put_literal(out, text);
        return;
    }
    struct pg_str start = pg_str_slice(text, 0, text.len ? columns / 2 : 0);
    put_literal(out, start); /* half a character is awkward, and so becomes part of the star */
    put_star(out);
    put_literal(out, pg_str_from(text, text.len - (start.len ? start.len - 1 : 0)));
}

static bool has_namesake(const struct pg_alignment *alignment, const struct pg_function *function)
{
    for (const struct pg_function *other = alignment->functions;
         other < alignment->functions + alignment->function_count; other++)
        if (strcmp(other->name, function->name) == 0 && strcmp(other->module, function->module) != 0)
            return true;
    return false;
}

/* As narrow as it must be: the module tells namesakes apart, and callers tie down a path or a name that is all star. */
static const char *pattern_for(const struct pg_wording *w, const struct pg_finding *f)
{
    size_t columns = w->name_columns > 0 && w->name_columns < PATTERN_COLUMNS ? w->name_columns : PATTERN_COLUMNS;
    const char *name = f->function->name;
    bool with_callers = f->one_path || name[strspn(name, "*")] == '\0';
    struct pg_output out;
    pg_output_to_memory(&out, w->arena);
    for (size_t i = f->path.count > CALLERS ? f->path.count - CALLERS - 1 : 0; with_callers && i + 1 < f->path.count;
         i++) {
        put_frame(&out, f->path.items[i], columns);
        pg_putc(&out, ';');
    }
    if (*f->function->module && has_namesake(&pg_result_of(w->result, f)->alignment, f->function)) {
        put_frame(&out, f->function->module, columns);
        pg_putc(&out, ':');
    }
    put_frame(&out, name, columns);
    struct pg_str text;
    if (!pg_output_text(&out, &text))
        return "";
    return strpbrk(text.ptr, " ,#'") ? pg_phrase(w->arena, "\"%s\"", text.ptr) : text.ptr;
}

/* Up to two significant digits. */
static double round_up(double value)
{
    if (!(value > 0))
        return 1;
    double step = pow(10, floor(log10(value)) - 1);
    return ceil(value / step - 1e-9) * step;
}

static const char *absolute_limit(const struct pg_wording *w, const struct pg_metric *metric, double amount)
{
    if (strcmp(metric->unit, "seconds") == 0)
        return pg_phrase(w->arena, "%.15g%s", round_up(amount < 1 ? amount * 1e3 : amount), amount < 1 ? "ms" : "s");
    if (strcmp(metric->unit, "bytes") == 0)
        return pg_phrase(w->arena, "%.15g%s", round_up(amount < 1e6 ? amount / 1e3 : amount / 1e6),
                         amount < 1e6 ? "kB" : "MB");
    if (strcmp(metric->unit, "samples") == 0 || strcmp(metric->unit, "count") == 0)
        return pg_phrase(w->arena, "%.15g %s", round_up(amount), metric->unit);
    return "off"; /* the policy has no word for this unit */
}

/* Accepted growth is taken off the total. Returns how much, once the functions that fail are accepted. */
static double explained_by_functions(const struct pg_result *result, const struct pg_finding *total)
{
    const struct pg_comparison *comparison = pg_comparison_of(result, total);
    double sum = 0;
    for (size_t i = 0; i < result->findings.count; i++) {
        const struct pg_finding *f = &result->findings.items[i];
        if (f->function && f->kind == PG_CHANGE_OVER_LIMIT && f->pin == total->pin &&
            f->benchmark == total->benchmark && strcmp(f->metric->name, total->metric->name) == 0)
            sum += f->amount.delta;
    }
    return sum * (comparison ? comparison->speed : 1);
}

static bool outgrew_accept(const struct pg_finding *f)
{
    return pg_str_starts(pg_str_of(f->rule), "accept");
}

static bool needs_section(const struct pg_result *result, const struct pg_finding *f)
{
    if (f->kind != PG_CHANGE_OVER_LIMIT)
        return false;
    return f->function || outgrew_accept(f) || pg_higher_is_better(f->metric) ||
           f->amount.delta - explained_by_functions(result, f) > 0.8 * f->limit.value * f->amount.base;
}

static bool is_relative(const struct pg_finding *f)
{
    return !f->is_new && f->amount.base > 0;
}

/* Beyond the top of the interval, so that the next runs of the same code pass too. A fraction, if it is_relative. */
static double growth_to_accept(const struct pg_wording *w, const struct pg_finding *f)
{
    const struct pg_delta *d = &f->amount;
    if (pg_higher_is_better(f->metric)) /* limits are on the cost, which is its inverse */
        return HEADROOM * (d->base / fmin(d->head, d->base + d->low) - 1);
    double most = fmax(fmax(d->delta, isfinite(d->high) ? d->high : 0), f->most_growth);
    if (outgrew_accept(f)) /* the new section replaces the old one, so it must cover that too */
        most += fmax(d->head - d->base - d->delta, 0);
    else if (!f->function)
        most -= explained_by_functions(w->result, f);
    return is_relative(f) ? most * HEADROOM / d->base : most * HEADROOM;
}

static const char *limit_for(const struct pg_wording *w, const struct pg_finding *f)
{
    double growth = growth_to_accept(w, f);
    if (!isfinite(growth))
        return "off";
    return is_relative(f) ? pg_phrase(w->arena, "%.15g%%", round_up(growth * 100))
                          : absolute_limit(w, f->metric, growth);
}

/* A section holds for all benchmarks, and of two that match the last wins. So only the widest is written. */
static bool is_outdone(const struct pg_wording *w, const struct pg_finding *f)
{
    const struct pg_findings *all = &w->result->findings;
    for (const struct pg_finding *other = all->items; f->benchmark && other < all->items + all->count; other++) {
        if (other->benchmark == f->benchmark || !other->function != !f->function ||
            strcmp(other->metric->name, f->metric->name) != 0 || is_relative(other) != is_relative(f) ||
            (f->function && (strcmp(other->function->name, f->function->name) != 0 ||
                             strcmp(pattern_for(w, other), pattern_for(w, f)) != 0)) ||
            !needs_section(w->result, other))
            continue;
        double theirs = growth_to_accept(w, other), ours = growth_to_accept(w, f);
        if (theirs > ours || (theirs == ours && other < f))
            return true;
    }
    return false;
}

/* "accept parse-header" for parse::header(int), numbered if that is taken. */
static const char *title_for(const struct pg_wording *w, const char *name, struct pg_strings *taken)
{
    char word[TITLE_BYTES + 1];
    size_t length = 0;
    for (const char *c = name; *c && length < TITLE_BYTES && (*c != '(' || length == 0 || c[-1] == '.'); c++) {
        if (is_word_char(*c))
            word[length++] = *c;
        else if (length > 0 && word[length - 1] != '-')
            word[length++] = '-';
    }
    word[length - (length > 0 && word[length - 1] == '-')] = '\0';
    const char *stem = pg_phrase(w->arena, "accept %s", *word ? word : "function"), *title = stem;
    for (size_t n = taken->list.count + 1; !w->arena->failed && pg_strings_find(taken, pg_str_of(title)) != PG_NONE;
         n++)
        title = pg_phrase(w->arena, "%s-%zu", stem, n);
    pg_strings_intern(w->arena, taken, pg_str_of(title));
    return title;
}

static void put_section(const struct pg_wording *w, const struct pg_finding *f, struct pg_strings *taken,
                        struct pg_output *out)
{
    pg_printf(out, "%s[%s]\n", out->buffer.count > 0 ? "\n" : "",
              title_for(w, f->function ? f->function->name : "total", taken));
    if (f->function)
        pg_printf(out, "match = %s\n", pattern_for(w, f));
    else
        pg_puts(out, "total = yes\n");
    if (pg_result_of(w->result, f)->judged_count > 1 || strcmp(f->metric->name, PG_PEAK_RSS) == 0)
        pg_printf(out, "metric = %s\n", pg_plain_within(w->arena, f->metric->name, PATTERN_COLUMNS));
    pg_printf(out, "up_to = %s\nreason = say why this is worth it\n", limit_for(w, f));
}

const char *pg_accept_block(const struct pg_wording *w, size_t limit)
{
    const struct pg_result *result = w->result;
    if (result->task != PG_TASK_GATE)
        return NULL;
    struct pg_strings taken = {0};
    for (size_t i = 0; i < result->policy->accepts.count; i++)
        pg_strings_intern(w->arena, &taken, pg_str_of(result->policy->accepts.items[i].title));
    struct pg_output out;
    pg_output_to_memory(&out, w->arena);
    for (size_t i = 0; i < result->findings.count; i++) {
        const struct pg_finding *f = &result->findings.items[i];
        if (i == limit && limit > 0) {
            pg_printf(&out, "\n; %zu more did not fit; add these, and run the gate again\n",
                      result->findings.count - i);
            break;
        }
        if (needs_section(result, f) && !is_outdone(w, f))
            put_section(w, f, &taken, &out);
    }
    struct pg_str text;
    return pg_output_text(&out, &text) && text.len > 0 ? text.ptr : NULL;
}
