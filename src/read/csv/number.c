#include "read/csv/number.h"

#include "base/arena.h"
#include "read/common/units.h"

#include <unictype.h>
#include <unistr.h>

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
    char plain[PG_CSV_LONGEST_NUMBER];
    size_t length = 0, digits = 0, groups = 0;
    if (text.len > PG_CSV_LONGEST_NUMBER)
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

/* Spells other scripts' digits, and the full-width forms of East Asian typing, in ASCII. */
static struct pg_str narrow(struct pg_str cell, char room[PG_CSV_LONGEST_NUMBER])
{
    enum { WIDE_FIRST = 0xFF01, WIDE_LAST = 0xFF5E, WIDE_BLANK = 0x3000 };
    size_t length = 0;
    for (size_t at = 0, size; at < cell.len; at += size) {
        ucs4_t code = (uint8_t)cell.ptr[at];
        size = code < 0x80 ? 1 : (size_t)u8_mbtouc(&code, (const uint8_t *)cell.ptr + at, cell.len - at);
        if (code >= WIDE_FIRST && code <= WIDE_LAST) {
            room[length++] = (char)('!' + code - WIDE_FIRST);
        } else if (code == WIDE_BLANK) {
            room[length++] = ' ';
        } else if (size > 1 && uc_decimal_value(code) >= 0) {
            room[length++] = (char)('0' + uc_decimal_value(code));
        } else {
            memcpy(room + length, cell.ptr + at, size);
            length += size;
        }
    }
    return (struct pg_str){room, length};
}

/* Removes the " (61.2%)" that VisualVM and Visual Studio put after a value. Returns the marks that it allows. */
static unsigned cut_share(struct pg_str *cell, struct pg_csv_number *number)
{
    struct pg_str share = *cell;
    size_t open = pg_str_cut_suffix(&share, "%)") ? pg_str_find_last(share, '(') : PG_NOT_FOUND;
    unsigned marks = 0;
    if (open != PG_NOT_FOUND) {
        share = pg_str_trim(pg_str_from(share, open + 1));
        marks = (parse_with(share, ',', &number->share) ? PG_CSV_COMMA : 0U) |
                (parse_with(share, '.', &number->share) ? PG_CSV_POINT : 0U);
    }
    number->has_share = marks != 0;
    if (number->has_share)
        cell->len = open;
    return number->has_share ? marks : PG_CSV_POINT | PG_CSV_COMMA;
}

bool pg_csv_number_parse(struct pg_str cell, struct pg_csv_number *number)
{
    number->marks = 0;
    number->share = 0;
    if (cell.len == 0 || cell.len > PG_CSV_LONGEST_NUMBER || pg_is_letter(cell.ptr[0]))
        return false;
    cell = narrow(cell, number->narrow);
    unsigned allowed = cut_share(&cell, number);
    size_t end = cell.len;
    while (end > 0 && !pg_is_digit(cell.ptr[end - 1]) && cell.ptr[end - 1] != '.')
        end--;
    number->unit = pg_str_trim(pg_str_from(cell, end));
    pg_str_cut_prefix(&number->unit, "\xE2\x80\xAF");
    cell = pg_str_trim_left(pg_str_slice(cell, 0, end));
    pg_str_cut_prefix(&cell, "'"); /* how spreadsheets mark a number as text */
    if (pg_str_all_digits(cell) && parse_with(cell, '.', &number->with_point)) {
        number->with_comma = number->with_point;
        number->marks = allowed;
        return is_unit(number->unit);
    }
    if (parse_with(cell, '.', &number->with_point))
        number->marks |= PG_CSV_POINT;
    if (parse_with(cell, ',', &number->with_comma))
        number->marks |= PG_CSV_COMMA;
    number->marks &= allowed;
    return number->marks != 0 && is_unit(number->unit);
}

bool pg_csv_is_blank(struct pg_str cell)
{
    enum { LONGEST_MARK = 4 };
    return cell.len == 0 || (cell.len <= LONGEST_MARK && !pg_is_digit(cell.ptr[0]) &&
                             pg_is_one_of(cell, "- -- \xE2\x80\x93 \xE2\x80\x94 n/a #n/a na nan null none \\n"));
}
