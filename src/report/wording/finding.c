/* What wording.h says about one finding. */
#include "lines/lines.h"
#include "report/common/escape.h"
#include "report/common/units.h"
#include "report/wording/wording.h"

#include <math.h>

enum { FRAMES_SHOWN = 6, CHAIN_START = 2, REASON_COLUMNS = 300 };

static bool has_ratio(const struct pg_finding *f)
{
    return isfinite(f->amount.ratio) && !f->is_new;
}

static bool is_exact(const struct pg_finding *f)
{
    return f->metric->noise == PG_NOISE_EXACT;
}

/* Whether the figure that was judged differs from the measured one by enough to show. */
static bool was_corrected(const struct pg_delta *d)
{
    return fabs(d->head - d->base - d->delta) > 0.005 * fmax(d->base, fabs(d->delta));
}

const struct pg_comparison *pg_comparison_of(const struct pg_result *result, const struct pg_finding *finding)
{
    result = pg_result_of(result, finding);
    for (size_t i = 0; i < result->judged_count && !finding->pin; i++)
        if (strcmp(result->metrics[i].figures.metric.name, finding->metric->name) == 0)
            return &result->metrics[i].comparisons[finding->side - 1];
    return NULL;
}

/* Why was_corrected holds. */
static const char *say_basis(const struct pg_wording *w, const struct pg_finding *f)
{
    const struct pg_comparison *comparison = pg_comparison_of(w->result, f);
    bool speed = f->function && (comparison ? comparison->speed_corrected : f->metric->clocked),
         accepted = !f->function;
    const struct pg_findings *others = &pg_result_of(w->result, f)->others;
    for (size_t i = 0; i < others->count && w->result->policy->accepts.count > 0 && !accepted; i++)
        accepted = others->items[i].kind == PG_CHANGE_ACCEPTED && f->kind != PG_CHANGE_ACCEPTED;
    if (speed)
        return accepted ? "at equal machine speed and net of any accepted growth" : "at equal machine speed";
    return accepted ? "net of accepted growth" : "net of cost that only moved";
}

static const char *say_subject(const struct pg_wording *w, const struct pg_finding *f)
{
    return f->function ? pg_say_name(w, pg_blamed_name(f)) : pg_whole_name(pg_result_of(w->result, f));
}

/* What tells this finding from one on the same function in another comparison. */
static const char *say_scope(const struct pg_wording *w, const struct pg_finding *f)
{
    const char *benchmark = pg_say_benchmark(w, f->benchmark, " in ", "");
    if (f->pin)
        return pg_phrase(w->arena, "%s since %s", benchmark, pg_say_name(w, f->pin));
    return w->result->side_count > 2 ? pg_phrase(w->arena, "%s in %s", benchmark, pg_say_side(w, f->side)) : benchmark;
}

static const char *say_movement(const struct pg_wording *w, const struct pg_finding *f)
{
    const struct pg_delta *d = &f->amount;
    bool sure = f->kind != PG_CHANGE_DOUBTFUL && f->kind != PG_CHANGE_UNCONFIRMED;
    if (f->kind == PG_CHANGE_OVER_BUDGET)
        return pg_phrase(w->arena, "is over its budget of %s", pg_amount(f->metric, f->limit.value).text);
    if (!has_ratio(f))
        return pg_phrase(w->arena, "%s%s %s", f->is_new ? "is new and " : "", sure ? "adds" : "may add",
                         pg_amount(f->metric, d->delta).text);
    struct pg_figure size = pg_percent(fabs(d->ratio));
    if (!f->metric->clocked)
        return pg_phrase(w->arena, "%s %s %s in %s", sure ? "is" : "may be", d->delta < 0 ? "down" : "up", size.text,
                         pg_say_name(w, f->metric->name));
    if (d->delta < 0)
        return pg_phrase(w->arena, "takes %s less time", size.text);
    return pg_phrase(w->arena, "%s %s slower", sure ? "is" : "may be", size.text);
}

const char *pg_say_claim(const struct pg_wording *w, const struct pg_finding *finding)
{
    return pg_phrase(w->arena, "%s %s%s", say_subject(w, finding), say_movement(w, finding), say_scope(w, finding));
}

