#include "read/csv/columns.h"

#include "base/bounds.h"
#include "base/formula.h"
#include "read/common/units.h"
#include "read/csv/heading.h"

#include <strings.h>

/* Usual headers, as pg_csv_heading_is takes them. */
#define FUNCTIONS \
    "function functions functionname func funcname fn symbol symbolname method methodname routine procedure " \
    "subroutine frame costcentre costcenter"
#define OTHER_NAMES "name label operation op zone region scope section span kernel benchmark"
#define STACKS "stack stacks callstack stacktrace callpath callchain backtrace symbolpath functioncallstack"
#define MODULES "module modules modulename binary dso library sharedobject image package"
#define FILES "file filename sourcefile source srcfile filepath path"
#define LINES "line lineno linenumber srcline functionlinenumber"
#define RUNS "run runid runno runnumber runname trial repetition repeat replicate rep"
#define ROUNDS "iteration iter iterationno iterationnumber round attempt" /* runs, unless those have a column too */
#define NOT_VALUES \
    "id index no rank row level depth pid tid thread threadid process address startaddress column col parent " \
    "date timestamp year version build commit unnamed0 processid functionaddress " ROUNDS

static bool is_called(struct pg_str header, struct pg_str name)
{
    return header.len == name.len && strncasecmp(header.ptr, name.ptr, name.len) == 0;
}

bool pg_csv_names_functions(struct pg_str header, const struct pg_csv_columns *names)
{
    if (names && (names->function || names->path))
        return is_called(header, pg_str_of(names->path ? names->path : names->function));
    return header.len > 0 && pg_csv_heading_is(header, FUNCTIONS " " STACKS " path name");
}

static size_t find_usual(const struct pg_csv_schema *s, const char *names)
{
    for (size_t i = 0; i < s->count; i++)
        if (i != s->name && pg_csv_heading_is(s->columns[i].header, names))
            return i;
    return PG_NOT_FOUND;
}

static bool find_named(struct pg_reading *r, const struct pg_csv_schema *s, struct pg_str name, size_t *index)
{
    for (*index = 0; *index < s->count; ++*index)
        if (is_called(s->columns[*index].header, name))
            return true;
    return pg_reading_fail(r, "correct its name in the [csv] section", "there is no column \"%.*s\"", PG_QUOTE(name));
}

static bool find_column(struct pg_reading *r, const struct pg_csv_schema *s, const char *configured, const char *usual,
                        size_t *index)
{
    if (configured)
        return find_named(r, s, pg_str_of(configured), index);
    *index = find_usual(s, usual);
    return true;
}

static size_t only_text_column(const struct pg_csv_schema *s)
{
    size_t found = PG_NOT_FOUND, count = 0;
    for (size_t i = 0; i < s->count; i++) {
        if (s->columns[i].texts > s->columns[i].numbers && !pg_csv_heading_is(s->columns[i].header, RUNS " " MODULES)) {
            found = i;
            count++;
        }
    }
    return count == 1 ? found : PG_NOT_FOUND;
}

static bool choose_name(struct pg_reading *r, struct pg_csv_schema *s)
{
    const struct pg_csv_columns *names = &r->options->csv;
    s->name = PG_NOT_FOUND;
    s->has_paths = names->path != NULL;
    if (names->path || names->function)
        return find_named(r, s, pg_str_of(names->path ? names->path : names->function), &s->name);
    size_t function = find_usual(s, FUNCTIONS), path = find_usual(s, STACKS);
    if (function == PG_NOT_FOUND)
        function = find_usual(s, OTHER_NAMES);
    if (path == PG_NOT_FOUND)
        path = find_usual(s, "path"); /* beside the functions, this may be their file */
    if (function == PG_NOT_FOUND && path == PG_NOT_FOUND) {
        s->name = only_text_column(s);
        s->has_paths = s->name != PG_NOT_FOUND && s->columns[s->name].has_separator;
    } else {
        s->has_paths = path != PG_NOT_FOUND && (function == PG_NOT_FOUND || s->columns[path].has_separator);
        s->name = s->has_paths ? path : function;
    }
    return s->name != PG_NOT_FOUND ||
           pg_reading_fail(r, "call it \"function\" or \"path\", or name it with --set csv.function=HEADER",
                           "cannot tell which column of this table holds the functions");
}

