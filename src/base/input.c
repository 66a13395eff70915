#include "base/input.h"

#include "base/bounds.h"
#include "base/decode.h"
#include "base/minmax.h"
#include "base/quota.h"
#include "base/tidy.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Small enough to stay in the processor's cache between the read and the parse. */
enum { READ_BYTES = 128 * 1024 };

struct file_state {
    int fd;
};

static bool file_read(struct pg_input *in, char *into, size_t size, size_t *got, struct pg_error *err)
{
    const struct file_state *file = in->source.state;
    ssize_t count;
    do
        count = read(file->fd, into, size);
    while (count < 0 && errno == EINTR);
    if (count < 0)
        return pg_fail_errno(err, in->name, "read");
    *got = (size_t)count;
    pg_quota_earn(in->arena, *got);
    if (in->counter)
        atomic_fetch_add_explicit(in->counter, *got, memory_order_relaxed);
    return true;
}

static void file_close(struct pg_input *in)
{
    const struct file_state *file = in->source.state;
    close(file->fd);
}

static bool memory_read(struct pg_input *in, char *into, size_t size, size_t *got, struct pg_error *err)
{
    (void)err;
    struct pg_str *rest = in->source.state;
    *got = rest->len < size ? rest->len : size;
    pg_quota_earn(in->arena, *got);
    memcpy(into, rest->ptr, *got);
    *rest = pg_str_from(*rest, *got);
    return true;
}

static bool start_stream(struct pg_input *in, struct pg_arena *arena, const char *name, struct pg_source source)
{
    char *buffer = pg_arena_resize(arena, NULL, (size_t)2 * READ_BYTES, 1);
    struct pg_error *failure = PG_NEW(arena, struct pg_error, 1);
    if (!buffer || !failure)
        return false;
    *in = (struct pg_input){.name = name, .failure = failure, .arena = arena, .source = source};
    in->buffer = buffer;
    in->capacity = (size_t)2 * READ_BYTES;
    return true;
}

/* Makes `in` the output of a decoder, whose input is what `in` was. */
static bool push_decoder(struct pg_input *in, const struct pg_decoder *decoder, struct pg_error *err)
{
    struct pg_input *below = PG_NEW(in->arena, struct pg_input, 1);
    if (!below)
        return pg_fail_memory(err);
    *below = *in;
    if (!start_stream(in, below->arena, below->name, (struct pg_source){0}))
        return pg_fail_memory(err);
    in->below = below;
    in->counter = below->counter;
    return decoder->open(in) || pg_fail_memory(err);
}

static struct pg_input *open_source(struct pg_arena *arena, const char *name, struct pg_source source,
                                    atomic_size_t *counter, struct pg_error *err)
{
    struct pg_input *in = PG_NEW(arena, struct pg_input, 1);
    if (!in || !source.state || !start_stream(in, arena, name, source)) {
        (void)pg_fail_memory(err);
        return NULL;
    }
    in->counter = counter;
    in->source.close = NULL; /* the caller closes the source if this fails */
    const struct pg_decoder *decoder = NULL;
    bool ok = pg_input_fill(in, PG_DECODER_MAGIC_BYTES, err) &&
              (!(decoder = pg_decoder_for_packed(pg_input_window(in))) || push_decoder(in, decoder, err));
    if (!ok)
        return NULL;
    (decoder ? in->below : in)->source.close = source.close;
    return in;
}

struct pg_input *pg_input_open_fd(struct pg_arena *arena, int fd, const char *name, atomic_size_t *counter,
                                  struct pg_error *err)
{
    struct file_state *file = PG_NEW(arena, struct file_state, 1);
    if (file)
        file->fd = fd;
    struct pg_input *in = open_source(arena, name, (struct pg_source){file_read, file_close, file}, counter, err);
    if (!in)
        close(fd);
    return in;
}

struct pg_input *pg_input_open(struct pg_arena *arena, const char *path, atomic_size_t *counter, struct pg_error *err)
{
    bool standard = strcmp(path, "-") == 0;
    const char *name = standard ? "standard input" : path;
    int fd = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        pg_error_set_errno(err, name, "open");
        return NULL;
    }
    return pg_input_open_fd(arena, fd, name, counter, err);
}

