/* Streams a JSON document into a reader's own structs, as tables of fields direct. Nothing else is kept.
 *
 *     #define INTO(member) PG_JSON_INTO(struct shop, member)
 *     static const struct pg_json_field item[] = {{"name", INTO(name), .required = true}, {"price", INTO(price)}, {0}};
 *     static const struct pg_json_field root[] = {{"items", PG_JSON_LIST_OF(item, .end = add_item)}, {0}};
 *
 * Keys may come in any order, unknown keys are skipped, and null is the same as an absent key. A field that is
 * absent keeps its value, so a hook resets what it has used. */
#ifndef PG_READ_JSON_H
#define PG_READ_JSON_H

#include "read/reader.h"

#include <setjmp.h>

struct pg_json_numbers {
    double *items; /* NAN for null */
    size_t count, capacity;
};

struct pg_json_texts {
    uint32_t *items;
    size_t count, capacity;
};

enum pg_json_kind {
    PG_JSON_END_OF_FIELDS,
    PG_JSON_NUMBER, /* into a double; may be written as a string */
    PG_JSON_TEXT,   /* into a uint32_t for pg_json_text, where 0 is ""; may be written as a number */
    PG_JSON_NUMBERS,
    PG_JSON_TEXTS,
    PG_JSON_OBJECT,
    PG_JSON_ARRAY,
};

struct pg_json_reader;

/* `base` is the struct that the field's own fields lie in, or for a plain value the struct that it lies in. */
typedef bool pg_json_hook(struct pg_json_reader *j, void *base);

struct pg_json_field {
    /* NULL stands for the items of an array, or any key of an object. Several such fields are alternatives. */
    const char *key;
    enum pg_json_kind kind;
    bool required;
    bool loose; /* here and below, a value of another type counts as null and nothing is required */
    size_t at;  /* from the base; for an object or array, this moves the base */
    const struct pg_json_field *inside; /* at most 32, then {0} */
    pg_json_hook *begin, *end;
};

/* A field takes its kind from the type of the member that it fills. */
#define PG_JSON_INTO(type, member) \
    .kind = _Generic(((type *)NULL)->member, double \
                     : PG_JSON_NUMBER, uint32_t \
                     : PG_JSON_TEXT, struct pg_json_numbers \
                     : PG_JSON_NUMBERS, struct pg_json_texts \
                     : PG_JSON_TEXTS), \
    .at = offsetof(type, member)
#define PG_JSON_FIELDS(...) ((const struct pg_json_field[]){__VA_ARGS__, {0}})
#define PG_JSON_OBJECT_OF(...) .kind = PG_JSON_OBJECT, .inside = PG_JSON_FIELDS(__VA_ARGS__)
#define PG_JSON_ARRAY_OF(...) .kind = PG_JSON_ARRAY, .inside = PG_JSON_FIELDS(__VA_ARGS__)
#define PG_JSON_LIST_OF(fields, ...) PG_JSON_ARRAY_OF({.kind = PG_JSON_OBJECT, .inside = fields, __VA_ARGS__})

/* Start it zeroed but for `r`. */
struct pg_json_reader {
    struct pg_reading *r;
    struct pg_str opening; /* if set, parsed ahead of the stream */
    bool open_ended;       /* the document may be an array that stops after any item */
    uint32_t key;          /* text of the last key that a field without a key took */

    /* Private. */
    struct pg_strings texts;
    struct pg_idmap places, symbols; /* for pg_json_symbol */
    PG_VEC(struct pg_json_level) levels;
    const struct pg_json_field *field; /* for the value after a key; NULL to skip it */
    size_t skipped_depth, tokens;
    struct pg_input *in;
    struct yajl_handle_t *parser;
    struct pg_str chunk;
    size_t counted; /* in->line is right for this offset of the chunk */
    jmp_buf no_memory;
};

/* Reads all of `in`, which holds one value that matches one of `document`. Errors get their line, also those of
 * hooks. May be called again for another stream; texts last as long as r->scratch. */
bool pg_json_parse(struct pg_json_reader *j, struct pg_input *in, const struct pg_json_field *document, void *base);

static inline struct pg_str pg_json_text(const struct pg_json_reader *j, uint32_t text)
{
    return j->texts.list.items[text];
}

/* For a hook: as pg_reading_malformed, about the record that has just been read. */
bool pg_json_malformed(struct pg_json_reader *j, const char *cause);

/* Reports content that contradicts itself. Evaluates to false. */
#define pg_json_damaged(j, ...) pg_fail((j)->r->err, NULL, 0, "the file is damaged; record it again", __VA_ARGS__)

/* PG_PUSH on the scratch arena, which reports its failure. */
#define PG_JSON_PUSH(j, vec, ...) (PG_PUSH((j)->r->scratch, vec, __VA_ARGS__) || pg_fail_memory((j)->r->err))

/* `number` as an index into `count` items, or PG_NONE. */
static inline uint32_t pg_json_index(double number, size_t count)
{
    bool within = number >= 0 && number < (double)count && number < PG_NONE;
    return within && (uint32_t)number == number ? (uint32_t)number : PG_NONE;
}

/* Numbers the keys of `map` in order of arrival. */
bool pg_json_number_key(struct pg_json_reader *j, struct pg_idmap *map, uint64_t key, uint32_t *number);

/* A key for a pg_id_table: the number itself if it is whole and small, else its bits. */
static inline uint64_t pg_json_id(double number)
{
    if (number >= 0 && number <= UINT32_MAX && number == (uint32_t)number)
        return (uint32_t)number;
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

#endif
