#include "store/pin.h"

#include "store/listing.h"
#include "store/sheet.h"

#include <unistd.h>

bool pg_pin_read(struct pg_arena *arena, const struct pg_store_file *file, struct pg_pin *pin, struct pg_error *err)
{
    struct pg_arena scratch = {0};
    struct pg_sheet sheet = {0};
    struct pg_str text;
    *pin = (struct pg_pin){.name = file->subject, .path = file->path};
    bool ok = pg_sheet_slurp(&scratch, file->path, &text, err) &&
              pg_sheet_open(&sheet, &scratch, file, PG_PIN_KIND, text, err) &&
              pg_sheet_take_identity(&sheet, "name", file) && pg_sheet_take(&sheet, "commit", arena, &pin->commit) &&
              pg_sheet_expect_end(&sheet);
    pg_sheet_close(&sheet);
    pg_arena_release(&scratch);
    return ok;
}

static bool list_pin_files(struct pg_arena *arena, const struct pg_suite *suite, const char **folder,
                           struct pg_store_files *files, struct pg_error *err)
{
    *folder = pg_arena_printf(arena, "%s/" PG_PIN_FOLDER, suite->folder);
    return *folder ? pg_list_store_files(arena, *folder, files, err) : pg_fail_memory(err);
}

bool pg_suite_pins(struct pg_arena *arena, const struct pg_suite *suite, struct pg_pins *pins, struct pg_error *err)
{
    const char *folder;
    struct pg_store_files files;
    *pins = (struct pg_pins){0};
    if (!list_pin_files(arena, suite, &folder, &files, err))
        return false;
    for (size_t i = 0; i < files.count; i++) {
        struct pg_pin pin;
        if (i + 1 < files.count && strcmp(files.items[i].subject, files.items[i + 1].subject) == 0)
            continue;
        if (!pg_pin_read(arena, &files.items[i], &pin, err))
            return false;
        if (pin.commit[0] && !PG_PUSH(arena, pins, pin))
            return pg_fail_memory(err);
    }
    return true;
}

const struct pg_pin *pg_find_pin(const struct pg_pins *pins, const char *name)
{
    for (size_t i = 0; i < pins->count; i++)
        if (strcmp(pins->items[i].name, name) == 0)
            return &pins->items[i];
    return NULL;
}

void pg_error_set_dangling(struct pg_error *err, const struct pg_pin *pin)
{
    pg_error_set(err, pin->path, 0, "restore the record, or use `profgate baseline pin` or `unpin`",
                 "the pin %s points at commit %s, which has no record", pin->name, pin->commit);
}

static bool write_pin(struct pg_arena *arena, const char *folder, struct pg_store_file *file, const char *commit,
                      struct pg_error *err)
{
    struct pg_output out;
    struct pg_str text;
    pg_output_to_memory(&out, arena);
    pg_sheet_begin(&out, PG_PIN_KIND, PG_FIRST_VERSION);
    pg_sheet_put_row(&out, "name", file->subject);
    pg_sheet_put_row(&out, "time", pg_instant_exact(file->time).text);
    pg_sheet_put_row(&out, "commit", commit);
    return pg_sheet_end(&out, &text, &file->checksum, err) && pg_name_store_file(arena, folder, ".csv", file, err) &&
           pg_make_folders(arena, folder, err) && pg_sheet_publish(arena, file->path, text, err);
}

static bool check_target(struct pg_arena *arena, const struct pg_suite *opened, const char *name, const char *commit,
                         struct pg_error *err)
{
    struct pg_suite suite;
    if (!pg_suite_open(arena, opened->store, opened->name, &suite, err))
        return false;
    if (pg_is_reserved_name(name) || (strcmp(name, commit) != 0 && pg_suite_entry(&suite, name)))
        return pg_fail(err, NULL, 0, "give the pin another name", "@%s already means something else", name);
    return pg_suite_entry(&suite, commit) ||
           pg_fail(err, suite.folder, 0, "record it with `profgate baseline add`", "commit %s has no record", commit);
}

static bool move_pin(struct pg_arena *arena, const struct pg_suite *suite, const char *name, const char *commit,
                     const char **before, struct pg_error *err)
{
    const char *folder;
    struct pg_store_files files;
    struct pg_store_file file = {.subject = name, .time = pg_instant_now()};
    struct pg_pin old = {.commit = ""};
    if ((commit[0] && !check_target(arena, suite, name, commit, err)) ||
        !list_pin_files(arena, suite, &folder, &files, err))
        return false;
    while (files.count > 0 && strcmp(files.items[files.count - 1].subject, name) != 0)
        files.count--;
    if (files.count > 0) {
        const struct pg_store_file *newest = &files.items[files.count - 1];
        if (!pg_pin_read(arena, newest, &old, err))
            return false;
        if (file.time <= newest->time) /* it was written by a clock that runs ahead */
            file.time = newest->time + 1;
    }
    *before = old.commit;
    return strcmp(old.commit, commit) == 0 || write_pin(arena, folder, &file, commit, err);
}

bool pg_suite_pin(struct pg_arena *arena, const struct pg_suite *suite, const char *name, const char *commit,
                  const char **before, struct pg_error *err)
{
    int lock = pg_check_plain_name("pin", name, err) ? pg_lock_folder(arena, suite->folder, err) : -1;
    if (lock < 0)
        return false;
    bool ok = move_pin(arena, suite, name, commit, before, err);
    close(lock);
    return ok;
}