/* The headers that have a metric so far. */
struct naming {
    struct pg_reading *r;
    struct pg_csv_schema *schema;
    bool given[PG_MAX_METRICS][2]; /* self, inclusive */
    const char *time_stem;         /* of the first column of times */
};

static struct pg_metric guess_metric(struct naming *n, const struct pg_csv_column *c, const char *stem, bool is_share)
{
    struct pg_str word = pg_str_of(stem);
    if (is_share)
        return (struct pg_metric){"percent", "percent", PG_NOISE_MEASURED, false, 0};
    if (c->per_second > 0) {
        struct pg_metric metric = PG_METRIC_TIME(PG_NOISE_MEASURED, 0);
        if (!n->time_stem)
            n->time_stem = stem;
        if (word.len > 0 && !pg_str_is(word, n->time_stem))
            metric.name = stem;
        return metric;
    }
    if (c->bytes > 0 && pg_str_contains(word, "alloc"))
        return PG_METRIC_ALLOC(PG_NOISE_MEASURED, 0);
    if (c->bytes > 0)
        return (struct pg_metric){word.len > 0 ? stem : "bytes", "bytes", PG_NOISE_MEASURED, false, 0};
    if (pg_is_one_of(word, "calls ncalls call_count callcount num_calls number_calls called invocations"))
        return PG_METRIC_CALLS;
    if (word.len == 0 || pg_is_one_of(word, "samples sample_count hits weight value cost"))
        return PG_METRIC_SAMPLES(0);
    if (pg_str_is(word, "count") && n->schema->has_paths)
        return PG_METRIC_SAMPLES(0);
    return (struct pg_metric){stem, "count", PG_NOISE_MEASURED,
                              pg_str_contains(word, "cycles") || pg_str_is(word, "cpu"), 0};
}

static bool holds_shares(const struct pg_csv_column *c, const struct pg_csv_heading *heading)
{
    return (heading->is_share && !c->has_shares) || pg_str_is(c->unit, "%");
}

static bool read_heading(struct naming *n, struct pg_csv_column *c, struct pg_metric *metric)
{
    struct pg_arena *scratch = n->r->scratch;
    struct pg_csv_declaration declared;
    if (pg_csv_heading_declares(pg_formula_unguard(c->header), &declared)) {
        *metric = declared.metric;
        metric->name = pg_arena_strndup(scratch, declared.name.ptr, declared.name.len);
        metric->unit = pg_arena_strndup(scratch, declared.unit.ptr, declared.unit.len);
        c->inclusive = declared.inclusive;
        n->schema->is_own = true;
        return (metric->name && metric->unit) || pg_fail_memory(n->r->err);
    }
    struct pg_csv_heading heading = pg_csv_heading_of(c->header);
    bool is_share = holds_shares(c, &heading);
    c->per_second = heading.per_second > 0 ? heading.per_second : pg_units_per_second(c->unit);
    c->bytes = heading.bytes > 0 ? heading.bytes : pg_bytes_per_unit(c->unit);
    if (is_share) {
        c->per_second = c->bytes = 0;
    } else if (heading.is_time && c->per_second == 0) {
        c->per_second = 1;
        if (!pg_builder_warn(n->r->out,
                             "column \"%.*s\" has no unit and was read as seconds; say which, as in \"time (ms)\"",
                             PG_QUOTE(c->header)))
            return false;
    }
    const char *stem = pg_arena_strdup(scratch, heading.stem);
    if (!stem)
        return pg_fail_memory(n->r->err);
    *metric = guess_metric(n, c, stem, is_share);
    c->inclusive = heading.inclusive && metric->noise != PG_NOISE_EXACT; /* "total calls" are the function's own */
    return true;
}

