#include "read/load.h"

#include "base/quota.h"
#include "read/registry.h"

#include <unistr.h>

static bool warn_of_skipped(struct pg_reading *r)
{
    return r->skipped == 0 || pg_builder_warn(r->out, "skipped %zu malformed line%s, the first at line %zu", r->skipped,
                                              r->skipped == 1 ? "" : "s", r->first_skipped);
}

/* Profilers copy names as they find them, and the kernel cuts a thread's name even inside a character. */
static bool warn_of_encoding(struct pg_builder *b)
{
    for (size_t s = 0; s < b->symbols.count; s++) {
        struct pg_str name = pg_str_of(b->symbols.items[s].name);
        if (u8_check((const uint8_t *)name.ptr, name.len))
            return pg_builder_warn(b, "the name \"%.*s\" is not UTF-8; if an editor saved the file, save it as UTF-8",
                                   PG_QUOTE(name));
    }
    return true;
}

static bool finish_runs(struct pg_reading *r, const char *format, struct pg_file *file)
{
    file->runs = PG_NEW(r->arena, const struct pg_profile *, r->runs.count);
    if (!file->runs)
        return pg_fail_memory(r->err);
    for (size_t i = 0; i < r->runs.count; i++) {
        struct pg_builder *run = r->runs.items[i];
        const char *source = r->root ? r->root : r->in->name;
        if (run->invocation > 0 &&
            !(source = pg_arena_printf(r->scratch, "%s (%zu)", source, (size_t)run->invocation + 1)))
            return pg_fail_memory(r->err);
        file->runs[i] = pg_builder_finish(run, source, format);
        if (!file->runs[i])
            return false;
    }
    file->run_count = r->runs.count;
    return true;
}

static bool read_stream(struct pg_reading *r, struct pg_file *file)
{
    const struct pg_reader *reader = pg_registry_choose(r->in, r->options->format, r->err);
    if (!reader)
        return false;
    r->out = pg_reading_add_run(r);
    if (!r->out)
        return false;
    if (!reader->read(r) || r->in->failed) {
        if (r->in->failed)
            *r->err = *r->in->failure;
        pg_error_locate(r->err, r->in->name, r->in->line);
        return false;
    }
    file->multipart = reader->multipart;
    file->part = r->part;
    file->companion = r->companion ? pg_arena_strdup(r->arena, r->companion) : NULL;
    if (r->companion && !file->companion)
        return pg_fail_memory(r->err);
    if (r->covered)
        return true;
    for (struct pg_str rest; pg_input_chunk(r->in, &rest, r->err);) /* a checksum comes last */
        continue;
    bool ok = !r->in->failed && warn_of_skipped(r) && warn_of_encoding(r->out) && finish_runs(r, reader->name, file);
    if (!ok)
        pg_error_locate(r->err, r->in->name, 0);
    return ok;
}

/* Reads `bytes` under this name, or else the file. */
static bool load(struct pg_arena *arena, const struct pg_str *bytes, const char *name, struct pg_file *file,
                 const struct pg_read_options *options, struct pg_error *err)
{
    struct pg_arena scratch = {0};
    struct pg_quota quota;
    pg_quota_begin(&quota, arena, &scratch);
    struct pg_input *in = bytes ? pg_input_open_memory(&scratch, *bytes, name, err)
                                : pg_input_open(&scratch, file->path, options->counter, err);
    struct pg_reading r = {.in = in,
                           .err = err,
                           .scratch = &scratch,
                           .options = options,
                           .path = file->path && strcmp(file->path, "-") != 0 ? file->path : NULL,
                           .root = file->root,
                           .listed = file->listed,
                           .arena = arena};
    bool ok = pg_quota_end(&quota, in && read_stream(&r, file), in ? in->name : name, err);
    pg_input_close(in);
    pg_arena_release(&scratch);
    return ok;
}

bool pg_load_file(struct pg_arena *arena, struct pg_file *file, const struct pg_read_options *options,
                  struct pg_error *err)
{
    return load(arena, NULL, file->path, file, options, err);
}

bool pg_read_memory(struct pg_arena *arena, struct pg_str bytes, const char *name,
                    const struct pg_read_options *options, struct pg_side *side, struct pg_error *err)
{
    struct pg_file file = {0};
    if (!load(arena, &bytes, name, &file, options, err))
        return false;
    *side = (struct pg_side){name, file.runs, file.run_count};
    return true;
}
