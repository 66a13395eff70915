/* Frames that stand for a process or a thread. They have no module, and a shape that no function's name has. */
#include "diff/names/edit.h"

#include "base/arena.h"

/* Removes 123 or 0x7f3a. */
static bool cut_id(struct pg_str *s)
{
    size_t end = pg_str_starts(*s, "0x") ? pg_skip(*s, 2, pg_is_hex) : pg_skip(*s, 0, pg_is_digit);
    *s = pg_str_from(*s, end);
    return end > 0;
}

/* Austin's P6360, T6360 and T0:6360. P256 and its kin are elliptic curves. */
static void name_austin_frame(struct pg_edit *name)
{
    struct pg_str s = pg_edit_view(name), id = pg_str_from(s, 1);
    if (!pg_is_among(s.ptr[0], "PT") || !cut_id(&id))
        return;
    bool paired = s.ptr[0] == 'T' && pg_str_cut_prefix(&id, ":") && id.len > 0 && pg_skip(id, 0, pg_is_hex) == id.len;
    if (paired || (id.len == 0 && s.len > 3 && !pg_is_listed(s, "P192 P224 P256 P384 P521 ")))
        pg_edit_replace(name, 0, s.len, s.ptr[0] == 'P' ? PG_STR("process") : PG_STR("thread"));
}

/* py-spy's `process 12:"python app.py"` and `thread (34): MainThread`; async-profiler's "[main tid=56]", "[CPU-3]";
 * Python's "tid:34"; .NET's "Process64 app (12) Args: -v" and "Thread (34)". Commands hold folders and arguments. */
static void drop_labelled_id(struct pg_edit *name)
{
    struct pg_str s = pg_edit_view(name), process = s, thread = s, tid = s;
    if (pg_str_cut_prefix(&process, "process ") && cut_id(&process) && (process.len == 0 || process.ptr[0] == ':')) {
        pg_edit_cut(name, strlen("process"), name->len);
    } else if ((pg_str_starts(s, "Process64 ") || pg_str_starts(s, "Process32 ")) && pg_str_contains(s, " (")) {
        pg_edit_cut(name, pg_str_find(s, " ("), name->len);
    } else if ((pg_str_cut_prefix(&thread, "thread (") || pg_str_cut_prefix(&thread, "Thread (")) && cut_id(&thread) &&
               pg_str_cut_prefix(&thread, ")")) {
        pg_edit_keep(name, "thread", pg_str_starts(thread, " CPU=") ? pg_str_slice(thread, 0, 0) : thread, "");
    } else if (pg_str_cut_prefix(&tid, "tid:") && cut_id(&tid) && tid.len == 0) {
        pg_edit_replace(name, 0, name->len, PG_STR("thread"));
    } else if (pg_str_starts(s, "[") && pg_str_cut_suffix(&s, "]")) {
        s.len = pg_skip_back(s, s.len, pg_is_digit);
        if (pg_str_is(s, "[tid="))
            pg_edit_replace(name, 0, name->len, PG_STR("[thread]"));
        else if (pg_str_cut_suffix(&s, " tid=") || (pg_str_is(s, "[CPU-") && pg_str_cut_suffix(&s, "-")))
            pg_edit_keep(name, "", s, "]");
    }
}

/* stackcollapse-perf.pl's comm-pid/tid and comm-pid. Lisp has sha-256 and rsa-2048: short or round numbers stay. */
static void drop_pid(struct pg_edit *name)
{
    enum { SHORTEST_PID = 1000 };
    struct pg_str s = pg_edit_view(name);
    size_t dash = pg_str_find_last(s, '-');
    if (dash == PG_NOT_FOUND || dash == 0)
        return;
    struct pg_str tid = pg_str_from(s, dash + 1), pid = pg_str_take_until(&tid, '/');
    uint64_t number = 0;
    bool numeric = pg_parse_u64(pid, &number);
    if (tid.len > 0 ? pg_str_all_digits(tid) && (numeric || pg_str_is(pid, "?"))
                    : numeric && number > SHORTEST_PID && number % 1000 != 0 && number % 512 != 0)
        pg_edit_cut(name, dash, s.len);
}

static bool is_label_character(char c)
{
    return pg_is_alnum(c) || pg_is_among(c, " -_#/.:[]()\"");
}

static bool speaks_of_threads(struct pg_str s)
{
    static const char *const words[] = {"hread",    "orker",    "pool",       "Pool",       "-exec-",  "Process ",
                                        "Process-", "swapper/", "ksoftirqd/", "migration/", "Task 0x", "goroutine "};
    for (size_t i = 0; i < PG_COUNT(words); i++)
        if (pg_str_contains(s, words[i]))
            return true;
    return false;
}

/* "-3" in pool-3-thread-12, or "-0_1", "/2:0", "#4" and " 0x7f3a". */
static struct pg_change drop_counter(struct pg_str rest)
{
    struct pg_str after = pg_str_from(rest, 1);
    if (!cut_id(&after))
        return (struct pg_change){0};
    while (pg_is_among(pg_char_at(after, 0), "_:") && pg_is_digit(pg_char_at(after, 1))) {
        after = pg_str_from(after, 1);
        cut_id(&after);
    }
    bool alone = !pg_is_letter(pg_char_at(after, 0)) && !pg_str_contains(after, "."); /* not in a path or package */
    return (struct pg_change){0, alone ? rest.len - after.len : 0, NULL};
}

static struct pg_change drop_counter_after_blank(struct pg_str rest)
{
    return pg_str_starts(rest, " ") ? drop_counter(rest) : (struct pg_change){0};
}

static void drop_pool_counters(struct pg_edit *name)
{
    enum { LONGEST_LABEL = 128 };
    struct pg_str s = pg_edit_view(name);
    if (s.len > LONGEST_LABEL || pg_skip(s, 0, is_label_character) < s.len || pg_str_contains(s, "::") ||
        !speaks_of_threads(s))
        return;
    pg_edit_at(name, "-", drop_counter);
    pg_edit_at(name, "#", drop_counter);
    pg_edit_at(name, "/", drop_counter);
    if (pg_str_starts(s, "thread: ")) {
        pg_edit_at(name, " ", drop_counter);
        return;
    }
    static const char *const counted[] = {"hread", "orker", "Process", "Task", "goroutine"};
    for (size_t i = 0; i < PG_COUNT(counted); i++) /* "worker 2" is a thread, but "worker phase 2" is not */
        pg_edit_after(name, counted[i], drop_counter_after_blank);
}

/* Some number stands apart from the word before it. */
static bool has_loose_number(struct pg_str s)
{
    for (size_t i = 1; i < s.len; i++)
        if (pg_is_digit(s.ptr[i]) && !pg_is_alnum(s.ptr[i - 1]))
            return true;
    return false;
}

void pg_names_threads(struct pg_naming *n)
{
    if (n->module.len > 0 || n->name.len == 0 || !pg_naming_has(n, PG_HAS_DIGIT))
        return;
    if (n->dialect == PG_DIALECT_FOLDED)
        name_austin_frame(&n->name);
    if (!has_loose_number(pg_edit_view(&n->name)))
        return;
    drop_labelled_id(&n->name);
    if (n->dialect == PG_DIALECT_FOLDED)
        drop_pid(&n->name);
    drop_pool_counters(&n->name);
}
