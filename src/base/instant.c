#include "base/instant.h"

#include <stdio.h>
#include <time.h>

pg_instant pg_instant_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (pg_instant)now.tv_sec * PG_SECOND + now.tv_nsec / 1000;
}

double pg_seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

enum { LONGEST_TEXT = 80, COMPACT_DATE_DIGITS = 8, MOST_EPOCH_DIGITS = 10 };

/* Each list ends with NULL. The program never sets a locale, so names are English. */
static const char *const dates[] = {"%Y-%m-%d", "%Y/%m/%d",  "%Y.%m.%d", "%d %b %Y",
                                    "%d-%b-%Y", "%b %d, %Y", "%b %d %Y", NULL};
static const char *const compact_date[] = {"%Y%m%d", NULL};
static const char *const clocks[] = {"%H:%M:%S", "%H:%M", "%H%M%S", "%H%M", NULL};
static const char *const zones[] = {" %z", " UTC", " GMT", "z", NULL};
static const char *const in_words[] = {
    "%a %b %d %H:%M:%S %Y",     /* git log */
    "%a, %d %b %Y %H:%M:%S",    /* RFC 2822 */
    "%a %b %d %H:%M:%S UTC %Y", /* date -u */
    NULL,
};

/* Reads the first of `formats` that fits. Changes nothing if none does. */
static bool take(const char **text, const char *const *formats, struct tm *parts)
{
    for (; *formats; formats++) {
        struct tm tried = *parts;
        const char *rest = strptime(*text, *formats, &tried);
        if (rest) {
            *text = rest;
            *parts = tried;
            return true;
        }
    }
    return false;
}

static size_t count_digits(const char *text)
{
    return strspn(text, "0123456789");
}

static bool take_date(const char **text, struct tm *parts)
{
    return take(text, count_digits(*text) == COMPACT_DATE_DIGITS ? compact_date : dates, parts);
}

static pg_instant take_fraction(const char **text)
{
    pg_instant fraction = 0;
    if ((**text != '.' && **text != ',') || count_digits(*text + 1) == 0)
        return 0;
    for (pg_instant step = PG_SECOND / 10; pg_is_digit(*++*text); step /= 10)
        fraction += (**text - '0') * step;
    return fraction;
}

/* timegm takes February 30 for a day in March, which shows that there is no such date. */
static bool to_instant(struct tm parts, pg_instant fraction, pg_instant *instant)
{
    struct tm day = {.tm_year = parts.tm_year, .tm_mon = parts.tm_mon, .tm_mday = parts.tm_mday};
    long offset = parts.tm_gmtoff;
    timegm(&day);
    bool exists = day.tm_mday == parts.tm_mday;
    *instant = ((pg_instant)timegm(&parts) - offset) * PG_SECOND + fraction;
    return exists && *instant >= 0 && *instant <= PG_LAST_INSTANT;
}

/* As git's %ct and `date +%s` give it. Fewer digits could be a date, and more are milliseconds. */
static bool parse_epoch(const char *text, pg_instant *instant)
{
    bool marked = *text == '@';
    size_t digits = count_digits(text += marked);
    const char *rest = text + digits;
    uint64_t seconds;
    if (*rest == ' ')
        take(&rest, zones, &(struct tm){0});
    if (*rest || digits > MOST_EPOCH_DIGITS || (digits <= COMPACT_DATE_DIGITS && !marked) ||
        !pg_parse_u64((struct pg_str){text, digits}, &seconds))
        return false;
    *instant = (pg_instant)seconds * PG_SECOND;
    return true;
}

static bool terminate(struct pg_str text, char copy[LONGEST_TEXT])
{
    snprintf(copy, LONGEST_TEXT, "%.*s", PG_QUOTE(text));
    return strlen(copy) == text.len;
}

bool pg_instant_parse_date(struct pg_str text, pg_instant *instant)
{
    char copy[LONGEST_TEXT];
    const char *rest = copy;
    struct tm parts = {0};
    return terminate(text, copy) && take_date(&rest, &parts) && !*rest && to_instant(parts, 0, instant);
}

bool pg_instant_parse(struct pg_str text, pg_instant *instant)
{
    char copy[LONGEST_TEXT];
    const char *rest = copy;
    struct tm parts = {0};
    if (!terminate(text, copy))
        return false;
    if (pg_instant_parse_date(text, instant) || parse_epoch(copy, instant))
        return true;
    if (!take(&rest, in_words, &parts)) {
        if (!take_date(&rest, &parts) || !*rest || !strchr("Tt ", *rest))
            return false;
        rest++;
        if (!take(&rest, clocks, &parts))
            return false;
    }
    pg_instant fraction = take_fraction(&rest);
    take(&rest, zones, &parts);
    return !*rest && to_instant(parts, fraction, instant);
}

struct pg_instant_text pg_instant_exact(pg_instant instant)
{
    struct pg_instant_text spelt = {0};
    time_t seconds = (time_t)(instant / PG_SECOND);
    struct tm parts = {0};
    gmtime_r(&seconds, &parts);
    size_t length = strftime(spelt.text, sizeof spelt.text, "%Y-%m-%dT%H:%M:%S", &parts);
    if (instant % PG_SECOND != 0)
        snprintf(spelt.text + length, sizeof spelt.text - length, ".%06dZ", (int)(instant % PG_SECOND));
    else
        spelt.text[length] = 'Z';
    return spelt;
}

struct pg_instant_text pg_instant_show(pg_instant instant)
{
    return pg_instant_exact(instant - instant % PG_SECOND);
}

struct pg_instant_text pg_instant_compact(pg_instant instant)
{
    struct pg_instant_text exact = pg_instant_exact(instant), compact = {0};
    size_t length = 0;
    for (const char *c = exact.text; *c; c++)
        if (*c != '-' && *c != ':')
            compact.text[length++] = *c;
    return compact;
}
