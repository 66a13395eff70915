#include "read/json/detect.h"

#include "base/input.h"

#define ITSELF ""

/* A top-level key, with keys of which one must lie somewhere below it. Writers order keys as they like, so every
 * value that can fill the head by itself is listed. A mark without inner keys counts only if its value does. */
static const struct mark {
    enum pg_json_format format;
    const char *outer;
    const char *inner[7];
} marks[] = {
    {PG_JSON_CHROME_TRACE, "[", {"ph"}},
    {PG_JSON_CHROME_TRACE, "traceEvents", {ITSELF}},
    {PG_JSON_CHROME_TRACE, "stackFrames", {ITSELF}},
    {PG_JSON_CHROME_TRACE, "samples", {"sf"}},
    {PG_JSON_CPUPROFILE, "nodes", {"callFrame"}},
    {PG_JSON_CPUPROFILE, "head", {"callFrame", "functionName", "children"}},
    {PG_JSON_CPUPROFILE, "profile", {"callFrame", "timeDeltas", "samples"}},
    {PG_JSON_CPUPROFILE, "timeDeltas", {ITSELF}},
    {PG_JSON_CPUPROFILE, "timestamps", {NULL}},
    {PG_JSON_CPUPROFILE, "samples", {NULL}},
    {PG_JSON_HEAP_SNAPSHOT, "snapshot", {"node_fields"}},
    {PG_JSON_FIREFOX, "meta", {"preprocessedProfileVersion", "markerSchema", "stackwalk"}},
    {PG_JSON_FIREFOX, "libs", {"breakpadId"}},
    {PG_JSON_FIREFOX, "threads", {"stackTable", "frameTable", "funcTable", "stringArray", "markers", "samples"}},
    {PG_JSON_FIREFOX, "shared", {"stackTable", "frameTable", "funcTable", "stringArray", "nativeSymbols", "sources"}},
    {PG_JSON_FIREFOX, "shared", {"resourceTable", "sourceLocationTable"}},
    {PG_JSON_FIREFOX, "counters", {NULL}},
    {PG_JSON_FIREFOX, "pages", {NULL}},
    {PG_JSON_FIREFOX, "profilerOverhead", {ITSELF}},
    {PG_JSON_FIREFOX, "profilingLog", {ITSELF}},
    {PG_JSON_FIREFOX, "profileGatheringLog", {ITSELF}},
    {PG_JSON_SAMPLY_SYMBOLS, "string_table", {ITSELF}},
    {PG_JSON_SAMPLY_SYMBOLS, "data", {"debug_id", "known_addresses", "symbol_table"}},
    {PG_JSON_GHC, "rts_arguments", {ITSELF}},
    {PG_JSON_GHC, "cost_centres", {ITSELF}},
    {PG_JSON_GHC, "profile", {"entries", "ticks", "alloc"}},
    {PG_JSON_SPEEDSCOPE, "shared", {"frames"}},
    {PG_JSON_SPEEDSCOPE, "profiles", {"events", "samples", "weights", "startValue", "endValue"}},
};

static bool cut_token(struct pg_str *text, const char *token)
{
    *text = pg_str_trim_left(*text);
    return pg_str_cut_prefix(text, token);
}

/* Strict enough to pass over folded stacks that start with `{main}` or `[unknown]`. */
static bool starts_as_json(struct pg_str text)
{
    bool array = cut_token(&text, "[");
    if (array && cut_token(&text, "]"))
        return pg_str_trim(text).len == 0;
    if (!cut_token(&text, "{"))
        return array && cut_token(&text, "\"");
    if (cut_token(&text, "}"))
        return array || pg_str_trim(text).len == 0;
    return text.len == 0 || cut_token(&text, "\"");
}

/* Removes a string whose opening quote is gone. It ends with its line at the latest: GHC leaves some unescaped. */
static struct pg_str take_string(struct pg_str *text)
{
    size_t end = 0;
    while (end < text->len && text->ptr[end] != '"' && text->ptr[end] != '\n')
        end += text->ptr[end] == '\\' && end + 1 < text->len ? 2 : 1;
    struct pg_str string = pg_str_slice(*text, 0, end);
    *text = pg_str_from(*text, end + (end < text->len));
    return string;
}

/* A NULL `inner` asks for the marks without inner keys. */
static enum pg_json_format find_mark(struct pg_str outer, const struct pg_str *inner)
{
    for (const struct mark *mark = marks; mark < marks + PG_COUNT(marks); mark++) {
        if (!pg_str_is(outer, mark->outer))
            continue;
        if (!inner && !mark->inner[0])
            return mark->format;
        for (size_t i = 0; inner && mark->inner[i]; i++)
            if (pg_str_is(*inner, mark->inner[i]))
                return mark->format;
    }
    return PG_JSON_UNRECOGNISED;
}

enum pg_json_format pg_json_detect(struct pg_str head)
{
    if (!starts_as_json(head))
        return PG_JSON_NOT_JSON;
    bool whole = head.len < PG_HEAD_BYTES;
    struct pg_str outer = PG_STR("[");
    enum pg_json_format format = PG_JSON_UNRECOGNISED;
    for (ptrdiff_t depth = 0; head.len > 0 && format == PG_JSON_UNRECOGNISED;) {
        char c = head.ptr[0];
        head = pg_str_from(head, 1);
        depth += (c == '{' || c == '[') - (c == '}' || c == ']');
        if (c != '"')
            continue;
        struct pg_str key = take_string(&head);
        if (!cut_token(&head, ":"))
            continue;
        if (depth == 1) {
            outer = key;
            key = PG_STR(ITSELF);
        }
        format = find_mark(outer, &key);
    }
    return format != PG_JSON_UNRECOGNISED || whole ? format : find_mark(outer, NULL);
}
