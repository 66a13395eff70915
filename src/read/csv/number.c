#include "read/csv/number.h"

#include "base/arena.h"
#include "read/common/units.h"

enum { LONGEST_NUMBER = 64 };

/* The length of the thousands mark that `text` starts with, or 0. */
static size_t group_mark(struct pg_str text, char decimal)
{
    static const char *const marks[] = {".", ",", " ", "'", "_", "\xE2\x80\xAF", "\xE2\x80\x89", "\xE2\x80\x99"};
    for (size_t i = 0; i < PG_COUNT(marks); i++)
        if (marks[i][0] != decimal && pg_str_starts(text, marks[i]))
            return strlen(marks[i]);
    return 0;
}

/* The last group has three digits. Those before it may have two, as in India. */
static bool parse_with(struct pg_str text, char decimal, double *value)
{
    char plain[LONGEST_NUMBER];
    size_t length = 0, digits = 0, groups = 0;
    if (text.len > LONGEST_NUMBER)
        return false;
    while (text.len > 0) {
        char c = text.ptr[0];
        size_t mark = pg_is_digit(c) ? 0 : group_mark(text, decimal);
        if (mark > 0) {
            if (digits > 3 || digits < (groups > 0 ? 2U : 1U) || (groups == 0 && plain[length - digits] == '0'))
                return false;
            groups++;
            digits = 0;
        } else if (pg_is_digit(c) || (length == 0 && (c == '-' || c == '+'))) {
            plain[length++] = c;
            digits += pg_is_digit(c);
        } else {
            break;
        }
        text = pg_str_from(text, mark > 0 ? mark : 1);
    }
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] == '.' && decimal != '.')
            return false;
        plain[length++] = (char)(text.ptr[i] == decimal ? '.' : text.ptr[i]);
    }
    return (groups == 0 || digits == 3) && pg_parse_double((struct pg_str){plain, length}, value);
}

static bool is_unit(struct pg_str unit)
{
    return unit.len == 0 || pg_str_is(unit, "%") || pg_units_per_second(unit) > 0 || pg_bytes_per_unit(unit) > 0;
}

bool pg_csv_number_parse(struct pg_str cell, struct pg_csv_number *number)
{
    size_t end = cell.len;
    while (end > 0 && !pg_is_digit(cell.ptr[end - 1]) && cell.ptr[end - 1] != '.')
        end--;
    *number = (struct pg_csv_number){.unit = pg_str_trim(pg_str_from(cell, end))};
    pg_str_cut_prefix(&number->unit, "\xE2\x80\xAF");
    cell = pg_str_trim_left(pg_str_slice(cell, 0, end));
    pg_str_cut_prefix(&cell, "'"); /* how spreadsheets mark a number as text */
    if (pg_str_all_digits(cell) && parse_with(cell, '.', &number->with_point)) {
        number->with_comma = number->with_point;
        number->marks = PG_CSV_POINT | PG_CSV_COMMA;
        return is_unit(number->unit);
    }
    if (parse_with(cell, '.', &number->with_point))
        number->marks |= PG_CSV_POINT;
    if (parse_with(cell, ',', &number->with_comma))
        number->marks |= PG_CSV_COMMA;
    return number->marks != 0 && is_unit(number->unit);
}

bool pg_csv_is_blank(struct pg_str cell)
{
    enum { LONGEST_MARK = 4 };
    return cell.len == 0 || (cell.len <= LONGEST_MARK && !pg_is_digit(cell.ptr[0]) &&
                             pg_is_one_of(cell, "- -- \xE2\x80\x93 \xE2\x80\x94 n/a #n/a na nan null none \\n"));
}
