/* Folded stacks: `root;caller;leaf COUNT` on each line, as FlameGraph's stackcollapse scripts, py-spy,
 * async-profiler and Austin write them. */
#include "read/folded/stacks.h"

enum { BATCH = 32 }; /* lines */

struct folded {
    struct pg_reading *r;
    struct pg_folded_stacks stacks;
    uint32_t metric;
    size_t records, doubled, first_line;
    double sum;
};

struct line {
    enum { SKIPPED, MALFORMED, RECORD } kind;
    double count;
};

static bool is_skipped(struct pg_str line)
{
    return line.len == 0 || (line.ptr[0] == '#' && (line.len == 1 || line.ptr[1] == ' ' || line.ptr[1] == '#'));
}

/* Splits a trimmed line. The stack may be empty. */
static bool split_line(struct pg_str line, struct pg_str *stack, double *count)
{
    bool counted = pg_parse_double(pg_str_take_last_word(&line), count);
    *stack = pg_str_trim_right(line);
    return counted;
}

static enum pg_match folded_probe(struct pg_str head)
{
    size_t records = 0, stacks = 0, others = 0;
    bool whole = head.len < PG_HEAD_BYTES;
    struct pg_str all = head, line, stack;
    for (double count; pg_str_take_line(&head, &line) && (whole || head.len > 0);) {
        line = pg_str_trim(line);
        if (is_skipped(line))
            continue;
        bool record = split_line(line, &stack, &count) && stack.len > 0;
        records += record;
        stacks += pg_str_find_char(line, ';') != PG_NOT_FOUND;
        others += !record;
    }
    if (!whole && records + others == 0) /* one enormous stack */
        return pg_str_contains(all, ";") && all.ptr[0] != '{' && !memchr(all.ptr, '\0', all.len) ? PG_MATCH_FALLBACK
                                                                                                 : PG_MATCH_NO;
    return records > others || (records == others && records > 0 && stacks > 0) ? PG_MATCH_FALLBACK : PG_MATCH_NO;
}

/* The output of difffolded.pl has two counts on each line, and would otherwise pass for frames that end in one. */
static bool ends_in_count(struct pg_str stack)
{
    double count;
    return stack.len > 0 && pg_is_digit(stack.ptr[stack.len - 1]) &&
           pg_parse_double(pg_str_take_last_word(&stack), &count) && stack.len > 0;
}

/* Several words of nothing but letters and punctuation. */
static bool is_prose(const char *text)
{
    size_t length = 0;
    while (pg_is_letter(text[length]) || pg_is_digit(text[length]) || (text[length] && strchr(" ,.:'-#", text[length])))
        length++;
    return pg_is_letter(text[0]) && text[length] == '\0' && strchr(text, ' ');
}

/* "Profile of build 1234" reads as a stack of one frame. It is known for a title by standing first, calling nothing,
 * and being the only prose among the names of a file that has real stacks. */
static bool check_title(struct pg_reading *r, size_t line)
{
    const struct pg_builder *b = r->out;
    bool nested = false;
    if (b->symbols.count == 0 || b->symbols.items[0].module[0] || !is_prose(b->symbols.items[0].name))
        return true;
    for (size_t n = 2; n < b->tree.nodes.count; n++) {
        struct pg_node node = b->tree.nodes.items[n];
        nested |= node.parent != PG_ROOT;
        if (node.parent == 1 || is_prose(b->symbols.items[node.symbol].name))
            return true;
    }
    return !nested ||
           pg_fail(r->err, r->in->name, line, "if it is, start it with \"# \"; if it is a stack, move it down",
                   "\"%.80s\" and its number look like a title, not like samples", b->symbols.items[0].name);
}

static bool is_sum(struct pg_str stack, double count, double sum)
{
    pg_str_cut_suffix(&stack, ":");
    return count == sum && pg_str_is_nocase(stack, "total");
}

static struct line parse_line(struct folded *f, struct pg_str text, struct pg_str *stack)
{
    struct line line = {SKIPPED, 0};
    pg_quota_spend(f->r->scratch, PG_WORK_ITEM);
    if (is_skipped(text))
        return line;
    if (!split_line(text, stack, &line.count))
        return (struct line){MALFORMED, 0};
    line.kind = is_sum(*stack, line.count, f->sum) ? SKIPPED : RECORD;
    f->sum += line.kind == RECORD ? line.count : 0;
    return line;
}

static bool lacks_count(struct pg_reading *r, struct pg_str text)
{
    const char *remedy = r->in->unterminated ? "the file looks cut off; copy or record it again"
                                             : "end the line with a space and a number, or use --lenient";
    return pg_reading_malformed(r, remedy, "\"%.*s\" has no count", PG_QUOTE(text));
}

static bool add_record(struct folded *f, const struct pg_folded_stack *stack, double count)
{
    f->first_line = f->first_line ? f->first_line : f->r->in->line;
    f->doubled += f->doubled == f->records && ends_in_count(stack->text);
    f->records++;
    return pg_folded_add(&f->stacks, stack, f->metric, count);
}

static bool read_batch(struct folded *f, const struct pg_str *texts, const size_t *shared, size_t count)
{
    struct line lines[BATCH];
    struct pg_folded_stack stacks[BATCH], *next = stacks;
    size_t records = 0;
    bool was_plain = false;
    for (size_t i = 0; i < count; i++) {
        lines[i] = parse_line(f, pg_str_trim(texts[i]), &stacks[records].text);
        bool plain = lines[i].kind == RECORD && stacks[records].text.ptr == texts[i].ptr;
        stacks[records].shared = plain && was_plain ? shared[i] : PG_NOT_FOUND;
        was_plain = plain;
        records += lines[i].kind == RECORD;
    }
    bool ok = pg_folded_prepare(&f->stacks, stacks, records);
    for (size_t i = 0; ok && i < count; i++) {
        f->r->in->line += i > 0;
        if (lines[i].kind == MALFORMED)
            ok = lacks_count(f->r, pg_str_trim(texts[i]));
        else if (lines[i].kind == RECORD)
            ok = add_record(f, next++, lines[i].count);
    }
    return ok;
}

static bool folded_read(struct pg_reading *r)
{
    struct folded f = {r, .stacks.r = r, .metric = pg_builder_metric(r->out, PG_METRIC_SAMPLES(0))};
    struct pg_str lines[BATCH];
    size_t shared[BATCH];
    for (size_t count; (count = pg_input_like_lines(r->in, lines, shared, BATCH, r->err)) > 0;)
        if (!read_batch(&f, lines, shared, count))
            return false;
    if (f.doubled > 1 && f.doubled == f.records)
        return pg_fail(r->err, r->in->name, 0, "give profgate the two profiles themselves, not their difference",
                       "every line has two counts, as in the output of difffolded.pl");
    return f.metric != PG_NONE && check_title(r, f.first_line) && pg_reading_warn_if_unended(r);
}

const struct pg_reader pg_reader_folded = {.name = "folded", .probe = folded_probe, .read = folded_read};