struct pg_input *pg_input_open_memory(struct pg_arena *arena, struct pg_str bytes, const char *name,
                                      struct pg_error *err)
{
    struct pg_str *rest = PG_NEW(arena, struct pg_str, 1);
    if (rest)
        *rest = bytes;
    return open_source(arena, name, (struct pg_source){memory_read, NULL, rest}, NULL, err);
}

void pg_input_close(struct pg_input *in)
{
    for (; in; in = in->below) {
        if (in->source.close)
            in->source.close(in);
        in->source.close = NULL;
    }
}

static bool give_up(struct pg_input *in, const struct pg_error *err)
{
    in->failed = true;
    *in->failure = *err;
    return false;
}

static bool fail_long_line(struct pg_input *in, struct pg_error *err)
{
    pg_error_set(err, in->name, in->line + 1, "check that the file is a profile", "the line is longer than %zu MiB",
                 PG_MAX_LINE_BYTES >> 20);
    return give_up(in, err);
}

static bool make_room(struct pg_input *in)
{
    if (in->start > 0) {
        memmove(in->buffer, in->buffer + in->start, in->end - in->start);
        in->ready -= in->start;
        in->end -= in->start;
        in->start = 0;
    }
    if (in->capacity - in->end >= READ_BYTES)
        return true;
    char *buffer = pg_arena_resize(in->arena, in->buffer, in->capacity * 2, 1);
    if (!buffer)
        return false;
    in->buffer = buffer;
    in->capacity *= 2;
    return true;
}

/* Moves what it can from the waiting bytes, of which the last `fresh` are new, into the window. */
static void release_bytes(struct pg_input *in, size_t fresh)
{
    size_t waiting = in->end - in->ready, ready = waiting;
    if (in->tidy && !in->tidy_by_line) {
        ready = pg_tidy_apply(in->tidy, in->buffer + in->ready, &waiting, fresh, in->exhausted);
        pg_quota_spend(in->arena, (in->end - in->ready - waiting) * PG_WORK_PARSED_BYTE); /* what no reader will see */
    }
    in->end = in->ready + waiting;
    in->ready += ready;
}

static bool read_more(struct pg_input *in, struct pg_error *err)
{
    size_t got = 0;
    if (!pg_quota_holds(in->arena, err))
        return give_up(in, err);
    if (in->end - in->ready > PG_MAX_LINE_BYTES)
        return fail_long_line(in, err);
    if (!(make_room(in) || pg_fail_memory(err)) || !in->source.read(in, in->buffer + in->end, READ_BYTES, &got, err))
        return give_up(in, err);
    pg_quota_spend(in->arena, got * PG_WORK_BYTE);
    in->end += got;
    in->exhausted = got == 0;
    release_bytes(in, got);
    return true;
}

bool pg_input_fill(struct pg_input *in, size_t wanted, struct pg_error *err)
{
    while (!in->failed && !in->exhausted && in->ready - in->start < wanted)
        read_more(in, err);
    return !in->failed;
}

bool pg_input_decode_text(struct pg_input *in, struct pg_error *err)
{
    if (!pg_input_fill(in, PG_DECODER_MAGIC_BYTES, err))
        return false;
    const struct pg_decoder *decoder = pg_decoder_for_text(pg_input_window(in));
    if (decoder && !(push_decoder(in, decoder, err) && pg_input_fill(in, PG_DECODER_MAGIC_BYTES, err)))
        return false;
    while (pg_str_starts(pg_input_window(in), "\xEF\xBB\xBF"))
        pg_input_consume(in, 3);
    struct pg_str head = pg_input_window(in);
    return head.len < 2 || (head.ptr[0] != '\0' && head.ptr[1] != '\0') ||
           pg_fail(err, in->name, 0, "if it is a profile, save it as UTF-8, or as UTF-16 with a byte order mark",
                   "not a profile in UTF-8: it starts with a zero byte, as text in UTF-16 or UTF-32 does");
}

bool pg_input_tidy_text(struct pg_input *in, struct pg_error *err)
{
    if (!pg_input_decode_text(in, err) || !pg_input_fill(in, PG_HEAD_BYTES, err))
        return false;
    in->tidy = pg_tidy_new(in->arena, pg_input_window(in));
    if (!in->tidy)
        return pg_fail_memory(err);
    in->ready = in->start;
    release_bytes(in, in->end - in->ready);
    return true;
}

