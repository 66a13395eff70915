#include "report/common/units.h"

#include <math.h>
#include <stdio.h>

struct step {
    double size;
    const char *suffix;
};

/* Each ends with a size of 0. */
static const struct step seconds[] = {{1e-9, " ns"}, {1e-6, " us"}, {1e-3, " ms"}, {1, " s"},
                                      {60, " min"},  {3600, " h"},  {0, NULL}};
static const struct step bytes[] = {{1, " B"},        {0x1p10, " KiB"}, {0x1p20, " MiB"}, {0x1p30, " GiB"},
                                    {0x1p40, " TiB"}, {0x1p50, " PiB"}, {0, NULL}};
static const struct step counts[] = {{1, ""}, {1e3, "k"}, {1e6, "M"}, {1e9, "G"}, {1e12, "T"}, {1e15, "P"}, {0, NULL}};

PG_PRINTF(1, 2) static struct pg_figure figure(const char *format, ...)
{
    struct pg_figure result;
    va_list args;
    va_start(args, format);
    vsnprintf(result.text, sizeof result.text, format, args);
    va_end(args);
    return result;
}

static const char *sign_of(double value, bool plus)
{
    return value < 0 ? "-" : value > 0 && plus ? "+" : "";
}

/* In the smallest unit that keeps the number below 1000. */
static struct pg_figure scaled(const struct step *step, double value, bool plus, const char *word)
{
    if (!isfinite(value))
        return figure("?");
    double size = fabs(value);
    while (step[1].size > 0 && (size == 0 ? step->size < 1 : size / step->size >= 999.5))
        step++;
    return figure("%s%.3g%s%s%s", sign_of(value, plus), size / step->size, step->suffix, *word ? " " : "", word);
}

/* A file chooses the word, so anything but a short and plain one is left out. */
static const char *counted_word(const struct pg_metric *metric)
{
    const char *word = strcmp(metric->unit, "count") == 0 ? metric->name : metric->unit;
    size_t length = 0;
    while (pg_is_letter(word[length]) || pg_is_digit(word[length]) || word[length] == '_' || word[length] == '-')
        length++;
    return word[length] == '\0' && length <= 24 ? word : "";
}

static struct pg_figure amount(const struct pg_metric *metric, double value, bool plus, bool with_word)
{
    if (strcmp(metric->unit, "seconds") == 0)
        return scaled(seconds, value, plus, "");
    if (strcmp(metric->unit, "bytes") == 0)
        return scaled(bytes, value, plus, "");
    const char *word = with_word ? counted_word(metric) : "";
    if (fabs(value) == 1 && (strcmp(word, "samples") == 0 || strcmp(word, "calls") == 0))
        word = *word == 's' ? "sample" : "call";
    return scaled(counts, value, plus, word);
}

struct pg_figure pg_amount(const struct pg_metric *metric, double value)
{
    return amount(metric, value, false, true);
}

struct pg_figure pg_signed_amount(const struct pg_metric *metric, double value)
{
    return amount(metric, value, true, true);
}

struct pg_figure pg_short_amount(const struct pg_metric *metric, double value)
{
    return amount(metric, value, false, false);
}

struct pg_figure pg_short_signed_amount(const struct pg_metric *metric, double value)
{
    return amount(metric, value, true, false);
}

struct pg_figure pg_count(double value)
{
    return scaled(counts, value, false, "");
}

static struct pg_figure percent(double fraction, bool plus)
{
    if (!isfinite(fraction))
        return figure("?");
    double size = fabs(fraction) * 100;
    if (size < 0.0005)
        return figure("0%%");
    if (size >= 9.95 && size < 1e7)
        return figure("%s%.0f%%", sign_of(fraction, plus), size);
    return figure("%s%.*g%%", sign_of(fraction, plus), size < 0.1 ? 1 : 2, size);
}

struct pg_figure pg_percent(double fraction)
{
    return percent(fraction, false);
}

struct pg_figure pg_signed_percent(double fraction)
{
    return percent(fraction, true);
}

struct pg_figure pg_p_value(double p, double alpha)
{
    if (isnan(p))
        return figure("p = ?");
    struct pg_figure value = p < 1e-4 ? figure("p < 0.0001") : figure("p = %.*g", p < 1e-3 ? 1 : 2, p);
    return alpha > 0 ? figure("%s (threshold %g)", value.text, alpha) : value;
}

/* Writes the last `count` digits of *number so that they end at `end`, and removes them. Returns their start. */
static char *move_digits(char *end, uint64_t *number, int count)
{
    for (; count >= 2; count -= 2, *number /= 100) {
        unsigned pair = (unsigned)(*number % 100);
        *--end = (char)('0' + pair % 10);
        *--end = (char)('0' + pair / 10);
    }
    if (count > 0) {
        *--end = (char)('0' + *number % 10);
        *number /= 10;
    }
    return end;
}

struct pg_str pg_number_text(char buffer[PG_NUMBER_BYTES], double value)
{
    static const double tens[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10,
                                  1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21};
    double size = fabs(value);
    if (size >= 1e18 || (size < 1e-9 && size != 0))
        return (struct pg_str){buffer, (size_t)snprintf(buffer, PG_NUMBER_BYTES, "%.12g", value)};
    int decimals = 0;
    if (size != (double)(int64_t)size)
        for (decimals = (int)PG_COUNT(tens) - 1; decimals > 1 && size * tens[decimals] >= 1e12;)
            decimals--;
    uint64_t number = (uint64_t)llrint(size * tens[decimals]);
    char *end = buffer + PG_NUMBER_BYTES, *start = move_digits(end, &number, decimals);
    while (end > start && end[-1] == '0')
        end--;
    if (end > start)
        *--start = '.';
    do
        start = move_digits(start, &number, 1);
    while (number > 0);
    if (value < 0)
        *--start = '-';
    return (struct pg_str){start, (size_t)(end - start)};
}
