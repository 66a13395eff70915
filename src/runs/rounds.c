#include "runs/rounds.h"

#include "base/input.h"
#include "base/output.h"
#include "runs/scale.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#define HEADER \
    "round,schedule,side,cpu_seconds,wall_seconds,idle_seconds,threads,work,work_counted,scale_to_cpu,alpha_share"
#define MEMORY_HEADER ",peak_rss_bytes,rss_is_clean,rss_alpha_share" /* which older files lack */

static const char *const kind_names[PG_ROUND_KINDS] = {"turns", "together", "alone"};

const char *pg_recorded_side_name(size_t side)
{
    return side == 0 ? "base" : "head";
}

static double to_six_places(double value)
{
    return rint(value * 1e6) / 1e6;
}

struct pg_usage pg_usage_as_kept(struct pg_usage usage)
{
    return (struct pg_usage){fmax(to_six_places(usage.cpu), 1e-6), to_six_places(usage.wall), to_six_places(usage.idle),
                             to_six_places(usage.threads),         to_six_places(usage.work), usage.memory};
}

bool pg_write_rounds(struct pg_arena *scratch, const struct pg_rounds *rounds, struct pg_error *err)
{
    struct pg_output out;
    size_t alone = 0, others = 0;
    if (!pg_output_to_file(&out, scratch, rounds->path, err))
        return false;
    pg_puts(&out, HEADER MEMORY_HEADER "\n");
    for (size_t i = 0; i < rounds->count; i++) {
        const struct pg_round *round = &rounds->items[i];
        size_t number = round->kind == PG_ROUND_ALONE ? ++alone : ++others;
        for (size_t s = 0; s < PG_RECORDED_SIDES; s++) {
            const struct pg_usage *u = &round->sides[s];
            pg_printf(&out, "%zu,%s,%s,%.6f,%.6f,%.6f,%.6f,%.6f,%d,%d,%.17g,%.0f,%d,%.17g\n", number,
                      kind_names[round->kind], pg_recorded_side_name(s), u->cpu, u->wall, u->idle, u->threads, u->work,
                      round->counted, round->to_cpu, round->alpha_share, u->memory, round->clean_memory,
                      round->memory_alpha_share);
        }
    }
    return pg_output_finish(&out, err);
}

static const char *edited_path(struct pg_arena *arena, const char *rounds_path)
{
    return pg_arena_printf(arena, "%.*sedited.txt", (int)(strlen(rounds_path) - strlen(PG_ROUNDS_FILE)), rounds_path);
}

bool pg_write_edited(struct pg_arena *scratch, const char *rounds_path, const struct pg_strings *names,
                     struct pg_error *err)
{
    struct pg_output out;
    if (names->list.count == 0)
        return true;
    const char *path = edited_path(scratch, rounds_path);
    if (!(path || pg_fail_memory(err)) || !pg_output_to_file(&out, scratch, path, err))
        return false;
    for (size_t i = 0; i < names->list.count; i++)
        pg_printf(&out, "%s\n", names->list.items[i].ptr);
    return pg_output_finish(&out, err);
}

static bool take_number(struct pg_str *line, double *value)
{
    return pg_parse_double(pg_str_take_until(line, ','), value) && *value >= 0;
}

static bool parse_row(struct pg_str line, size_t side, const size_t counts[2], struct pg_round *round)
{
    struct pg_usage *u = &round->sides[side];
    double number, counted, to_cpu, clean = 0;
    if (!take_number(&line, &number))
        return false;
    struct pg_str kind = pg_str_take_until(&line, ',');
    for (round->kind = 0; round->kind < PG_ROUND_KINDS && !pg_str_is(kind, kind_names[round->kind]);)
        round->kind++;
    bool ok = round->kind < PG_ROUND_KINDS && number == (double)counts[round->kind == PG_ROUND_ALONE] + 1 &&
              pg_str_is(pg_str_take_until(&line, ','), pg_recorded_side_name(side)) && take_number(&line, &u->cpu) &&
              take_number(&line, &u->wall) && take_number(&line, &u->idle) && take_number(&line, &u->threads) &&
              take_number(&line, &u->work) && take_number(&line, &counted) && take_number(&line, &to_cpu) &&
              take_number(&line, &round->alpha_share) &&
              (line.len == 0 || (take_number(&line, &u->memory) && take_number(&line, &clean) &&
                                 take_number(&line, &round->memory_alpha_share)));
    round->clean_memory = clean > 0;
    round->counted = ok && counted > 0;
    round->to_cpu = ok && to_cpu > 0;
    return ok && u->cpu > 0 && u->threads > 0 && u->work > 0 && round->alpha_share <= 1 &&
           round->memory_alpha_share <= 1;
}

