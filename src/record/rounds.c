#include "record/rounds.h"

#include "base/instant.h"
#include "record/same_code.h"

#include <math.h>
#include <sched.h>
#include <unistd.h>

enum { PAGE_BYTES = 4096 };
static const double MEMORY_SHARE = 0.5; /* of the machine's, for all copies at once */

/* Copies collide if one takes far longer than alone, newly waits for much of its time, or has a CPU time that is out of
 * line with the others'. */
static const double HUNG_FACTOR = 50, HUNG_SECONDS = 20, NEW_IDLE_SHARE = 0.25, UNEVEN_CPU = 3;
static const double SLIGHT_SECONDS = 0.1; /* that say nothing of a collision */

static bool init_round(struct pg_round_maker *m, struct pg_turn *turns, const char *kind, size_t number, bool profiled)
{
    size_t padding = m->managed ? 1 + pg_random_below(&m->random, PAGE_BYTES) : 0;
    for (size_t s = 0; s < PG_RECORDED_SIDES; s++) {
        if (!pg_turn_init(&m->recorder, &turns[s], kind, number, s) ||
            !pg_method_apply(&m->method, &turns[s], profiled))
            return false;
        turns[s].job.own_tmp = m->managed;
        turns[s].job.padding = padding;
    }
    return true;
}

/* A coin decides each odd round, and the next is its mirror: if going first is an advantage, both sides get it
 * equally often, where luck alone could give it to one side every time. */
static size_t first_side(struct pg_round_maker *m, size_t number)
{
    m->first_side = number % 2 == 1 ? pg_random_below(&m->random, 2) : 1 - m->first_side;
    return m->first_side;
}

static bool take_in_turns(struct pg_round_maker *m, struct pg_arena *arena, struct pg_turn *turns, size_t number,
                          const struct pg_turn **failed)
{
    size_t first = first_side(m, number);
    return pg_take_turns(&m->recorder, arena, &turns[first], 1, turns[first].stage, failed) &&
           (*failed || pg_take_turns(&m->recorder, arena, &turns[1 - first], 1, turns[1 - first].stage, failed));
}

static bool add_round(struct pg_round_maker *m, const struct pg_turn *base, const struct pg_turn *head,
                      enum pg_round_kind kind)
{
    struct pg_round round;
    if (!pg_method_describe(&m->method, base, head, kind, &round))
        return false;
    round.clean_memory = !base->profiled && !m->has_profiled;
    m->has_profiled |= base->profiled;
    return PG_PUSH(m->recorder.arena, &m->rounds, round) || pg_fail_memory(m->recorder.err);
}

/* Sides that are known not to collide need not wait for each other if there are cores for both. */
static bool fits_at_once(const struct pg_round_maker *m)
{
    if (!m->together || m->runs[0].count == 0)
        return false;
    const struct pg_usage *alone = m->rounds.items[0].sides;
    return rint(alone[0].threads) + rint(alone[1].threads) <= (double)m->lanes;
}

/* Any runs are dropped, so of `turns` only the outcomes and logs remain. */
static bool run_alone(struct pg_round_maker *m, struct pg_turn *turns, const char *kind, size_t number)
{
    struct pg_arena scratch = {0};
    const struct pg_turn *failed = NULL;
    bool ok =
        init_round(m, turns, kind, number, false) &&
        (fits_at_once(m) ? pg_take_turns(&m->recorder, &scratch, turns, PG_RECORDED_SIDES, turns[1].stage, &failed)
                         : take_in_turns(m, &scratch, turns, number, &failed)) &&
        (!failed || pg_blame_turn(&m->recorder, failed));
    for (size_t s = 0; ok && s < PG_RECORDED_SIDES; s++)
        pg_drop_turn(&turns[s]);
    pg_arena_release(&scratch);
    return ok;
}

bool pg_add_alone_round(struct pg_round_maker *m)
{
    struct pg_turn turns[PG_RECORDED_SIDES];
    return run_alone(m, turns, "alone", ++m->alone_count) && add_round(m, &turns[0], &turns[1], PG_ROUND_ALONE) &&
           pg_write_rounds(m->recorder.arena, &m->rounds, m->recorder.err);
}

/* Starts at the core that this program is on, which the scheduler thought the best. */
static void choose_lanes(struct pg_round_maker *m, double memory)
{
    cpu_set_t allowed;
    int here = sched_getcpu();
    double room = MEMORY_SHARE * (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    m->lanes = 0;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0 || here < 0)
        CPU_ZERO(&allowed);
    for (int i = 0;
         i < CPU_SETSIZE && m->lanes < PG_COUNT(m->cores) && (m->lanes == 0 || (double)(m->lanes + 1) * memory <= room);
         i++)
        if (CPU_ISSET((size_t)(here + i) % CPU_SETSIZE, &allowed))
            m->cores[m->lanes++] = (here + i) % CPU_SETSIZE;
}

