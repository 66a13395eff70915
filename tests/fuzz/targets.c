#include "tests/fuzz/targets.h"

#include "diff/names/names.h"
#include "read/read.h"
#include "report/common/escape.h"
#include "runs/runs.h"
#include "stats/test.h"
#include "store/pin.h"
#include "store/record.h"
#include "tests/fuzz/made_up.h"
#include "tests/fuzz/promises.h"
#include "track/chain.h"
#include "write/write.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool read_side(struct pg_arena *arena, const char *format, struct pg_str input, struct pg_side *side)
{
    struct pg_error err = {0};
    struct pg_read_options options = {.format = format, .lenient = input.len % 4 == 0, .lines = true};
    if (!explained(pg_read_memory(arena, input, "input", &options, side, &err), &err))
        return false;
    REQUIRE(side->run_count > 0);
    for (size_t i = 0; i < side->run_count; i++)
        check_profile(side->runs[i]);
    return true;
}

static bool report(struct pg_arena *arena, const struct pg_policy *policy, const struct pg_side *sides, size_t count)
{
    struct pg_result result;
    if (!evaluate(arena, (struct pg_request){.policy = policy, .sides = sides, .side_count = count}, &result))
        return false;
    for (size_t i = 0; pg_format_at(i); i++)
        render(arena, pg_format_at(i), &result, NULL);
    return true;
}

static void convert(struct pg_arena *arena, const struct pg_side *side)
{
    for (size_t i = 0; pg_writer_at(i); i++) {
        struct pg_error err = {0};
        struct pg_output out;
        pg_output_to_memory(&out, arena);
        explained(pg_writer_at(i)->write(arena, side, NULL, &out, &err), &err);
    }
}

static struct pg_str take_profile(struct pg_str *input)
{
    size_t end = pg_str_find(*input, "\n\f\n");
    struct pg_str profile = pg_str_slice(*input, 0, end == PG_NOT_FOUND ? input->len : end);
    *input = pg_str_from(*input, end == PG_NOT_FOUND ? input->len : end + 3);
    return profile;
}

static bool gate_under(struct pg_arena *arena, struct pg_str policy_text, struct pg_str profiles)
{
    struct pg_policy policy;
    PG_VEC(const struct pg_profile *) runs[2] = {0};
    if (!load_policy(arena, policy_text, &policy))
        return false;
    for (size_t turn = 0; profiles.len > 0; turn = !turn) {
        struct pg_side one;
        if (!read_side(arena, NULL, take_profile(&profiles), &one))
            return false;
        for (size_t i = 0; i < one.run_count; i++)
            REQUIRE(PG_PUSH(arena, &runs[turn], one.runs[i]));
    }
    if (runs[0].count == 0)
        return false;
    struct pg_side sides[2] = {{"base", runs[0].items, runs[0].count}, {"head", runs[1].items, runs[1].count}};
    convert(arena, &sides[0]);
    return report(arena, &policy, sides, runs[1].count > 0 ? 2 : 1);
}

static bool run_detect(struct pg_arena *arena, struct pg_str input)
{
    return read_side(arena, NULL, input, &(struct pg_side){0});
}

static bool run_gate(struct pg_arena *arena, struct pg_str input)
{
    return gate_under(arena, PG_STR(""), input);
}

static bool run_policy(struct pg_arena *arena, struct pg_str input)
{
    return gate_under(arena, input,
                      PG_STR("main;parse;lex 1000\nmain;emit 500\nmain;old_name 300\n\f\n"
                             "main;parse;lex 2000\nmain;emit 400\nmain;new_name 300\nmain;checksum 250\n"));
}

static bool parse_record(struct pg_arena *arena, struct pg_str text, uint64_t checksum, struct pg_record *record)
{
    struct pg_error err = {0};
    struct pg_store_file file = {.path = "record", .subject = "v1", .checksum = checksum};
    return explained(pg_record_parse(arena, &file, text, PG_WHOLE, record, &err), &err);
}

/* Each run stands for a commit. */
static void line_up(struct pg_arena *arena, const struct pg_record *record)
{
    size_t count = record->runs.count;
    struct pg_track all = {"", PG_NEW(arena, struct pg_entry, count), PG_NEW(arena, struct pg_side, count), count,
                           NULL},
                    track;
    REQUIRE(all.entries && all.sides);
    for (size_t i = 0; i < count; i++) {
        const struct pg_stored_run *run = &record->runs.items[i];
        all.entries[i] = (struct pg_entry){.commit = run->source, .origins = &run->origin};
        all.sides[i] = (struct pg_side){"", &run->profile, 1};
    }
    const struct pg_metric *metric = all.sides->runs[0]->metrics;
    struct pg_chain chain;
    REQUIRE(pg_narrow_track(arena, &all, metric, &track) && pg_line_up(arena, &track, metric->name, &chain));
    for (size_t i = 0; i < track.count; i++) {
        const struct pg_profile *run = chain.sides[i].runs[0];
        const struct pg_values *values = &run->values[pg_profile_find_metric(run, metric->name)];
        for (size_t s = 0; values->stack_self && s < run->stack_count; s++)
            REQUIRE(isfinite(values->stack_self[s]) && values->stack_self[s] >= 0);
    }
}

