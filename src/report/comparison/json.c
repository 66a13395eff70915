/* The JSON report. docs/reports.md describes every field; scripts rely on them, so only ever add. */
#include "lines/lines.h"
#include "report/comparison/findings.h"
#include "report/layout/paths.h"
#include "report/report.h"
#include "report/wording/terms.h"

enum { CHANGED_PATHS = 20 };

struct report {
    struct pg_json *json;
    struct pg_arena *scratch;
    const struct pg_result *result;
    const struct pg_metric_result *metric;
    bool tree;
};

typedef const struct pg_delta *test_lookup(const struct pg_comparison *comparison, uint32_t index);

/* Self or inclusive values, of functions or of paths. */
struct column {
    const char *key, *delta_key, *share_key, *test_key;
    const double *const *sides;
    test_lookup *test; /* NULL if these are never tested */
};

#define COLUMN(key, sides, test) ((struct column){key, key "_delta", key "_delta_share", key "_test", sides, test})

static void put_texts(struct pg_json *json, const char *key, const struct pg_texts *texts)
{
    pg_json_strings(json, key, texts->items, texts->count);
}

static void put_nonzero(struct pg_json *json, const char *key, size_t count)
{
    pg_json_number(json, key, count > 0 ? (double)count : NAN);
}

static void put_estimate(struct pg_json *json, const struct pg_delta *delta)
{
    pg_json_number(json, "delta", delta->delta);
    pg_json_number(json, "ratio", delta->ratio);
    pg_json_numbers(json, "interval", (double[]){delta->low, delta->high}, 2);
    pg_json_number(json, "p_adjusted", delta->p_adjusted);
    pg_json_bool(json, "significant", delta->significant);
}

static void put_amount(struct pg_json *json, const struct pg_delta *delta)
{
    pg_json_number(json, "base", delta->base);
    pg_json_number(json, "head", delta->head);
    put_estimate(json, delta);
}

static void put_differences(const struct report *r, const char *key, const struct column *column, uint32_t index,
                            double divisor)
{
    double base = pg_value_at(column->sides[0], index);
    pg_json_array(r->json, key);
    for (size_t side = 1; side < r->result->side_count; side++)
        pg_json_number(r->json, NULL, (pg_value_at(column->sides[side], index) - base) / divisor);
    pg_json_end_array(r->json);
}

static void put_tests(const struct report *r, const struct column *column, uint32_t index)
{
    pg_json_array(r->json, column->test_key);
    for (size_t side = 1; side < r->result->side_count; side++) {
        const struct pg_delta *delta = column->test(&r->metric->comparisons[side - 1], index);
        if (!delta) {
            pg_json_null(r->json, NULL);
            continue;
        }
        pg_json_object(r->json, NULL);
        put_estimate(r->json, delta);
        pg_json_end_object(r->json);
    }
    pg_json_end_array(r->json);
}

static void put_column(const struct report *r, const struct column *column, uint32_t index)
{
    if (r->result->task == PG_TASK_SHOW) {
        pg_json_number(r->json, column->key, pg_value_at(column->sides[0], index));
        return;
    }
    pg_json_array(r->json, column->key);
    for (size_t side = 0; side < r->result->side_count; side++)
        pg_json_number(r->json, NULL, pg_value_at(column->sides[side], index));
    pg_json_end_array(r->json);
    put_differences(r, column->delta_key, column, index, 1);
    put_differences(r, column->share_key, column, index, r->metric->figures.sides[0].total);
    if (column->test)
        put_tests(r, column, index);
}

static void put_origin_of(struct pg_json *json, const struct pg_function *function)
{
    pg_json_string(json, "module", function ? function->module : NULL);
    pg_json_string(json, "file", function ? function->file : NULL);
    put_nonzero(json, "line", function ? function->line : 0);
}

static void put_identity(const struct report *r, uint32_t id)
{
    const struct pg_function *function = &r->result->alignment.functions[id];
    pg_json_string(r->json, "name", function->name);
    put_origin_of(r->json, function);
    if (r->result->task == PG_TASK_SHOW)
        return;
    enum pg_status status = pg_function_status(&r->metric->figures, id);
    pg_json_string(r->json, "status", pg_status_name(status));
    if (status == PG_RENAMED)
        pg_json_string(r->json, "old_name", function->old_name);
    if (function->old_module && strcmp(function->old_module, function->module) != 0)
        pg_json_string(r->json, "old_module", function->old_module);
}

