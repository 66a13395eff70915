#include "read/pprof/tables.h"

#include <inttypes.h>

/* What cannot be resolved until the strings are known. */
struct references {
    uint64_t scalars[PPROF_FIELDS];
    struct pg_str types[PG_MAX_METRICS], period_type;
    uint64_t last_string;
};

static bool fail_missing(const struct pg_pprof_tables *t, const char *kind, uint64_t id)
{
    return pg_reading_fail(t->r, "copy or record it again",
                           "the pprof profile is cut off or damaged: %s %" PRIu64 " is missing", kind, id);
}

bool pg_pprof_check_string(const struct pg_pprof_tables *tables, uint64_t index)
{
    return index < tables->strings.count || fail_missing(tables, "string", index);
}

uint32_t pg_pprof_find(const struct pg_pprof_tables *tables, const struct pg_pprof_table *table, const char *kind,
                       uint64_t id)
{
    uint32_t index = pg_id_table_get(&table->index_of, id);
    if (index == PG_NONE)
        fail_missing(tables, kind, id);
    return index;
}

static void refer(struct references *references, uint64_t string)
{
    if (string > references->last_string)
        references->last_string = string;
}

/* Fields `first_string` to `last_string` of the message refer to strings. */
static bool add_entry(struct pg_pprof_tables *t, struct references *references, struct pg_pprof_table *table,
                      struct pg_str message, size_t first_string, size_t last_string)
{
    uint64_t fields[PPROF_MAPPING_BUILD_ID + 1];
    if (!pg_wire_integers(message, fields, PG_COUNT(fields)))
        return pg_pprof_fail_damaged(t, "an entry of a table cannot be decoded");
    if (fields[PPROF_ID] == 0 || pg_id_table_get(&table->index_of, fields[PPROF_ID]) != PG_NONE)
        return pg_pprof_fail_damaged(t, "an id is zero or is used twice");
    for (size_t i = first_string; i <= last_string; i++)
        refer(references, fields[i]);
    return (pg_id_table_put(t->r->scratch, &table->index_of, fields[PPROF_ID], (uint32_t)table->messages.count) &&
            PG_PUSH(t->r->scratch, &table->messages, message)) ||
           pg_fail_memory(t->r->err);
}

static bool add_field(struct pg_pprof_tables *t, struct references *references, const struct pg_wire_field *field)
{
    if (field->number <= PPROF_STRING && field->type != PG_WIRE_BYTES)
        return pg_pprof_fail_damaged(t, "a field has the wrong type");
    switch (field->number) {
    case PPROF_SAMPLE_TYPE:
        if (t->type_count == PG_MAX_METRICS)
            return pg_reading_fail(t->r, "record fewer kinds of value", "more than %zu sample types", PG_MAX_METRICS);
        references->types[t->type_count++] = field->bytes;
        return true;
    case PPROF_PERIOD_TYPE:
        references->period_type = field->bytes;
        return true;
    case PPROF_MAPPING:
        return add_entry(t, references, &t->mappings, field->bytes, PPROF_MAPPING_FILE, PPROF_MAPPING_BUILD_ID);
    case PPROF_LOCATION:
        return add_entry(t, references, &t->locations, field->bytes, 0, 0);
    case PPROF_FUNCTION:
        return add_entry(t, references, &t->functions, field->bytes, PPROF_FUNCTION_NAME, PPROF_FUNCTION_FILE);
    case PPROF_STRING:
        return PG_PUSH(t->r->scratch, &t->strings, field->bytes) || pg_fail_memory(t->r->err);
    default:
        if (field->number < PPROF_FIELDS)
            references->scalars[field->number] = field->value;
        return true;
    }
}

static bool resolve_string(const struct pg_pprof_tables *t, uint64_t index, struct pg_str *text)
{
    if (!pg_pprof_check_string(t, index))
        return false;
    *text = t->strings.items[index];
    return true;
}

static bool resolve_type(const struct pg_pprof_tables *t, struct pg_str message, struct pg_pprof_type *type)
{
    uint64_t fields[PPROF_TYPE_UNIT + 1];
    if (!pg_wire_integers(message, fields, PG_COUNT(fields)))
        return pg_pprof_fail_damaged(t, "a sample type cannot be decoded");
    return resolve_string(t, fields[PPROF_TYPE_NAME], &type->name) &&
           resolve_string(t, fields[PPROF_TYPE_UNIT], &type->unit);
}

static bool resolve(struct pg_pprof_tables *t, struct references *references)
{
    const uint64_t *scalars = references->scalars;
    refer(references, scalars[PPROF_COMMENT]);
    refer(references, scalars[PPROF_DOC_URL]);
    if (!pg_pprof_check_string(t, references->last_string))
        return false;
    if (t->strings.items[0].len > 0)
        return pg_pprof_fail_damaged(t, "its first string is not empty");
    for (size_t i = 0; i < t->type_count; i++)
        if (!resolve_type(t, references->types[i], &t->types[i]))
            return false;
    t->period = scalars[PPROF_PERIOD] <= INT64_MAX ? (double)scalars[PPROF_PERIOD] : 0;
    return resolve_type(t, references->period_type, &t->period_type) &&
           resolve_string(t, scalars[PPROF_DEFAULT_TYPE], &t->default_type) &&
           resolve_string(t, scalars[PPROF_DROP_FRAMES], &t->drop_frames) &&
           resolve_string(t, scalars[PPROF_KEEP_FRAMES], &t->keep_frames);
}

bool pg_pprof_tables_read(struct pg_pprof_tables *tables, struct pg_reading *r, struct pg_str content)
{
    enum { BYTES_AHEAD = 2048 };
    *tables = (struct pg_pprof_tables){.r = r};
    struct references references = {.period_type = PG_STR("")};
    struct pg_wire wire = pg_wire_of(content);
    for (struct pg_wire_field field; pg_wire_next(&wire, &field);) {
        if (wire.rest.len > BYTES_AHEAD) /* each field's place is known only from the one before */
            pg_fetch(wire.rest.ptr + BYTES_AHEAD);
        if (!add_field(tables, &references, &field))
            return false;
    }
    if (wire.fault == PG_WIRE_CUT)
        return pg_reading_fail(r, "copy or record it again", "the pprof profile is cut off after %zu bytes",
                               content.len);
    if (wire.fault == PG_WIRE_INVALID)
        return pg_pprof_fail_damaged(tables, "a field cannot be decoded");
    return resolve(tables, &references);
}