bool pg_prepare_rounds(struct pg_round_maker *m)
{
    m->method.recorder = &m->recorder;
    return pg_method_prepare(&m->method);
}

bool pg_warm_up(struct pg_round_maker *m, double started)
{
    struct pg_recorder *recorder = &m->recorder;
    const struct pg_plan *plan = &recorder->request->plan;
    struct pg_turn turns[PG_RECORDED_SIDES];
    m->together = recorder->benchmark->together;
    m->managed = m->together || recorder->benchmark->profiler != PG_PROFILER_COMMAND;
    m->lanes = 1;
    m->rounds.path = recorder->folder.rounds;
    size_t done = 0, most = plan->warm_ups == 0 && m->managed ? 1 : plan->warm_ups;
    while (done < most && (done == 0 || pg_seconds_now() - started <= plan->warm_up_budget)) {
        if (!run_alone(m, turns, "warm-up", ++done))
            return false;
        pg_tell_step(recorder, "warm-up %zu of %zu done after %.1f s", done, most, pg_seconds_now() - started);
    }
    if (done == 0)
        return true;
    if ((m->managed && !add_round(m, &turns[0], &turns[1], PG_ROUND_ALONE)) || !pg_method_choose(&m->method, turns))
        return false;
    if (m->method.by_results) { /* they are of the wall clock, and so need the core to themselves */
        m->together = m->managed = false;
        m->rounds.count = 0;
    }
    m->together &= !m->method.tools[0] || !m->method.tools[0]->exact;
    if (m->together)
        choose_lanes(m, turns[0].outcome.usage.memory + turns[1].outcome.usage.memory);
    if (m->lanes > 1 && m->method.output.file) /* two copies of a side would write the same one */
        m->lanes = 1;
    if (m->lanes > 0)
        return true;
    m->lanes = 1;
    m->together = false;
    return pg_announce(recorder, "programs cannot be held to one core here, so the sides take turns");
}

static bool keep_round(struct pg_round_maker *m, const struct pg_turn *base, const struct pg_turn *head)
{
    struct pg_recorder *recorder = &m->recorder;
    const struct pg_turn *turns[] = {base, head};
    size_t number = m->runs[0].count + 1;
    for (size_t s = 0; number == 1 && s < PG_RECORDED_SIDES; s++)
        if (!pg_check_own_code(recorder->benchmark, s, turns[s]->run, recorder->err))
            return false;
    if (!add_round(m, base, head, m->together ? PG_ROUND_TOGETHER : PG_ROUND_TURNS))
        return false;
    for (size_t s = 0; s < PG_RECORDED_SIDES; s++) {
        struct pg_profile *run =
            pg_adjust_run(recorder->arena, turns[s]->run, &m->rounds.items[m->rounds.count - 1], s);
        if (!run || !PG_PUSH(recorder->arena, &m->runs[s], run))
            return pg_fail_memory(recorder->err);
        m->noisy |= turns[s]->noisy;
        if (!pg_keep_turn(recorder, turns[s], number, &run->source))
            return false;
    }
    m->tool_works = true;
    return pg_write_rounds(recorder->arena, &m->rounds, recorder->err);
}

void pg_cut_rounds(struct pg_round_maker *m, size_t count)
{
    size_t kept = 0, number = 0;
    for (size_t i = 0; i < m->rounds.count; i++) {
        if (m->rounds.items[i].kind == PG_ROUND_ALONE || ++number <= count)
            m->rounds.items[kept++] = m->rounds.items[i];
        else
            pg_drop_round(&m->recorder.folder, number);
    }
    m->rounds.count = kept;
    m->runs[0].count = m->runs[1].count = count;
}

static bool try_in_turns(struct pg_round_maker *m)
{
    struct pg_turn turns[PG_RECORDED_SIDES];
    const struct pg_turn *failed;
    size_t number = m->runs[0].count + 1;
    if (!init_round(m, turns, "round", number, true) || !take_in_turns(m, m->recorder.arena, turns, number, &failed))
        return false;
    if (failed)
        return m->tool_works ? pg_blame_turn(&m->recorder, failed) : pg_method_fall_back(&m->method, failed);
    return keep_round(m, &turns[0], &turns[1]);
}

static const char *find_distortion(const struct pg_round_maker *m, const struct pg_turn *turns, size_t count)
{
    double least = INFINITY, most = 0;
    for (const struct pg_turn *turn = turns; turn < turns + count; turn++) {
        const struct pg_usage *shared = &turn->outcome.usage, *alone = &m->rounds.items[0].sides[turn->side];
        if (shared->idle - 2 * alone->idle * (double)m->method.repeats > NEW_IDLE_SHARE * shared->wall + SLIGHT_SECONDS)
            return "one waited for another";
        double growth = (shared->cpu + SLIGHT_SECONDS) / (alone->cpu * (double)m->method.repeats + SLIGHT_SECONDS);
        least = fmin(least, growth);
        most = fmax(most, growth);
    }
    return most > UNEVEN_CPU * least ? "one did far less work than alone" : NULL;
}

