/* perf.data, through the user's own `perf script`: only perf can find the symbols and unwind the stacks. */
#include "read/perf/data.h"

#include "base/folder.h"
#include "base/output.h"
#include "base/process.h"
#include "read/perf/order.h"
#include "read/reader.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define DO_IT_BY_HAND "where it was recorded, run `perf script -i FILE > profile.txt`, and give profgate that file"

/* The start of the file's header, in the byte order of the machine that wrote it. */
struct file_header {
    char magic[8];
    uint64_t size, attribute_size, attributes_offset, attributes_size, data_offset, data_size;
};

static enum pg_match perf_data_probe(struct pg_str head)
{
    bool marked = pg_str_starts(head, "PERFILE2") || pg_str_starts(head, "2ELIFREP") || pg_str_starts(head, "PERFFILE");
    return marked ? PG_MATCH_CERTAIN : PG_MATCH_NO;
}

bool pg_is_perf_data(const char *path)
{
    char magic[8];
    return perf_data_probe(pg_peek_file(path, magic, sizeof magic)) != PG_MATCH_NO;
}

bool pg_is_perf_folder(const char *path)
{
    char header[PATH_MAX], first_thread[PATH_MAX], kernel[PATH_MAX];
    snprintf(header, sizeof header, "%s/" PG_PERF_HEADER, path);
    snprintf(first_thread, sizeof first_thread, "%s/" PG_PERF_HEADER ".0", path);
    snprintf(kernel, sizeof kernel, "%s/kcore_dir", path);
    return pg_is_perf_data(header) &&
           (pg_is_folder(kernel) || (access(first_thread, F_OK) == 0 && !pg_is_perf_data(first_thread)));
}

/* The file itself, if perf can read it: not a pipe and not compressed. Otherwise -1. */
static int open_plain(const char *path)
{
    return path && pg_is_perf_data(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

/* The header of a folder holds no samples, so perf gets the folder. NULL when memory runs out. */
static const char *recording_of(struct pg_reading *r)
{
    struct pg_str name = pg_str_base_name(pg_str_of(r->path));
    const char *start = r->path[0] == '-' ? "./" : "";
    const char *folder = pg_arena_printf(r->scratch, "%s%.*s.", start, (int)(name.ptr - r->path), r->path);
    bool in_folder = folder && pg_str_is(name, PG_PERF_HEADER) && pg_is_perf_folder(folder);
    return in_folder || !folder ? folder : pg_arena_printf(r->scratch, "%s%s", start, r->path);
}

/* perf must be able to seek, so anything else is copied first. -1 on failure. */
static int open_copy(struct pg_reading *r)
{
    int fd = pg_open_temporary(r->err);
    if (fd < 0)
        return -1;
    struct pg_output out;
    pg_output_to_fd(&out, r->scratch, fd, "a temporary copy of perf.data");
    for (struct pg_str chunk; pg_input_chunk(r->in, &chunk, r->err);)
        pg_put(&out, chunk);
    if (pg_output_finish(&out, r->err) && !r->in->failed)
        return fd;
    close(fd);
    return -1;
}

/* perf prints what it can of an unfinished file, and may still succeed. One that went through a pipe has a shorter
 * header, which gives no size. */
static bool check_whole(struct pg_reading *r, int fd)
{
    struct file_header header = {0};
    struct stat status;
    if (fstat(fd, &status) != 0 || pread(fd, &header, sizeof header, 0) < 0)
        return pg_fail_errno(r->err, r->in->name, "read");
    if (header.size < sizeof header || header.size > UINT16_MAX)
        return true;
    uint64_t size = (uint64_t)status.st_size;
    return (header.data_size > 0 && header.data_offset <= size && header.data_size <= size - header.data_offset) ||
           pg_reading_fail(r, "record it again, and let `perf record` end by itself or with Ctrl-C",
                           "the recording is cut off");
}

static bool read_script(struct pg_reading *r, struct pg_process *perf, bool root_first)
{
    struct pg_input *data = r->in;
    const char *name = pg_arena_printf(r->scratch, "%s, as `perf script` prints it", data->name);
    if (!name)
        return pg_fail_memory(r->err);
    struct pg_input *script = pg_input_open_fd(r->scratch, perf->output, name, NULL, r->err);
    perf->output = -1;
    if (!script)
        return false;
    r->in = script;
    bool ok = pg_perf_read_script(r, root_first) && !script->failed;
    r->in = data;
    if (script->failed)
        *r->err = *script->failure;
    pg_input_close(script);
    return ok;
}

static bool pass_on_losses(struct pg_reading *r, struct pg_str messages)
{
    for (struct pg_str line; pg_str_take_line(&messages, &line);)
        if (pg_str_contains(line, " lost ") &&
            !pg_builder_warn(r->out, "perf says \"%.*s\"; record with a lower -F or a larger -m", PG_QUOTE(line)))
            return false;
    return true;
}

/* No option of `perf script` overrides this setting. A perf that cannot say has not got it. */
static bool ask_order(struct pg_reading *r, bool *root_first)
{
    struct pg_process_result result = {0};
    if (!pg_process_run(r->scratch, (const char *const[]){"perf", "config", "call-graph.order", NULL}, &result, r->err))
        return result.missing && pg_reading_fail(r, "install it; or, " DO_IT_BY_HAND,
                                                 "only perf can read this recording, and perf is not on PATH");
    *root_first = result.status == 0 && pg_str_contains(result.output, "=caller");
    return true;
}

static bool run_script(struct pg_reading *r, const char *path, int input)
{
    enum { BROKEN_PIPE = 128 + 13 };
    struct pg_process perf;
    struct pg_process_result result;
    bool root_first = false;
    if (!ask_order(r, &root_first) ||
        !pg_process_start(&perf, (const char *const[]){"perf", "script", "-i", path, NULL}, input, r->err))
        return false;
    bool ok = read_script(r, &perf, root_first);
    if (!pg_process_wait(r->scratch, &perf, &result, r->err))
        return false;
    if (result.status != 0 && (ok || result.status != BROKEN_PIPE))
        return pg_reading_fail(r, DO_IT_BY_HAND, "`perf script -i %.200s` failed with status %d%s%.300s",
                               r->path ? r->path : path, result.status, result.last_message.len > 0 ? ": " : "",
                               result.last_message.ptr);
    return ok && pass_on_losses(r, result.messages);
}

static bool perf_data_read(struct pg_reading *r)
{
    int fd = open_plain(r->path);
    const char *path = "/dev/stdin"; /* of perf; it also serves for paths that mean something else to a child */
    if (fd < 0)
        fd = open_copy(r);
    else if (!pg_str_starts(pg_str_of(r->path), "/dev/") && !pg_str_starts(pg_str_of(r->path), "/proc/"))
        path = recording_of(r);
    if (fd < 0)
        return false;
    bool ok = (path || pg_fail_memory(r->err)) && check_whole(r, fd) && run_script(r, path, fd);
    close(fd);
    return ok;
}

const struct pg_reader pg_reader_perf_data = {
    .name = "perf-data", .binary = true, .probe = perf_data_probe, .read = perf_data_read};
