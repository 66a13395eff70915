/* Chapel's VisualDebug logs, which chplvis shows: a trace of tasks and communication, in one file for each locale.
 *
 * This file gathers the files of a run. They lie in one folder and are known by the run number in their headers,
 * so they may be renamed or compressed. */
#include "read/chplvis/chplvis.h"

#include "base/folder.h"

#include <sys/stat.h>

struct search {
    struct pg_reading *r;
    int64_t run_number;
    struct pg_chpl_run *run; /* to read the other files into; NULL only looks for locale 0 */
    bool found;
};

static bool find_header(struct pg_str head, struct pg_chpl_header *header)
{
    for (struct pg_str line; pg_str_take_line(&head, &line);)
        if (pg_chpl_parse_header(line, header))
            return true;
    return false;
}

static enum pg_match chplvis_probe(struct pg_str head)
{
    for (struct pg_str line; pg_str_take_line(&head, &line);)
        if (pg_str_starts(pg_str_trim_left(line), "ChplVdebug:"))
            return PG_MATCH_CERTAIN;
    return PG_MATCH_NO;
}

/* Opening a pipe or a device could wait for ever. */
static bool is_plain_file(const char *path)
{
    struct stat status;
    return path && stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static bool read_sibling(struct search *s, struct pg_input *in)
{
    struct pg_input *own = s->r->in;
    s->r->in = in;
    bool ok = pg_chpl_read_log(s->r, s->run);
    s->r->in = own;
    if (in->failed)
        *s->r->err = *in->failure;
    if (!ok)
        pg_error_locate(s->r->err, in->name, in->line);
    return ok;
}

/* A file that cannot be opened or unpacked is passed over: if it belongs to the run, its locale is missed later. */
static bool visit(struct search *s, const char *path)
{
    struct pg_arena arena = {0};
    struct pg_error ignored;
    struct pg_chpl_header header;
    struct pg_input *in = pg_input_open(&arena, path, NULL, &ignored);
    bool belongs = in && pg_input_tidy_text(in, &ignored) && pg_input_fill(in, PG_HEAD_BYTES, &ignored) &&
                   find_header(pg_input_window(in), &header) && header.run == s->run_number;
    bool ok = arena.failed ? pg_fail_memory(s->r->err) : !belongs || !s->run || read_sibling(s, in);
    s->found = belongs && !s->run && header.locale == 0;
    pg_input_close(in);
    pg_arena_release(&arena);
    return ok;
}

static bool visit_siblings(struct search *s)
{
    struct pg_reading *r = s->r;
    if (!is_plain_file(r->path))
        return true;
    size_t slash = pg_str_find_last(pg_str_of(r->path), '/'), name_at = slash == PG_NOT_FOUND ? 0 : slash + 1;
    const char *folder = name_at > 0 ? pg_arena_strndup(r->scratch, r->path, name_at) : "./";
    struct pg_paths paths;
    if (!folder)
        return pg_fail_memory(r->err);
    if (!pg_list_folder(r->scratch, folder, &paths, r->err))
        return false;
    for (size_t i = 0; i < paths.count && !s->found; i++) {
        const char *path = paths.items[i];
        if (strcmp(path + strlen(folder), r->path + name_at) != 0 && is_plain_file(path) && !visit(s, path))
            return false;
    }
    return true;
}

static bool check_locales(struct pg_reading *r, const struct pg_chpl_run *run)
{
    long long missing = 0, locales = run->first.locales;
    while (pg_idmap_get(&run->locales, (uint64_t)missing) != PG_NONE)
        missing++;
    const char *remedy = is_plain_file(r->path) ? "put the logs of all locales in one folder"
                                                : "name the run's folder, or pipe in the logs of all its locales";
    return missing == locales ||
           pg_fail(r->err, r->in->name, 0, remedy, "the run had %lld locales, and the log of locale %lld is missing",
                   locales, missing);
}

static bool chplvis_read(struct pg_reading *r)
{
    struct pg_chpl_header header;
    if (r->listed && find_header(pg_input_window(r->in), &header) && header.locale != 0) {
        struct search for_first = {.r = r, .run_number = header.run};
        if (!visit_siblings(&for_first))
            return false;
        r->covered = for_first.found;
        if (r->covered)
            return true;
    }
    struct pg_chpl_run run = {0};
    if (!pg_chpl_read_log(r, &run))
        return false;
    struct search for_rest = {.r = r, .run_number = run.first.run, .run = &run};
    return ((int64_t)run.locales.count == run.first.locales || visit_siblings(&for_rest)) && check_locales(r, &run) &&
           pg_chpl_add_run(r, &run);
}

const struct pg_reader pg_reader_chplvis = {
    .name = "chplvis", .multipart = true, .probe = chplvis_probe, .read = chplvis_read};
