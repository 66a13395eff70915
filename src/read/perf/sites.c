#include "read/perf/sites.h"

#include "base/bounds.h"
#include "base/folder.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static uint64_t hex_value(struct pg_str digits)
{
    uint64_t value = 0;
    for (size_t i = 0; i < digits.len; i++)
        value = value << 4 | (uint64_t)(pg_is_digit(digits.ptr[i]) ? digits.ptr[i] - '0' : (digits.ptr[i] | 0x20) - 87);
    return value;
}

/* A binary that was written after the profile is another build, whose lines would be wrong. */
static bool is_as_recorded(const char *binary, const char *profile, int64_t *modified)
{
    struct stat built, recorded;
    if (stat(binary, &built) != 0 || !S_ISREG(built.st_mode))
        return false;
    *modified = pg_modified(&built);
    return !profile || stat(profile, &recorded) != 0 || *modified <= pg_modified(&recorded);
}

static bool has_saved_lines(const char *profile)
{
    char path[PATH_MAX];
    if (!profile)
        return false;
    int folder = (int)(pg_str_base_name(pg_str_of(profile)).ptr - profile);
    return snprintf(path, sizeof path, "%.*s" PG_SAVED_LINES, folder, profile) < PATH_MAX && access(path, R_OK) == 0;
}

static bool add_module(struct pg_perf_sites *s, struct pg_str module)
{
    struct pg_perf_binary binary = {0};
    if (pg_str_starts(module, "/") && !pg_str_starts(module, "/usr/lib") && !pg_str_starts(module, "/lib")) {
        if (is_as_recorded(module.ptr, s->r->path, &binary.modified)) {
            binary.path = pg_arena_strdup(s->r->out->arena, module.ptr);
            if (!binary.path)
                return false;
        } else if (has_saved_lines(s->r->path)) {
            binary.path = "";
        }
    }
    s->wanted |= binary.path != NULL;
    return PG_PUSH(s->r->scratch, &s->binaries, binary);
}

bool pg_perf_position_of(struct pg_perf_sites *s, const struct pg_perf_frame *frame, struct pg_perf_position *position)
{
    bool has_offset = frame->offset.len > 0 && frame->offset.len < 8;
    *position = (struct pg_perf_position){.address = hex_value(frame->address),
                                          .offset = has_offset ? (uint32_t)hex_value(frame->offset) : PG_NONE,
                                          .module = PG_NONE};
    if (!frame->placed)
        return true;
    position->module = pg_strings_intern(s->r->scratch, &s->modules, frame->module);
    return position->module < s->binaries.count ||
           (position->module != PG_NONE && add_module(s, s->modules.list.items[position->module])) ||
           pg_fail_memory(s->r->err);
}

/* Goes from the root to the leaf, since an inlined frame lies in the binary of the frame that holds it. perf marks an
 * alias as inlined too, with no holder; that is taken to lie where its caller does, which the look-up then checks. */
bool pg_perf_sites_enter(struct pg_perf_sites *s, const uint32_t *symbols, const struct pg_perf_position *positions,
                         size_t count, bool root_first)
{
    size_t kept = count < PG_MAX_SITE_DEPTH ? count : PG_MAX_SITE_DEPTH;
    if (!PG_RESERVE(s->r->scratch, &s->stack, kept + 1))
        return pg_fail_memory(s->r->err);
    const struct pg_perf_position *caller = NULL;
    uint32_t depth = 0;
    for (size_t up = kept; up-- > 0;) {
        size_t i = root_first ? count - 1 - up : up;
        const struct pg_perf_position *at = &positions[i];
        struct pg_perf_binary binary = at->module == PG_NONE ? s->last_binary : s->binaries.items[at->module];
        s->last_binary = binary.path ? binary : s->last_binary;
        depth = at->module == PG_NONE && caller && caller->address == at->address ? depth + 1 : 0;
        caller = at;
        s->stack.items[up] = PG_NONE;
        if (!at->file && (!binary.path || at->offset == PG_NONE))
            continue;
        /* Above the leaf, an address is the one to return to: the call is the instruction before. */
        uint32_t back = at->offset > 0 && at->address != positions[root_first ? count - 1 : 0].address;
        struct pg_address address = {binary.path, binary.modified, at->address - back, at->offset - back, depth};
        s->stack.items[up] =
            pg_builder_site(s->r->out, (struct pg_site){symbols[i], at->line, at->file, at->file ? NULL : &address});
        if (s->stack.items[up] == PG_NONE)
            return false;
    }
    return pg_builder_enter_sites(s->r->out, s->stack.items, kept);
}
