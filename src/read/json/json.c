#include "read/json/json.h"

#include "base/bounds.h"

#include <math.h>
#include <yajl/yajl_parse.h>

/* An open object or array that some field describes. Others are only counted, in `skipped_depth`. */
struct pg_json_level {
    const struct pg_json_field *field;
    char *base;
    uint32_t seen; /* a bit for each of field->inside */
    bool loose;
};

enum token { TOKEN_NULL, TOKEN_BOOLEAN, TOKEN_NUMBER, TOKEN_STRING, TOKEN_OBJECT, TOKEN_ARRAY };

static struct pg_json_level *innermost(struct pg_json_reader *j)
{
    return &j->levels.items[j->levels.count - 1];
}

static bool is_column(enum pg_json_kind kind)
{
    return kind == PG_JSON_NUMBERS || kind == PG_JSON_TEXTS;
}

static bool accepts(enum pg_json_kind kind, enum token token)
{
    if (kind == PG_JSON_NUMBER || kind == PG_JSON_TEXT)
        return token == TOKEN_NUMBER || token == TOKEN_STRING;
    return token == (kind == PG_JSON_OBJECT ? TOKEN_OBJECT : TOKEN_ARRAY);
}

/* The nearest key around the current value. */
static const char *enclosing_key(const struct pg_json_reader *j)
{
    for (size_t i = j->levels.count; i-- > 0;)
        if (j->levels.items[i].field->key)
            return j->levels.items[i].field->key;
    return NULL;
}

static bool fail_type(struct pg_json_reader *j, const struct pg_json_field *field, enum token token)
{
    static const char *const names[] = {"null", "true or false", "a number", "a string", "an object", "an array"};
    const char *key = field->key ? field->key : enclosing_key(j);
    if (!key)
        return pg_fail(j->r->err, NULL, 0, "check that the file is what the profiler wrote",
                       "this JSON is not a profile: %s is out of place", names[token]);
    return pg_json_damaged(j, "%s is out of place in \"%s\"", names[token], key);
}

static bool intern(struct pg_json_reader *j, struct pg_str text, uint32_t *id)
{
    *id = pg_strings_intern(j->r->scratch, &j->texts, text);
    return *id != PG_NONE || pg_fail_memory(j->r->err);
}

bool pg_json_number_key(struct pg_json_reader *j, struct pg_idmap *map, uint64_t key, uint32_t *number)
{
    *number = pg_idmap_get(map, key);
    if (*number != PG_NONE)
        return true;
    *number = (uint32_t)map->count;
    return pg_idmap_put(j->r->scratch, map, key, *number) || pg_fail_memory(j->r->err);
}

static bool fail_number(struct pg_json_reader *j, const struct pg_json_field *field, enum token token,
                        struct pg_str text)
{
    return token == TOKEN_NUMBER ? pg_json_damaged(j, "the number %.*s is out of range", PG_QUOTE(text))
                                 : fail_type(j, field, token);
}

static bool append(struct pg_json_reader *j, const struct pg_json_level *level, enum token token, struct pg_str text)
{
    bool given = token == TOKEN_NUMBER || token == TOKEN_STRING;
    if (!given && token != TOKEN_NULL && !level->loose)
        return fail_type(j, level->field, token);
    void *column = level->base;
    if (level->field->kind == PG_JSON_TEXTS) {
        uint32_t id = 0;
        return (!given || intern(j, text, &id)) && PG_JSON_PUSH(j, (struct pg_json_texts *)column, id);
    }
    double number = NAN;
    if (given && !pg_parse_double(text, &number) && !level->loose)
        return fail_number(j, level->field, token, text);
    return PG_JSON_PUSH(j, (struct pg_json_numbers *)column, number);
}

static bool store(struct pg_json_reader *j, const struct pg_json_field *field, enum token token, struct pg_str text)
{
    const struct pg_json_level *level = innermost(j);
    void *target = level->base + field->at;
    if (field->kind == PG_JSON_TEXT) {
        if (!intern(j, text, target))
            return false;
    } else if (!pg_parse_double(text, target)) {
        return level->loose || field->loose || fail_number(j, field, token, text);
    }
    return !field->end || field->end(j, level->base);
}

static bool enter(struct pg_json_reader *j, const struct pg_json_field *field)
{
    const struct pg_json_level *outer = innermost(j);
    struct pg_json_level level = {field, outer->base + field->at, 0, outer->loose || field->loose};
    return PG_JSON_PUSH(j, &j->levels, level) && (!field->begin || field->begin(j, level.base));
}

