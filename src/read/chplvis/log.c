/* The records of one locale: `keyword:` and fields between blanks, one record to a line, not in order of time. */
#include "read/chplvis/chplvis.h"

enum { MILLION = 1000000, VERSION_1_2 = 1200000, VERSION_1_4 = 1400000, MOST_FIELDS = 11 };

struct log {
    struct pg_reading *r;
    struct pg_chpl_run *run;
    struct pg_chpl_header header;
    struct pg_idmap tasks; /* this locale's task ids */
    int64_t tag;
    int64_t clocks[PG_CHPL_CLOCKS]; /* when the tag came into force */
    int64_t marker;                 /* the task that is inside a VisualDebug call, if `marked` */
    bool started, paused, marked, ended;
};

struct record {
    const struct layout *layout;
    int64_t field[MOST_FIELDS];
    struct pg_str text;
};

/* One letter for each field: t seconds, i integer, u one that is not negative, n this locale, p the place of a task
 * (L or O), x any word, * the rest of the line. */
struct layout {
    const char *keyword, *fields;
    bool (*read)(struct log *log, const struct record *record);
    enum pg_chpl_traffic traffic;
};

static bool parse_integer(struct pg_str word, int64_t *value)
{
    bool negative = pg_str_cut_prefix(&word, "-");
    uint64_t size;
    if (!pg_parse_u64(word, &size) || size > INT64_MAX)
        return false;
    *value = negative ? -(int64_t)size : (int64_t)size;
    return true;
}

static bool parse_millionths(struct pg_str word, int64_t *value)
{
    uint64_t whole, fraction;
    if (!pg_parse_u64(pg_str_take_until(&word, '.'), &whole) || whole >= INT64_MAX / MILLION || word.len > 6 ||
        !pg_parse_u64(word, &fraction))
        return false;
    for (size_t digits = word.len; digits < 6; digits++)
        fraction *= 10;
    *value = (int64_t)(whole * MILLION + fraction);
    return true;
}

static bool parse_field(char letter, struct pg_str word, int64_t locale, int64_t *value)
{
    if (letter == 't')
        return parse_millionths(word, value);
    if (letter == 'x')
        return word.len > 0;
    if (letter == 'p') {
        *value = pg_str_is(word, "L");
        return *value || pg_str_is(word, "O");
    }
    return parse_integer(word, value) && (letter != 'u' || *value >= 0) && (letter != 'n' || *value == locale);
}

static bool parse_fields(struct pg_str line, const char *letters, int64_t locale, struct record *record)
{
    for (size_t i = 0; letters[i] && letters[i] != '*'; i++)
        if (!parse_field(letters[i], pg_str_take_word(&line), locale, &record->field[i]))
            return false;
    record->text = pg_str_trim(line);
    return record->text.len == 0 || strchr(letters, '*');
}

bool pg_chpl_parse_header(struct pg_str line, struct pg_chpl_header *header)
{
    struct record record = {0};
    const int64_t *f = record.field;
    *header = (struct pg_chpl_header){0};
    if (!pg_str_is(pg_str_take_word(&line), "ChplVdebug:"))
        return false;
    struct pg_str label = pg_str_take_word(&line);
    if (!pg_str_is(label, "ver"))
        return pg_str_is(label, "nodes");
    if (!parse_millionths(pg_str_take_word(&line), &header->version))
        return false;
    if (header->version < VERSION_1_2 || header->version > VERSION_1_4)
        return true;
    if (!parse_fields(line, "xuxuxixtttt", 0, &record) || f[3] >= f[1])
        return false;
    *header = (struct pg_chpl_header){header->version, f[1], f[3], f[5], f[7], {f[8], f[9], f[10]}};
    return true;
}

