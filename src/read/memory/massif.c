/* Valgrind's massif: snapshots of the heap's size. Some have a tree of who holds it, whose root is the allocator and
 * whose children are callers. Only the largest such tree is kept. massif/ms_main.c and coregrind/m_xtree.c write it. */
#include "read/common/table_text.h"
#include "read/memory/heap.h"

#include <math.h>

#define DAMAGED "the file is damaged; record it again"

static const double PEAK_INACCURACY = 0.01; /* massif's default */

struct row {
    uint32_t parent;
    uint64_t children_left;
    double own; /* bytes that none of its children has */
    size_t text_start, text_end;
};

struct massif {
    struct pg_reading *r;
    struct pg_heap heap;
    bool in_snapshot, has_peak;
    double size, most; /* bytes: of this snapshot, or NAN; of any */

    double tree_size;
    PG_VEC(struct row) rows;
    PG_VEC(char) texts;
};

static bool fail_cut(struct pg_reading *r)
{
    return pg_reading_fail(r, PG_REMEDY_CUT_OFF, "the last snapshot is not complete");
}

/* "n2: 50000 0x1091DF: label (shop.cpp:26)" */
static bool take_row(struct pg_reading *r, uint64_t *children, uint64_t *bytes, struct pg_str *text)
{
    if (!pg_reading_line(r, text))
        return fail_cut(r);
    struct pg_str whole = pg_str_trim(*text), count = pg_str_take_word(text);
    return (pg_str_cut_prefix(&count, "n") && pg_str_cut_suffix(&count, ":") && pg_parse_u64(count, children) &&
            pg_parse_u64(pg_str_take_word(text), bytes)) ||
           pg_reading_fail(r, DAMAGED, "\"%.*s\" stands where a row of the heap's tree should", PG_QUOTE(whole));
}

static bool skip_tree(struct pg_reading *r)
{
    struct pg_str text;
    for (uint64_t left = 1, children, bytes; left > 0; left = children > UINT64_MAX - left ? left : left - 1 + children)
        if (!take_row(r, &children, &bytes, &text))
            return false;
    return true;
}

static bool keep_tree(struct massif *m)
{
    struct pg_reading *r = m->r;
    uint32_t parent = PG_NONE;
    m->rows.count = m->texts.count = 0;
    do {
        struct row row = {.parent = parent, .text_start = m->texts.count};
        struct pg_str text;
        uint64_t bytes;
        if (!take_row(r, &row.children_left, &bytes, &text))
            return false;
        row.own = (double)bytes;
        if (parent == PG_NONE) {
            m->tree_size = row.own;
        } else {
            m->rows.items[parent].children_left--;
            m->rows.items[parent].own -= row.own;
            if (m->rows.items[parent].own < 0)
                return pg_reading_fail(r, DAMAGED, "the callers of a function hold more bytes than it allocated");
        }
        text = pg_str_trim(text);
        row.text_end = row.text_start + text.len;
        if (!PG_RESERVE(r->scratch, &m->texts, row.text_end + 1) || !PG_PUSH(r->scratch, &m->rows, row))
            return pg_fail_memory(r->err);
        memcpy(m->texts.items + row.text_start, text.ptr, text.len);
        m->texts.count = row.text_end;
        for (parent = (uint32_t)(m->rows.count - 1); parent != PG_NONE && m->rows.items[parent].children_left == 0;)
            parent = m->rows.items[parent].parent;
    } while (parent != PG_NONE);
    return true;
}

static bool end_snapshot(struct massif *m, struct pg_str tree)
{
    bool peak = pg_str_is(tree, "peak");
    if (isnan(m->size) || !(peak || pg_str_is(tree, "detailed") || pg_str_is(tree, "empty")))
        return pg_reading_fail(m->r, DAMAGED, "a snapshot lacks its size or its kind");
    bool largest = m->size > m->tree_size || (peak && m->size == m->tree_size);
    m->most = fmax(m->most, m->size);
    m->has_peak |= peak;
    m->in_snapshot = false;
    m->size = NAN;
    return pg_str_is(tree, "empty") || (largest ? keep_tree(m) : skip_tree(m->r));
}

