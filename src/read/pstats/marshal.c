#include "read/pstats/marshal.h"

#include <math.h>

enum { REFERABLE = 0x80, MOST_DEPTH = 16, MOST_DIGITS = 8 };

struct container {
    enum pg_marshal_kind kind;
    size_t first, wanted; /* in `pending`; a dictionary ends with a mark instead */
    size_t slot;          /* in `shared`, or PG_NOT_FOUND */
};

struct decoder {
    struct pg_arena *arena;
    struct pg_error *err;
    struct pg_str rest;
    size_t size;
    PG_VEC(struct pg_marshal) pending, shared, interned;
    struct container open[MOST_DEPTH];
    size_t depth;
    uint32_t shared_containers;
};

static bool damaged(struct decoder *d, const char *what)
{
    return pg_fail(d->err, NULL, 0, "the file is damaged or not a pstats dump; record it again", "%s before byte %zu",
                   what, d->size - d->rest.len);
}

static bool take(struct decoder *d, uint64_t length, struct pg_str *bytes)
{
    if (length > d->rest.len)
        return pg_fail(d->err, NULL, 0, "copy or record it again", "the file is cut off");
    *bytes = pg_str_slice(d->rest, 0, length);
    d->rest = pg_str_from(d->rest, length);
    return true;
}

static bool take_unsigned(struct decoder *d, size_t width, uint64_t *value)
{
    struct pg_str bytes;
    if (!take(d, width, &bytes))
        return false;
    for (*value = 0; width > 0; width--)
        *value = *value << 8 | (unsigned char)bytes.ptr[width - 1];
    return true;
}

static bool take_counted(struct decoder *d, size_t width, struct pg_str *bytes)
{
    uint64_t length;
    return take_unsigned(d, width, &length) && take(d, length, bytes);
}

static bool take_signed(struct decoder *d, size_t width, double *value)
{
    uint64_t bits;
    if (!take_unsigned(d, width, &bits))
        return false;
    *value = width == 4 ? (double)(int32_t)bits : (double)(int64_t)bits;
    return true;
}

/* A digit count that carries the sign, then digits of 15 bits, the lowest first. */
static bool take_long(struct decoder *d, double *value)
{
    double digits;
    if (!take_signed(d, 4, &digits))
        return false;
    if (fabs(digits) > MOST_DIGITS)
        return damaged(d, "a number is out of range");
    *value = 0;
    for (int i = 0; i < (int)fabs(digits); i++) {
        uint64_t digit;
        if (!take_unsigned(d, 2, &digit))
            return false;
        *value += copysign(ldexp((double)digit, 15 * i), digits);
    }
    return true;
}

static bool take_number(struct decoder *d, char type, double *value)
{
    struct pg_str text;
    uint64_t bits;
    if (type == 'l')
        return take_long(d, value);
    if (type == 'f')
        return take_counted(d, 1, &text) && (pg_parse_double(text, value) || damaged(d, "a number is unreadable"));
    if (type != 'g')
        return take_signed(d, type == 'i' ? 4 : 8, value);
    if (!take_unsigned(d, 8, &bits))
        return false;
    memcpy(value, &bits, sizeof *value);
    return isfinite(*value) || damaged(d, "a number is out of range");
}

static bool take_text(struct decoder *d, char type, struct pg_marshal *object)
{
    struct pg_str text;
    if (!take_counted(d, type == 'z' || type == 'Z' ? 1 : 4, &text))
        return false;
    *object = (struct pg_marshal){.kind = PG_MARSHAL_TEXT, .count = text.len, .text = text.ptr};
    return type != 't' || PG_PUSH(d->arena, &d->interned, *object) || pg_fail_memory(d->err);
}

/* The slot of a container that is still open holds None, which Python itself never shares. */
static bool take_reference(struct decoder *d, const struct pg_marshal *table, size_t count, struct pg_marshal *object)
{
    uint64_t index;
    if (!take_unsigned(d, 4, &index))
        return false;
    if (index >= count || table[index].kind == PG_MARSHAL_NONE)
        return damaged(d, "a reference leads nowhere");
    *object = table[index];
    return true;
}

