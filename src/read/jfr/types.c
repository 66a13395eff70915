/* The metadata is a table of strings and a tree of elements, in which a `class` holds its `field`s. */
#include "read/jfr/types.h"

/* The JDK nests three deep. */
enum { MOST_NESTING = 16, MOST_FIELDS = 4096 };

struct element {
    struct pg_str tag, name;
    uint64_t id, type_id;
    bool pooled, array;
};

struct strings {
    struct pg_str *items;
    size_t count;
};

static struct pg_str take_string(struct pg_jfr_wire *wire, struct strings strings)
{
    uint64_t index = pg_jfr_varint(wire);
    if (index < strings.count)
        return strings.items[index];
    pg_jfr_break(wire);
    return PG_STR("");
}

static struct element take_element(struct pg_jfr_wire *wire, struct strings strings)
{
    enum { LONGEST_NUMBER = 20 };
    struct element element = {.tag = take_string(wire, strings), .name = PG_STR("")};
    for (size_t left = pg_jfr_count(wire); left > 0; left--) {
        struct pg_str key = take_string(wire, strings), value = take_string(wire, strings);
        if (pg_str_is(key, "name"))
            element.name = value;
        else if (pg_str_is(key, "id") && value.len <= LONGEST_NUMBER)
            (void)pg_parse_u64(value, &element.id);
        else if (pg_str_is(key, "class") && value.len <= LONGEST_NUMBER)
            (void)pg_parse_u64(value, &element.type_id);
        else if (pg_str_is(key, "constantPool"))
            element.pooled = pg_str_is(value, "true");
        else if (pg_str_is(key, "dimension"))
            element.array = !pg_str_is(value, "0");
    }
    return element;
}

static enum pg_jfr_form form_of(struct pg_str name)
{
    static const struct {
        const char *name;
        enum pg_jfr_form form;
    } primitives[] = {
        {"long", PG_JFR_VARINT}, {"int", PG_JFR_VARINT},    {"short", PG_JFR_VARINT},
        {"char", PG_JFR_VARINT}, {"byte", PG_JFR_BYTE},     {"boolean", PG_JFR_BYTE},
        {"float", PG_JFR_FLOAT}, {"double", PG_JFR_DOUBLE}, {"java.lang.String", PG_JFR_STRING},
    };
    for (size_t i = 0; i < PG_COUNT(primitives); i++)
        if (pg_str_is(name, primitives[i].name))
            return primitives[i].form;
    return PG_JFR_STRUCT;
}

static bool add_element(struct pg_arena *arena, struct pg_jfr_types *types, struct element e)
{
    if (pg_str_is(e.tag, "class"))
        return pg_id_table_put(arena, &types->index_of, e.id, (uint32_t)types->list.count) &&
               PG_PUSH(arena, &types->list, (struct pg_jfr_type){.name = e.name, .form = form_of(e.name)});
    if (!pg_str_is(e.tag, "field") || types->list.count == 0)
        return true;
    struct pg_jfr_type *owner = &types->list.items[types->list.count - 1];
    struct pg_jfr_field field = {.name = e.name, .type_id = e.type_id, .pooled = e.pooled, .array = e.array};
    return owner->fields.count < MOST_FIELDS && PG_PUSH(arena, &owner->fields, field);
}

static bool link_fields(const struct pg_jfr_types *types)
{
    for (size_t t = 0; t < types->list.count; t++) {
        types->list.items[t].only_varints = types->list.items[t].fields.count > 0;
        for (size_t f = 0; f < types->list.items[t].fields.count; f++) {
            struct pg_jfr_field *field = &types->list.items[t].fields.items[f];
            if (!(field->type = pg_jfr_type_of(types, field->type_id)))
                return false;
            field->form = field->pooled ? PG_JFR_VARINT : field->type->form;
            types->list.items[t].only_varints &= field->form == PG_JFR_VARINT && !field->array;
        }
    }
    return true;
}

bool pg_jfr_read_types(struct pg_arena *arena, struct pg_jfr_wire wire, struct pg_jfr_types *types)
{
    *types = (struct pg_jfr_types){0};
    for (int i = 0; i < 3; i++) /* its start, duration and id */
        pg_jfr_varint(&wire);
    struct strings strings = {.count = pg_jfr_count(&wire)};
    if (!(strings.items = PG_NEW(arena, struct pg_str, strings.count)))
        return false;
    for (size_t i = 0; i < strings.count; i++)
        strings.items[i] = pg_jfr_string(arena, &wire);
    for (size_t left = 1; left > 0 && !wire.broken; left--) {
        if (!add_element(arena, types, take_element(&wire, strings)))
            return false;
        left += pg_jfr_count(&wire);
    }
    return !wire.broken && !arena->failed && link_fields(types);
}

