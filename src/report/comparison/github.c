/* Annotations for GitHub Actions, as workflow commands: ::error file=F,line=N,title=T::MESSAGE */
#include "report/common/escape.h"
#include "report/common/unicode.h"
#include "report/report.h"
#include "report/wording/wording.h"

enum {
    PER_LEVEL = 10,         /* GitHub drops any more from one step without a word */
    MESSAGE_COLUMNS = 3800, /* its runner cuts a message at 4,096 characters */
    NAME_COLUMNS = 120,
    GROUP_LINES = 5,
};

enum level { LEVEL_ERROR, LEVEL_WARNING, LEVEL_NOTICE, LEVELS };

struct annotation {
    const char *title, *message;      /* phrases; a message may have several lines */
    const struct pg_finding *finding; /* may be NULL */
};

struct report {
    struct pg_wording w;
    PG_VEC(struct annotation) levels[LEVELS];
};

static void add(struct report *r, enum level level, struct annotation annotation)
{
    (void)PG_PUSH(r->w.arena, &r->levels[level], annotation);
}

static void add_sentences(struct report *r, enum level level, const char *title, const struct pg_texts *texts)
{
    for (size_t i = 0; i < texts->count; i++)
        add(r, level, (struct annotation){title, pg_plain(r->w.arena, texts->items[i]), NULL});
}

static void put_lines(struct pg_output *out, const struct pg_texts *lines)
{
    for (size_t i = 0; i < lines->count; i++)
        pg_printf(out, "%s\n", lines->items[i]);
}

static const char *text_of(struct pg_output *out)
{
    struct pg_str text;
    return pg_output_text(out, &text) ? text.ptr : "";
}

static struct annotation verdict_annotation(const struct pg_wording *w)
{
    const char *verdict = pg_say_verdict(w), *step = pg_say_next_step(w, false);
    struct pg_output out;
    pg_output_to_memory(&out, w->arena);
    pg_printf(&out, "%s%s%s\n", verdict ? verdict : "", verdict ? ": " : "", pg_say_headline(w));
    struct pg_texts overview = pg_say_overview(w);
    put_lines(&out, &overview);
    for (size_t i = 0; i < w->result->doubts.count; i++)
        pg_printf(&out, "%s\n", pg_plain(w->arena, w->result->doubts.items[i]));
    pg_puts(&out, step ? step : "");
    return (struct annotation){"profgate", text_of(&out), NULL};
}

static void gather(struct report *r)
{
    const struct pg_wording *w = &r->w;
    const struct pg_result *result = w->result;
    bool gate = result->task == PG_TASK_GATE;
    enum level level = LEVEL_NOTICE;
    if (gate && result->verdict == PG_VERDICT_INCONCLUSIVE)
        level = result->policy->gate.pass_inconclusive ? LEVEL_WARNING : LEVEL_ERROR;
    add(r, level, verdict_annotation(w));
    add_sentences(r, LEVEL_WARNING, "profgate", &result->warnings);
    for (size_t i = 0; i < result->findings.count; i++) {
        const struct pg_finding *f = &result->findings.items[i];
        add(r, gate ? LEVEL_ERROR : LEVEL_WARNING, (struct annotation){pg_say_claim(w, f), pg_finding_text(w, f), f});
    }
    struct pg_sections groups = pg_say_groups(w, GROUP_LINES);
    for (size_t i = 0; i < groups.count; i++) {
        struct pg_output out;
        pg_output_to_memory(&out, w->arena);
        put_lines(&out, &groups.items[i].lines);
        add(r, LEVEL_NOTICE, (struct annotation){groups.items[i].title, text_of(&out), NULL});
    }
    add_sentences(r, LEVEL_NOTICE, "profgate", &result->notes);
}

static void put_escaped(struct pg_output *out, struct pg_str text, const char *special)
{
    for (size_t i = 0; i < text.len; i++) {
        if (strchr(special, text.ptr[i]))
            pg_printf(out, "%%%02X", (unsigned)text.ptr[i]);
        else
            pg_putc(out, text.ptr[i]);
    }
}

static void put_property(struct pg_output *out, const char *name, const char *value)
{
    pg_printf(out, "%s=", name);
    put_escaped(out, pg_str_of(value), "%\n:,");
}

/* A file outside the checkout would make a link that leads nowhere. */
static bool is_in_checkout(const char *file)
{
    struct pg_str path = pg_str_of(file);
    return !pg_str_starts(path, "/") && !pg_str_starts(path, "../") && !pg_str_starts(path, "<") &&
           !strpbrk(file, ":\\");
}

static void put_annotation(const struct pg_wording *w, enum level level, const struct annotation *a,
                           struct pg_output *out)
{
    static const char *const commands[] = {"error", "warning", "notice"};
    pg_printf(out, "::%s ", commands[level]);
    struct pg_place place = pg_place_of(w, a->finding);
    if (place.file && is_in_checkout(place.file)) {
        put_property(out, "file", pg_plain(w->arena, place.file));
        if (place.line > 0)
            pg_printf(out, ",line=%u", (unsigned)place.line);
        pg_putc(out, ',');
    }
    put_property(out, "title", pg_phrase_text(w->arena, a->title));
    pg_puts(out, "::");
    struct pg_str message = pg_str_trim_right(pg_str_of(pg_phrase_text(w->arena, a->message)));
    struct pg_str kept = pg_first_columns(message, MESSAGE_COLUMNS);
    put_escaped(out, kept, "%\n");
    pg_puts(out, kept.len < message.len ? "...\n" : "\n");
}

/* One annotation for all that would be dropped. */
static struct annotation join(const struct pg_wording *w, const struct annotation *items, size_t count)
{
    struct pg_output out;
    pg_output_to_memory(&out, w->arena);
    for (size_t i = 0; i < count; i++)
        pg_printf(&out, "%.*s\n", (int)strcspn(items[i].message, "\n"), items[i].message);
    return (struct annotation){pg_phrase(w->arena, "%zu more from profgate", count), text_of(&out), NULL};
}

void pg_render_github(struct pg_arena *scratch, const struct pg_result *result, const struct pg_report_options *options,
                      struct pg_output *out)
{
    struct report r = {.w = {scratch, result, NAME_COLUMNS, options->source_root}};
    gather(&r);
    for (enum level level = 0; level < LEVELS; level++) {
        struct annotation *items = r.levels[level].items;
        size_t count = r.levels[level].count;
        if (count > PER_LEVEL)
            items[PER_LEVEL - 1] = join(&r.w, items + PER_LEVEL - 1, count - (PER_LEVEL - 1));
        for (size_t i = 0; i < count && i < PER_LEVEL; i++)
            put_annotation(&r.w, level, &items[i], out);
    }
    if (scratch->failed)
        pg_output_fail_memory(out);
}