/* A column that would repeat another, or clash with it, goes by its whole header. */
static bool add_values(struct naming *n, struct pg_csv_column *c)
{
    struct pg_builder *b = n->r->out;
    struct pg_metric metric;
    if (!read_heading(n, c, &metric))
        return false;
    for (int attempt = 0; attempt < 2; attempt++) {
        c->metric = pg_builder_metric(b, metric);
        if (c->metric == PG_NONE)
            return false;
        if (!n->given[c->metric][c->inclusive] && strcmp(b->metrics.items[c->metric].unit, metric.unit) == 0) {
            n->given[c->metric][c->inclusive] = true;
            return true;
        }
        metric.name = pg_arena_strndup(n->r->scratch, c->header.ptr, c->header.len);
        if (!metric.name)
            return pg_fail_memory(n->r->err);
    }
    return pg_reading_fail(n->r, "rename or remove one", "two columns are called \"%.*s\"", PG_QUOTE(c->header));
}

/* A header may hold commas itself, so the longest stretch of the list that is a header wins. */
static bool add_configured_values(struct naming *n, struct pg_str list)
{
    while (list.len > 0) {
        size_t index, end = list.len;
        while (!find_named(n->r, n->schema, pg_str_trim(pg_str_slice(list, 0, end)), &index))
            if ((end = pg_str_find_last(pg_str_slice(list, 0, end), ',')) == PG_NOT_FOUND)
                return false;
        if (n->schema->columns[index].metric == PG_NONE && !add_values(n, &n->schema->columns[index]))
            return false;
        list = pg_str_from(list, end < list.len ? end + 1 : end);
    }
    return true;
}

/* 2 for a column of costs, 1 for one that will do if there is none, 0 for any other. */
static int worth_of(const struct pg_csv_schema *s, size_t i)
{
    const struct pg_csv_column *c = &s->columns[i];
    struct pg_csv_declaration declared;
    if (i == s->name || i == s->module || i == s->file || i == s->line || i == s->run)
        return 0;
    if (pg_csv_heading_declares(c->header, &declared))
        return 2;
    if (c->header.len == 0 || pg_str_is(c->header, "#") || pg_csv_heading_is(c->header, NOT_VALUES))
        return 0;
    struct pg_csv_heading heading = pg_csv_heading_of(c->header);
    bool announced = heading.is_time || heading.per_second > 0 || heading.bytes > 0 || heading.self;
    bool has_rows = s->columns[s->name].texts + s->columns[s->name].numbers > 0;
    /* Costs that cannot be read must be refused, not passed over. */
    bool unreadable = announced && c->numerals > 0 && !heading.is_moment;
    if (has_rows && !unreadable && (c->numbers == 0 || (!announced && c->numbers < c->texts)))
        return 0;
    return holds_shares(c, &heading) || heading.is_derived ? 1 : 2;
}

static bool choose_values(struct naming *n)
{
    const char *configured = n->r->options->csv.values;
    struct pg_builder *b = n->r->out;
    if (configured && !add_configured_values(n, pg_str_of(configured)))
        return false;
    for (int worth = 2; worth > 0 && b->metrics.count == 0; worth--)
        for (size_t i = 0; i < n->schema->count; i++)
            if (worth_of(n->schema, i) == worth && !add_values(n, &n->schema->columns[i]))
                return false;
    if (b->metrics.count == 0)
        return pg_reading_fail(n->r, "add one such as \"time (ms)\", or name it with --set csv.values=HEADER",
                               "no column of this table holds costs");
    for (uint32_t m = (uint32_t)b->metrics.count; !configured && !n->schema->is_own && m-- > 0;) {
        bool is_time = strcmp(b->metrics.items[m].name, "time") == 0;
        if (is_time || b->metrics.items[m].noise != PG_NOISE_EXACT)
            b->default_metric = m;
        if (is_time)
            break;
    }
    return true;
}

bool pg_csv_choose_columns(struct pg_reading *r, struct pg_csv_schema *schema)
{
    const struct pg_csv_columns *names = &r->options->csv;
    if (!choose_name(r, schema) || !find_column(r, schema, names->module, MODULES, &schema->module) ||
        !find_column(r, schema, names->run, RUNS, &schema->run))
        return false;
    if (schema->run == PG_NOT_FOUND)
        schema->run = find_usual(schema, ROUNDS);
    schema->file = find_usual(schema, FILES);
    schema->line = find_usual(schema, LINES);
    if (schema->module == PG_NOT_FOUND && !schema->has_paths)
        schema->module = schema->file;
    return choose_values(&(struct naming){.r = r, .schema = schema});
}