struct pg_jfr_type *pg_jfr_type_of(const struct pg_jfr_types *types, uint64_t id)
{
    uint32_t index = pg_id_table_get(&types->index_of, id);
    return index == PG_NONE ? NULL : &types->list.items[index];
}

struct pg_jfr_type *pg_jfr_type_named(const struct pg_jfr_types *types, const char *name)
{
    for (size_t t = 0; t < types->list.count; t++)
        if (pg_str_is(types->list.items[t].name, name))
            return &types->list.items[t];
    return NULL;
}

struct pg_jfr_view pg_jfr_view_of(const struct pg_jfr_type *type, const char *names)
{
    struct pg_jfr_view view = {.type = type};
    struct pg_str rest = pg_str_of(names);
    for (size_t i = 0; type && i < PG_JFR_MOST_PICKED; i++) {
        for (struct pg_str spellings = pg_str_take_word(&rest); spellings.len > 0 && !view.fields[i];) {
            struct pg_str name = pg_str_take_until(&spellings, '|');
            for (size_t f = 0; f < type->fields.count; f++)
                if (pg_str_same(type->fields.items[f].name, name))
                    view.fields[i] = &type->fields.items[f];
        }
    }
    return view;
}

static inline uint64_t take_primitive(struct pg_jfr_wire *wire, enum pg_jfr_form form)
{
    if (form == PG_JFR_VARINT)
        return pg_jfr_varint(wire);
    if (form != PG_JFR_STRING)
        return pg_jfr_fixed(wire, form == PG_JFR_BYTE ? 1 : form == PG_JFR_FLOAT ? 4 : 8);
    pg_jfr_skip_string(wire);
    return 0;
}

/* Passes over `count` structs. One with no fields is refused, so that all work is paid for in bytes. */
static void skip_structs(struct pg_jfr_wire *wire, const struct pg_jfr_type *type, size_t count)
{
    struct level {
        const struct pg_jfr_type *type;
        size_t left, field;
    } levels[MOST_NESTING], *top = levels;
    *top = (struct level){type, count, 0};
    while (!wire->broken && (top->left > 0 || top > levels)) {
        if (top->left == 0) {
            top--;
            continue;
        }
        if (top->type->fields.count == 0 || top == &levels[MOST_NESTING - 1]) {
            pg_jfr_break(wire);
            return;
        }
        const struct pg_jfr_field *field = &top->type->fields.items[top->field++];
        if (top->field == top->type->fields.count)
            *top = (struct level){top->type, top->left - 1, 0};
        size_t items = field->array ? pg_jfr_count(wire) : 1;
        if (field->form == PG_JFR_STRUCT && field->type->only_varints)
            pg_jfr_skip_varints(wire, (uint64_t)items * field->type->fields.count);
        else if (field->form == PG_JFR_STRUCT)
            *++top = (struct level){field->type, items, 0};
        else
            while (items-- > 0)
                take_primitive(wire, field->form);
    }
}

static inline uint64_t take_field(struct pg_jfr_wire *wire, const struct pg_jfr_field *field)
{
    if (!field->array && field->form != PG_JFR_STRUCT)
        return take_primitive(wire, field->form);
    size_t items = field->array ? pg_jfr_count(wire) : 1;
    if (field->form == PG_JFR_STRUCT)
        skip_structs(wire, field->type, items);
    else
        while (items-- > 0)
            take_primitive(wire, field->form);
    return 0;
}

static inline void pick_until(struct pg_jfr_wire *wire, const struct pg_jfr_view *view, const struct pg_jfr_field *stop,
                              struct pg_jfr_value values[PG_JFR_MOST_PICKED])
{
    memset(values, 0, PG_JFR_MOST_PICKED * sizeof *values);
    for (size_t f = 0; view->type && f < view->type->fields.count && !wire->broken; f++) {
        const struct pg_jfr_field *field = &view->type->fields.items[f];
        if (field == stop)
            return;
        struct pg_jfr_value value = {.at = wire->at};
        value.number = take_field(wire, field);
        for (size_t i = 0; i < PG_JFR_MOST_PICKED; i++)
            if (view->fields[i] == field)
                values[i] = value;
    }
}

void pg_jfr_seek(struct pg_jfr_wire *wire, const struct pg_jfr_view *view, size_t field,
                 struct pg_jfr_value values[PG_JFR_MOST_PICKED])
{
    pick_until(wire, view, view->fields[field], values);
}

void pg_jfr_pick(struct pg_jfr_wire *wire, const struct pg_jfr_view *view,
                 struct pg_jfr_value values[PG_JFR_MOST_PICKED])
{
    pick_until(wire, view, NULL, values);
}

void pg_jfr_skip(struct pg_jfr_wire *wire, const struct pg_jfr_type *type)
{
    if (type->form != PG_JFR_STRUCT)
        take_primitive(wire, type->form);
    else if (type->fields.count > 0)
        skip_structs(wire, type, 1);
}
