#include "read/results/criterion.h"

#include "read/json/detect.h"
#include "read/json/json.h"
#include "read/results/collector.h"

#include <unistd.h>

/* Three for the name, and two for a folder of copies that each hold the output folder. */
enum { MOST_LEVELS = 5 };

struct criterion {
    struct pg_collector results;
    struct pg_json_reader json;
    uint32_t name;
    struct pg_json_numbers calls, nanoseconds;
};

static bool has_file(struct pg_arena *arena, const char *folder, const char *name)
{
    const char *path = pg_arena_printf(arena, "%s/%s", folder, name);
    return path && access(path, F_OK) == 0;
}

/* Beside `new` lie `base` and saved baselines. One of those counts only if it is named itself. */
static bool visit(struct pg_arena *arena, const char *folder, bool named, struct pg_paths *samples,
                  struct pg_paths *below, struct pg_error *err)
{
    const char *latest =
        named && has_file(arena, folder, "sample.json") ? folder : pg_arena_printf(arena, "%s/new", folder);
    if (latest && has_file(arena, latest, "benchmark.json")) {
        const char *sample = pg_arena_printf(arena, "%s/sample.json", latest);
        if (!sample || !PG_PUSH(arena, samples, sample))
            return pg_fail_memory(err);
    }
    struct pg_paths entries;
    if (!(!arena->failed || pg_fail_memory(err)) || !pg_list_folder(arena, folder, &entries, err))
        return false;
    for (size_t i = 0; i < entries.count; i++) {
        struct stat status;
        if ((named ? stat : lstat)(entries.items[i], &status) == 0 && S_ISDIR(status.st_mode) &&
            !PG_PUSH(arena, below, entries.items[i]))
            return pg_fail_memory(err);
    }
    return true;
}

bool pg_find_criterion_samples(struct pg_arena *arena, const char *folder, struct pg_paths *samples,
                               struct pg_error *err)
{
    struct pg_paths level = {&folder, 1, 1};
    *samples = (struct pg_paths){0};
    for (size_t depth = 0; depth <= MOST_LEVELS; depth++) {
        struct pg_paths below = {0};
        for (size_t i = 0; i < level.count; i++)
            if (!visit(arena, level.items[i], depth == 0, samples, &below, err))
                return false;
        level = below;
    }
    return true;
}

#define INTO(member) PG_JSON_INTO(struct criterion, member)
static const struct pg_json_field sample[] = {
    {PG_JSON_OBJECT_OF({"iters", INTO(calls), .required = true}, {"times", INTO(nanoseconds), .required = true})}, {0}};
static const struct pg_json_field identity[] = {{PG_JSON_OBJECT_OF({"full_id", INTO(name), .required = true})}, {0}};

static bool parse_file(struct criterion *c, const char *path, const struct pg_json_field *document)
{
    struct pg_reading *r = c->results.r;
    struct pg_input *in = pg_input_open(r->scratch, path, r->options->counter, r->err);
    bool ok = in && pg_input_tidy_text(in, r->err) && pg_json_parse(&c->json, in, document, c);
    pg_input_close(in);
    return ok;
}

/* The name is in a file beside `path`. A sample that was taken away from that is of just "benchmark". */
static bool add_sample(struct criterion *c, const char *path)
{
    struct pg_reading *r = c->results.r;
    struct pg_str name = PG_STR("benchmark");
    if (path) {
        int folder_length = (int)(pg_str_base_name(pg_str_of(path)).ptr - path);
        const char *beside = pg_arena_printf(r->scratch, "%.*sbenchmark.json", folder_length, path);
        if (!beside)
            return pg_fail_memory(r->err);
        if (access(beside, F_OK) == 0) {
            if (!parse_file(c, beside, identity))
                return false;
            name = pg_json_text(&c->json, c->name);
        }
    }
    if (c->calls.count != c->nanoseconds.count)
        return pg_fail(r->err, path, 0, "the file is damaged; record it again", "there are %zu counts for %zu times",
                       c->calls.count, c->nanoseconds.count);
    uint32_t benchmark = pg_collect_benchmark(&c->results, name, PG_STR(""));
    for (size_t i = 0; i < c->calls.count; i++)
        if (!pg_collect_repeat(&c->results, benchmark, PG_RESULT_TIME,
                               c->nanoseconds.items[i] / c->calls.items[i] / 1e9))
            return false;
    c->calls.count = c->nanoseconds.count = 0;
    c->results.process++;
    return benchmark != PG_NONE;
}

static enum pg_match criterion_probe(struct pg_str head)
{
    return pg_json_detect(head) == PG_JSON_CRITERION ? PG_MATCH_CERTAIN : PG_MATCH_NO;
}

static bool criterion_read(struct pg_reading *r)
{
    struct criterion c = {.results.r = r, .json.r = r};
    struct pg_paths samples = {0};
    if (!pg_json_parse(&c.json, r->in, sample, &c) || !add_sample(&c, r->path) ||
        (r->root && !pg_find_criterion_samples(r->scratch, r->root, &samples, r->err)))
        return false;
    for (size_t i = 1; i < samples.count; i++)
        if (!parse_file(&c, samples.items[i], sample) || !add_sample(&c, samples.items[i]))
            return false;
    return pg_collector_finish(&c.results);
}

const struct pg_reader pg_reader_criterion = {.name = "criterion", .probe = criterion_probe, .read = criterion_read};
