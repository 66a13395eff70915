#include "store/verify.h"

#include "base/parallel.h"
#include "store/listing.h"
#include "store/pin.h"
#include "store/record.h"

struct verifying {
    struct pg_arena *arena;
    struct pg_error *err;
    struct pg_audit *audit;
    size_t threads;

    /* Of the current suite. */
    struct pg_store_files records;
    const struct pg_error **record_faults;
};

static const struct pg_error *keep_error(struct pg_arena *arena, const struct pg_error *err)
{
    struct pg_error *copy = PG_NEW(arena, struct pg_error, 1);
    if (copy)
        *copy = *err;
    return copy;
}

/* Moves the current error into the audit. One that names no file, such as a lack of memory, is no fault of the store.
 */
static bool note_fault(struct verifying *v)
{
    if (!v->err->file[0] || v->arena->failed)
        return false;
    const struct pg_error *fault = keep_error(v->arena, v->err);
    return (fault && PG_PUSH(v->arena, &v->audit->faults, fault)) || pg_fail_memory(v->err);
}

static bool list_folder(struct verifying *v, const char *folder, struct pg_store_files *files)
{
    struct pg_listing listing;
    if (!pg_list_store_folder(v->arena, folder, &listing, v->err))
        return false;
    *files = listing.files;
    for (size_t i = 0; i < listing.strays.count; i++) {
        pg_error_set_stray(v->err, listing.strays.items[i]);
        if (!note_fault(v))
            return false;
    }
    return true;
}

static bool verify_record(void *context, size_t index, struct pg_arena *arena, struct pg_error *err)
{
    struct verifying *v = context;
    struct pg_arena scratch = {0};
    struct pg_record record;
    bool sound = pg_record_read(&scratch, &v->records.items[index], PG_WHOLE, &record, err);
    pg_arena_release(&scratch);
    if (sound || !err->file[0])
        return sound;
    v->record_faults[index] = keep_error(arena, err);
    return v->record_faults[index] || pg_fail_memory(err);
}

static bool verify_records(struct verifying *v, const char *folder)
{
    if (!list_folder(v, folder, &v->records))
        return false;
    v->record_faults = PG_NEW(v->arena, const struct pg_error *, v->records.count);
    if (!v->record_faults)
        return pg_fail_memory(v->err);
    if (!pg_parallel(v->arena, v->records.count, v->threads, verify_record, v, v->err))
        return false;
    for (size_t i = 0; i < v->records.count; i++)
        if (v->record_faults[i] && !PG_PUSH(v->arena, &v->audit->faults, v->record_faults[i]))
            return pg_fail_memory(v->err);
    v->audit->records += v->records.count;
    v->audit->suites += v->records.count > 0;
    return true;
}

static bool verify_pin(struct verifying *v, const struct pg_store_file *file, bool in_force)
{
    struct pg_pin pin;
    if (!pg_pin_read(v->arena, file, &pin, v->err))
        return false;
    if (!in_force || !pin.commit[0])
        return true;
    v->audit->pins++;
    for (size_t i = 0; i < v->records.count; i++)
        if (strcmp(v->records.items[i].subject, pin.commit) == 0)
            return true;
    pg_error_set_dangling(v->err, &pin);
    return false;
}

static bool verify_suite(struct verifying *v, const char *store, const char *name)
{
    const char *folder = pg_arena_printf(v->arena, "%s/%s", store, name);
    const char *pin_folder = pg_arena_printf(v->arena, "%s/%s/" PG_PIN_FOLDER, store, name);
    struct pg_store_files pins;
    if (!folder || !pin_folder)
        return pg_fail_memory(v->err);
    if (!pg_is_folder(folder))
        return pg_fail(v->err, store, 0, "check --suite", "the store has no suite \"%s\"", name);
    if (!verify_records(v, folder) || !list_folder(v, pin_folder, &pins))
        return false;
    for (size_t i = 0; i < pins.count; i++) {
        bool newest = i + 1 == pins.count || strcmp(pins.items[i].subject, pins.items[i + 1].subject) != 0;
        if (!verify_pin(v, &pins.items[i], newest) && !note_fault(v))
            return false;
    }
    return true;
}

/* No command looks for records outside a suite. */
static bool verify_top(struct verifying *v, const char *store)
{
    struct pg_store_files files;
    if (!list_folder(v, store, &files))
        return false;
    for (size_t i = 0; i < files.count; i++) {
        pg_error_set_stray(v->err, files.items[i].path);
        if (!note_fault(v))
            return false;
    }
    return true;
}

bool pg_store_verify(struct pg_arena *arena, const char *store, const char *suite, size_t threads,
                     struct pg_audit *audit, struct pg_error *err)
{
    struct verifying v = {.arena = arena, .err = err, .audit = audit, .threads = threads};
    struct pg_paths names;
    *audit = (struct pg_audit){0};
    if (!pg_is_folder(store))
        return pg_fail(err, store, 0, "check --store, or start one with `profgate baseline add`",
                       "there is no store here");
    if (suite)
        return pg_check_plain_name("suite", suite, err) && verify_suite(&v, store, suite);
    if (!verify_top(&v, store) || !pg_store_suites(arena, store, &names, err))
        return false;
    for (size_t i = 0; i < names.count; i++)
        if (!verify_suite(&v, store, names.items[i]))
            return false;
    return true;
}
