#include "base/instant.h"

#include <stdio.h>
#include <time.h>

pg_instant pg_instant_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (pg_instant)now.tv_sec * PG_SECOND + now.tv_nsec / 1000;
}

static bool take_any(struct pg_str *s, const char *choices)
{
    if (s->len == 0 || s->ptr[0] == '\0' || !strchr(choices, s->ptr[0]))
        return false;
    *s = pg_str_from(*s, 1);
    return true;
}

/* Takes exactly `digits` digits, after a separator that may be missing. Takes nothing if it fails. */
static bool take_number(struct pg_str *s, const char *separator, size_t digits, int most, int *number)
{
    struct pg_str rest = *s;
    uint64_t value;
    take_any(&rest, separator);
    if (rest.len < digits || !pg_parse_u64(pg_str_slice(rest, 0, digits), &value) || value > (uint64_t)most)
        return false;
    *s = pg_str_from(rest, digits);
    *number = (int)value;
    return true;
}

static int64_t leap_days_through(int year)
{
    return year / 4 - year / 100 + year / 400;
}

static bool take_date(struct pg_str *s, int64_t *days)
{
    static const int before[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    int year, month, day;
    if (!take_number(s, "", 4, 9999, &year) || !take_number(s, "-", 2, 12, &month) ||
        !take_number(s, "-", 2, 31, &day) || year < 1970 || month == 0 || day == 0)
        return false;
    bool leap = leap_days_through(year) > leap_days_through(year - 1);
    *days = (int64_t)(year - 1970) * 365 + leap_days_through(year - 1) - leap_days_through(1969) + before[month - 1] +
            (leap && month > 2) + day - 1;
    return day <= before[month] - before[month - 1] + (leap && month == 2);
}

static bool take_clock(struct pg_str *s, pg_instant *clock)
{
    int hour, minute, second = 0;
    if (!take_number(s, "", 2, 23, &hour) || !take_number(s, ":", 2, 59, &minute))
        return false;
    bool has_fraction = take_number(s, ":", 2, 60, &second) && take_any(s, ".,");
    *clock = (hour * 3600 + minute * 60 + second) * PG_SECOND;
    size_t length = s->len;
    for (pg_instant step = PG_SECOND / 10; has_fraction && s->len > 0 && pg_is_digit(s->ptr[0]); step /= 10) {
        *clock += (s->ptr[0] - '0') * step;
        *s = pg_str_from(*s, 1);
    }
    return !has_fraction || s->len < length;
}

static bool take_zone(struct pg_str *s, pg_instant *offset)
{
    int hours, minutes = 0;
    take_any(s, " ");
    if (s->len == 0 || take_any(s, "Zz"))
        return true;
    bool west = s->ptr[0] == '-';
    if (!take_any(s, "+-") || !take_number(s, "", 2, 23, &hours))
        return false;
    take_number(s, ":", 2, 59, &minutes);
    *offset = (west ? -1 : 1) * (hours * 3600 + minutes * 60) * PG_SECOND;
    return true;
}

bool pg_instant_parse(struct pg_str text, pg_instant *instant)
{
    int64_t days;
    pg_instant clock = 0, offset = 0;
    if (!take_date(&text, &days) ||
        (take_any(&text, "Tt ") && !(take_clock(&text, &clock) && take_zone(&text, &offset))))
        return false;
    *instant = days * 86400 * PG_SECOND + clock - offset;
    return text.len == 0 && *instant >= 0 && *instant <= PG_LAST_INSTANT;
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