/* "parse +48%", with whatever tells it from other findings on that function. */
static const char *say_size(const struct pg_wording *w, const struct pg_finding *f)
{
    const char *size = f->kind == PG_CHANGE_OVER_BUDGET ? " over budget"
                       : has_ratio(f) ? pg_phrase(w->arena, " %s", pg_signed_percent(f->amount.ratio).text)
                       : f->is_new    ? " (new)"
                                      : "";
    const char *metric = pg_result_of(w->result, f)->judged_count > 1 || strcmp(f->metric->name, PG_PEAK_RSS) == 0
                             ? pg_phrase(w->arena, " in %s", pg_say_name(w, f->metric->name))
                             : "";
    return pg_phrase(w->arena, "%s%s%s%s", say_subject(w, f), size, metric, say_scope(w, f));
}

static const char *say_share(const struct pg_wording *w, const struct pg_finding *f)
{
    return f->function && isfinite(f->share) ? pg_phrase(w->arena, ", %s of the total", pg_percent(fabs(f->share)).text)
                                             : "";
}

const char *pg_say_summary(const struct pg_wording *w, const struct pg_finding *finding)
{
    const struct pg_delta *d = &finding->amount;
    if (w->result->stand_in)
        return pg_phrase(w->arena, "%s: %s", say_size(w, finding), pg_amount(finding->metric, d->head).text);
    if (finding->kind == PG_CHANGE_OVER_BUDGET)
        return pg_phrase(w->arena, "%s: %s (the base has %s)", say_size(w, finding),
                         pg_amount(finding->metric, d->head).text, pg_short_amount(finding->metric, d->base).text);
    return pg_phrase(w->arena, "%s: %s -> %s (%s%s%s)", say_size(w, finding),
                     pg_short_amount(finding->metric, d->base).text, pg_amount(finding->metric, d->head).text,
                     pg_short_signed_amount(finding->metric, d->delta).text,
                     was_corrected(d) ? pg_phrase(w->arena, " %s", say_basis(w, finding)) : "", say_share(w, finding));
}

static const char *say_runs_needed(const struct pg_wording *w, const struct pg_finding *f)
{
    if (pg_results_in(&pg_result_of(w->result, f)->alignment))
        return "more invocations of the harness would settle it";
    if (f->runs_needed == 0)
        return "more runs alone would not settle it";
    return pg_phrase(w->arena, "%zu run%s a side would settle it", f->runs_needed, pg_plural(f->runs_needed));
}

static const char *say_rule_title(const struct pg_wording *w, const struct pg_finding *f)
{
    return pg_say_name(w, pg_phrase(w->arena, "[%s]", f->rule ? f->rule : "?"));
}

const char *pg_say_brief(const struct pg_wording *w, const struct pg_finding *finding)
{
    const char *summary = pg_say_summary(w, finding);
    if (finding->kind == PG_CHANGE_UNCONFIRMED)
        return pg_phrase(w->arena, "%s%s; %s", say_size(w, finding), say_share(w, finding),
                         say_runs_needed(w, finding));
    if (finding->kind == PG_CHANGE_DOUBTFUL)
        return pg_phrase(w->arena, "%s; %s", summary, say_runs_needed(w, finding));
    if (finding->kind != PG_CHANGE_ACCEPTED)
        return summary;
    return pg_phrase(w->arena, "%s; %s%s%s", summary, say_rule_title(w, finding), finding->reason ? ": " : "",
                     finding->reason ? pg_plain_within(w->arena, finding->reason, REASON_COLUMNS) : "");
}

static const char *say_certainty(const struct pg_wording *w, const struct pg_finding *f)
{
    const struct pg_delta *d = &f->amount;
    if (is_exact(f))
        return "exact, as this metric has no noise";
    if (f->kind == PG_CHANGE_OVER_BUDGET)
        return "its whole interval lies above the budget";
    if (!isfinite(d->low) || !isfinite(d->high))
        return "not tested; judged by its size alone";
    struct pg_figure low = has_ratio(f) ? pg_signed_percent(d->low / d->base) : pg_signed_amount(f->metric, d->low);
    struct pg_figure high = has_ratio(f) ? pg_signed_percent(d->high / d->base) : pg_signed_amount(f->metric, d->high);
    bool tested = isfinite(d->p_adjusted);
    return pg_phrase(w->arena, "%s to %s (95%% interval)%s%s", low.text, high.text, tested ? ", " : "",
                     tested ? pg_p_value(d->p_adjusted, pg_alpha_of(w->result)).text : "");
}

