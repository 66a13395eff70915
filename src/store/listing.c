#include "store/listing.h"

#include "base/input.h"
#include "store/sheet.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>

enum { CHECKSUM_DIGITS = 16, LONGEST_SUBJECT = 200, LONGEST_PLAIN_NAME = 100 };

static bool is_plain(char c)
{
    return pg_is_letter(c) || pg_is_digit(c) || c == '.' || c == '_' || c == '-' || c == '+';
}

bool pg_check_plain_name(const char *what, const char *name, struct pg_error *err)
{
    size_t length = 0;
    while (is_plain(name[length]))
        length++;
    return (name[length] == '\0' && length > 0 && length <= LONGEST_PLAIN_NAME && !strchr(".-", name[0])) ||
           pg_fail(err, NULL, 0, "use up to 100 letters, digits and . _ + -, and start with a letter or digit",
                   "\"%.*s\" cannot be the name of a %s", PG_QUOTE(pg_str_of(name)), what);
}

bool pg_name_store_file(struct pg_arena *arena, const char *folder, const char *extension, struct pg_store_file *file,
                        struct pg_error *err)
{
    struct pg_output out;
    struct pg_str path;
    pg_output_to_memory(&out, arena);
    pg_printf(&out, "%s/%s-", folder, pg_instant_compact(file->time).text);
    size_t start = out.buffer.count;
    for (const char *c = file->subject; *c; c++) {
        if (is_plain(*c))
            pg_putc(&out, *c);
        else
            pg_printf(&out, "%%%02X", (unsigned char)*c);
    }
    if (out.buffer.count - start > LONGEST_SUBJECT)
        return pg_fail(err, NULL, 0, "use a shorter name", "\"%.*s...\" is too long to be part of a file name",
                       PG_QUOTE(pg_str_of(file->subject)));
    pg_printf(&out, "-%016" PRIx64 "%s", file->checksum, extension);
    if (!pg_output_text(&out, &path))
        return pg_fail_memory(err);
    file->path = path.ptr;
    return true;
}

/* `subject` has room for the whole name. */
static bool parse_name(struct pg_str name, char *subject, struct pg_store_file *file)
{
    pg_str_cut_suffix(&name, ".gz");
    if (!pg_str_cut_suffix(&name, ".csv") || !pg_instant_parse(pg_str_take_until(&name, '-'), &file->time) ||
        name.len < CHECKSUM_DIGITS + 2)
        return false;
    size_t dash = name.len - CHECKSUM_DIGITS - 1, length;
    file->subject = subject;
    return name.ptr[dash] == '-' && pg_parse_checksum(pg_str_from(name, dash + 1), &file->checksum) &&
           pg_percent_decode(pg_str_slice(name, 0, dash), subject, &length);
}

/* Only a file that can be read, and is plainly something else, passes for unrelated. */
static bool find_out_if_ours(const char *path, bool *ours, struct pg_error *err)
{
    struct stat status;
    *ours = false;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return true;
    struct pg_arena scratch = {0};
    struct pg_input *in = pg_input_open(&scratch, path, NULL, err);
    if (in && pg_input_fill(in, sizeof PG_RECORD_KIND, err))
        *ours = pg_str_starts(pg_input_window(in), PG_RECORD_KIND ",") ||
                pg_str_starts(pg_input_window(in), PG_PIN_KIND ",");
    else
        *ours = pg_str_contains(pg_str_base_name(pg_str_of(path)), ".csv");
    pg_input_close(in);
    bool ok = !scratch.failed;
    pg_arena_release(&scratch);
    return ok || pg_fail_memory(err);
}

static int by_subject_then_time(const void *left, const void *right)
{
    const struct pg_store_file *a = left, *b = right;
    int order = strcmp(a->subject, b->subject);
    if (order != 0)
        return order;
    return a->time != b->time ? (a->time < b->time ? -1 : 1) : strcmp(a->path, b->path);
}

bool pg_list_store_folder(struct pg_arena *arena, const char *folder, struct pg_listing *listing, struct pg_error *err)
{
    struct pg_paths paths;
    struct stat status;
    *listing = (struct pg_listing){0};
    if (stat(folder, &status) != 0 && errno == ENOENT)
        return true;
    if (!pg_list_folder(arena, folder, &paths, err))
        return false;
    for (size_t i = 0; i < paths.count; i++) {
        struct pg_store_file file = {.path = paths.items[i]};
        struct pg_str name = pg_str_from(pg_str_of(file.path), pg_str_find_last(pg_str_of(file.path), '/') + 1);
        char *subject = PG_NEW(arena, char, name.len + 1);
        bool ours;
        if (!subject)
            return pg_fail_memory(err);
        if (parse_name(name, subject, &file)) {
            if (!PG_PUSH(arena, &listing->files, file))
                return pg_fail_memory(err);
        } else if (!find_out_if_ours(file.path, &ours, err)) {
            return false;
        } else if (ours && !PG_PUSH(arena, &listing->strays, file.path)) {
            return pg_fail_memory(err);
        }
    }
    pg_sort(listing->files.items, listing->files.count, sizeof *listing->files.items, by_subject_then_time);
    return true;
}

void pg_error_set_stray(struct pg_error *err, const char *path)
{
    pg_error_set(err, path, 0, "give the file back its name and place, or delete it",
                 "the file is misnamed: a record is SUITE/TIME-COMMIT-CHECKSUM.csv.gz, and a pin lies in SUITE/pins");
}

bool pg_list_store_files(struct pg_arena *arena, const char *folder, struct pg_store_files *files, struct pg_error *err)
{
    struct pg_listing listing;
    if (!pg_list_store_folder(arena, folder, &listing, err))
        return false;
    *files = listing.files;
    if (listing.strays.count > 0)
        pg_error_set_stray(err, listing.strays.items[0]);
    return listing.strays.count == 0;
}

int pg_lock_folder(struct pg_arena *scratch, const char *folder, struct pg_error *err)
{
    if (!pg_make_folders(scratch, folder, err))
        return -1;
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        pg_error_set_errno(err, folder, "open the folder");
    else
        (void)flock(fd, LOCK_EX); /* some network file systems have no locks */
    return fd;
}
