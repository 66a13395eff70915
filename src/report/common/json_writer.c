#include "report/common/json_writer.h"

#include "report/common/escape.h"

enum { SPREAD_LEVELS = 2, MAX_KEY = 48 };

static void start_item(struct pg_json *json, const char *key)
{
    char text[MAX_KEY + 16], *end = text;
    bool spread = json->depth > 0 && json->depth <= SPREAD_LEVELS;
    if (json->has_items)
        *end++ = ',';
    if (spread)
        end = mempcpy(end, "\n    ", 1 + 2 * json->depth);
    if (key) {
        *end++ = '"';
        end = mempcpy(end, key, strnlen(key, MAX_KEY));
        end = mempcpy(end, "\": ", spread ? 3 : 2);
    }
    if (end > text)
        pg_put(json->out, (struct pg_str){text, (size_t)(end - text)});
    json->has_items = true;
}

static void open_with(struct pg_json *json, const char *key, char bracket)
{
    start_item(json, key);
    pg_putc(json->out, bracket);
    json->depth++;
    json->has_items = false;
}

static void close_with(struct pg_json *json, char bracket)
{
    if (--json->depth < SPREAD_LEVELS && json->has_items)
        pg_put(json->out, (struct pg_str){"\n  ", 1 + 2 * json->depth});
    pg_putc(json->out, bracket);
    if (json->depth == 0)
        pg_putc(json->out, '\n');
    json->has_items = json->depth > 0;
}

void pg_json_object(struct pg_json *json, const char *key)
{
    open_with(json, key, '{');
}

void pg_json_end_object(struct pg_json *json)
{
    close_with(json, '}');
}

void pg_json_array(struct pg_json *json, const char *key)
{
    open_with(json, key, '[');
}

void pg_json_end_array(struct pg_json *json)
{
    close_with(json, ']');
}

void pg_json_string(struct pg_json *json, const char *key, const char *text)
{
    start_item(json, key);
    pg_put_json_string(json->out, text);
}

void pg_json_number(struct pg_json *json, const char *key, double value)
{
    start_item(json, key);
    pg_put_json_number(json->out, value);
}

void pg_json_count(struct pg_json *json, const char *key, size_t count)
{
    pg_json_number(json, key, (double)count);
}

void pg_json_bool(struct pg_json *json, const char *key, bool value)
{
    start_item(json, key);
    pg_puts(json->out, value ? "true" : "false");
}

void pg_json_null(struct pg_json *json, const char *key)
{
    pg_json_string(json, key, NULL);
}

void pg_json_strings(struct pg_json *json, const char *key, const char *const *items, size_t count)
{
    pg_json_array(json, key);
    for (size_t i = 0; i < count; i++)
        pg_json_string(json, NULL, items[i]);
    pg_json_end_array(json);
}

void pg_json_numbers(struct pg_json *json, const char *key, const double *values, size_t count)
{
    pg_json_array(json, key);
    for (size_t i = 0; i < count; i++)
        pg_json_number(json, NULL, values[i]);
    pg_json_end_array(json);
}