static const char *say_correction(const struct pg_wording *w, const struct pg_finding *f)
{
    const struct pg_delta *d = &f->amount;
    if (!was_corrected(d) || f->kind == PG_CHANGE_OVER_BUDGET)
        return NULL;
    double raw = d->head - d->base;
    return pg_phrase(w->arena, "%s as measured, %s %s",
                     (has_ratio(f) ? pg_signed_percent(raw / d->base) : pg_signed_amount(f->metric, raw)).text,
                     (has_ratio(f) ? pg_signed_percent(d->ratio) : pg_signed_amount(f->metric, d->delta)).text,
                     say_basis(w, f));
}

static const char *say_place(const struct pg_wording *w, const char *file, size_t line)
{
    return pg_say_name(w, line > 0 ? pg_phrase(w->arena, "%s:%zu", file, line) : file);
}

static const char *say_rule(const struct pg_wording *w, const struct pg_finding *f)
{
    const char *limit = "";
    if (f->limit.on && f->kind == PG_CHANGE_OVER_BUDGET)
        limit = pg_phrase(w->arena, " allows at most %s", pg_amount(f->metric, f->limit.value).text);
    else if (f->limit.on)
        limit = pg_phrase(w->arena, " allows +%g%%", f->limit.value * 100);
    const char *origin = !f->origin.file || strcmp(f->origin.file, "defaults") == 0
                             ? "the default"
                             : say_place(w, f->origin.file, f->origin.line);
    const char *via = !f->via ? ""
                              : pg_phrase(w->arena, "; broken in %s (%s)", pg_say_name(w, f->via),
                                          isfinite(f->via_ratio) ? pg_signed_percent(f->via_ratio).text : "new");
    return pg_phrase(w->arena, "%s%s (%s)%s", say_rule_title(w, f), limit, origin, via);
}

const char *pg_source_file(const struct pg_wording *w, const struct pg_function *function)
{
    if (!function || !function->file || !*function->file)
        return NULL;
    struct pg_str file = pg_str_of(function->file);
    pg_str_cut_prefix(&file, "file://");
    if (w->source_root && *w->source_root) {
        struct pg_str root = pg_str_of(w->source_root);
        pg_str_cut_suffix(&root, "/");
        if (file.len > root.len + 1 && file.ptr[root.len] == '/' && memcmp(file.ptr, root.ptr, root.len) == 0)
            file = pg_str_from(file, root.len + 1);
    }
    while (pg_str_starts(file, "./"))
        file = pg_str_from(file, 2);
    return file.ptr;
}

/* Of a long list, the first `start` frames and the last few. */
static const char *say_frames(const struct pg_wording *w, const struct pg_finding *f, const struct pg_texts *frames,
                              size_t start)
{
    const char *text = "";
    for (size_t i = 0; i < frames->count; i++) {
        if (i == start && frames->count > FRAMES_SHOWN + 1) {
            text = pg_phrase(w->arena, "%s%s(%zu more)", text, i > 0 ? " > " : "", frames->count - FRAMES_SHOWN);
            i += frames->count - FRAMES_SHOWN;
        }
        text = pg_phrase(w->arena, "%s%s%s", text, i > 0 ? " > " : "", pg_say_name(w, frames->items[i]));
    }
    return pg_result_of(w->result, f)->alignment.estimated_paths ? pg_phrase(w->arena, "%s (estimated)", text) : text;
}

static const char *say_path(const struct pg_wording *w, const struct pg_finding *f)
{
    if (f->path.count == 0 || pg_results_in(&pg_result_of(w->result, f)->alignment))
        return NULL;
    return pg_phrase(w->arena, "%s%s", say_frames(w, f, &f->path, 0),
                     f->one_path ? " (figures are for this path alone)" : "");
}

