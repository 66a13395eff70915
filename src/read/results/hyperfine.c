/* hyperfine's --export-json and --export-csv. Times are in seconds, whatever --time-unit says. */
#include "read/csv/table.h"
#include "read/json/detect.h"
#include "read/json/json.h"
#include "read/results/collector.h"

#include <math.h>

/* The CSV does not say how many runs there were. hyperfine makes at least this many, unless it is told otherwise. */
static const double USUAL_RUNS = 10;

struct hyperfine {
    struct pg_collector results;
    uint32_t command, value;
    double mean, stddev, user, system;
    struct pg_json_numbers times, exit_codes;
    struct pg_json_texts parameters; /* names and values in turn */
};

/* Only a parameter that the command does not show can tell it from the others. */
static bool add_parameter(struct pg_reading *r, struct pg_str *name, struct pg_str key, struct pg_str value)
{
    const char *text = pg_arena_strndup(r->scratch, value.ptr, value.len);
    pg_reading_spend_on(r, *name);
    if (text && pg_str_contains(*name, text))
        return true;
    text =
        text ? pg_arena_printf(r->scratch, "%.*s (%.*s = %s)", (int)name->len, name->ptr, PG_QUOTE(key), text) : NULL;
    if (text)
        *name = pg_str_of(text);
    return text || pg_fail_memory(r->err);
}

static bool add_cpu_time(struct hyperfine *h, uint32_t benchmark)
{
    return isnan(h->user + h->system) ||
           pg_collect_repeat(&h->results, benchmark, PG_RESULT_CPU_TIME, h->user + h->system);
}

static bool begin_result(struct pg_json_reader *j, void *base)
{
    struct hyperfine *h = base;
    (void)j;
    h->mean = h->stddev = h->user = h->system = NAN;
    h->times.count = h->exit_codes.count = h->parameters.count = 0;
    return true;
}

static bool end_parameter(struct pg_json_reader *j, void *base)
{
    struct hyperfine *h = base;
    return PG_JSON_PUSH(j, &h->parameters, j->key) && PG_JSON_PUSH(j, &h->parameters, h->value);
}

static bool end_result(struct pg_json_reader *j, void *base)
{
    struct hyperfine *h = base;
    struct pg_str name = pg_json_text(j, h->command);
    for (size_t i = 0; i < h->parameters.count; i += 2)
        if (!add_parameter(j->r, &name, pg_json_text(j, h->parameters.items[i]),
                           pg_json_text(j, h->parameters.items[i + 1])))
            return false;
    uint32_t benchmark = pg_collect_benchmark(&h->results, name, PG_STR(""));
    for (size_t i = 0; i < h->exit_codes.count && !j->r->options->lenient; i++)
        if (h->exit_codes.items[i] != 0)
            return pg_collect_failure(&h->results, benchmark,
                                      PG_STR("its exit status is not 0; --lenient takes its times all the same"));
    for (size_t i = 0; i < h->times.count; i++)
        if (!pg_collect_repeat(&h->results, benchmark, PG_RESULT_TIME, h->times.items[i]))
            return false;
    return (h->times.count > 0 ||
            pg_collect_summary(&h->results, benchmark, PG_RESULT_TIME, h->mean, h->stddev, USUAL_RUNS)) &&
           add_cpu_time(h, benchmark);
}

#define INTO(member) PG_JSON_INTO(struct hyperfine, member)
static const struct pg_json_field result[] = {
    {"command", INTO(command), .required = true},
    {"mean", INTO(mean)},
    {"stddev", INTO(stddev)},
    {"user", INTO(user)},
    {"system", INTO(system)},
    {"times", INTO(times)},
    {"exit_codes", INTO(exit_codes)},
    {"parameters", PG_JSON_OBJECT_OF({NULL, INTO(value), .end = end_parameter})},
    {0}};
static const struct pg_json_field document[] = {
    {PG_JSON_OBJECT_OF(
        {"results", PG_JSON_LIST_OF(result, .begin = begin_result, .end = end_result), .required = true})},
    {0}};

static enum pg_match json_probe(struct pg_str head)
{
    return pg_json_detect(head) == PG_JSON_HYPERFINE ? PG_MATCH_CERTAIN : PG_MATCH_NO;
}

static bool json_read(struct pg_reading *r)
{
    struct hyperfine h = {.results.r = r};
    struct pg_json_reader j = {.r = r};
    return pg_json_parse(&j, r->in, document, &h) && pg_collector_finish(&h.results);
}

const struct pg_reader pg_reader_hyperfine = {.name = "hyperfine", .probe = json_probe, .read = json_read};

enum { COMMAND, MEAN, STDDEV, USER, SYSTEM, COLUMNS };
static const char *const titles[COLUMNS] = {"command", "mean", "stddev", "user", "system"};

