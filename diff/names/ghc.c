/* GHC's uniques, as in lookup_a7d5, and the numbers of floated constants, as in CAF:main11. */
#include "diff/names/edit.h"

/* A unique is a letter for the compiler's phase and a number in base 62. A programmer's suffix, such as _arg1, _s16
 * or _asInt, reads as words and then digits; a unique that happens to read so is left. */
static bool is_unique(struct pg_str stem, struct pg_str suffix, bool constant)
{
    if (suffix.len < 3 || suffix.len > 6 || !pg_is_among(suffix.ptr[0], "arsd"))
        return false;
    stem.len = pg_skip_back(stem, stem.len, pg_is_digit);
    if (constant && suffix.ptr[0] == 'r' && pg_is_listed(stem, "CAF:lvl CAF:a CAF:ds CAF:sat CAF:loc CAF:x "))
        return true;
    if (pg_is_among(pg_char_at(stem, stem.len - 1), "!$%&*+/<=>?@^|~-"))
        return true;
    size_t capitals = pg_count_of(suffix, pg_is_upper), letters = pg_skip(suffix, 0, pg_is_letter);
    bool digit_inside = pg_skip(suffix, letters, pg_is_digit) < suffix.len;
    if (constant && suffix.ptr[0] == 'r')
        return digit_inside || capitals > 0;
    if (suffix.len == 3)
        return suffix.ptr[0] == 'a' && capitals > 0;
    return digit_inside && letters == 1;
}

void pg_names_ghc(struct pg_naming *n)
{
    struct pg_str s = pg_edit_view(&n->name);
    bool constant = pg_str_starts(s, "CAF:");
    for (size_t end = s.len, cuts = 0; end > 0 && cuts < 4; end--) { /* each part of f_a7d5.go_a7d9 may have one */
        if (end < n->name.len && s.ptr[end] != '.')
            continue;
        size_t start = pg_skip_back(s, end, pg_is_alnum);
        if (start > 1 && s.ptr[start - 1] == '_' &&
            is_unique(pg_str_slice(s, 0, start - 1), pg_str_slice(s, start, end), constant)) {
            pg_edit_cut(&n->name, start - 1, end);
            end = start - 1;
            cuts++;
        }
    }
    if (constant)
        pg_edit_cut(&n->name, pg_skip_back(s, n->name.len, pg_is_digit), n->name.len);
}
