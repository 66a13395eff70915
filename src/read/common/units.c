#include "read/common/units.h"

#include <strings.h>

struct unit {
    const char *spellings;
    double factor;
};

static const struct unit time_units[] = {
    {"ns nsec nsecs nanos nanosecond nanoseconds", 1e9},
    {"us \xC2\xB5s \xCE\xBCs usec usecs micros microsecond microseconds", 1e6},
    {"ms msec msecs millis millisecond milliseconds", 1e3},
    {"s sec secs second seconds", 1},
    {"minute minutes", 1.0 / 60},
    {NULL, 0},
};

static const struct unit size_units[] = {
    {"b byte bytes", 1}, {"kb kilobytes", 1e3}, {"mb megabytes", 1e6}, {"gb gigabytes", 1e9},
    {"kib", 0x1p10},     {"mib", 0x1p20},       {"gib", 0x1p30},       {NULL, 0},
};

bool pg_is_one_of(struct pg_str word, const char *words)
{
    for (size_t length; *words; words += length + (words[length] == ' ')) {
        for (length = 0; words[length] && words[length] != ' ';)
            length++;
        if (length == word.len && strncasecmp(words, word.ptr, length) == 0)
            return true;
    }
    return false;
}

static double factor_of(const struct unit *units, struct pg_str name)
{
    while (units->spellings && !pg_is_one_of(name, units->spellings))
        units++;
    return units->factor;
}

double pg_units_per_second(struct pg_str unit)
{
    return factor_of(time_units, unit);
}

double pg_bytes_per_unit(struct pg_str unit)
{
    return factor_of(size_units, unit);
}
