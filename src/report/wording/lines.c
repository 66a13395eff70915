/* What wording.h says about a finding's lines of source. */
#include "lines/lines.h"
#include "report/common/units.h"
#include "report/wording/wording.h"

enum { GROWN_LINES_SHOWN = 3 };

static const char *file_of(const struct pg_wording *w, const struct pg_line *line)
{
    return pg_source_file(w, &(struct pg_function){.file = line->file});
}

static const char *say_line(const struct pg_wording *w, const struct pg_line *line)
{
    return pg_say_name(w, pg_phrase(w->arena, "%s:%u", file_of(w, line), (unsigned)line->number));
}

static struct pg_detail say_changed(const struct pg_wording *w, const struct pg_finding *finding)
{
    const struct pg_changed_line *changed = &finding->lines->changed;
    if (!changed->line.file) {
        const char *cause = finding->function->library
                                ? ""
                                : "; the cause may lie elsewhere, or in data, build settings or code layout";
        return (struct pg_detail){"changed", pg_phrase(w->arena, "no changed line lies on this path%s", cause), NULL};
    }
    const char *name = changed->within ? changed->within : changed->used_by;
    const char *via = name && !pg_is_named_after_edit(finding)
                          ? pg_phrase(w->arena, " (%s %s)", changed->within ? "in" : "used by", pg_say_name(w, name))
                          : "";
    return (struct pg_detail){"changed",
                              pg_phrase(w->arena, "%s%s%s", changed->removal ? "code removed next to " : "",
                                        say_line(w, &changed->line), via),
                              changed->line.text};
}

void pg_say_lines(const struct pg_wording *w, const struct pg_finding *finding, struct pg_details *details)
{
    const struct pg_lines *lines = finding->lines;
    if (lines && lines->compared)
        details->items[details->count++] = say_changed(w, finding);
    if (pg_is_named_after_edit(finding)) {
        bool inlined = lines->culprit == PG_CULPRIT_INLINED;
        const char *phrase = pg_phrase(w->arena, "%s %s, whose figures these are", inlined ? "into" : "under",
                                       pg_say_name(w, finding->function->name));
        details->items[details->count++] = (struct pg_detail){inlined ? "inlined" : "called", phrase, NULL};
    }
    for (size_t i = 0; lines && i < lines->grown_count && i < GROWN_LINES_SHOWN; i++) {
        const struct pg_grown_line *grown = &lines->grown[i];
        const char *phrase = pg_phrase(w->arena, "%s (%s)", say_line(w, &grown->line),
                                       pg_short_signed_amount(finding->metric, grown->head - grown->base).text);
        details->items[details->count++] = (struct pg_detail){"grew", phrase, grown->line.text};
    }
}

struct pg_place pg_place_of(const struct pg_wording *w, const struct pg_finding *finding)
{
    const struct pg_lines *lines = finding ? finding->lines : NULL;
    if (lines && lines->changed.line.file)
        return (struct pg_place){lines->changed.line.file, lines->changed.line.number};
    if (lines && lines->grown_count > 0)
        return (struct pg_place){file_of(w, &lines->grown[0].line), lines->grown[0].line.number};
    const char *file = finding ? pg_source_file(w, finding->function) : NULL;
    if (file && lines && lines->file)
        file = file_of(w, &(struct pg_line){.file = lines->file});
    return (struct pg_place){file, file ? finding->function->line : 0};
}
