#include "read/csv/heading.h"

#include "read/common/units.h"

/* The length of the punctuation or blank that `text` starts with, or 0. */
static size_t gap_length(struct pg_str text)
{
    if (text.len >= 3 && (pg_str_starts(text, "\xE3\x80") || pg_str_starts(text, "\xEF\xBC"))) /* East Asian brackets */
        return 3;
    return text.len > 0 && !pg_is_letter(text.ptr[0]) && !pg_is_digit(text.ptr[0]) && (unsigned char)text.ptr[0] < 0x80;
}

static bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

/* Words end at punctuation, and where camel case starts a new one; "KiB" is one word. */
static struct pg_str take_word(struct pg_str *text)
{
    for (size_t gap; (gap = gap_length(*text)) > 0;)
        *text = pg_str_from(*text, gap);
    size_t end = 0;
    while (end < text->len && gap_length(pg_str_from(*text, end)) == 0 &&
           !(end > 2 && is_upper(text->ptr[end]) && !is_upper(text->ptr[end - 1])))
        end++;
    struct pg_str word = pg_str_slice(*text, 0, end);
    *text = pg_str_from(*text, end);
    return word;
}

static void add_to_stem(struct pg_csv_heading *heading, struct pg_str word)
{
    size_t at = strlen(heading->stem);
    if (at > 0)
        heading->stem[at++] = '_';
    for (size_t i = 0; i < word.len; i++)
        heading->stem[at++] = (char)(is_upper(word.ptr[i]) ? word.ptr[i] | 0x20 : word.ptr[i]);
}

static void add_word(struct pg_csv_heading *heading, struct pg_str word)
{
    if (pg_is_one_of(word, "tottime cumtime")) /* Python's */
        heading->per_second = 1;
    heading->is_time |= pg_is_one_of(word, "time selftime totaltime duration elapsed runtime");
    heading->is_moment |= pg_is_one_of(word, "start started end ended date stamp utc");
    heading->is_derived |= pg_is_one_of(word, "avg average mean median med min max stddev stdev per percall");
    if (pg_is_one_of(word, "self selftime exclusive excl exc own flat tottime"))
        heading->self = true;
    else if (pg_is_one_of(word, "inclusive incl inc total totaltime cum cumul cumulative cumtime children"))
        heading->inclusive = true;
    else if (pg_is_one_of(word, "percent percentage pct share overhead"))
        heading->is_share = true;
    else if (pg_units_per_second(word) > 0)
        heading->per_second = pg_units_per_second(word);
    else if (pg_bytes_per_unit(word) > 0)
        heading->bytes = pg_bytes_per_unit(word);
    else if (!pg_is_one_of(word, "time in of unit"))
        add_to_stem(heading, word);
}

struct pg_csv_heading pg_csv_heading_of(struct pg_str header)
{
    struct pg_csv_heading heading = {.is_share = pg_str_contains(header, "%"),
                                     .is_derived = pg_str_contains(header, "/call")};
    if (header.len > PG_CSV_LONGEST_HEADING)
        header.len = PG_CSV_LONGEST_HEADING;
    for (struct pg_str word; (word = take_word(&header)).len > 0;)
        add_word(&heading, word);
    heading.inclusive &= !heading.self;
    return heading;
}

bool pg_csv_heading_is(struct pg_str header, const char *names)
{
    char letters[PG_CSV_LONGEST_HEADING];
    size_t length = 0;
    if (header.len > sizeof letters)
        return false;
    for (size_t i = 0; i < header.len; i++) {
        if (pg_is_letter(header.ptr[i]) || pg_is_digit(header.ptr[i]))
            letters[length++] = header.ptr[i];
        else if (!strchr(" _-./#*\n", header.ptr[i]))
            return false;
    }
    return pg_is_one_of((struct pg_str){letters, length}, names);
}

bool pg_csv_heading_declares(struct pg_str header, struct pg_csv_declaration *declaration)
{
    *declaration = (struct pg_csv_declaration){0};
    struct pg_metric *metric = &declaration->metric;
    if (!pg_str_cut_suffix(&header, ")"))
        return false;
    struct pg_str rest = header;
    size_t comma = pg_str_find_last(header, ',');
    if (comma != PG_NOT_FOUND) {
        rest = pg_str_from(header, comma);
        if (pg_str_cut_prefix(&rest, ", quantum ") && pg_parse_double(rest, &metric->quantum) && metric->quantum >= 0)
            header.len = comma;
    }
    metric->clocked = pg_str_cut_suffix(&header, ", clocked");
    if (pg_str_cut_suffix(&header, ", measured"))
        metric->noise = PG_NOISE_MEASURED;
    else if (pg_str_cut_suffix(&header, ", exact"))
        metric->noise = PG_NOISE_EXACT;
    else if (!pg_str_cut_suffix(&header, ", sampled"))
        return false;
    declaration->inclusive = pg_str_cut_suffix(&header, ", inclusive");
    size_t open = header.len;
    while (open > 0 && !pg_str_starts(pg_str_from(header, open), " ("))
        open--;
    if (open == 0 || metric->quantum < 0)
        return false;
    declaration->name = pg_str_slice(header, 0, open);
    declaration->unit = pg_str_from(header, open + 2);
    return true;
}