static bool take_value(struct pg_json_reader *j, enum token token, struct pg_str text)
{
    bool opens = token == TOKEN_OBJECT || token == TOKEN_ARRAY;
    j->tokens++;
    if (opens && j->levels.count + j->skipped_depth > PG_MAX_JSON_DEPTH)
        return pg_fail(j->r->err, NULL, 0, "limit the profiler's stack depth", "the JSON nests deeper than %zu levels",
                       PG_MAX_JSON_DEPTH);
    bool skipping = j->skipped_depth > 0;
    j->skipped_depth += opens;
    if (skipping)
        return true;
    struct pg_json_level *level = innermost(j);
    if (is_column(level->field->kind))
        return append(j, level, token, text);
    bool item = level->field->kind == PG_JSON_ARRAY;
    const struct pg_json_field *field = item ? level->field->inside : j->field;
    if (!field || (token == TOKEN_NULL && !item))
        return true;
    while (!accepts(field->kind, token) && !field->key && field[1].kind != PG_JSON_END_OF_FIELDS)
        field++;
    if (!accepts(field->kind, token))
        return level->loose || field->loose || fail_type(j, field, token);
    level->seen |= UINT32_C(1) << (field - level->field->inside);
    j->skipped_depth = 0;
    return opens ? enter(j, field) : store(j, field, token, text);
}

static bool check_required(struct pg_json_reader *j, const struct pg_json_level *level)
{
    const struct pg_json_field *fields = level->field->inside;
    for (size_t i = 0; fields[i].kind != PG_JSON_END_OF_FIELDS; i++) {
        if (!fields[i].required || level->seen >> i & 1)
            continue;
        const char *around = enclosing_key(j);
        return around ? pg_json_damaged(j, "\"%s\" is missing in \"%s\"", fields[i].key, around)
                      : pg_fail(j->r->err, NULL, 0, "check that the file is what the profiler wrote",
                                "the JSON has no \"%s\"", fields[i].key);
    }
    return true;
}

static int on_close(void *context)
{
    struct pg_json_reader *j = context;
    j->tokens++;
    if (j->skipped_depth > 0) {
        j->skipped_depth--;
        return true;
    }
    const struct pg_json_level *level = innermost(j);
    if (level->field->kind == PG_JSON_OBJECT && !level->loose && !check_required(j, level))
        return false;
    j->levels.count--;
    return !level->field->end || level->field->end(j, level->base);
}

static int on_key(void *context, const unsigned char *bytes, size_t length)
{
    struct pg_json_reader *j = context;
    if (j->skipped_depth > 0)
        return true;
    struct pg_str key = {(const char *)bytes, length};
    for (j->field = innermost(j)->field->inside; j->field->kind != PG_JSON_END_OF_FIELDS; j->field++) {
        if (!j->field->key)
            return intern(j, key, &j->key);
        if (length > 0 && j->field->key[0] == key.ptr[0] && pg_str_is(key, j->field->key))
            return true;
    }
    j->field = NULL;
    return true;
}

static int on_null(void *context)
{
    return take_value(context, TOKEN_NULL, PG_STR(""));
}

static int on_boolean(void *context, int value)
{
    (void)value;
    return take_value(context, TOKEN_BOOLEAN, PG_STR(""));
}

static int on_number(void *context, const char *text, size_t length)
{
    return take_value(context, TOKEN_NUMBER, (struct pg_str){text, length});
}

static int on_string(void *context, const unsigned char *text, size_t length)
{
    return take_value(context, TOKEN_STRING, (struct pg_str){(const char *)text, length});
}

static int on_object(void *context)
{
    return take_value(context, TOKEN_OBJECT, PG_STR(""));
}

static int on_array(void *context)
{
    return take_value(context, TOKEN_ARRAY, PG_STR(""));
}

/* yajl never checks an allocation, so a failed one must not return to it. The arena owns what is left behind. */
static void *parser_resize(void *context, void *memory, size_t size)
{
    struct pg_json_reader *j = context;
    void *resized = pg_arena_resize(j->r->scratch, memory, size, 1);
    if (!resized)
        longjmp(j->no_memory, 1);
    return resized;
}

static void *parser_allocate(void *context, size_t size)
{
    return parser_resize(context, NULL, size);
}

static void parser_free(void *context, void *memory)
{
    const struct pg_json_reader *j = context;
    pg_arena_free(j->r->scratch, memory);
}

static void count_lines(struct pg_json_reader *j, size_t end)
{
    end = end < j->chunk.len ? end : j->chunk.len;
    while (j->counted < end) {
        const char *newline = memchr(j->chunk.ptr + j->counted, '\n', end - j->counted);
        j->counted = newline ? (size_t)(newline - j->chunk.ptr) + 1 : end;
        j->in->line += newline != NULL;
    }
}

bool pg_json_malformed(struct pg_json_reader *j, const char *cause)
{
    count_lines(j, yajl_get_bytes_consumed(j->parser));
    return pg_reading_malformed(j->r, "record it again, or use --lenient", "%s", cause);
}