struct sheet {
    struct hyperfine h;
    size_t columns[COLUMNS];
    PG_VEC(const char *) header;
};

static bool has_title(struct pg_str line, const char *title)
{
    size_t length = strlen(title);
    for (size_t at = 0; at + length <= line.len; at++)
        if (pg_str_is_nocase(pg_str_slice(line, at, at + length), title))
            return true;
    return false;
}

static bool find_header(struct pg_str text, struct pg_csv_layout *layout)
{
    struct pg_str line;
    if (!pg_csv_find_table(text, &(struct pg_csv_columns){.function = "command"}, layout) ||
        !pg_str_take_line(&(struct pg_str){text.ptr + layout->offset, text.len - layout->offset}, &line))
        return false;
    for (size_t i = 0; i < COLUMNS; i++)
        if (!has_title(line, titles[i]))
            return false;
    return true;
}

static bool read_header(struct sheet *s, struct pg_csv_row row)
{
    struct pg_reading *r = s->h.results.r;
    for (size_t i = 0; i < row.count; i++) {
        const char *title = pg_arena_strndup(r->scratch, row.cells[i].ptr, row.cells[i].len);
        if (!title || !PG_PUSH(r->scratch, &s->header, title))
            return pg_fail_memory(r->err);
    }
    for (size_t c = 0; c < COLUMNS; c++) {
        while (s->columns[c] < row.count && !pg_str_is_nocase(row.cells[s->columns[c]], titles[c]))
            s->columns[c]++;
        if (s->columns[c] == row.count)
            return pg_reading_fail(r, "export it again", "there is no column \"%s\"", titles[c]);
    }
    return true;
}

/* A spreadsheet may have given it a decimal comma. */
static bool parse_seconds(struct pg_str cell, double *seconds)
{
    char text[64];
    if (cell.len > sizeof text)
        return false;
    memcpy(text, cell.ptr, cell.len);
    char *comma = memchr(text, ',', cell.len);
    if (comma)
        *comma = '.';
    return pg_parse_double((struct pg_str){text, cell.len}, seconds);
}

static bool read_row(void *context, struct pg_csv_row row)
{
    struct sheet *s = context;
    struct pg_reading *r = s->h.results.r;
    if (s->header.count == 0)
        return read_header(s, row);
    double values[COLUMNS];
    if (pg_str_is_nocase(row.cells[0], "total")) /* a spreadsheet's */
        return true;
    if (row.count != s->header.count)
        return pg_reading_malformed(r, "the file may be cut off; export it again", "the row has %zu cells, not %zu",
                                    row.count, s->header.count);
    for (size_t c = MEAN; c < COLUMNS; c++)
        if (!parse_seconds(row.cells[s->columns[c]], &values[c]))
            return pg_reading_malformed(r, "export it again, or use --lenient",
                                        "%s is \"%.*s\", not a number of seconds", titles[c],
                                        PG_QUOTE(row.cells[s->columns[c]]));
    struct pg_str name = row.cells[s->columns[COMMAND]];
    for (size_t i = 0; i < row.count; i++) {
        struct pg_str key = pg_str_of(s->header.items[i]);
        if (pg_str_cut_prefix(&key, "parameter_") && !add_parameter(r, &name, key, row.cells[i]))
            return false;
    }
    uint32_t benchmark = pg_collect_benchmark(&s->h.results, name, PG_STR(""));
    s->h.user = values[USER];
    s->h.system = values[SYSTEM];
    return pg_collect_summary(&s->h.results, benchmark, PG_RESULT_TIME, values[MEAN], values[STDDEV],
                              values[STDDEV] > 0 ? USUAL_RUNS : 1) &&
           add_cpu_time(&s->h, benchmark);
}

static enum pg_match csv_probe(struct pg_str head)
{
    struct pg_csv_layout layout;
    return pg_json_detect(head) == PG_JSON_NOT_JSON && find_header(head, &layout) ? PG_MATCH_CERTAIN : PG_MATCH_NO;
}

static bool csv_read(struct pg_reading *r)
{
    struct sheet s = {.h.results.r = r};
    struct pg_csv_layout layout;
    struct pg_str text;
    if (!pg_reading_all(r, &text))
        return false;
    if (!find_header(text, &layout))
        return pg_reading_fail(r, "write it with `hyperfine --export-csv FILE`",
                               "there is no header with command, mean, stddev, user and system");
    return pg_csv_walk(r, text, &layout, read_row, &s) && pg_collector_finish(&s.h.results);
}

const struct pg_reader pg_reader_hyperfine_csv = {.name = "hyperfine-csv", .probe = csv_probe, .read = csv_read};
