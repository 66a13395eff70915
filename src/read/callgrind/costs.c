#include "read/callgrind/costs.h"

struct field {
    char sign; /* '+', '-', or 0 */
    uint64_t value;
};

static size_t take_hex(struct pg_str text, uint64_t *value)
{
    size_t at = 2;
    for (; at < text.len && pg_is_hex(text.ptr[at]) && *value >> 60 == 0; at++)
        *value = *value << 4 | (uint64_t)(pg_is_digit(text.ptr[at]) ? text.ptr[at] - '0' : (text.ptr[at] | 0x20) - 'W');
    return at > 2 ? at : 0;
}

static size_t take_decimal(struct pg_str text, uint64_t *value)
{
    size_t at = 0;
    for (; at < text.len && pg_is_digit(text.ptr[at]) && *value < UINT64_MAX / 10; at++)
        *value = *value * 10 + (uint64_t)(text.ptr[at] - '0');
    return at;
}

/* `zero` is the character that can stand for no change or no cost. Also removes the blanks after the field. */
static bool take_field(struct pg_str *text, char zero, struct field *field)
{
    *field = (struct field){0};
    if (text->len == 0)
        return false;
    size_t length = 1;
    if (text->ptr[0] == zero) {
        field->sign = '+';
    } else {
        if (text->ptr[0] == '+' || text->ptr[0] == '-') {
            field->sign = text->ptr[0];
            *text = pg_str_from(*text, 1);
        }
        length = pg_str_starts(*text, "0x") ? take_hex(*text, &field->value) : take_decimal(*text, &field->value);
    }
    if (length == 0 || (length < text->len && !pg_is_space(text->ptr[length])))
        return false;
    *text = pg_str_trim_left(pg_str_from(*text, length));
    return true;
}

bool pg_callgrind_parse_costs(struct pg_str text, const struct pg_callgrind_columns *columns,
                              struct pg_callgrind_numbers *numbers)
{
    struct field field;
    for (size_t i = 0; i < columns->positions; i++) {
        if (!take_field(&text, '*', &field))
            return false;
        if (i == columns->line_column)
            numbers->line = (field.sign ? numbers->line : 0) + (field.sign == '-' ? 0 - field.value : field.value);
    }
    for (numbers->count = 0; text.len > 0; numbers->count++) {
        if (numbers->count == columns->events || !take_field(&text, '.', &field))
            return false;
        numbers->costs[numbers->count] = field.sign == '-' ? 0 : (double)field.value;
    }
    return true;
}
