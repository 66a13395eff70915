#include "runs/naming.h"

static bool is_word_byte(char c)
{
    return pg_is_letter(c) || (unsigned char)c >= 0x80;
}

static struct pg_str file_name(const char *source, bool with_extension)
{
    struct pg_str name = pg_str_of(source);
    while (pg_str_cut_suffix(&name, "/"))
        continue;
    name = pg_str_base_name(name);
    if (!pg_str_cut_suffix(&name, ".gz"))
        pg_str_cut_suffix(&name, ".zst");
    size_t dot = pg_str_find_last(name, '.');
    if (!with_extension && dot != PG_NOT_FOUND && !pg_str_all_digits(pg_str_from(name, dot + 1)))
        name.len = dot;
    return name;
}

/* Writes the words with a dash before each, and one at the end. `out` has room for twice the name, and one more. */
static struct pg_str spell(struct pg_str name, enum pg_numbers numbers, char *out)
{
    size_t numbers_end = name.len, length = 0;
    while (numbers_end > 0 && !pg_is_digit(name.ptr[numbers_end - 1]))
        numbers_end--;
    for (size_t start = 0, end = 1; start < name.len; start = end++) {
        bool number = pg_is_digit(name.ptr[start]);
        if (!number && !is_word_byte(name.ptr[start]))
            continue;
        while (end < name.len && (number ? pg_is_digit(name.ptr[end]) : is_word_byte(name.ptr[end])))
            end++;
        if (number && (numbers == PG_NO_NUMBERS || (numbers == PG_ALL_BUT_THE_LAST_NUMBER && end == numbers_end)))
            continue;
        out[length++] = '-';
        memcpy(out + length, name.ptr + start, end - start);
        length += end - start;
    }
    out[length++] = '-';
    return (struct pg_str){out, length};
}

static char byte_at(struct pg_str name, size_t index, bool from_end)
{
    return name.ptr[from_end ? name.len - 1 - index : index];
}

/* Cuts the whole words that all names have at one end, up to the dash beyond them. */
static void cut_shared(struct pg_str *names, size_t count, bool from_end)
{
    size_t shared = names[0].len;
    for (size_t i = 1; i < count; i++) {
        size_t same = 0;
        while (same < shared && same < names[i].len &&
               byte_at(names[0], same, from_end) == byte_at(names[i], same, from_end))
            same++;
        shared = same;
    }
    while (byte_at(names[0], shared - 1, from_end) != '-')
        shared--;
    for (size_t i = 0; i < count; i++)
        names[i] =
            from_end ? pg_str_slice(names[i], 0, names[i].len - (shared - 1)) : pg_str_from(names[i], shared - 1);
}

struct pg_str *pg_name_runs(struct pg_arena *arena, const struct pg_side *side, struct pg_naming naming)
{
    struct pg_str *names = PG_NEW(arena, struct pg_str, side->run_count);
    if (!names)
        return NULL;
    for (size_t r = 0; r < side->run_count; r++) {
        struct pg_str name = file_name(side->runs[r]->source, naming.less_shared);
        char *room = PG_NEW(arena, char, 2 * name.len + 1);
        if (!room)
            return NULL;
        names[r] = spell(name, naming.numbers, room);
    }
    if (naming.less_shared && side->run_count > 0) {
        cut_shared(names, side->run_count, false);
        cut_shared(names, side->run_count, true);
    }
    for (size_t r = 0; r < side->run_count; r++) {
        pg_str_cut_prefix(&names[r], "-");
        pg_str_cut_suffix(&names[r], "-");
    }
    return names;
}
