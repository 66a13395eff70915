#include "check/check.h"

#include "base/hash.h"
#include "base/instant.h"
#include "check/lacking.h"
#include "check/prepare.h"
#include "check/relocate.h"
#include "lines/lines.h"

#include <math.h>
#include <signal.h>

static const char *label_of(struct pg_git *git, const char *commit, size_t side)
{
    return commit ? pg_git_printf(git, "the %s (%.*s)", pg_recorded_side_name(side), PG_SHORT_COMMIT(commit))
                  : "the working tree";
}

/* A signal to end waits meanwhile, so that a half-made snapshot is removed first. Children get it at once. */
static bool prepare(struct pg_checker *c)
{
    sigset_t endings, before;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    sigaddset(&endings, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &endings, &before);
    bool ok = pg_slot_take(c->git->arena, &c->cache, 0, 0, &c->scratch, c->git->err) && pg_prepare_sides(c);
    pg_slot_release(&c->scratch);
    for (size_t i = 0; i < c->build_count; i++)
        for (size_t s = 0; s < PG_RECORDED_SIDES; s++)
            if (!c->builds[i].snapshots[s].slot.kept)
                pg_slot_release(&c->builds[i].snapshots[s].slot);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return ok;
}

static bool describe(const struct pg_checker *c, size_t index, struct pg_benchmark *benchmark)
{
    const struct pg_benchmark_section *section = &c->request->benchmarks[index];
    const struct pg_build *build = c->build_of[index];
    *benchmark = (struct pg_benchmark){.name = section->name,
                                       .original = c->request->repository->top,
                                       .profiler = section->record ? PG_PROFILER_COMMAND : PG_PROFILER_AUTO,
                                       .together = !section->in_turns};
    for (size_t s = 0; s < PG_RECORDED_SIDES; s++) {
        benchmark->folders[s] = build->folders[s];
        benchmark->trees[s] = build->snapshots[s].root;
        benchmark->commands[s] = section->record ? section->record : section->run;
    }
    struct pg_source_folders sources = {benchmark->trees[PG_BASE_SIDE], benchmark->trees[PG_HEAD_SIDE], NULL, false};
    return pg_list_edited_functions(c->git->arena, &sources, &benchmark->edited, c->git->err) &&
           (!section->profiler || pg_profiler_named(section->profiler, &benchmark->profiler, c->git->err));
}

static bool list_benchmarks(const struct pg_checker *c, struct pg_record_request *record)
{
    struct pg_benchmark *benchmarks = PG_NEW(c->git->arena, struct pg_benchmark, c->request->benchmark_count);
    if (!benchmarks)
        return pg_fail_memory(c->git->err);
    record->benchmarks = benchmarks;
    record->benchmark_count = 0;
    for (size_t i = 0; i < c->request->benchmark_count; i++)
        if (c->build_of[i] && !describe(c, i, &benchmarks[record->benchmark_count++]))
            return false;
    if (record->benchmark_count > 0)
        return true;
    c->checked->fault = PG_CHECK_LACKING;
    return pg_fail(c->git->err, NULL, 0, "commit the benchmark by itself first, and name that commit with --base",
                   "%s, so there is nothing to compare", c->checked->lacking.items[0]);
}

static void explain_failure(const struct pg_checker *c, const struct pg_recording *recording)
{
    struct pg_error *err = c->git->err, cause = *err;
    c->checked->signal = recording->signal;
    if (!recording->culprit)
        return;
    c->checked->fault = PG_CHECK_RUN;
    c->checked->side = recording->side;
    const char *name = recording->culprit->name;
    const char *remedy =
        "a snapshot has none of the files that git ignores, so build the program with --build or `build`";
    pg_error_set(err, cause.file, cause.line, recording->not_found ? remedy : cause.remedy,
                 "the benchmark%s%s%s failed in %s: %s", name ? " \"" : "", name ? name : "", name ? "\"" : "",
                 c->labels[recording->side], cause.cause);
}

static bool take_results(const struct pg_checker *c, const struct pg_record_request *record,
                         const struct pg_recording *recording)
{
    c->checked->recorded = recording->benchmarks;
    c->checked->count = record->benchmark_count;
    for (size_t i = 0; i < record->benchmark_count; i++) {
        struct pg_result *result = &recording->benchmarks[i].result;
        const char *const *trees = record->benchmarks[i].trees;
        struct pg_source_folders sources = {trees[PG_BASE_SIDE], trees[PG_HEAD_SIDE], c->request->prefix, .save = true};
        result->name = record->benchmarks[i].name;
        if (!pg_find_lines(c->git->arena, &sources, result, c->git->err) ||
            !pg_relocate(c->git->arena, trees, result, c->git->err))
            return false;
    }
    return true;
}

static bool drop_culprit(struct pg_checker *c, const struct pg_recording *recording)
{
    for (size_t i = 0; recording->culprit && recording->side == PG_BASE_SIDE && i < c->request->benchmark_count; i++)
        if (c->request->benchmarks[i].name == recording->culprit->name)
            return pg_drop_if_lacking(c, i);
    return false;
}

/* Starts again without each benchmark that the base turns out to lack, in a new folder but on the same budget. */
static bool record_in(struct pg_checker *c, const char *root)
{
    struct pg_run_folder folder;
    struct pg_record_request record = c->request->record;
    const double start = pg_seconds_now();
    record.folder = &folder;
    for (const char *place = root; !c->git->failed;) {
        struct pg_recording recording = {0};
        if (!list_benchmarks(c, &record) || !pg_run_folder_make(c->git->arena, place, &folder, c->git->err))
            return false;
        if (pg_record(c->git->arena, &record, &recording, c->git->err))
            return take_results(c, &record, &recording);
        pg_run_folder_give_up(&folder);
        if (!drop_culprit(c, &recording)) {
            explain_failure(c, &recording);
            return false;
        }
        place = pg_git_printf(c->git, "%s/retry-%zu", root, c->checked->lacking.count);
        record.plan.budget = fmax(c->request->record.plan.budget - (pg_seconds_now() - start), 0);
    }
    return false;
}

/* The runs are kept on failure too, since messages point to their logs. */
static bool record(struct pg_checker *c, struct pg_slot *runs)
{
    const char *top = c->request->repository->top;
    struct pg_error ignored; /* the slot is then emptied, and the verdict stands */
    if (c->request->out_dir)
        return record_in(c, c->request->out_dir);
    if (!pg_slot_take(c->git->arena, &c->cache, 0, pg_hash(top, strlen(top), 1), runs, c->git->err))
        return false;
    bool ok = record_in(c, runs->folder);
    pg_slot_keep(runs, &ignored);
    return ok;
}

bool pg_check(struct pg_git *git, const struct pg_check_request *request, struct pg_checked *checked)
{
    struct pg_checker c = {.git = git, .request = request, .checked = checked};
    struct pg_slot runs = {0};
    *checked = (struct pg_checked){0};
    for (size_t s = 0; s < PG_RECORDED_SIDES; s++)
        c.labels[s] = label_of(git, request->commits[s], s);
    if (git->failed || !pg_cache_open(git->arena, request->repository->top, &c.cache, git->err))
        return false;
    bool ok = prepare(&c) && record(&c, &runs);
    pg_cache_trim(&c.cache);
    pg_slot_release(&runs);
    for (size_t i = 0; i < c.build_count; i++)
        for (size_t s = 0; s < PG_RECORDED_SIDES; s++)
            pg_slot_release(&c.builds[i].snapshots[s].slot);
    return ok;
}
