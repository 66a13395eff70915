#include "read/firefox/symbols.h"

#include <unistd.h>

/* An address with its name, before the table of strings is known. */
struct known {
    uint32_t build, address;
    double string;
};

struct sidecar {
    struct pg_strings builds; /* the key of each library of the profile */
    struct pg_json_texts strings;
    PG_VEC(struct known) known;

    /* The library being read. */
    uint32_t id;
    double string;
    struct pg_json_numbers string_of_symbol, addresses; /* addresses alternate with indices of symbols */
};

enum { BUILD_DIGITS = 32 };

/* The profile writes an id as upper-case digits and the other file as a UUID; each adds an age in its own way. */
static struct pg_str build_key(struct pg_str id, char key[BUILD_DIGITS])
{
    size_t length = 0;
    for (size_t i = 0; i < id.len && length < BUILD_DIGITS; i++)
        if (pg_is_hex(id.ptr[i]))
            key[length++] = (char)(id.ptr[i] | 0x20);
    return (struct pg_str){key, length};
}

/* Libraries without an id have one of zeros. */
static bool is_blank(struct pg_str key)
{
    while (pg_str_cut_prefix(&key, "0"))
        continue;
    return key.len == 0;
}

static bool add_symbol(struct pg_json_reader *j, void *base)
{
    struct sidecar *s = base;
    return PG_JSON_PUSH(j, &s->string_of_symbol, s->string);
}

static bool end_library(struct pg_json_reader *j, void *base)
{
    struct sidecar *s = base;
    char key[BUILD_DIGITS];
    uint32_t build = pg_strings_find(&s->builds, build_key(pg_json_text(j, s->id), key));
    for (size_t i = 0; build != PG_NONE && i + 1 < s->addresses.count; i += 2) {
        uint32_t address = pg_json_index(s->addresses.items[i], PG_NONE);
        uint32_t symbol = pg_json_index(s->addresses.items[i + 1], s->string_of_symbol.count);
        if (address == PG_NONE || symbol == PG_NONE)
            return pg_json_damaged(j, "an entry of \"known_addresses\" is out of range");
        if (!PG_JSON_PUSH(j, &s->known, (struct known){build, address, s->string_of_symbol.items[symbol]}))
            return false;
    }
    s->string_of_symbol.count = s->addresses.count = 0;
    return true;
}

#define INTO(member) PG_JSON_INTO(struct sidecar, member)

static const struct pg_json_field symbol_fields[] = {{"symbol", INTO(string), .required = true}, {0}};

static const struct pg_json_field library_fields[] = {
    {"debug_id", INTO(id), .required = true},
    {"symbol_table", PG_JSON_LIST_OF(symbol_fields, .end = add_symbol)},
    {"known_addresses", PG_JSON_ARRAY_OF({INTO(addresses)})},
    {0},
};

static const struct pg_json_field sidecar_fields[] = {
    {"string_table", INTO(strings), .required = true},
    {"data", PG_JSON_LIST_OF(library_fields, .end = end_library), .required = true},
    {0},
};

/* samply replaces the last extension, so `a.json.gz` has `a.json.syms.json`. Trying again with one extension less
 * serves a profile that was packed later. *found is NULL if there is no such file. */
static bool find_file(struct pg_reading *r, const char **found)
{
    struct pg_str stem = pg_str_of(r->path);
    for (int tries = 0; tries < 2; tries++) {
        struct pg_str name = pg_str_base_name(stem);
        size_t dot = pg_str_find_last(name, '.');
        stem.len -= dot == PG_NOT_FOUND ? 0 : name.len - dot;
        *found = pg_arena_printf(r->scratch, "%.*s.syms.json", (int)stem.len, stem.ptr);
        if (!*found)
            return pg_fail_memory(r->err);
        if (access(*found, F_OK) == 0)
            return true;
    }
    *found = NULL;
    return true;
}

static bool index_builds(struct pg_json_reader *j, struct sidecar *s, const struct pg_firefox_library *libraries,
                         size_t count, struct pg_firefox_symbols *symbols)
{
    for (size_t i = 0; i < count; i++) {
        char digits[BUILD_DIGITS];
        struct pg_str key = build_key(pg_json_text(j, libraries[i].id), digits);
        uint32_t build = is_blank(key) ? PG_NONE : pg_strings_intern(j->r->scratch, &s->builds, key);
        if (j->r->scratch->failed || !PG_PUSH(j->r->scratch, &symbols->builds, build))
            return pg_fail_memory(j->r->err);
    }
    return true;
}

static bool index_names(struct pg_json_reader *j, const struct sidecar *s, const char *path,
                        struct pg_firefox_symbols *symbols)
{
    for (size_t i = 0; i < s->known.count; i++) {
        const struct known *known = &s->known.items[i];
        uint32_t string = pg_json_index(known->string, s->strings.count);
        if (string == PG_NONE)
            return pg_fail(j->r->err, path, 0, "record it again", "a symbol's name is not in \"string_table\"");
        if (!pg_idmap_put(j->r->scratch, &symbols->names, pg_pair_key(known->build, known->address),
                          s->strings.items[string]))
            return pg_fail_memory(j->r->err);
    }
    return s->known.count > 0 || pg_builder_warn(j->r->out, "%s has no names for this build of the program", path);
}

bool pg_firefox_symbols_load(struct pg_json_reader *j, const struct pg_firefox_library *libraries, size_t count,
                             struct pg_firefox_symbols *symbols)
{
    struct pg_reading *r = j->r;
    const char *path = NULL;
    if (r->path && !find_file(r, &path))
        return false;
    if (!path)
        return true;
    r->companion = path;
    struct sidecar s = {0};
    struct pg_input *in = pg_input_open(r->scratch, path, NULL, r->err);
    bool ok = in && pg_input_decode_text(in, r->err) && index_builds(j, &s, libraries, count, symbols) &&
              pg_json_parse(j, in, PG_JSON_FIELDS({.kind = PG_JSON_OBJECT, .inside = sidecar_fields}), &s);
    pg_input_close(in);
    return ok && index_names(j, &s, path, symbols);
}

uint32_t pg_firefox_symbols_find(const struct pg_firefox_symbols *symbols, uint32_t library, double address)
{
    if (library >= symbols->builds.count)
        return PG_NONE;
    return pg_idmap_get(&symbols->names, pg_pair_key(symbols->builds.items[library], pg_json_index(address, PG_NONE)));
}
