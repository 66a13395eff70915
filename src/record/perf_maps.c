#include "record/perf_maps.h"

#include "base/hash.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_ANCESTORS = 64, BUILD_ID_INSTEAD = 1 << 14 /* PERF_RECORD_MISC_MMAP_BUILD_ID, from Linux 5.12 */ };

struct file_header {
    uint64_t magic, size, attribute_size, attributes[2], data_offset, data_size;
};

/* The start of PERF_RECORD_MMAP2. Of PERF_RECORD_FORK only the ids hold, and the second is the parent. */
struct record {
    struct perf_event_header header;
    uint32_t process, other;
    uint64_t address, length, offset, device, inode, generation;
};

struct editor {
    struct pg_arena arena;
    struct pg_idmap parents, mapped; /* by process; how often, by process and file */
};

static bool note_parent(struct editor *e, struct record *r)
{
    return r->header.type != PERF_RECORD_FORK || r->process == r->other ||
           pg_idmap_put(&e->arena, &e->parents, r->process, r->other);
}

/* perf tells files apart by their inodes' generations. Siblings get the same, so that their symbols are read once. */
static bool mark_mapping(struct editor *e, struct record *r)
{
    if (r->header.type != PERF_RECORD_MMAP2 || r->header.size < sizeof *r || r->header.misc & BUILD_ID_INSTEAD)
        return true;
    uint64_t key = pg_hash(&r->inode, sizeof r->inode, r->process);
    uint32_t times = pg_idmap_get(&e->mapped, key) + 1, depth = 0;
    for (uint32_t p = r->process; p != PG_NONE && depth < MOST_ANCESTORS; p = pg_idmap_get(&e->parents, p))
        depth++;
    r->generation += (uint64_t)(depth + times * MOST_ANCESTORS) << 32;
    return pg_idmap_put(&e->arena, &e->mapped, key, times);
}

static bool each_record(struct editor *e, char *data, size_t size, bool (*visit)(struct editor *, struct record *))
{
    struct record r;
    for (size_t at = 0; size - at >= sizeof r; at += r.header.size) {
        memcpy(&r, data + at, sizeof r);
        uint64_t before = r.generation;
        if (r.header.size < sizeof r.header || r.header.size > size - at)
            break;
        if (!visit(e, &r))
            return false;
        if (r.generation != before)
            memcpy(data + at, &r, sizeof r);
    }
    return true;
}

/* What is wrong with the file itself is for `perf script` to say. */
bool pg_separate_inherited_maps(const char *path, struct pg_error *err)
{
    struct stat status;
    struct file_header header;
    int fd = open(path, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return true;
    bool whole = fstat(fd, &status) == 0 && read(fd, &header, sizeof header) == sizeof header &&
                 header.data_offset <= (uint64_t)status.st_size &&
                 header.data_size <= (uint64_t)status.st_size - header.data_offset;
    char *file = whole ? mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0) : NULL;
    bool ok = file != MAP_FAILED || pg_fail_errno(err, path, "read");
    close(fd);
    if (!ok || !file)
        return ok;
    struct editor e = {0};
    ok = each_record(&e, file + header.data_offset, header.data_size, note_parent) &&
         each_record(&e, file + header.data_offset, header.data_size, mark_mapping);
    pg_arena_release(&e.arena);
    munmap(file, (size_t)status.st_size);
    return ok || pg_fail_memory(err);
}
