#include "report/common/unicode.h"

#include <unictype.h>
#include <unistr.h>
#include <uniwidth.h>

static bool is_continuation(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

struct pg_char pg_first_char(struct pg_str text)
{
    const uint8_t *bytes = (const uint8_t *)text.ptr;
    ucs4_t code = bytes[0];
    int length = code < 0x80 ? 1 : u8_mbtoucr(&code, bytes, text.len);
    return length > 0 ? (struct pg_char){code, (uint8_t)length, true} : (struct pg_char){bytes[0], 1, false};
}

bool pg_char_is_hidden(uint32_t code)
{
    return (code < ' ' || code > '~') &&
           (uc_is_general_category_withtable(code, UC_CATEGORY_MASK_Cc | UC_CATEGORY_MASK_Cf | UC_CATEGORY_MASK_Zl |
                                                       UC_CATEGORY_MASK_Zp) ||
            uc_is_property_not_a_character(code));
}

bool pg_char_is_blank(uint32_t code)
{
    return code == ' ' || (code > '~' && uc_is_general_category_withtable(code, UC_CATEGORY_MASK_Zs));
}

static size_t columns_of(uint32_t code)
{
    int width = code >= ' ' && code <= '~' ? 1 : uc_width(code, "UTF-8");
    return width > 0 ? (size_t)width : 0;
}

size_t pg_columns(struct pg_str text)
{
    size_t columns = 0;
    while (text.len > 0) {
        struct pg_char c = pg_first_char(text);
        columns += columns_of(c.code);
        text = pg_str_from(text, c.length);
    }
    return columns;
}

struct pg_str pg_first_columns(struct pg_str text, size_t columns)
{
    size_t end = 0;
    for (size_t used = 0; end < text.len;) {
        struct pg_char c = pg_first_char(pg_str_from(text, end));
        used += columns_of(c.code);
        if (used > columns)
            break;
        end += c.length;
    }
    return pg_str_slice(text, 0, end);
}

struct pg_str pg_last_columns(struct pg_str text, size_t columns)
{
    size_t start = text.len;
    for (size_t at = text.len, used = 0; at-- > 0;) {
        size_t own = is_continuation(text.ptr[at]) ? 0 : columns_of(pg_first_char(pg_str_from(text, at)).code);
        used += own;
        if (used > columns)
            break;
        if (own > 0)
            start = at;
    }
    return pg_str_from(text, start);
}
