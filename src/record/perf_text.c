#include "record/perf_text.h"

#include "base/process.h"
#include "record/perf_maps.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>
#include <zlib.h>

static bool compress_into(const char *path, int from, struct pg_error *err)
{
    char buffer[1 << 16];
    gzFile file = gzopen(path, "wb1e");
    bool ok = file != NULL;
    for (ssize_t count; ok && (count = read(from, buffer, sizeof buffer)) != 0;)
        ok = count < 0 ? errno == EINTR : gzwrite(file, buffer, (unsigned)count) == count;
    return ((file && gzclose(file) == Z_OK) && ok) || pg_fail_errno(err, path, "write");
}

bool pg_replace_with_text(struct pg_arena *arena, const char *path, struct pg_error *err)
{
    /* Inlined frames would double the time that this takes, and the stacks hold none of the kernel's symbols. */
    const char *const argv[] = {"env",
                                "PERF_CONFIG=/dev/null",
                                "DEBUGINFOD_URLS=",
                                "perf",
                                "script",
                                "--no-inline",
                                "--kallsyms=/dev/null",
                                "-i",
                                path,
                                NULL};
    const char *text = pg_arena_printf(arena, "%s.gz", path);
    struct pg_process perf;
    struct pg_process_result result;
    bool ok = (text || pg_fail_memory(err)) && pg_separate_inherited_maps(path, err) &&
              pg_process_start(&perf, argv, -1, err);
    if (ok) {
        bool written = compress_into(text, perf.output, err);
        ok = pg_process_wait(arena, &perf, &result, err) && written &&
             (result.status == 0 || pg_fail(err, path, 0, NULL, "`perf script` failed with status %d: %.300s",
                                            result.status, result.last_message.ptr));
    }
    remove(path);
    return ok;
}