static bool fail_damaged(const struct pg_input *in, struct pg_error *err)
{
    return pg_fail(err, in->name, in->line, "restore it, or remove it to gate the runs as they are",
                   "the list of rounds is damaged");
}

/* Another program's file of the same name gives no rounds. */
static bool parse_rounds(struct pg_arena *arena, struct pg_input *in, struct pg_rounds *rounds, struct pg_error *err)
{
    struct pg_str line;
    struct pg_round round = {0};
    size_t side = 0, counts[2] = {0};
    if (!pg_input_line(in, &line, err) || !pg_str_starts(line, HEADER))
        return !in->failed;
    for (; pg_input_line(in, &line, err); side = 1 - side) {
        if (!parse_row(line, side, counts, &round))
            return fail_damaged(in, err);
        counts[round.kind == PG_ROUND_ALONE] += side;
        if (side == 1 && !PG_PUSH(arena, rounds, round))
            return pg_fail_memory(err);
    }
    return !in->failed && (side == 0 || fail_damaged(in, err));
}

static bool parse_edited(struct pg_arena *arena, struct pg_input *in, struct pg_rounds *rounds, struct pg_error *err)
{
    for (struct pg_str line; pg_input_line(in, &line, err);)
        if (pg_strings_intern(arena, &rounds->edited, line) == PG_NONE)
            return pg_fail_memory(err);
    return !in->failed;
}

static bool read_if_there(struct pg_arena *arena, const char *path,
                          bool (*parse)(struct pg_arena *, struct pg_input *, struct pg_rounds *, struct pg_error *),
                          struct pg_rounds *rounds, struct pg_error *err)
{
    if (access(path, F_OK) != 0)
        return true;
    struct pg_arena scratch = {0};
    struct pg_input *in = pg_input_open(&scratch, path, NULL, err);
    bool ok = in && parse(arena, in, rounds, err);
    pg_input_close(in);
    pg_arena_release(&scratch);
    return ok;
}

static const struct pg_rounds *read_rounds(struct pg_arena *arena, const char *path, struct pg_error *err)
{
    struct pg_rounds *rounds = PG_NEW(arena, struct pg_rounds, 1);
    const char *edited = edited_path(arena, path);
    if (!rounds || !edited) {
        (void)pg_fail_memory(err);
        return NULL;
    }
    rounds->path = path;
    bool ok = read_if_there(arena, path, parse_rounds, rounds, err) &&
              (rounds->count == 0 || read_if_there(arena, edited, parse_edited, rounds, err));
    return ok ? rounds : NULL;
}

struct pg_profile *pg_adjust_run(struct pg_arena *arena, const struct pg_profile *run, const struct pg_round *round,
                                 size_t side)
{
    const struct pg_usage *usage = &round->sides[side];
    struct pg_profile *adjusted = pg_scale_run(arena, run, round->to_cpu ? usage->cpu : NAN, 1 / usage->work);
    if (adjusted)
        adjusted->work_known = round->counted;
    return adjusted;
}

bool pg_recall_round(struct pg_arena *arena, const char *path, const struct pg_rounds **known, struct pg_profile **run,
                     struct pg_error *err)
{
    char absolute[PATH_MAX];
    uint64_t number;
    struct pg_str name = pg_str_base_name(pg_str_of(path));
    if (!pg_parse_u64(name, &number))
        return true;
    const char *folder = pg_arena_printf(arena, "%.*s.", (int)(name.ptr - path), path);
    if (!folder || !realpath(folder, absolute))
        return folder || pg_fail_memory(err);
    struct pg_str side_name = pg_str_base_name(pg_str_of(absolute));
    size_t side = pg_str_is(side_name, pg_recorded_side_name(1));
    if (!pg_str_is(side_name, pg_recorded_side_name(side)))
        return true;
    const char *list = pg_arena_printf(arena, "%.*s" PG_ROUNDS_FILE, (int)(side_name.ptr - absolute), absolute);
    if (!list)
        return pg_fail_memory(err);
    if (!*known || strcmp((*known)->path, list) != 0)
        *known = read_rounds(arena, list, err);
    for (size_t i = 0, seen = 0; *known && i < (*known)->count; i++) {
        const struct pg_round *round = &(*known)->items[i];
        if (round->kind == PG_ROUND_ALONE || ++seen != number)
            continue;
        *run = pg_adjust_run(arena, *run, round, side);
        if (!*run)
            return pg_fail_memory(err);
        (*run)->recorded = (struct pg_place_in_rounds){*known, i, side};
    }
    return *known != NULL;
}