static uint32_t add_task(struct log *log, int64_t id, struct pg_chpl_task task)
{
    uint32_t index = (uint32_t)log->run->tasks.count;
    task.tag = log->tag;
    if (index != PG_NONE && PG_PUSH(log->r->scratch, &log->run->tasks, task) &&
        pg_idmap_put(log->r->scratch, &log->tasks, (uint64_t)id, index))
        return index;
    (void)pg_fail_memory(log->r->err);
    return PG_NONE;
}

/* Finds the task, or makes a stand-in under the current tag for one that has no record. */
static uint32_t find_task(struct log *log, int64_t id)
{
    uint32_t index = pg_idmap_get(&log->tasks, (uint64_t)id);
    struct pg_chpl_task stand_in = {.function = PG_NONE, .parent = PG_NONE};
    if (index != PG_NONE) {
        const struct pg_chpl_task *known = &log->run->tasks.items[index];
        if (known->function != PG_NONE || known->tag == log->tag)
            return index;
        stand_in.internal = known->internal;
    }
    return add_task(log, id, stand_in);
}

static bool discard_task(struct log *log, int64_t id)
{
    uint32_t index = find_task(log, id);
    if (index != PG_NONE)
        log->run->tasks.items[index].internal = true;
    return index != PG_NONE;
}

static bool keep_text(struct log *log, struct pg_idmap *table, const struct record *record)
{
    uint32_t text = pg_strings_intern(log->r->scratch, &log->run->texts, record->text);
    return (text != PG_NONE && pg_idmap_put(log->r->scratch, table, (uint64_t)record->field[0], text)) ||
           pg_fail_memory(log->r->err);
}

static bool read_file_name(struct log *log, const struct record *record)
{
    return keep_text(log, &log->run->file_texts, record);
}

static bool read_tag_name(struct log *log, const struct record *record)
{
    return keep_text(log, &log->run->tag_texts, record);
}

static bool read_function(struct log *log, const struct record *record)
{
    struct pg_chpl_run *run = log->run;
    struct pg_arena *arena = log->r->scratch;
    struct pg_str name = {pg_arena_strndup(arena, record->text.ptr, record->text.len), record->text.len};
    return (name.ptr &&
            pg_idmap_put(arena, &run->function_ids, (uint64_t)record->field[0], (uint32_t)run->functions.count) &&
            PG_PUSH(arena, &run->functions, (struct pg_chpl_function){name, record->field[2], record->field[1]})) ||
           pg_fail_memory(log->r->err);
}

/* TIME LOCALE TASK PARENT PLACE LINE FILE FUNCTION. The parent of an `on` body is on another locale. */
static bool read_task(struct log *log, const struct record *record)
{
    const int64_t *f = record->field;
    bool local = f[4], has_table = pg_idmap_get(&log->run->locales, 0) != PG_NONE;
    if (f[7] >= PG_NONE || (has_table && pg_idmap_get(&log->run->function_ids, (uint64_t)f[7]) == PG_NONE))
        return pg_reading_malformed(log->r, "use the files as Chapel wrote them, or --lenient",
                                    "no FIDname record names the task's function");
    struct pg_chpl_task task = {.function = (uint32_t)f[7],
                                .parent = local ? find_task(log, f[3]) : PG_NONE,
                                .internal = local && log->marked && f[3] == log->marker};
    return (!local || task.parent != PG_NONE) && add_task(log, f[2], task) != PG_NONE;
}

static bool read_begin_or_end(struct log *log, const struct record *record)
{
    uint32_t index = pg_idmap_get(&log->tasks, (uint64_t)record->field[2]);
    if (index != PG_NONE) {
        struct pg_chpl_task *task = &log->run->tasks.items[index];
        *(record->layout->keyword[0] == 'B' ? &task->begin : &task->end) = record->field[0];
    }
    return true;
}

/* On locale 0 the marked task is the program's own, and only what it starts during the call is VisualDebug's. */
static bool read_mark(struct log *log, const struct record *record)
{
    if (log->header.locale != 0)
        return discard_task(log, record->field[2]);
    log->marker = record->field[2];
    log->marked = true;
    return true;
}