static bool read_line(struct massif *m, struct pg_str line)
{
    struct pg_str value = line, key = pg_str_take_until(&value, '=');
    uint64_t number;
    if (pg_str_starts(line, "desc:") && m->most >= 0)
        return pg_reading_fail(m->r, "give each run a file of its own", "a second profile starts here");
    if (line.len == 0 || line.ptr[0] == '#' || (m->most < 0 && !m->in_snapshot && !pg_str_is(key, "snapshot")))
        return true; /* the command, in the heading, can span lines */
    if (pg_str_is(key, "heap_tree"))
        return end_snapshot(m, value);
    if (!pg_parse_u64(value, &number))
        return pg_reading_malformed(m->r, DAMAGED, "\"%.*s\" is no figure of a snapshot", PG_QUOTE(line));
    m->in_snapshot = true;
    if (pg_str_is(key, "mem_heap_B"))
        m->size = (double)number;
    return true;
}

/* A row such as "in 3 places, all below massif's threshold (1.00%)" stands for callers that are not told. */
static bool frame_of(struct massif *m, const struct row *row, struct pg_heap_frame *frame)
{
    struct pg_str text = {m->texts.items + row->text_start, row->text_end - row->text_start};
    if (!pg_str_starts(text, "in ") || !pg_str_contains(text, "threshold"))
        return pg_heap_valgrind_frame(&m->heap, text, frame);
    struct pg_str percent = pg_str_take_last_word(&text);
    struct pg_metric *metric = m->r->out->metrics.items;
    double share;
    if (pg_str_cut_prefix(&percent, "(") && pg_str_cut_suffix(&percent, "%)") && pg_parse_double(percent, &share) &&
        share <= 100)
        metric->quantum = fmax(metric->quantum, m->tree_size * share / 100);
    return pg_heap_frame(&m->heap, PG_STR("[pruned]"), PG_STR(""), PG_STR(""), 0, frame);
}

static bool add_tree(struct massif *m)
{
    const struct row *rows = m->rows.items;
    struct pg_heap_frame *frames = PG_NEW(m->r->scratch, struct pg_heap_frame, m->rows.count + 1);
    PG_VEC(uint32_t) path = {0};
    if (!frames)
        return pg_fail_memory(m->r->err);
    for (uint32_t i = 0; i < m->rows.count; i++) {
        while (path.count > 0 && path.items[path.count - 1] != rows[i].parent)
            path.count--;
        if (!(PG_PUSH(m->r->scratch, &path, i) || pg_fail_memory(m->r->err)) ||
            (i > 0 && !frame_of(m, &rows[i], &frames[i])))
            return false;
        if (rows[i].own == 0)
            continue;
        for (size_t step = 1; step < path.count; step++)
            if (!pg_heap_push(&m->heap, frames[path.items[step]]))
                return false;
        if (!pg_heap_add(&m->heap, (double[PG_HEAP_METRICS]){rows[i].own}))
            return false;
    }
    return true;
}

/* Massif looks for a peak only when memory is freed, so a heap that grows to the end can outgrow every tree. */
static bool add_rest(struct massif *m)
{
    double rest = fmax(m->most - m->tree_size, 0);
    return pg_heap_add(&m->heap, (double[PG_HEAP_METRICS]){rest}) &&
           (m->has_peak || pg_builder_warn(m->r->out, "no snapshot is marked as the peak: the program freed nothing, "
                                                      "or the file is cut off; the largest is taken")) &&
           (rest <= PEAK_INACCURACY * m->most ||
            pg_builder_warn(m->r->out,
                            "the largest snapshot has no tree, so %.0f%% of it is in no function; record with "
                            "--detailed-freq=1",
                            100 * rest / m->most));
}

static enum pg_match massif_probe(struct pg_str head)
{
    return pg_str_contains(head, "\ntime_unit: ") && pg_str_contains(head, "\nsnapshot=") ? PG_MATCH_CERTAIN
                                                                                          : PG_MATCH_NO;
}

static bool massif_read(struct pg_reading *r)
{
    struct massif m = {.r = r, .heap.r = r, .size = NAN, .most = -1};
    for (struct pg_str line; pg_reading_line(r, &line);)
        if (!read_line(&m, pg_str_trim(line)))
            return false;
    if (m.in_snapshot)
        return fail_cut(r);
    if (m.most < 0)
        return pg_reading_fail(r, "record with `valgrind --tool=massif`", "the file holds no snapshot");
    return pg_heap_declare(&m.heap, PG_HEAP_PEAK_BYTES, PG_HEAP_PEAK_OBJECTS, PG_NOISE_MEASURED) && add_tree(&m) &&
           add_rest(&m) && pg_reading_warn_if_unended(r);
}

const struct pg_reader pg_reader_massif = {.name = "massif", .probe = massif_probe, .read = massif_read};