/* Two copies of one side share a folder, so that is given up first. */
static bool avoid_collision(struct pg_round_maker *m, size_t lanes, const char *symptom)
{
    m->lanes = 1;
    if (lanes > 1)
        return pg_announce(&m->recorder,
                           "copies of the program get in each other's way (%s), so only one round runs at a time",
                           symptom);
    m->together = false;
    pg_cut_rounds(m, 0);
    return pg_announce(&m->recorder,
                       "the sides cannot run at the same time (%s), so they take turns, which shows only larger "
                       "changes; give each its own ports, locks and files",
                       symptom);
}

/* The command has worked alone. So the profiler is at fault if it fails alone under that, and else the company is. */
static bool recover(struct pg_round_maker *m, const struct pg_turn *failed, size_t lanes)
{
    struct pg_recorder *recorder = &m->recorder;
    if (m->tool_works && pg_is_crash(&failed->outcome))
        return pg_blame_turn(recorder, failed);
    const char *symptom = failed->outcome.end == PG_JOB_TIMED_OUT
                              ? "one hung"
                              : pg_arena_printf(recorder->arena, "%.200s", failed->failure->cause);
    struct pg_turn probe;
    if (!(symptom || pg_fail_memory(recorder->err)) ||
        !pg_turn_init(recorder, &probe, "retry", m->runs[0].count + 1, failed->side) ||
        !pg_method_apply(&m->method, &probe, true))
        return false;
    probe.job.own_tmp = true;
    if (!pg_take_turns(recorder, recorder->arena, &probe, 1, probe.stage, &failed))
        return false;
    pg_drop_turn(&probe);
    if (failed)
        return m->tool_works ? pg_blame_turn(recorder, failed) : pg_method_fall_back(&m->method, failed);
    return avoid_collision(m, lanes, symptom);
}

static bool init_lane(struct pg_round_maker *m, struct pg_turn *pair, size_t number, int core)
{
    const struct pg_usage *alone = m->rounds.items[0].sides;
    double hung = HUNG_SECONDS + HUNG_FACTOR * (double)m->method.repeats *
                                     (alone[0].wall + alone[0].cpu + alone[1].wall + alone[1].cpu);
    if (!init_round(m, pair, "round", number, true))
        return false;
    for (size_t s = 0; s < PG_RECORDED_SIDES; s++) {
        pair[s].job.core = core;
        /* The clock of its own profiler is not known yet, and that of a harness is the wall's. */
        pair[s].job.keeps_core |= !pair[s].tool || m->method.output.kind != PG_OUTPUT_NONE;
        pair[s].job.time_limit = fmin(pair[s].job.time_limit, hung);
    }
    if (first_side(m, number) == 1) {
        struct pg_turn base = pair[0];
        pair[0] = pair[1];
        pair[1] = base;
    }
    return true;
}

static bool try_together(struct pg_round_maker *m, size_t most)
{
    struct pg_recorder *recorder = &m->recorder;
    struct pg_turn turns[PG_MOST_JOBS];
    const struct pg_turn *failed;
    size_t lanes = m->lanes < most ? m->lanes : most, count = PG_RECORDED_SIDES * lanes, done = m->runs[0].count;
    for (size_t i = 0; i < lanes; i++)
        if (!init_lane(m, &turns[PG_RECORDED_SIDES * i], done + 1 + i, m->cores[i]))
            return false;
    const char *stage = pg_arena_printf(recorder->arena, "%sround %zu, both sides",
                                        pg_name_prefix(recorder, recorder->arena), done + 1);
    if (!(stage || pg_fail_memory(recorder->err)) ||
        !pg_take_turns(recorder, recorder->arena, turns, count, stage, &failed))
        return false;
    const char *distortion = failed || done > 0 ? NULL : find_distortion(m, turns, count);
    for (size_t i = 0; (failed || distortion) && i < count; i++)
        pg_drop_turn(&turns[i]);
    if (failed || distortion)
        return failed ? recover(m, failed, lanes) : avoid_collision(m, lanes, distortion);
    for (const struct pg_turn *pair = turns; pair < turns + count; pair += PG_RECORDED_SIDES)
        if (!keep_round(m, &pair[pair->side], &pair[1 - pair->side]))
            return false;
    return true;
}

bool pg_add_rounds(struct pg_round_maker *m, size_t most)
{
    for (;;) {
        size_t before = m->runs[0].count;
        if (!(m->together ? try_together(m, most) : try_in_turns(m)))
            return false;
        if (m->runs[0].count > before)
            return true;
    }
}