/* Locales run side by side, so only the first adds to the wall-clock time. */
static bool read_pause(struct log *log, const struct record *record)
{
    struct pg_chpl_span span = {.tag = log->tag};
    for (size_t i = log->header.locale == 0 ? PG_CHPL_WALL : PG_CHPL_USER; i < PG_CHPL_CLOCKS; i++)
        span.clocks[i] = record->field[i] > log->clocks[i] ? record->field[i] - log->clocks[i] : 0;
    bool ok = log->paused || PG_PUSH(log->r->scratch, &log->run->spans, span);
    log->paused = true;
    log->marked = false;
    return ok || pg_fail_memory(log->r->err);
}

static bool read_tag(struct log *log, const struct record *record)
{
    if (!read_pause(log, record))
        return false;
    memcpy(log->clocks, record->field, sizeof log->clocks);
    log->tag = record->field[5];
    log->paused = false;
    return true;
}

static bool read_end(struct log *log, const struct record *record)
{
    bool marked = log->marked, ok = read_pause(log, record);
    log->marked = marked; /* the call's own tasks can be written late */
    log->run->ended += !log->ended;
    log->ended = true;
    return ok;
}

static bool add_traffic(struct log *log, int64_t task, enum pg_chpl_traffic kind, double bytes)
{
    uint32_t index = find_task(log, task);
    if (index == PG_NONE)
        return false;
    log->run->tasks.items[index].traffic[kind]++;
    log->run->tasks.items[index].traffic[PG_CHPL_BYTES] += bytes;
    return true;
}

/* TIME LOCALE REMOTE TASK ADDRESS ADDRESS ELEMENT_SIZE LENGTH ID LINE FILE; in 1.2, TYPE LENGTH for LENGTH ID. */
static bool read_transfer(struct log *log, const struct record *record)
{
    const int64_t *f = record->field;
    int64_t length = f[log->header.version == VERSION_1_2 ? 8 : 7];
    if (length < 0)
        return pg_reading_malformed(log->r, "use the files as Chapel wrote them, or --lenient",
                                    "the transfer has a negative length");
    return add_traffic(log, f[3], record->layout->traffic, (double)f[6] * (double)length);
}

/* TIME LOCALE REMOTE SUBLOCALE FUNCTION ARGUMENT SIZE TASK, and from 1.4 LINE FILE. */
static bool read_fork(struct log *log, const struct record *record)
{
    return add_traffic(log, record->field[7], PG_CHPL_FORKS, (double)record->field[6]);
}

#define TRANSFER "tnuixxuiiii", read_transfer
#define FORK "tnuiixui*", read_fork, PG_CHPL_FORKS

static const struct layout layouts[] = {
    {"get:", TRANSFER, PG_CHPL_GETS},
    {"put:", TRANSFER, PG_CHPL_PUTS},
    {"task:", "tniipiiu", .read = read_task},
    {"Btask:", "tni", .read = read_begin_or_end},
    {"Etask:", "tni", .read = read_begin_or_end},
    {"nb_get:", TRANSFER, PG_CHPL_GETS},
    {"nb_put:", TRANSFER, PG_CHPL_PUTS},
    {"st_get:", TRANSFER, PG_CHPL_GETS},
    {"st_put:", TRANSFER, PG_CHPL_PUTS},
    {"fork:", FORK},
    {"fork_nb:", FORK},
    {"f_fork:", FORK},
    {"VdbMark:", "tni", .read = read_mark},
    {"Tag:", "tttniu", .read = read_tag},
    {"Pause:", "tttnii", .read = read_pause},
    {"End:", "tttni", .read = read_end},
    {"tname:", "u*", .read = read_tag_name},
    {"fname:", "u*", .read = read_file_name},
    {"FIDname:", "uii*", .read = read_function},
    {"Tablesize:", .fields = "u"},
    {"FIDNsize:", .fields = "u"},
    {"CHPL_HOME:", .fields = "*"},
    {"DIR:", .fields = "*"},
    {"SAVEC:", .fields = "*"},
};