static bool run_record(struct pg_arena *arena, struct pg_str input)
{
    struct pg_error err = {0};
    struct pg_output out;
    struct pg_str text;
    struct pg_record record;
    struct pg_policy policy;
    uint64_t checksum;
    parse_record(arena, input, 0, &record); /* the checks that come before the checksum */
    pg_output_to_memory(&out, arena);
    pg_sheet_begin(&out, PG_RECORD_KIND,
                   memmem(input.ptr, input.len, "benchmark,", strlen("benchmark,")) ? PG_PAIRED_VERSION
                                                                                    : PG_FIRST_VERSION);
    pg_puts(&out, "commit,v1\ntime,1970-01-01T00:00:00Z\n");
    pg_put(&out, input);
    REQUIRE(pg_sheet_end(&out, &text, &checksum, &err) && load_policy(arena, PG_STR(""), &policy));
    if (!parse_record(arena, text, checksum, &record))
        return false;
    for (size_t i = 0; i < record.runs.count; i++)
        check_profile(record.runs.items[i].profile);
    line_up(arena, &record);
    struct pg_side sides[2] = {{"base", &record.runs.items[0].profile, 1},
                               {"head", &record.runs.items[record.runs.count - 1].profile, 1}};
    report(arena, &policy, sides, 2);
    return true;
}

static bool run_pin(struct pg_arena *arena, struct pg_str input)
{
    struct pg_error err = {0};
    struct pg_output out;
    struct pg_str text;
    struct pg_pin pin;
    struct pg_store_file file = {.path = file_with(input), .subject = "release"};
    explained(pg_pin_read(arena, &file, &pin, &err), &err); /* the checks that come before the checksum */
    pg_output_to_memory(&out, arena);
    pg_sheet_begin(&out, PG_PIN_KIND, PG_FIRST_VERSION);
    pg_put(&out, input);
    REQUIRE(pg_sheet_end(&out, &text, &file.checksum, &err));
    file.path = file_with(text);
    return explained(pg_pin_read(arena, &file, &pin, &err), &err);
}

static void write_file(const char *path, struct pg_str content)
{
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(content.ptr, 1, content.len, file) == content.len && fclose(file) == 0);
}

static bool run_samply(struct pg_arena *arena, struct pg_str input)
{
    char folder[] = "/tmp/profgate-fuzz-XXXXXX";
    REQUIRE(mkdtemp(folder));
    const char *profile = pg_arena_printf(arena, "%s/a.json", folder);
    const char *symbols = pg_arena_printf(arena, "%s/a.syms.json", folder);
    write_file(profile, take_profile(&input));
    write_file(symbols, input);
    struct pg_error err = {0};
    struct pg_side side;
    struct pg_read_options options = {.format = "firefox", .threads = 1};
    bool ok = explained(pg_read_sides(arena, &profile, 1, &options, &side, NULL, &err), &err);
    if (ok)
        check_profile(side.runs[0]);
    REQUIRE(unlink(profile) == 0 && unlink(symbols) == 0 && rmdir(folder) == 0);
    return ok;
}

static const char *take_text(struct pg_arena *arena, struct pg_str *input)
{
    struct pg_str line = pg_str_take_until(input, '\n');
    return pg_arena_strndup(arena, line.ptr, line.len);
}

static bool run_names(struct pg_arena *arena, struct pg_str input)
{
    const char *format = take_text(arena, &input);
    struct pg_symbol symbol = {.name = take_text(arena, &input)};
    symbol.module = take_text(arena, &input);
    if (!symbol.name[0])
        return false;
    struct pg_stable_name stable;
    REQUIRE(pg_stable_name(arena, &symbol, format, &stable) && stable.name[0] && stable.module);
    double likeness = pg_name_likeness(symbol.name, stable.name);
    REQUIRE(likeness >= 0 && likeness <= 1);
    for (const char *c = pg_plain_within(arena, symbol.name, 20); *c; c++)
        REQUIRE((unsigned char)*c >= ' ' && *c != '\x7F');
    return true;
}

static const struct {
    const char *name;
    bool (*run)(struct pg_arena *arena, struct pg_str input);
} targets[] = {
    {"gate", run_gate},     {"detect", run_detect}, {"policy", run_policy}, {"record", run_record},   {"pin", run_pin},
    {"samply", run_samply}, {"names", run_names},   {"search", run_search}, {"history", run_history},
};

const char *fuzz_target_name(size_t index)
{
    return index < PG_COUNT(targets) ? targets[index].name : pg_read_format_name(index - PG_COUNT(targets));
}

void fuzz_start(void)
{
    setenv("PATH", "/nonexistent", 1); /* what looks like perf.data must not reach the real perf */
    pg_stats_init();
}

bool fuzz_run(const char *target, struct pg_str input)
{
    struct pg_arena arena = {0};
    size_t index = 0;
    while (fuzz_target_name(index) && strcmp(fuzz_target_name(index), target) != 0)
        index++;
    REQUIRE(fuzz_target_name(index));
    bool accepted = index < PG_COUNT(targets) ? targets[index].run(&arena, input)
                                              : read_side(&arena, target, input, &(struct pg_side){0});
    REQUIRE(!arena.failed);
    pg_arena_release(&arena);
    return accepted;
}
