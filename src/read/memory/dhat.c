/* DHAT's JSON, from Valgrind or Rust's dhat crate: program points, each with a stack and its counts, and then a table
 * of frames. dhat/dh_main.c in Valgrind describes it. */
#include "read/json/detect.h"
#include "read/json/json.h"
#include "read/memory/heap.h"

#include <math.h>

struct point {
    double values[PG_HEAP_METRICS];
    size_t frames_end;
};

struct dhat {
    struct pg_json_reader j;
    struct pg_heap heap;
    double version;
    uint32_t mode;
    struct point point;
    struct pg_json_numbers stack;
    struct pg_json_texts table;

    PG_VEC(struct point) points;
    PG_VEC(double) frames; /* of all points, one after the other */
};

static const struct point NO_POINT = {{NAN, NAN, NAN, NAN, NAN, NAN}, 0};

static bool add_point(struct pg_json_reader *j, void *base)
{
    struct dhat *d = base;
    for (size_t i = 0; i < d->stack.count; i++)
        if (!PG_JSON_PUSH(j, &d->frames, d->stack.items[i]))
            return false;
    struct point point = d->point;
    point.frames_end = d->frames.count;
    d->point = NO_POINT;
    d->stack.count = 0;
    return PG_JSON_PUSH(j, &d->points, point);
}

#define INTO(member) PG_JSON_INTO(struct dhat, member)

static const struct pg_json_field point_fields[] = {
    {"tb", INTO(point.values[PG_HEAP_ALLOC_BYTES]), .required = true},
    {"tbk", INTO(point.values[PG_HEAP_ALLOC_OBJECTS]), .required = true},
    {"gb", INTO(point.values[PG_HEAP_PEAK_BYTES])},
    {"gbk", INTO(point.values[PG_HEAP_PEAK_OBJECTS])},
    {"eb", INTO(point.values[PG_HEAP_INUSE_BYTES])},
    {"ebk", INTO(point.values[PG_HEAP_INUSE_OBJECTS])},
    {"fs", INTO(stack), .required = true},
    {0},
};

static const struct pg_json_field file_fields[] = {
    {"dhatFileVersion", INTO(version), .required = true},
    {"mode", INTO(mode)},
    {"pps", PG_JSON_LIST_OF(point_fields, .end = add_point)},
    {"ftbl", INTO(table), .required = true},
    {0},
};

static bool declare_metrics(struct dhat *d)
{
    struct pg_error *err = d->j.r->err;
    struct pg_str mode = pg_json_text(&d->j, d->mode);
    if (d->version != 2)
        return pg_fail(err, NULL, 0, "record with Valgrind 3.17 or later, which writes version 2",
                       "this is version %g of DHAT's format", d->version);
    if (!pg_str_ends(mode, "heap"))
        return pg_fail(err, NULL, 0, "record with --mode=heap", "DHAT's mode \"%.*s\" does not count allocations",
                       PG_QUOTE(mode));
    if (d->points.count > 0 && isnan(d->points.items[0].values[PG_HEAP_PEAK_BYTES])) /* it has no lifetimes */
        return pg_heap_declare(&d->heap, PG_HEAP_ALLOC_BYTES, PG_HEAP_INUSE_BYTES, PG_NOISE_EXACT);
    /* Valgrind runs one thread at a time. Elsewhere the peak depends on how they overlap. */
    return pg_heap_declare(&d->heap, PG_HEAP_PEAK_BYTES, PG_HEAP_METRICS,
                           pg_str_is(mode, "heap") ? PG_NOISE_EXACT : PG_NOISE_MEASURED);
}

static bool add_points(struct dhat *d)
{
    struct pg_heap_frame *frames = PG_NEW(d->j.r->scratch, struct pg_heap_frame, d->table.count + 1);
    if (!frames)
        return pg_fail_memory(d->j.r->err);
    frames[0] = (struct pg_heap_frame){PG_NONE, PG_NONE}; /* "[root]" */
    for (size_t i = 1; i < d->table.count; i++)
        if (!pg_heap_valgrind_frame(&d->heap, pg_json_text(&d->j, d->table.items[i]), &frames[i]))
            return false;
    for (size_t p = 0, next = 0; p < d->points.count; p++) {
        for (; next < d->points.items[p].frames_end; next++) {
            uint32_t index = pg_json_index(d->frames.items[next], d->table.count);
            if (index == PG_NONE)
                return pg_json_damaged(&d->j, "frame %.15g is used but never defined", d->frames.items[next]);
            if (!pg_heap_push(&d->heap, frames[index]))
                return false;
        }
        if (!pg_heap_add(&d->heap, d->points.items[p].values))
            return false;
    }
    return true;
}

static enum pg_match dhat_probe(struct pg_str head)
{
    return pg_json_detect(head) == PG_JSON_DHAT ? PG_MATCH_CERTAIN : PG_MATCH_NO;
}

static bool dhat_read(struct pg_reading *r)
{
    struct dhat d = {.j.r = r, .heap.r = r, .point = NO_POINT};
    return pg_json_parse(&d.j, r->in, PG_JSON_FIELDS({.kind = PG_JSON_OBJECT, .inside = file_fields}), &d) &&
           declare_metrics(&d) && add_points(&d);
}

const struct pg_reader pg_reader_dhat = {.name = "dhat", .probe = dhat_probe, .read = dhat_read};
