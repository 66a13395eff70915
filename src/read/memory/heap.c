#include "read/memory/heap.h"

#include "read/common/native_stack.h"
#include "read/common/units.h"

bool pg_heap_declare(struct pg_heap *h, enum pg_heap_metric first, enum pg_heap_metric end, enum pg_noise peak_noise)
{
    const struct pg_metric metrics[PG_HEAP_METRICS] = {
        [PG_HEAP_PEAK_BYTES] = {"peak_bytes", "bytes", peak_noise, false, 0},
        [PG_HEAP_PEAK_OBJECTS] = {"peak_objects", "count", peak_noise, false, 0},
        [PG_HEAP_ALLOC_BYTES] = PG_METRIC_ALLOC(PG_NOISE_EXACT, 0),
        [PG_HEAP_ALLOC_OBJECTS] = {"alloc_objects", "count", PG_NOISE_EXACT, false, 0},
        [PG_HEAP_INUSE_BYTES] = {"inuse_space", "bytes", PG_NOISE_EXACT, false, 0},
        [PG_HEAP_INUSE_OBJECTS] = {"inuse_objects", "count", PG_NOISE_EXACT, false, 0},
    };
    h->first = first;
    h->end = end;
    for (size_t m = first; m < end; m++)
        if (pg_builder_metric(h->r->out, metrics[m]) == PG_NONE)
            return false;
    return true;
}

static bool is_allocator(struct pg_str name)
{
    static const char *const names[] = {
        "malloc", "calloc", "realloc", "reallocarray", "memalign",          "posix_memalign", "aligned_alloc",
        "valloc", "strdup", "strndup", "rust_alloc",   "rust_alloc_zeroed", "rust_realloc"};
    if (!pg_str_cut_prefix(&name, "__GI___"))
        pg_str_cut_prefix(&name, "__");
    for (size_t i = 0; i < PG_COUNT(names); i++)
        if (pg_str_is(name, names[i]))
            return true;
    return pg_str_starts(name, "operator new");
}

bool pg_heap_frame(struct pg_heap *h, struct pg_str name, struct pg_str module, struct pg_str file, uint64_t line,
                   struct pg_heap_frame *frame)
{
    struct pg_builder *b = h->r->out;
    *frame = (struct pg_heap_frame){PG_NONE, PG_NONE};
    pg_quota_spend(h->r->scratch, PG_WORK_ITEM + (name.len + module.len + file.len) * PG_WORK_PARSED_BYTE);
    if (!pg_quota_holds(h->r->scratch, h->r->err))
        return false;
    if (is_allocator(name))
        return true;
    frame->symbol = name.len > 0 ? pg_builder_symbol(b, name, module) : pg_unnamed_symbol(h->r, module);
    if (frame->symbol == PG_NONE)
        return false;
    if (name.len == 0 || file.len == 0)
        return true;
    if (!pg_builder_locate(b, frame->symbol, file, line))
        return false;
    if (!h->r->options->lines || line == 0 || line > UINT32_MAX)
        return true;
    struct pg_site site = {.symbol = frame->symbol, .line = (uint32_t)line, .file = pg_builder_file(b, file)};
    frame->site = site.file ? pg_builder_site(b, site) : PG_NONE;
    return frame->site != PG_NONE;
}

/* Valgrind gives inlined code neither its namespace nor, by default, its folder. That leaves only the header's name to
 * tell the containers of the C++ library from the project. */
static bool is_standard_header(struct pg_str file)
{
    return (pg_str_starts(file, "stl_") && pg_str_ends(file, ".h")) ||
           pg_is_one_of(file, "new_allocator.h alloc_traits.h allocator.h allocated_ptr.h basic_string.h "
                              "basic_string.tcc vector.tcc deque.tcc list.tcc hashtable.h hashtable_policy.h "
                              "unordered_map.h unordered_set.h unique_ptr.h shared_ptr.h shared_ptr_base.h "
                              "std_function.h");
}

/* The dhat crate shortens paths, so Rust's own implementations of traits go by their names. */
static bool is_standard_rust(struct pg_str name)
{
    return pg_str_cut_prefix(&name, "<") && (pg_str_starts(name, "alloc::") || pg_str_starts(name, "core::") ||
                                             pg_str_starts(name, "std::") || pg_str_contains(name, " as alloc::"));
}

/* Removes " (shop.cpp:32)" or " (in /usr/lib/libc.so.6)". A path may hold brackets of its own. */
static struct pg_str cut_place(struct pg_str *text)
{
    if (!pg_str_ends(*text, ")"))
        return PG_STR("");
    size_t open = text->len - 1;
    for (size_t depth = 1; depth > 0 && open > 0;) {
        char c = text->ptr[--open];
        depth = c == ')' ? depth + 1 : c == '(' ? depth - 1 : depth;
    }
    if (open == 0 || text->ptr[open - 1] != ' ')
        return PG_STR("");
    struct pg_str place = pg_str_slice(*text, open + 1, text->len - 1);
    text->len = open - 1;
    return place;
}

/* The dhat crate puts a column after the line. */
static uint64_t cut_line(struct pg_str *place)
{
    uint64_t line = 0, number;
    for (size_t colon; (colon = pg_str_find_last(*place, ':')) != PG_NOT_FOUND &&
                       pg_parse_u64(pg_str_from(*place, colon + 1), &number);
         place->len = colon)
        line = number;
    return line;
}

bool pg_heap_valgrind_frame(struct pg_heap *h, struct pg_str text, struct pg_heap_frame *frame)
{
    if (pg_str_starts(text, "0x"))
        (void)pg_str_take_until(&text, ':');
    text = pg_str_trim(text);
    struct pg_str place = cut_place(&text), name = pg_str_is(text, "???") ? PG_STR("") : text;
    if (pg_str_cut_prefix(&place, "in "))
        return pg_heap_frame(h, name, place, PG_STR(""), 0, frame);
    uint64_t line = cut_line(&place);
    if (pg_str_is(place, "???"))
        place.len = 0;
    struct pg_str module = pg_str_base_name(place);
    if (is_standard_header(place))
        module = PG_STR("libstdc++.so");
    else if (is_standard_rust(name))
        module = PG_STR("/rustc/library");
    return pg_heap_frame(h, name, module, place, line, frame);
}

bool pg_heap_push(struct pg_heap *h, struct pg_heap_frame frame)
{
    struct pg_arena *scratch = h->r->scratch;
    pg_quota_spend(scratch, PG_WORK_STEP);
    return pg_quota_holds(scratch, h->r->err) &&
           (frame.symbol == PG_NONE ||
            (PG_PUSH(scratch, &h->symbols, frame.symbol) && PG_PUSH(scratch, &h->sites, frame.site)) ||
            pg_fail_memory(h->r->err));
}

bool pg_heap_add(struct pg_heap *h, const double values[PG_HEAP_METRICS])
{
    struct pg_builder *b = h->r->out;
    bool lines = h->r->options->lines;
    uint32_t node = pg_builder_stack(b, h->symbols.items, h->symbols.count);
    bool ok = node != PG_NONE && (!lines || pg_builder_enter_sites(b, h->sites.items, h->sites.count));
    h->symbols.count = h->sites.count = 0;
    for (uint32_t m = h->first; ok && m < h->end; m++)
        ok = pg_builder_add(b, node, m - h->first, values[m]) &&
             (!lines || pg_builder_add_to_sites(b, m - h->first, values[m]));
    return ok;
}