static struct pg_str without_returns(const char *text, const char *end)
{
    while (end > text && end[-1] == '\r')
        end--;
    return (struct pg_str){text, (size_t)(end - text)};
}

bool pg_input_line(struct pg_input *in, struct pg_str *line, struct pg_error *err)
{
    const char *newline;
    size_t searched = 0;
    while (!(newline = memchr(in->buffer + in->start + searched, '\n', in->ready - in->start - searched))) {
        searched = in->ready - in->start;
        if (searched > PG_MAX_LINE_BYTES)
            return fail_long_line(in, err);
        if (in->exhausted && searched > 0)
            break;
        if (in->exhausted || in->failed || !read_more(in, err))
            return false;
    }
    *line = without_returns(in->buffer + in->start, newline ? newline : in->buffer + in->ready);
    in->start = newline ? (size_t)(newline + 1 - in->buffer) : in->ready;
    in->unterminated = !newline;
    in->line++;
    pg_quota_spend(in->arena, PG_WORK_STEP);
    return true;
}

size_t pg_input_lines(struct pg_input *in, struct pg_str *lines, size_t most, struct pg_error *err)
{
    if (!pg_input_line(in, lines, err))
        return 0;
    const char *next = in->buffer + in->start, *end = in->buffer + in->ready;
    size_t count = 1;
    for (const char *newline; count < most && (newline = memchr(next, '\n', (size_t)(end - next))); next = newline + 1)
        lines[count++] = without_returns(next, newline);
    in->start = (size_t)(next - in->buffer);
    pg_quota_spend(in->arena, (count - 1) * PG_WORK_STEP);
    return count;
}

/* Tidies a line whose first `clean` bytes do not need it. Says whether the others did not either. */
static bool tidy_line(struct pg_input *in, struct pg_str *line, size_t clean)
{
    if (!in->tidy_by_line || !pg_tidy_may_change(pg_str_from(*line, clean)))
        return true;
    size_t length = pg_tidy_line(in->buffer + (line->ptr - in->buffer), line->len);
    pg_quota_spend(in->arena, (line->len - length) * PG_WORK_PARSED_BYTE);
    line->len = length;
    return false;
}

size_t pg_input_like_lines(struct pg_input *in, struct pg_str *lines, size_t *shared, size_t most, struct pg_error *err)
{
    in->tidy_by_line = in->tidy && pg_tidy_goes_by_line(in->tidy);
    if (!pg_input_line(in, lines, err))
        return 0;
    bool clean = tidy_line(in, lines, shared[0] = 0);
    in->unterminated &= clean || lines[0].len > 0; /* colours are often reset after the last line */
    size_t count = 1;
    for (; count < most; count++) {
        struct pg_str rest = pg_input_window(in);
        size_t same = clean ? pg_str_common_prefix(lines[count - 1], rest) : 0;
        const char *newline = memchr(rest.ptr + same, '\n', rest.len - same);
        if (!newline)
            break;
        pg_input_consume(in, (size_t)(newline + 1 - rest.ptr));
        lines[count] = without_returns(rest.ptr, newline);
        shared[count] = pg_min(same, lines[count].len);
        clean = tidy_line(in, &lines[count], shared[count]);
    }
    pg_quota_spend(in->arena, (count - 1) * PG_WORK_STEP);
    return count;
}

bool pg_input_chunk(struct pg_input *in, struct pg_str *chunk, struct pg_error *err)
{
    if (!pg_input_fill(in, 1, err))
        return false;
    *chunk = pg_input_window(in);
    pg_input_consume(in, chunk->len);
    return chunk->len > 0;
}

bool pg_input_all(struct pg_input *in, struct pg_str *all, struct pg_error *err)
{
    if (!pg_input_fill(in, PG_MAX_WHOLE_BYTES + 1, err))
        return false;
    *all = pg_input_window(in);
    pg_input_consume(in, all->len);
    if (all->len <= PG_MAX_WHOLE_BYTES)
        return true;
    pg_error_set(err, in->name, 0, "record a shorter profile", "the content is larger than %zu MiB",
                 PG_MAX_WHOLE_BYTES >> 20);
    return give_up(in, err);
}
