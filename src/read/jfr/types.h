/* The types that a chunk's metadata declares. They differ between JDKs and profilers, so nothing is read by position.
 */
#ifndef PG_READ_JFR_TYPES_H
#define PG_READ_JFR_TYPES_H

#include "read/common/id_table.h"
#include "read/jfr/wire.h"

enum pg_jfr_form { PG_JFR_STRUCT, PG_JFR_VARINT, PG_JFR_BYTE, PG_JFR_FLOAT, PG_JFR_DOUBLE, PG_JFR_STRING };

struct pg_jfr_field {
    struct pg_str name;
    uint64_t type_id;
    struct pg_jfr_type *type;
    enum pg_jfr_form form; /* of the value as it is stored: a key into a constant pool is a varint */
    bool pooled, array;
};

struct pg_jfr_type {
    struct pg_str name;
    enum pg_jfr_form form;
    PG_VEC(struct pg_jfr_field) fields;
    bool only_varints;            /* it has fields, and each is one varint, as in a stack frame */
    struct pg_id_table constants; /* from a key to the offset of its value in the chunk */
};

struct pg_jfr_types {
    PG_VEC(struct pg_jfr_type) list;
    struct pg_id_table index_of;
};

/* Reads a metadata event from after its type. False if it is damaged, or if memory runs out. */
bool pg_jfr_read_types(struct pg_arena *arena, struct pg_jfr_wire wire, struct pg_jfr_types *types);

/* Both give NULL if there is none. */
struct pg_jfr_type *pg_jfr_type_of(const struct pg_jfr_types *types, uint64_t id);
struct pg_jfr_type *pg_jfr_type_named(const struct pg_jfr_types *types, const char *name);

enum { PG_JFR_MOST_PICKED = 4 };

/* The fields of a type that a reader wants. */
struct pg_jfr_view {
    const struct pg_jfr_type *type;
    const struct pg_jfr_field *fields[PG_JFR_MOST_PICKED]; /* NULL where the type has no such field */
};

struct pg_jfr_value {
    uint64_t number;   /* an integer, a key, or the bits of a float; else 0 */
    const uint8_t *at; /* where it starts; NULL if the field is absent */
};

/* `names` are separated by blanks, and other spellings of one by bars. `type` may be NULL, which has no fields. */
struct pg_jfr_view pg_jfr_view_of(const struct pg_jfr_type *type, const char *names);

/* Picks the fields that come before `field`, and stops at its start. */
void pg_jfr_seek(struct pg_jfr_wire *wire, const struct pg_jfr_view *view, size_t field,
                 struct pg_jfr_value values[PG_JFR_MOST_PICKED]);

/* Both pass over one value of the type. */
void pg_jfr_pick(struct pg_jfr_wire *wire, const struct pg_jfr_view *view,
                 struct pg_jfr_value values[PG_JFR_MOST_PICKED]);
void pg_jfr_skip(struct pg_jfr_wire *wire, const struct pg_jfr_type *type);

#endif
