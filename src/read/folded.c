/* Folded stacks: `root;caller;leaf COUNT` on each line, as FlameGraph's stackcollapse scripts, py-spy,
 * async-profiler and Austin write them.
 *
 * Files of hundreds of megabytes are common, and nearly all of a line repeats an earlier one. So a line first
 * reuses the frames that it shares with the line before (sorted files), then tries the child that each node was
 * last asked for (any order), and only then hashes a name. */
#include "read/frame_text.h"
#include "read/reader.h"

/* A frame of the previous line. */
struct step {
    size_t end; /* offset of the separator after it */
    uint32_t node;
};

struct folded {
    struct pg_reading *r;
    struct pg_frame_cache frames;
    PG_VEC(char) previous;
    PG_VEC(struct step) steps;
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
    if (pg_str_find_char(head, '\0') != PG_NOT_FOUND)
        return PG_MATCH_NO;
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
        return pg_str_find_char(all, ';') != PG_NOT_FOUND && all.ptr[0] != '{' ? PG_MATCH_FALLBACK : PG_MATCH_NO;
    return records > others || (records == others && records > 0 && stacks > 0) ? PG_MATCH_FALLBACK : PG_MATCH_NO;
}

static size_t common_prefix(const char *a, const char *b, size_t length)
{
    enum { BLOCK = 32 };
    size_t at = 0;
    while (at + BLOCK <= length && memcmp(a + at, b + at, BLOCK) == 0)
        at += BLOCK;
    while (at < length && a[at] == b[at])
        at++;
    return at;
}

/* Nothing escapes the separator, so the `;` of a Rust array type `[T; N]` is known by the blank and the `]`
 * after it. A JVM signature such as `([Ljava/lang/String;)V` is known by what follows too. */
static size_t frame_length(struct pg_str rest)
{
    for (size_t at = 0;; at++) {
        const char *separator = memchr(rest.ptr + at, ';', rest.len - at);
        if (!separator)
            return rest.len;
        at = (size_t)(separator - rest.ptr);
        struct pg_str after = pg_str_from(rest, at + 1);
        if (pg_str_starts(after, " ")) {
            if (!pg_str_contains(pg_str_take_until(&after, ';'), "]"))
                return at;
        } else if (!pg_str_starts(after, ")") && !pg_str_starts(after, "::")) {
            return at;
        }
    }
}

/* Whether a frame can end at `at` without a closer look. */
static bool plainly_ends(struct pg_str stack, size_t at)
{
    if (at + 1 >= stack.len)
        return at == stack.len;
    return stack.ptr[at] == ';' && stack.ptr[at + 1] != ' ' && stack.ptr[at + 1] != ')' && stack.ptr[at + 1] != ':';
}

/* Moves from `parent` down the frame that `rest` starts with, and gives that frame's length. */
static uint32_t descend(struct folded *f, uint32_t parent, struct pg_str rest, size_t *length)
{
    struct pg_builder *b = f->r->out;
    uint32_t guess = pg_tree_recent_child(&b->tree, parent);
    if (guess != PG_ROOT) {
        struct pg_str spelling = f->frames.spelling_of.items[b->tree.nodes.items[guess].symbol];
        *length = spelling.len;
        if (plainly_ends(rest, spelling.len) && memcmp(rest.ptr, spelling.ptr, spelling.len) == 0)
            return guess;
    }
    *length = frame_length(rest);
    return pg_builder_child(b, parent, pg_frame_cache_symbol(&f->frames, f->r, pg_str_slice(rest, 0, *length)));
}

static uint32_t find_stack(struct folded *f, struct pg_str stack)
{
    size_t shared =
        common_prefix(f->previous.items, stack.ptr, stack.len < f->previous.count ? stack.len : f->previous.count);
    while (f->steps.count > 0) {
        size_t end = f->steps.items[f->steps.count - 1].end;
        if (end <= shared && plainly_ends(stack, end))
            break;
        f->steps.count--;
    }
    struct step step = f->steps.count > 0 ? f->steps.items[f->steps.count - 1] : (struct step){0, PG_ROOT};
    bool ok = PG_RESERVE(f->r->scratch, &f->previous, stack.len + 1);
    for (size_t at = step.end + (f->steps.count > 0), length; ok && at < stack.len; at = step.end + 1) {
        step.node = descend(f, step.node, pg_str_from(stack, at), &length);
        if (step.node == PG_NONE)
            return PG_NONE;
        step.end = at + length;
        ok = PG_PUSH(f->r->scratch, &f->steps, step);
    }
    if (!ok) {
        (void)pg_fail_memory(f->r->err);
        return PG_NONE;
    }
    memcpy(f->previous.items + shared, stack.ptr + shared, stack.len - shared);
    f->previous.count = stack.len;
    return step.node;
}

/* The output of difffolded.pl has two counts on each line, and would otherwise pass for frames that end in one. */
static bool ends_in_count(struct pg_str stack)
{
    double count;
    return stack.len > 0 && pg_is_digit(stack.ptr[stack.len - 1]) &&
           pg_parse_double(pg_str_take_last_word(&stack), &count) && stack.len > 0;
}

static bool folded_read(struct pg_reading *r)
{
    struct folded f = {.r = r};
    uint32_t metric = pg_builder_metric(r->out, PG_METRIC_SAMPLES(0));
    size_t records = 0, doubled = 0;
    struct pg_str line, stack;
    for (double count; pg_reading_line(r, &line);) {
        line = pg_str_trim(line);
        if (is_skipped(line))
            continue;
        if (!split_line(line, &stack, &count)) {
            const char *remedy = r->in->unterminated ? "the file looks cut off; copy or record it again"
                                                     : "end the line with a space and a number, or use --lenient";
            if (!pg_reading_malformed(r, remedy, "\"%.*s\" has no count", PG_QUOTE(line)))
                return false;
            continue;
        }
        if (!pg_builder_add(r->out, find_stack(&f, stack), metric, count))
            return false;
        records++;
        doubled += ends_in_count(stack);
    }
    if (records > 1 && doubled == records)
        return pg_fail(r->err, r->in->name, 0, "give profgate the two profiles themselves, not their difference",
                       "every line has two counts, as in the output of difffolded.pl");
    return metric != PG_NONE;
}

const struct pg_reader pg_reader_folded = {.name = "folded", .probe = folded_probe, .read = folded_read};