/* Quotes the text before the fault, since most profiles are one long line. */
static bool fail_syntax(struct pg_json_reader *j, size_t at)
{
    enum { CONTEXT_BYTES = 40 };
    struct pg_str near = pg_str_trim(pg_str_slice(j->chunk, at > CONTEXT_BYTES ? at - CONTEXT_BYTES : 0, at));
    size_t newline = pg_str_find_last(near, '\n');
    near = pg_str_trim(pg_str_from(near, newline == PG_NOT_FOUND ? 0 : newline));
    struct pg_str reason = pg_str_trim(pg_str_of((const char *)yajl_get_error(j->parser, 0, NULL, 0)));
    pg_str_take_until(&reason, ':');
    pg_str_cut_suffix(&reason, ".");
    return pg_fail(j->r->err, NULL, 0, "keep only what the profiler wrote in the file, or record it again",
                   "bad JSON near `%.*s`:%.*s", PG_QUOTE(near), PG_QUOTE(reason));
}

static bool feed(struct pg_json_reader *j, struct pg_str chunk)
{
    j->chunk = chunk;
    j->counted = 0;
    yajl_status status = yajl_parse(j->parser, (const unsigned char *)chunk.ptr, chunk.len);
    size_t at = status == yajl_status_ok ? chunk.len : yajl_get_bytes_consumed(j->parser);
    at = at < chunk.len ? at : chunk.len;
    count_lines(j, at);
    return status == yajl_status_error ? fail_syntax(j, at) : status == yajl_status_ok;
}

/* yajl scans an unfinished token again with each chunk, so chunks must grow while one lasts. */
static bool feed_stream(struct pg_json_reader *j)
{
    size_t stalled = 0;
    bool line_ended = false;
    for (struct pg_str chunk; pg_input_fill(j->in, stalled, j->r->err) && pg_input_chunk(j->in, &chunk, j->r->err);) {
        size_t tokens = j->tokens;
        if (!feed(j, chunk))
            return false;
        pg_quota_spend(j->r->scratch, (j->tokens - tokens) * PG_WORK_ITEM + chunk.len * 2 * PG_WORK_BYTE);
        line_ended = pg_str_ends(chunk, "\n");
        stalled = j->tokens == tokens ? stalled + chunk.len : 0;
        if (stalled >= PG_MAX_WHOLE_BYTES / 4)
            return pg_json_damaged(j, "one JSON value is longer than %zu MiB", PG_MAX_WHOLE_BYTES / 4 >> 20);
    }
    j->in->line -= line_ended;
    return !j->in->failed;
}

static bool finish(struct pg_json_reader *j)
{
    if (j->open_ended && j->levels.count == 2 && j->skipped_depth == 0 && innermost(j)->field->kind == PG_JSON_ARRAY)
        return true;
    j->chunk = PG_STR("");
    yajl_status status = yajl_complete_parse(j->parser);
    if (status == yajl_status_error)
        return pg_fail(j->r->err, NULL, 0, "the file looks cut off; copy or record it again",
                       "the JSON stops before it is complete");
    return status == yajl_status_ok;
}

static bool run_parser(struct pg_json_reader *j)
{
    static const yajl_callbacks callbacks = {.yajl_null = on_null,
                                             .yajl_boolean = on_boolean,
                                             .yajl_number = on_number,
                                             .yajl_string = on_string,
                                             .yajl_start_map = on_object,
                                             .yajl_map_key = on_key,
                                             .yajl_end_map = on_close,
                                             .yajl_start_array = on_array,
                                             .yajl_end_array = on_close};
    yajl_alloc_funcs allocators = {parser_allocate, parser_resize, parser_free, j};
    if (setjmp(j->no_memory))
        return pg_fail_memory(j->r->err);
    j->parser = yajl_alloc(&callbacks, &allocators, j);
    yajl_config(j->parser, yajl_dont_validate_strings, 1);
    bool ok = (j->opening.len == 0 || feed(j, j->opening)) && feed_stream(j) && finish(j);
    yajl_free(j->parser);
    return ok;
}

bool pg_json_parse(struct pg_json_reader *j, struct pg_input *in, const struct pg_json_field *document, void *base)
{
    const struct pg_json_field outside = {.kind = PG_JSON_ARRAY, .inside = document};
    uint32_t empty;
    j->in = in;
    in->line++;
    bool ok = intern(j, PG_STR(""), &empty) &&
              PG_JSON_PUSH(j, &j->levels, (struct pg_json_level){&outside, base, 0, false}) && run_parser(j);
    if (!ok)
        pg_error_locate(j->r->err, in->name, in->line);
    j->levels.count = 0;
    in->line = 0; /* what is found wrong from here on has no line */
    return ok;
}