static bool start_locale(struct log *log, const struct pg_chpl_header *header)
{
    struct pg_reading *r = log->r;
    struct pg_chpl_run *run = log->run;
    if (header->locales == 0)
        return pg_reading_fail(r, "record with a Chapel whose logs have a version from 1.2 to 1.4",
                               "the log's version is too %s to read", header->version < VERSION_1_2 ? "old" : "new");
    if (run->locales.count == 0)
        run->first = *header;
    if (header->run != run->first.run || header->locales != run->first.locales)
        return pg_reading_fail(r, "keep each run in a folder of its own", "the log of another run starts here");
    if (pg_idmap_get(&run->locales, (uint64_t)header->locale) != PG_NONE)
        return pg_reading_fail(r, "remove the copy", "this is a second log of locale %lld of the same run",
                               (long long)header->locale);
    pg_arena_free(r->scratch, log->tasks.slots);
    *log = (struct log){.r = r, .run = run, .header = *header, .tag = PG_CHPL_START, .started = true};
    memcpy(log->clocks, header->clocks, sizeof log->clocks);
    if (!pg_idmap_put(r->scratch, &run->locales, (uint64_t)header->locale, 0))
        return pg_fail_memory(r->err);
    return header->locale == 0 || discard_task(log, header->task);
}

static bool refuse_record(struct log *log, const struct layout *layout, struct pg_str line, struct pg_str fields)
{
    struct record record;
    if (layout && layout->read == read_task && log->header.version == VERSION_1_2 && log->run->functions.count == 0 &&
        parse_fields(fields, "tniipii", log->header.locale, &record))
        return pg_reading_fail(log->r, "record with a newer Chapel",
                               "this early form of version 1.2 does not say which function a task runs");
    const char *remedy = log->r->in->unterminated ? "the file looks cut off; copy or record it again"
                                                  : "use the files as Chapel wrote them, or --lenient";
    return pg_reading_malformed(log->r, remedy, "\"%.*s\" %s", PG_QUOTE(line),
                                layout ? "has the wrong fields for its kind and locale"
                                       : "is not a VisualDebug record");
}

/* Text before the header and after the End record is the page that the log was pasted from. */
static bool read_line(struct log *log, struct pg_str line)
{
    struct pg_str fields = line, keyword = pg_str_take_word(&fields);
    for (size_t i = 0; log->started && i < PG_COUNT(layouts); i++) {
        if (!pg_str_is(keyword, layouts[i].keyword))
            continue;
        struct record record = {.layout = &layouts[i]};
        if (!parse_fields(fields, layouts[i].fields, log->header.locale, &record))
            return refuse_record(log, &layouts[i], line, fields);
        return !layouts[i].read || layouts[i].read(log, &record);
    }
    struct pg_chpl_header header;
    if (pg_chpl_parse_header(line, &header))
        return start_locale(log, &header);
    if (pg_str_is(keyword, "ChplVdebug:"))
        return pg_reading_fail(log->r, "use the files as Chapel wrote them", "the header is damaged");
    return line.len == 0 || !log->started || log->ended || refuse_record(log, NULL, line, fields);
}

bool pg_chpl_read_log(struct pg_reading *r, struct pg_chpl_run *run)
{
    struct log log = {.r = r, .run = run};
    for (struct pg_str line; pg_reading_line(r, &line);)
        if (!read_line(&log, pg_str_trim(line)))
            return false;
    pg_arena_free(r->scratch, log.tasks.slots);
    return !r->in->failed && (log.started || pg_fail(r->err, r->in->name, 0, "copy the log from its first line",
                                                     "no line starts with \"ChplVdebug:\""));
}
