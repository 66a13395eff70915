/* A saved line is a key, which is a hash of the function and the address, and then pairs of a line and a file, all
 * separated by tabs. */
#include "lines/addresses.h"

#include "base/input.h"
#include "base/output.h"
#include "lines/extent.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

struct entry {
    uint64_t key;
    struct pg_positions positions;
};

/* Of the runs in one folder. */
struct pg_address_book {
    const char *path;
    PG_VEC(struct entry) entries;
    struct pg_idmap ids;
    bool grew;
};

static bool add_entry(struct pg_arena *arena, struct pg_address_book *book, struct entry entry)
{
    return pg_idmap_put(arena, &book->ids, entry.key, (uint32_t)book->entries.count) &&
           PG_PUSH(arena, &book->entries, entry);
}

static bool read_entry(struct pg_arena *arena, struct pg_address_book *book, struct pg_str line)
{
    struct entry entry = {0};
    if (!pg_parse_u64(pg_str_take_until(&line, '\t'), &entry.key))
        return true;
    for (uint64_t number; pg_parse_u64(pg_str_take_until(&line, '\t'), &number) && number <= UINT32_MAX;) {
        struct pg_str file = pg_str_take_until(&line, '\t');
        const char *copy = pg_arena_strndup(arena, file.ptr, file.len);
        if (!copy || !PG_PUSH(arena, &entry.positions, (struct pg_position){copy, (uint32_t)number}))
            return false;
    }
    return entry.positions.count < 2 || add_entry(arena, book, entry);
}

/* No verdict depends on the file, so what cannot be read is passed over. */
static bool read_book(struct pg_arena *arena, struct pg_address_book *book)
{
    struct pg_error ignored;
    struct pg_input *in = access(book->path, R_OK) == 0 ? pg_input_open(arena, book->path, NULL, &ignored) : NULL;
    for (struct pg_str line;
         in && pg_input_line(in, &line, &ignored) && !in->unterminated && read_entry(arena, book, line);)
        continue;
    pg_input_close(in);
    return !arena->failed;
}

/* A run's source is spelt for reports, with ~ for the home folder. */
static struct pg_address_book *book_of(struct pg_addresses *a, const struct pg_profile *run)
{
    struct pg_str folder = pg_str_of(run->source);
    folder.len -= pg_str_base_name(folder).len;
    uint32_t id = pg_strings_intern(a->arena, &a->folders, folder);
    if (id == a->books.count) {
        const char *home = getenv("HOME");
        bool at_home = home && pg_str_cut_prefix(&folder, "~/");
        struct pg_address_book book = {.path = pg_arena_printf(a->arena, "%s%s%.*s" PG_SAVED_LINES, at_home ? home : "",
                                                               at_home ? "/" : "", (int)folder.len, folder.ptr)};
        if (!book.path || !read_book(a->arena, &book) || !PG_PUSH(a->arena, &a->books, book))
            return NULL;
    }
    return id < a->books.count ? &a->books.items[id] : NULL;
}

static struct pg_debug_info *info_of(struct pg_addresses *a, const char *binary)
{
    uint32_t id = pg_strings_intern(a->arena, &a->binaries, pg_str_of(binary));
    if (id == a->infos.count && PG_RESERVE(a->arena, &a->infos, a->infos.count + 1))
        a->infos.items[a->infos.count++] = binary[0] ? pg_debug_info_open(a->arena, binary) : NULL;
    return id < a->infos.count ? a->infos.items[id] : NULL;
}

bool pg_addresses_find(struct pg_addresses *addresses, const struct pg_profile *run, const struct pg_site *site,
                       struct pg_positions *positions)
{
    const struct pg_symbol *symbol = &run->symbols[site->symbol];
    struct pg_address_book *book = book_of(addresses, run);
    if (!book)
        return false;
    uint64_t place[] = {site->address->address, site->address->offset, site->address->depth};
    uint64_t seed = pg_hash(symbol->name, strlen(symbol->name), pg_hash(symbol->module, strlen(symbol->module), 0));
    struct entry entry = {.key = pg_hash(place, sizeof place, seed)};
    uint32_t id = pg_idmap_get(&book->ids, entry.key);
    if (id != PG_NONE) {
        *positions = book->entries.items[id].positions;
        return true;
    }
    struct pg_debug_info *info = info_of(addresses, site->address->binary);
    if (info && !pg_debug_info_find(info, site->address, pg_short_name(symbol->name), &entry.positions))
        return false;
    *positions = entry.positions;
    book->grew |= entry.positions.count > 0;
    return !addresses->arena->failed && add_entry(addresses->arena, book, entry);
}

static void put_entry(struct pg_output *out, const struct entry *entry)
{
    pg_printf(out, "%" PRIu64, entry->key);
    for (size_t i = 0; i < entry->positions.count; i++) {
        struct pg_position position = entry->positions.items[i];
        bool fits = !strpbrk(position.file, "\t\r\n");
        pg_printf(out, "\t%" PRIu32 "\t%s", fits ? position.line : 0, fits ? position.file : "");
    }
    pg_putc(out, '\n');
}

bool pg_addresses_save(struct pg_addresses *addresses, struct pg_error *err)
{
    for (size_t b = 0; b < addresses->books.count; b++) {
        const struct pg_address_book *book = &addresses->books.items[b];
        struct pg_output out;
        if (!book->grew)
            continue;
        if (!pg_output_to_file(&out, addresses->arena, book->path, err))
            return false;
        for (size_t i = 0; i < book->entries.count; i++)
            if (book->entries.items[i].positions.count > 0)
                put_entry(&out, &book->entries.items[i]);
        if (!pg_output_finish(&out, err))
            return false;
    }
    return true;
}

void pg_addresses_release(struct pg_addresses *addresses)
{
    for (size_t i = 0; i < addresses->infos.count; i++)
        pg_debug_info_close(addresses->infos.items[i]);
}