static inline bool is_among(char type, const char *types)
{
    while (*types && *types != type)
        types++;
    return *types != '\0';
}

static bool take_scalar(struct decoder *d, char type, struct pg_marshal *object)
{
    *object = (struct pg_marshal){.kind = is_among(type, "iIlgf") ? PG_MARSHAL_NUMBER : PG_MARSHAL_NONE};
    if (object->kind == PG_MARSHAL_NUMBER)
        return take_number(d, type, &object->number);
    if (is_among(type, "sutaAzZ"))
        return take_text(d, type, object);
    if (type == 'r')
        return take_reference(d, d->shared.items, d->shared.count, object);
    if (type == 'R')
        return take_reference(d, d->interned.items, d->interned.count, object);
    if (type == 'c')
        return pg_fail(
            d->err, NULL, 0, "record with `python -m cProfile -o FILE`",
            "the dump holds a code object, as from `python -m profile`, which only the same Python can read");
    return is_among(type, "NTF") || damaged(d, "an object of unknown type ends");
}

static bool open_container(struct decoder *d, char type, bool referable)
{
    uint64_t wanted = SIZE_MAX;
    if (d->depth == MOST_DEPTH)
        return damaged(d, "objects nest too deeply");
    if (type != '{' && !take_unsigned(d, type == ')' ? 1 : 4, &wanted))
        return false;
    d->open[d->depth++] = (struct container){type == '{' ? PG_MARSHAL_DICT : PG_MARSHAL_TUPLE, d->pending.count, wanted,
                                             referable ? d->shared.count : PG_NOT_FOUND};
    return !referable || PG_PUSH(d->arena, &d->shared, (struct pg_marshal){0}) || pg_fail_memory(d->err);
}

static bool close_container(struct decoder *d)
{
    struct container top = d->open[--d->depth];
    size_t count = d->pending.count - top.first;
    if (top.kind == PG_MARSHAL_DICT && count % 2 != 0)
        return damaged(d, "a key has no value");
    struct pg_marshal *items = PG_NEW(d->arena, struct pg_marshal, count);
    if (!items)
        return pg_fail_memory(d->err);
    for (size_t i = 0; i < count; i++)
        items[i] = d->pending.items[top.first + i];
    struct pg_marshal object = {.kind = top.kind, .count = count, .items = items};
    if (top.slot != PG_NOT_FOUND) {
        object.shared = ++d->shared_containers;
        d->shared.items[top.slot] = object;
    }
    d->pending.count = top.first;
    return PG_PUSH(d->arena, &d->pending, object) || pg_fail_memory(d->err);
}

static bool step(struct decoder *d)
{
    const struct container *top = d->depth > 0 ? &d->open[d->depth - 1] : NULL;
    if (top && d->pending.count - top->first == top->wanted)
        return close_container(d);
    uint64_t byte;
    if (!take_unsigned(d, 1, &byte))
        return false;
    char type = (char)(byte % REFERABLE);
    bool referable = byte >= REFERABLE;
    if (type == '0' && top && top->kind == PG_MARSHAL_DICT)
        return close_container(d);
    if (is_among(type, "{()["))
        return open_container(d, type, referable);
    struct pg_marshal object;
    if (!take_scalar(d, type, &object))
        return false;
    return (PG_PUSH(d->arena, &d->pending, object) && (!referable || PG_PUSH(d->arena, &d->shared, object))) ||
           pg_fail_memory(d->err);
}

bool pg_marshal_decode(struct pg_arena *arena, struct pg_str bytes, struct pg_marshal *out, struct pg_error *err)
{
    struct decoder d = {.arena = arena, .err = err, .rest = bytes, .size = bytes.len};
    while (d.depth > 0 || d.pending.count == 0)
        if (!step(&d))
            return false;
    *out = d.pending.items[0];
    return d.rest.len == 0 || pg_fail(err, NULL, 0, "keep each run in a file of its own",
                                      "%zu more bytes follow the end of the dump", d.rest.len);
}
