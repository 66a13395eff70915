/* Folded stacks: `root;caller;leaf COUNT` on each line, as FlameGraph's stackcollapse scripts, py-spy,
 * async-profiler and Austin write them.
 *
 * Files of hundreds of megabytes are common, and nearly all of a line repeats an earlier one. So a line skips the
 * frames that it shares with the line before, which is enough for sorted files; otherwise it skips to the last
 * milestone that any line has passed with the same text. Only the frames after that are looked at. */
#include "model/frame_text.h"
#include "read/common/native_stack.h"

enum { MILE = 128 }; /* bytes between milestones */

/* A frame of the line. */
struct step {
    size_t end;    /* offset of the separator after it */
    uint64_t hash; /* of its text */
    uint32_t node;
};

struct folded {
    struct pg_reading *r;
    struct pg_idmap symbols;    /* by the hash of a frame's text */
    struct pg_idmap milestones; /* by the hash of a line's first miles: the node of the last frame within them */
    PG_VEC(char) previous;
    PG_VEC(struct step) steps; /* frames whose nodes are known, not always from the first */
    PG_VEC(uint32_t) pending;
    PG_VEC(uint64_t) miles;
    struct pg_idmap sites; /* like `symbols`, for frames that give the line that was running */
    PG_VEC(uint32_t) site_stack;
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

static size_t common_prefix(const char *a, const char *b, size_t length)
{
    enum { BLOCK = 256, WORD = 8 };
    size_t at = 0;
    while (at + BLOCK <= length && memcmp(a + at, b + at, BLOCK) == 0)
        at += BLOCK;
    while (at + WORD <= length && memcmp(a + at, b + at, WORD) == 0)
        at += WORD;
    while (at < length && a[at] == b[at])
        at++;
    return at;
}

/* Nothing escapes the separator, so the `;` of a Rust array type `[T; N]` is known by the blank and the `]`
 * after it. A JVM signature such as `([Ljava/lang/String;)V` is known by what follows too. py-spy has a
 * command line in quotes: `process 12:"python -c a;b"`. */
static size_t frame_length(struct pg_str rest)
{
    struct pg_str command = rest;
    if (rest.ptr[0] == 'p' && pg_str_cut_prefix(&command, "process ")) {
        while (command.len > 0 && pg_is_digit(command.ptr[0]))
            command = pg_str_from(command, 1);
        if (pg_str_starts(command, ":\"")) {
            size_t quote = pg_str_find(rest, "\";");
            return quote == PG_NOT_FOUND ? rest.len : quote + 1;
        }
    }
    for (size_t at = 0;; at++) {
        const char *separator = memchr(rest.ptr + at, ';', rest.len - at);
        if (!separator)
            return rest.len;
        at = (size_t)(separator - rest.ptr);
        struct pg_str after = pg_str_from(rest, at + 1);
        if (pg_str_starts(after, " ")) {
            if (!pg_str_contains(pg_str_take_until(&after, ';'), "]"))
                return at;
        } else if (!(pg_str_starts(after, ")") && memchr(rest.ptr, '(', at)) &&
                   !(pg_str_starts(after, "::") && rest.ptr[0] == 'L')) {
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

static void keep_shared_steps(struct folded *f, struct pg_str stack, size_t shared)
{
    while (f->steps.count > 0) {
        size_t end = f->steps.items[f->steps.count - 1].end;
        if (end <= shared && plainly_ends(stack, end))
            break;
        f->steps.count--;
    }
}

/* The last separator that lies, with the byte after it, within the first `miles`; or PG_NOT_FOUND. */
static size_t milestone_end(struct pg_str stack, size_t miles)
{
    size_t end = pg_str_find_last(pg_str_slice(stack, (miles - 1) * MILE, miles * MILE - 1), ';');
    return end != PG_NOT_FOUND && plainly_ends(stack, end + (miles - 1) * MILE) ? end + (miles - 1) * MILE
                                                                                : PG_NOT_FOUND;
}

/* Hashes the miles of the stack, adds a step for the last known milestone after `from`, and gives its number. */
static size_t skip_to_milestone(struct folded *f, struct pg_str stack, size_t from)
{
    uint64_t *miles = f->miles.items;
    miles[0] = 0;
    for (size_t i = 1; i < f->miles.count; i++) {
        miles[i] = pg_hash(stack.ptr + (i - 1) * MILE, MILE, miles[i - 1]);
        if (i + 4 >= f->miles.count)
            pg_idmap_fetch(&f->milestones, miles[i]);
    }
    size_t last = f->miles.count - 1;
    for (; last > from / MILE + 1; last--) {
        uint32_t node = pg_idmap_get(&f->milestones, miles[last]);
        if (node != PG_NONE) {
            f->steps.items[f->steps.count++] = (struct step){milestone_end(stack, last), 0, node};
            break;
        }
    }
    return last;
}

/* Remembers the milestones after number `known`, from the steps that start at `first`. */
static bool set_milestones(struct folded *f, struct pg_str stack, size_t known, size_t first)
{
    for (size_t i = known + 1, s = first; i < f->miles.count; i++) {
        size_t end = milestone_end(stack, i);
        while (end != PG_NOT_FOUND && s < f->steps.count && f->steps.items[s].end < end)
            s++;
        if (s < f->steps.count && f->steps.items[s].end == end &&
            !pg_idmap_put(f->r->scratch, &f->milestones, f->miles.items[i], f->steps.items[s].node))
            return pg_fail_memory(f->r->err);
    }
    return true;
}

static size_t start_of_step(const struct folded *f, size_t step)
{
    return step > 0 ? f->steps.items[step - 1].end + 1 : 0;
}

static uint32_t add_frame(struct folded *f, struct pg_str text, uint64_t hash)
{
    struct pg_builder *b = f->r->out;
    struct pg_frame_text frame = pg_frame_text_split(text);
    uint32_t symbol = pg_builder_symbol(b, frame.name, frame.file);
    if (!pg_builder_locate(b, symbol, frame.file, frame.line))
        return PG_NONE;
    bool has_site = f->r->options->lines && frame.running && frame.line > 0;
    uint32_t site = has_site ? pg_builder_line(b, symbol, frame.line) : PG_NONE;
    if (has_site && site == PG_NONE)
        return PG_NONE;
    if (pg_idmap_put(f->r->scratch, &f->symbols, hash, symbol) &&
        (!has_site || pg_idmap_put(f->r->scratch, &f->sites, hash, site)))
        return symbol;
    (void)pg_fail_memory(f->r->err);
    return PG_NONE;
}

/* Adds the steps that are left, in passes, so that the look-ups of one pass overlap. */
static bool take_steps(struct folded *f, struct pg_str stack)
{
    struct pg_builder *b = f->r->out;
    size_t first = f->steps.count;
    for (size_t at = start_of_step(f, first); at < stack.len;) {
        size_t length = frame_length(pg_str_from(stack, at));
        struct step step = {at + length, pg_hash(stack.ptr + at, length, 0), PG_NONE};
        pg_idmap_fetch(&f->symbols, step.hash);
        if (!PG_PUSH(f->r->scratch, &f->steps, step))
            return pg_fail_memory(f->r->err);
        at = step.end + 1;
    }
    pg_quota_spend(f->r->scratch, (f->steps.count - first) * PG_WORK_STEP);
    if (!PG_RESERVE(f->r->scratch, &f->pending, f->steps.count - first + 1))
        return pg_fail_memory(f->r->err);
    for (size_t s = first; s < f->steps.count; s++) {
        uint32_t symbol = pg_idmap_get(&f->symbols, f->steps.items[s].hash);
        if (symbol == PG_NONE) {
            symbol =
                add_frame(f, pg_str_slice(stack, start_of_step(f, s), f->steps.items[s].end), f->steps.items[s].hash);
            if (symbol == PG_NONE)
                return false;
        }
        f->pending.items[s - first] = symbol;
    }
    uint32_t node = pg_builder_descend(b, first > 0 ? f->steps.items[first - 1].node : PG_ROOT, f->pending.items,
                                       f->steps.count - first);
    for (size_t s = f->steps.count; node != PG_NONE && s-- > first; node = b->tree.nodes.items[node].parent)
        f->steps.items[s].node = node;
    return node != PG_NONE;
}

static uint32_t find_stack(struct folded *f, struct pg_str stack)
{
    enum { FAR = 6 * MILE }; /* with less than this left to read, milestones cost more than they save */
    struct pg_arena *scratch = f->r->scratch;
    if (!PG_RESERVE(scratch, &f->previous, stack.len + 1) || !PG_RESERVE(scratch, &f->steps, f->steps.count + 1) ||
        !PG_RESERVE(scratch, &f->miles, stack.len / MILE + 1)) {
        (void)pg_fail_memory(f->r->err);
        return PG_NONE;
    }
    size_t shared =
        common_prefix(f->previous.items, stack.ptr, stack.len < f->previous.count ? stack.len : f->previous.count);
    keep_shared_steps(f, stack, shared);
    size_t from = start_of_step(f, f->steps.count);
    f->miles.count = from + FAR < stack.len ? stack.len / MILE + 1 : 0;
    size_t known = f->miles.count > 0 ? skip_to_milestone(f, stack, from) : 0, first = f->steps.count;
    if (!take_steps(f, stack) || !set_milestones(f, stack, known, first))
        return PG_NONE;
    memcpy(f->previous.items + shared, stack.ptr + shared, stack.len - shared);
    f->previous.count = stack.len;
    return f->steps.count > 0 ? f->steps.items[f->steps.count - 1].node : PG_ROOT;
}

/* Stacks that differ only in their lines share a node, so the shortcuts above do not serve here. */
static bool add_to_lines(struct folded *f, struct pg_str stack, uint32_t metric, double count)
{
    f->site_stack.count = 0;
    for (size_t at = 0, length; at < stack.len; at += length + 1) {
        length = frame_length(pg_str_from(stack, at));
        if (!PG_PUSH(f->r->scratch, &f->site_stack, pg_idmap_get(&f->sites, pg_hash(stack.ptr + at, length, 0))))
            return pg_fail_memory(f->r->err);
    }
    pg_reverse_symbols(f->site_stack.items, 0, f->site_stack.count);
    return pg_builder_enter_sites(f->r->out, f->site_stack.items, f->site_stack.count) &&
           pg_builder_add_to_sites(f->r->out, metric, count);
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

static bool folded_read(struct pg_reading *r)
{
    struct folded f = {.r = r};
    uint32_t metric = pg_builder_metric(r->out, PG_METRIC_SAMPLES(0));
    size_t records = 0, doubled = 0, first_line = 0;
    double sum = 0;
    struct pg_str line, stack;
    for (double count; pg_input_line(r->in, &line, r->err);) {
        pg_quota_spend(r->scratch, PG_WORK_ITEM);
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
        if (is_sum(stack, count, sum))
            continue;
        sum += count;
        first_line = first_line ? first_line : r->in->line;
        if (!pg_builder_add(r->out, find_stack(&f, stack), metric, count) ||
            (f.sites.count > 0 && !add_to_lines(&f, stack, metric, count)))
            return false;
        doubled += doubled == records && ends_in_count(stack);
        records++;
    }
    if (doubled > 1 && doubled == records)
        return pg_fail(r->err, r->in->name, 0, "give profgate the two profiles themselves, not their difference",
                       "every line has two counts, as in the output of difffolded.pl");
    return metric != PG_NONE && check_title(r, first_line) && pg_reading_warn_if_unended(r);
}

const struct pg_reader pg_reader_folded = {.name = "folded", .probe = folded_probe, .read = folded_read};