static void put_functions(const struct report *r)
{
    struct pg_values_by_side values;
    if (!pg_function_values(r->scratch, r->result, &r->metric->figures, &values))
        return;
    struct column self = COLUMN("self", values.self, pg_self_delta);
    struct column inclusive = COLUMN("inclusive", values.inclusive, pg_inclusive_delta);
    pg_json_array(r->json, "functions");
    for (size_t i = 0; i < r->result->alignment.function_count; i++) {
        uint32_t id = r->metric->ranking[i];
        pg_json_object(r->json, NULL);
        put_identity(r, id);
        put_column(r, &self, id);
        put_column(r, &inclusive, id);
        pg_json_end_object(r->json);
    }
    pg_json_end_array(r->json);
}

static void put_path_names(const struct report *r, uint32_t node)
{
    struct pg_path path;
    if (!pg_path_to(r->scratch, &r->result->alignment, node, &path))
        return;
    pg_json_array(r->json, "path");
    for (size_t i = 0; i < path.length; i++)
        pg_json_string(r->json, NULL, r->result->alignment.functions[path.functions[i]].name);
    pg_json_end_array(r->json);
}

static void put_path(const struct report *r, const struct pg_values_by_side *values, uint32_t id)
{
    const struct pg_node *node = &r->result->alignment.nodes[id];
    const struct pg_function *function = &r->result->alignment.functions[node->symbol];
    pg_json_object(r->json, NULL);
    pg_json_count(r->json, "id", id);
    put_nonzero(r->json, "parent", node->parent);
    pg_json_string(r->json, "name", function->name);
    pg_json_string(r->json, "module", function->module);
    if (!r->tree)
        put_path_names(r, id);
    put_column(r, &COLUMN("self", values->self, NULL), id);
    put_column(r, &COLUMN("inclusive", values->inclusive, pg_path_delta), id);
    pg_json_end_object(r->json);
}

static void put_paths(const struct report *r)
{
    struct pg_values_by_side values;
    if (!pg_path_values(r->scratch, r->result, &r->metric->figures, &values))
        return;
    uint32_t changed[CHANGED_PATHS] = {0};
    size_t count =
        r->tree ? values.count - 1 : pg_notable_paths(&r->result->alignment, &values, changed, CHANGED_PATHS);
    pg_json_array(r->json, "paths");
    for (uint32_t i = 0; i < count; i++)
        put_path(r, &values, r->tree ? i + 1 : changed[i]);
    pg_json_end_array(r->json);
}

static void put_line(struct pg_json *json, const struct pg_line *line)
{
    pg_json_string(json, "file", line->file);
    pg_json_count(json, "line", line->number);
}

static void put_lines(struct pg_json *json, const struct pg_lines *lines)
{
    if (lines && lines->changed.line.file) {
        pg_json_object(json, "changed");
        put_line(json, &lines->changed.line);
        pg_json_end_object(json);
    } else {
        pg_json_null(json, "changed");
    }
    pg_json_array(json, "lines");
    for (size_t i = 0; lines && i < lines->grown_count; i++) {
        pg_json_object(json, NULL);
        put_line(json, &lines->grown[i].line);
        pg_json_number(json, "base", lines->grown[i].base);
        pg_json_number(json, "head", lines->grown[i].head);
        pg_json_end_object(json);
    }
    pg_json_end_array(json);
}

static void put_per_call(struct pg_json *json, const struct pg_per_call *call)
{
    if (!call->benchmark)
        return;
    pg_json_object(json, "per_call");
    pg_json_string(json, "benchmark", call->benchmark);
    pg_json_string(json, "unit", call->metric->unit);
    pg_json_number(json, "base", call->base);
    pg_json_number(json, "head", call->head);
    pg_json_end_object(json);
}

static void put_finding(struct pg_json *json, const struct pg_finding *finding, const struct pg_result *own)
{
    pg_json_object(json, NULL);
    pg_json_string(json, "rule", finding->rule);
    pg_json_string(json, "function", pg_blamed_name(finding));
    pg_json_string(json, "figures_of", pg_is_named_after_edit(finding) ? finding->function->name : NULL);
    put_texts(json, "path", &finding->path);
    put_amount(json, &finding->amount);
    pg_json_number(json, "share", finding->share);
    pg_json_string(json, "kind", pg_change_term(finding->kind));
    pg_json_string(json, "metric", finding->metric->name);
    pg_json_string(json, "unit", finding->metric->unit);
    pg_json_count(json, "side", finding->side);
    put_origin_of(json, finding->function);
    put_texts(json, "chain", &finding->chain);
    pg_json_bool(json, "estimated_path", own->alignment.estimated_paths && finding->function);
    pg_json_bool(json, "self_only", finding->self_only);
    pg_json_bool(json, "one_path", finding->one_path);
    pg_json_bool(json, "in_library", finding->in_library);
    pg_json_bool(json, "new", finding->is_new);
    pg_json_numbers(json, "calls", (double[]){finding->base_calls, finding->head_calls}, 2);
    pg_json_number(json, "limit", finding->limit.on ? finding->limit.value : NAN);
    pg_json_string(json, "rule_file", finding->origin.file);
    put_nonzero(json, "rule_line", finding->origin.line);
    pg_json_string(json, "via", finding->via);
    pg_json_number(json, "via_ratio", finding->via ? finding->via_ratio : NAN);
    pg_json_string(json, "reason", finding->reason);
    pg_json_string(json, "pin", finding->pin);
    put_nonzero(json, "runs_needed", finding->runs_needed);
    put_lines(json, finding->lines);
    put_per_call(json, &finding->per_call);
    pg_json_string(json, "benchmark", own->name);
    pg_json_end_object(json);
}

