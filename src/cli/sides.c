#include "cli/sides.h"

static bool read_files(struct pg_context *context, const char *const *specs, struct pg_sides *sides)
{
    const char **files = PG_NEW(context->arena, const char *, sides->count);
    struct pg_side *read = PG_NEW(context->arena, struct pg_side, sides->count);
    if (!files || !read)
        return pg_fail_memory(context->err);
    size_t count = 0;
    for (size_t i = 0; i < sides->count; i++)
        if (specs[i][0] != '@')
            files[count++] = specs[i];
    if (count == sides->count && context->options.stored_benchmark && context->policy.drifts.count == 0)
        return pg_fail(context->err, NULL, 0, "give only that benchmark's files",
                       "--benchmark chooses among stored runs, and no side is stored");
    struct pg_paths inputs = {0};
    if (!pg_read_sides(context->arena, files, count, &context->read, read, &inputs, context->err) ||
        !pg_spare_inputs(context, &inputs))
        return false;
    for (size_t i = 0; i < sides->count; i++)
        if (specs[i][0] != '@')
            sides->items[i] = *read++;
    return true;
}

bool pg_load_sides(struct pg_context *context, const char *const *specs, size_t count, struct pg_sides *sides)
{
    *sides = (struct pg_sides){.items = PG_NEW(context->arena, struct pg_side, count), .count = count};
    pg_progress_stage(context->progress, "reading");
    if (!(sides->items || pg_fail_memory(context->err)) || !read_files(context, specs, sides))
        return false;
    for (size_t i = count; i-- > 0;) { /* the base is chosen with an eye on the head */
        if (specs[i][0] != '@')
            continue;
        struct pg_stored stored = {0};
        const char *benchmark = context->options.stored_benchmark;
        if (!pg_load_stored(context, specs[i], benchmark, i == 0 && count > 1 ? &sides->items[1] : NULL, &stored)) {
            sides->base_missing = i == 0 && stored.missing;
            return false;
        }
        if (stored.side.run_count == 0)
            return pg_fail(context->err, NULL, 0, "`profgate baseline list --format json` names those it has",
                           "%s has no run of the benchmark \"%s\"", specs[i], benchmark);
        sides->items[i] = stored.side;
        sides->other_days = stored.other_days;
        if (!pg_add_texts(context, &sides->notes, &stored.notes) ||
            !pg_add_texts(context, &sides->warnings, &stored.warnings))
            return false;
    }
    pg_arena_keep_heap();
    return true;
}

bool pg_narrow_days(struct pg_context *context, const struct pg_workload *workload, struct pg_other_days *days)
{
    struct pg_side *records = PG_NEW(context->arena, struct pg_side, days->count);
    size_t count = 0;
    if (!records)
        return pg_fail_memory(context->err);
    for (size_t i = 0; i < days->count; i++) {
        if (!pg_select_workload(context->arena, workload, &days->records[i], &records[count], context->err))
            return false;
        count += records[count].run_count > 0;
    }
    days->records = records;
    days->count = count;
    return true;
}

bool pg_parse_work(struct pg_context *context, size_t side_count, const double **work)
{
    *work = NULL;
    if (!context->options.work)
        return true;
    double *units = PG_NEW(context->arena, double, side_count);
    if (!units)
        return pg_fail_memory(context->err);
    struct pg_str rest = pg_str_of(context->options.work);
    bool ok = true;
    for (size_t i = 0; ok && i < side_count; i++)
        ok = pg_parse_double(pg_str_trim(pg_str_take_until(&rest, ',')), &units[i]) && units[i] >= 1e-30 &&
             units[i] <= 1e30;
    *work = units;
    return (ok && rest.len == 0) || pg_fail(context->err, NULL, 0, "write it as --work 1000,1200",
                                            "--work takes one positive number for each of the %zu sides, not \"%s\"",
                                            side_count, context->options.work);
}
