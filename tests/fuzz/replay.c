/* Runs every file in FOLDER/TARGET/ through that target, with any compiler and no fuzzer. */
#include "base/folder.h"
#include "tests/fuzz/targets.h"

#include <stdio.h>
#include <unistd.h>

enum { MOST_BYTES = 1 << 20, MOST_SECONDS = 60 };

static bool replay_file(struct pg_arena *arena, const char *target, const char *path, struct pg_error *err)
{
    char *bytes = PG_NEW(arena, char, MOST_BYTES);
    if (!bytes)
        return pg_fail_memory(err);
    FILE *file = fopen(path, "rb"); /* pg_input would unpack it */
    if (!file)
        return pg_fail_errno(err, path, "open");
    struct pg_str input = {bytes, fread(bytes, 1, MOST_BYTES, file)};
    fclose(file);
    fprintf(stderr, "%s\n", path);
    alarm(MOST_SECONDS);
    fuzz_run(target, input);
    return true;
}

static bool replay(struct pg_arena *arena, const char *folder, struct pg_error *err)
{
    struct pg_paths targets, files;
    if (!pg_list_folder(arena, folder, &targets, err))
        return false;
    for (size_t t = 0; t < targets.count; t++) {
        if (!pg_list_folder(arena, targets.items[t], &files, err))
            return false;
        for (size_t i = 0; i < files.count; i++)
            if (!replay_file(arena, pg_str_base_name(pg_str_of(targets.items[t])).ptr, files.items[i], err))
                return false;
    }
    return targets.count > 0 || pg_fail(err, folder, 0, NULL, "there is nothing to replay");
}

int main(int argc, char **argv)
{
    struct pg_arena arena = {0};
    struct pg_error err = {0};
    fuzz_start();
    bool ok = argc == 2 ? replay(&arena, argv[1], &err) : pg_fail(&err, "usage", 0, NULL, "fuzz_replay FOLDER");
    if (!ok)
        fprintf(stderr, "%s: %s\n", err.file, err.cause);
    pg_arena_release(&arena);
    return !ok;
}