static void put_findings(const struct report *r, const char *key, const struct pg_findings *findings)
{
    pg_json_array(r->json, key);
    for (size_t i = 0; i < findings->count; i++)
        put_finding(r->json, &findings->items[i], pg_result_of(r->result, &findings->items[i]));
    pg_json_end_array(r->json);
}

void pg_put_findings_json(struct pg_json *json, const struct pg_result *result)
{
    for (size_t i = 0; i < result->findings.count; i++)
        put_finding(json, &result->findings.items[i], pg_result_of(result, &result->findings.items[i]));
}

static void put_refactorings(const struct report *r, const struct pg_comparison *comparison)
{
    const struct pg_function *functions = r->result->alignment.functions;
    pg_json_array(r->json, "refactorings");
    for (size_t i = 0; i < comparison->refactoring_count; i++) {
        const struct pg_refactoring *item = &comparison->refactorings[i];
        const struct pg_function *function = &functions[item->function];
        pg_json_object(r->json, NULL);
        pg_json_string(r->json, "kind", pg_refactoring_term(item->kind));
        pg_json_string(r->json, "function", function->name);
        pg_json_string(r->json, "module", function->module);
        pg_json_string(r->json, "old_name", function->old_name);
        pg_json_string(r->json, "old_module", function->old_module);
        pg_json_string(r->json, "other", item->other == PG_NONE ? NULL : functions[item->other].name);
        pg_json_number(r->json, "cost", item->cost);
        pg_json_end_object(r->json);
    }
    pg_json_end_array(r->json);
}

static void put_transfers(const struct report *r, const struct pg_comparison *comparison)
{
    const struct pg_function *functions = r->result->alignment.functions;
    pg_json_array(r->json, "transfers");
    for (size_t i = 0; i < comparison->transfer_count; i++) {
        const struct pg_transfer *transfer = &comparison->transfers[i];
        pg_json_object(r->json, NULL);
        pg_json_string(r->json, "kind", pg_transfer_term(transfer->kind));
        pg_json_string(r->json, "source", transfer->source == PG_NONE ? NULL : functions[transfer->source].name);
        pg_json_string(r->json, "target", transfer->target == PG_NONE ? NULL : functions[transfer->target].name);
        pg_json_number(r->json, "amount", transfer->amount);
        pg_json_end_object(r->json);
    }
    pg_json_end_array(r->json);
}

static void put_comparison(const struct report *r, const struct pg_comparison *comparison)
{
    struct pg_json *json = r->json;
    pg_json_object(json, NULL);
    pg_json_count(json, "side", comparison->head);
    pg_json_object(json, "total");
    put_amount(json, &comparison->total);
    pg_json_end_object(json);
    pg_json_bool(json, "speed_corrected", comparison->speed_corrected);
    pg_json_number(json, "speed", comparison->speed);
    pg_json_bool(json, "spread_assumed", comparison->spread_assumed);
    pg_json_bool(json, "too_few_samples", comparison->too_few_samples);
    pg_json_bool(json, "moved_together", comparison->moved_together);
    pg_json_number(json, "detectable_total", comparison->detectable_total);
    pg_json_number(json, "detectable_frame", comparison->detectable_frame);
    pg_json_count(json, "tests", comparison->test_count);
    put_refactorings(r, comparison);
    put_transfers(r, comparison);
    pg_json_end_object(json);
}

static void put_side_fields(const struct report *r, size_t index)
{
    const struct pg_aligned_side *side = &r->result->alignment.sides[index];
    const struct pg_side_figures *figures = &r->metric->figures.sides[index];
    pg_json_string(r->json, "label", side->label);
    pg_json_string(r->json, "format", side->runs[0].profile->format);
    pg_json_count(r->json, "runs", side->run_count);
    pg_json_number(r->json, "total", figures->total);
    pg_json_numbers(r->json, "run_totals", figures->run_totals, side->run_count);
}

