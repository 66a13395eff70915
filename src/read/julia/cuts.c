/* Julia cuts files on the left and names on the right to fit the display, the more the deeper a row stands, so one
 * function has several spellings.
 *
 * Each spelling becomes a key that a longer spelling of the same thing extends: files are written backwards, and a
 * whole one ends in a zero byte. In sorted order, all that extends a key follows it directly. */
#include "read/julia/julia.h"

struct spelling {
    struct pg_str key, text;
    uint32_t id;
};

struct joining {
    struct pg_arena arena;
    bool files, by_line;
    struct pg_strings keys, file_ids;
    PG_VEC(char) key;
    PG_VEC(struct spelling) spellings;
};

bool pg_julia_drop_ellipsis(struct pg_str *text)
{
    return pg_str_cut_suffix(text, "...") || pg_str_cut_suffix(text, "…");
}

/* What is left of a file's end. From 1.12 the package stays in front of the cut, as in "@Base/…ray.jl". */
static bool split_cut_file(struct pg_str file, struct pg_str *package, struct pg_str *end)
{
    size_t at = pg_str_starts(file, "@") ? pg_str_find(file, "…") : 0;
    *package = pg_str_slice(file, 0, at == PG_NOT_FOUND ? 0 : at);
    *end = pg_str_from(file, package->len);
    return pg_str_cut_prefix(end, "...") || pg_str_cut_prefix(end, "…");
}

static struct pg_str *text_of(const struct joining *j, struct pg_julia_row *row)
{
    return j->files ? &row->file : &row->name;
}

static bool is_cut(bool file, struct pg_str *text)
{
    struct pg_str package;
    return file ? split_cut_file(*text, &package, text) : pg_julia_drop_ellipsis(text);
}

static uint32_t find_spelling(struct joining *j, struct pg_julia_row *row)
{
    struct pg_str text = *text_of(j, row);
    bool cut = is_cut(j->files, &text);
    uint64_t scope[] = {j->files ? 0 : pg_strings_intern(&j->arena, &j->file_ids, row->file),
                        j->by_line ? row->line : 0};
    if (!PG_RESERVE(&j->arena, &j->key, sizeof scope + text.len + 1))
        return PG_NONE;
    memcpy(j->key.items, scope, sizeof scope);
    char *letters = j->key.items + sizeof scope;
    for (size_t i = 0; i < text.len; i++)
        letters[i] = text.ptr[j->files ? text.len - 1 - i : i];
    letters[text.len] = '\0';
    uint32_t id = pg_strings_intern(&j->arena, &j->keys, (struct pg_str){j->key.items, sizeof scope + text.len + !cut});
    if (id == j->spellings.count &&
        !PG_PUSH(&j->arena, &j->spellings, (struct spelling){j->keys.list.items[id], *text_of(j, row), id}))
        return PG_NONE;
    return id;
}

static int by_key(const void *left, const void *right)
{
    struct pg_str a = ((const struct spelling *)left)->key, b = ((const struct spelling *)right)->key;
    int order = memcmp(a.ptr, b.ptr, a.len < b.len ? a.len : b.len);
    return order ? order : (a.len > b.len) - (a.len < b.len);
}

static bool extends(const struct joining *j, size_t longer, size_t shorter)
{
    if (longer >= j->spellings.count)
        return false;
    struct pg_str a = j->spellings.items[longer].key, b = j->spellings.items[shorter].key;
    return a.len > b.len && memcmp(a.ptr, b.ptr, b.len) == 0;
}

/* Per spelling, the one longest text that it can stand for; left zeroed where there is none or several. */
static struct pg_str *longest_forms(struct joining *j)
{
    struct pg_str *forms = PG_NEW(&j->arena, struct pg_str, j->spellings.count);
    pg_sort(j->spellings.items, j->spellings.count, sizeof *j->spellings.items, by_key);
    for (size_t i = j->spellings.count, longest = PG_NOT_FOUND; forms && i-- > 0;) {
        if (!extends(j, i + 1, i))
            longest = i;
        else if (longest == PG_NOT_FOUND || extends(j, longest + 1, i))
            longest = PG_NOT_FOUND;
        else
            forms[j->spellings.items[i].id] = j->spellings.items[longest].text;
    }
    return forms;
}

static bool same_package(struct pg_str cut, struct pg_str longer)
{
    struct pg_str package, end;
    split_cut_file(cut, &package, &end);
    return longer.len >= package.len && memcmp(longer.ptr, package.ptr, package.len) == 0;
}

static bool join(struct joining *j, struct pg_julia_printout *p)
{
    uint32_t *ids = PG_NEW(&j->arena, uint32_t, p->rows.count);
    for (size_t i = 0; ids && !j->arena.failed && i < p->rows.count; i++)
        ids[i] = find_spelling(j, &p->rows.items[i]);
    const struct pg_str *forms = longest_forms(j);
    if (!ids || !forms || j->arena.failed)
        return false;
    for (size_t i = 0; i < p->rows.count; i++) {
        struct pg_str *text = text_of(j, &p->rows.items[i]), form = forms[ids[i]];
        if (form.ptr && (!j->files || same_package(*text, form)))
            *text = form;
    }
    return true;
}

static size_t count_cuts(const struct pg_julia_printout *p, bool files)
{
    size_t cuts = 0;
    for (size_t i = 0; i < p->rows.count; i++) {
        struct pg_str text = files ? p->rows.items[i].file : p->rows.items[i].name;
        cuts += is_cut(files, &text);
    }
    return cuts;
}

bool pg_julia_join_cuts(struct pg_reading *r, struct pg_julia_printout *p)
{
    /* Files come first, since a name is sought within its file. The same line number settles most doubts. */
    for (int pass = 0; pass < 4; pass++) {
        struct joining j = {.files = pass < 2, .by_line = pass % 2 == 0};
        bool ok = count_cuts(p, j.files) == 0 || join(&j, p);
        pg_arena_release(&j.arena);
        if (!ok)
            return pg_fail_memory(r->err);
    }
    size_t names = count_cuts(p, false), files = count_cuts(p, true);
    return names + files == 0 ||
           pg_builder_warn(r->out,
                           "text is cut to the display width (the name in %zu rows, the file in %zu) and may not match "
                           "another profile; print to IOContext(io, :displaysize => (1000, 1000))",
                           names, files);
}