static const char *say_cause(const struct pg_wording *w, const struct pg_finding *f)
{
    if (f->in_library && f->chain.count > 0)
        return pg_phrase(w->arena, "its calls into a library: %s", say_frames(w, f, &f->chain, CHAIN_START));
    if (f->chain.count > 0)
        return pg_phrase(w->arena, "%s %s",
                         pg_is_named_after_edit(f) && f->lines->culprit == PG_CULPRIT_CALLED ? "the edit on the chain"
                                                                                             : "here or below, in",
                         say_frames(w, f, &f->chain, CHAIN_START));
    return f->self_only && !f->is_new ? "its own code, not what it calls" : NULL;
}

/* Cost is calls times cost per call; names whichever explains a quarter or more of the growth. */
static const char *say_calls(const struct pg_wording *w, const struct pg_finding *f)
{
    if (!(f->base_calls > 0 && f->head_calls > 0 && has_ratio(f) && f->amount.ratio > 0))
        return NULL;
    double calls = f->head_calls / f->base_calls, each = (1 + f->amount.ratio) / calls;
    double part = log(calls) / log1p(f->amount.ratio);
    const char *counts =
        calls == 1 ? pg_phrase(w->arena, "still %s call%s", pg_count(f->head_calls).text, f->head_calls == 1 ? "" : "s")
                   : pg_phrase(w->arena, "%s -> %s calls", pg_count(f->base_calls).text, pg_count(f->head_calls).text);
    if (part > 0.75)
        return pg_phrase(w->arena, "called more often: %s (%s)", counts, pg_signed_percent(calls - 1).text);
    return pg_phrase(w->arena, "%scosts more per call: %s each, %s", part < 0.25 ? "" : "called more often, and ",
                     pg_signed_percent(each - 1).text, counts);
}

static const char *say_per_call(const struct pg_wording *w, const struct pg_per_call *call)
{
    if (!call->benchmark)
        return NULL;
    return pg_phrase(w->arena, "%s: %s -> %s%s", pg_say_name(w, call->benchmark),
                     pg_short_amount(call->metric, call->base).text, pg_amount(call->metric, call->head).text,
                     call->base > 0 ? pg_phrase(w->arena, " (%s)", pg_signed_percent(call->head / call->base - 1).text)
                                    : "");
}

static void add_detail(struct pg_details *details, const char *label, const char *phrase)
{
    if (phrase)
        details->items[details->count++] = (struct pg_detail){label, phrase, NULL};
}

struct pg_details pg_say_details(const struct pg_wording *w, const struct pg_finding *finding)
{
    struct pg_details details = {0};
    pg_say_lines(w, finding, &details);
    add_detail(&details, "per call", say_per_call(w, &finding->per_call));
    add_detail(&details, "how sure", say_certainty(w, finding));
    add_detail(&details, "figures", say_correction(w, finding));
    if (finding->rule)
        add_detail(&details, "rule", say_rule(w, finding));
    if (!finding->function)
        return details;
    const char *old_name = finding->function->old_name;
    if (old_name && strcmp(old_name, finding->function->name) != 0)
        add_detail(&details, "was", pg_say_name(w, old_name));
    const char *file = pg_source_file(w, finding->function);
    if (file)
        add_detail(&details, "source", say_place(w, file, finding->function->line));
    else if (*finding->function->module)
        add_detail(&details, "module", pg_say_name(w, finding->function->module));
    add_detail(&details, "path", say_path(w, finding));
    add_detail(&details, "cause", say_cause(w, finding));
    add_detail(&details, "calls", say_calls(w, finding));
    return details;
}

const char *pg_finding_text(const struct pg_wording *w, const struct pg_finding *finding)
{
    const char *text = pg_phrase(w->arena, "%s\n", pg_say_brief(w, finding));
    struct pg_details details = pg_say_details(w, finding);
    for (const struct pg_detail *detail = details.items; detail < details.items + details.count; detail++)
        text = pg_phrase(w->arena, "%s%s: %s%s%s\n", text, detail->label, detail->phrase, detail->code ? "   " : "",
                         detail->code ? pg_phrase_code(w->arena, detail->code, PG_CODE_COLUMNS) : "");
    return pg_phrase_text(w->arena, text);
}