static void put_sides(const struct report *r)
{
    pg_json_bool(r->json, "rescaled", r->metric->figures.rescaled);
    pg_json_array(r->json, "sides");
    for (size_t side = 0; side < r->result->side_count; side++) {
        pg_json_object(r->json, NULL);
        put_side_fields(r, side);
        pg_json_end_object(r->json);
    }
    pg_json_end_array(r->json);
    pg_json_array(r->json, "comparisons");
    for (size_t side = 1; side < r->result->side_count; side++)
        put_comparison(r, &r->metric->comparisons[side - 1]);
    pg_json_end_array(r->json);
}

static void put_metric_fields(struct pg_json *json, const char *name_key, const struct pg_metric *metric)
{
    pg_json_string(json, name_key, metric->name);
    pg_json_string(json, "unit", metric->unit);
    pg_json_string(json, "noise", pg_noise_name(metric->noise));
}

static void put_metrics_on_offer(const struct report *r)
{
    const struct pg_profile *profile = r->result->alignment.sides[0].runs[0].profile;
    pg_json_array(r->json, "metrics");
    for (size_t i = 0; i < profile->metric_count; i++) {
        pg_json_object(r->json, NULL);
        put_metric_fields(r->json, "name", &profile->metrics[i]);
        pg_json_end_object(r->json);
    }
    pg_json_end_array(r->json);
}

static void put_metric(const struct report *r)
{
    bool show = r->result->task == PG_TASK_SHOW;
    put_metric_fields(r->json, "metric", &r->metric->figures.metric);
    if (show)
        put_side_fields(r, 0);
    else
        put_sides(r);
    put_functions(r);
    if (r->tree || !show)
        put_paths(r);
}

static void put_peak_rss(const struct report *r)
{
    const struct pg_peak_rss *peak = &r->result->peak_rss;
    if (peak->base == 0)
        return;
    pg_json_object(r->json, PG_PEAK_RSS);
    pg_json_number(r->json, "base", peak->base);
    pg_json_number(r->json, "head", peak->head);
    pg_json_bool(r->json, "gated", peak->gated);
    pg_json_bool(r->json, "with_profiler", peak->with_profiler);
    pg_json_end_object(r->json);
}

static void put_outcome(const struct report *r)
{
    const struct pg_result *result = r->result;
    if (result->task == PG_TASK_GATE)
        pg_json_string(r->json, "verdict", pg_verdict_name(result->verdict));
    pg_json_string(r->json, "policy", result->policy->file);
    pg_json_number(r->json, "alpha", result->policy->gate.alpha.on ? result->policy->gate.alpha.value : NAN);
    put_findings(r, "findings", &result->findings);
    put_findings(r, "other_changes", &result->others);
    put_texts(r->json, "doubts", &result->doubts);
    put_peak_rss(r);
}

static void put_other_metrics(struct report r, void (*put)(const struct report *))
{
    pg_json_array(r.json, "other_metrics");
    for (size_t i = 1; i < r.result->judged_count; i++) {
        r.metric = &r.result->metrics[i];
        pg_json_object(r.json, NULL);
        put(&r);
        pg_json_end_object(r.json);
    }
    pg_json_end_array(r.json);
}

static void put_totals(const struct report *r)
{
    put_metric_fields(r->json, "metric", &r->metric->figures.metric);
    put_sides(r);
}

static void put_benchmarks(struct report r)
{
    const struct pg_result *merged = r.result;
    pg_json_array(r.json, "benchmarks");
    for (size_t b = 0; b < merged->benchmark_count; b++) {
        r.result = &merged->benchmarks[b];
        r.metric = &r.result->metrics[0];
        pg_json_object(r.json, NULL);
        pg_json_string(r.json, "name", r.result->name);
        if (merged->task == PG_TASK_GATE)
            pg_json_string(r.json, "verdict", pg_verdict_name(r.result->verdict));
        put_peak_rss(&r);
        put_totals(&r);
        put_other_metrics(r, put_totals);
        pg_json_end_object(r.json);
    }
    pg_json_end_array(r.json);
}

void pg_render_json(struct pg_arena *scratch, const struct pg_result *result, const struct pg_report_options *options,
                    struct pg_output *out)
{
    struct pg_json json = {.out = out};
    struct report r = {&json, scratch, result, &result->metrics[0], options->tree};
    pg_json_object(&json, NULL);
    pg_json_count(&json, "schema", 1);
    pg_json_string(&json, "command", pg_task_term(result->task));
    if (result->task == PG_TASK_SHOW)
        put_metrics_on_offer(&r);
    else
        put_outcome(&r);
    put_texts(&json, "warnings", &result->warnings);
    put_texts(&json, "notes", &result->notes);
    pg_json_bool(&json, "estimated_paths", result->alignment.estimated_paths);
    put_metric(&r);
    put_other_metrics(r, put_metric);
    if (result->benchmarks)
        put_benchmarks(r);
    pg_json_end_object(&json);
    if (scratch->failed)
        pg_output_fail_memory(out);
}
