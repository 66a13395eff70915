#include "report/html/data.h"

#include "model/results.h"
#include "report/common/escape.h"
#include "report/html/page.h"
#include "report/layout/paths.h"

#include <stdio.h>

struct writer {
    struct pg_json json;
    struct pg_arena *arena;
    const struct pg_wording *wording;
    const struct pg_result *result;
    const struct pg_html_fold *fold;
    struct pg_run_sums sums; /* shared by all runs; only what is read gets cleared */
    size_t functions_with_runs, nodes_with_runs;
};

struct key {
    char text[24];
};

static struct key key_of(size_t id)
{
    struct key key;
    snprintf(key.text, sizeof key.text, "%zu", id);
    return key;
}

static const char *shortened(const struct writer *w, const char *name)
{
    return pg_plain_within(w->arena, name, w->fold->limits.name_columns);
}

static const struct pg_function *function_at(const struct writer *w, size_t id)
{
    return &w->result->alignment.functions[w->fold->functions.items[id]];
}

static void put_place(struct writer *w, struct pg_strings *places, const char *place)
{
    pg_json_count(&w->json, NULL, pg_strings_intern(w->arena, places, pg_str_of(place ? place : "")));
}

static void put_functions(struct writer *w)
{
    struct pg_json *json = &w->json;
    struct pg_strings places = {0};
    size_t count = w->fold->functions.count;
    pg_json_object(json, "functions");
    pg_json_array(json, "name");
    for (size_t id = 0; id < count; id++)
        pg_json_string(json, NULL, shortened(w, function_at(w, id)->name));
    pg_json_end_array(json);
    pg_json_array(json, "module");
    for (size_t id = 0; id < count; id++)
        put_place(w, &places, function_at(w, id)->module);
    pg_json_end_array(json);
    pg_json_array(json, "file");
    for (size_t id = 0; id < count; id++)
        put_place(w, &places, pg_source_file(w->wording, function_at(w, id)));
    pg_json_end_array(json);
    pg_json_array(json, "line");
    for (size_t id = 0; id < count; id++)
        pg_json_count(json, NULL, function_at(w, id)->line);
    pg_json_end_array(json);
    pg_json_object(json, "oldName");
    for (size_t id = 0; id < count; id++) {
        const struct pg_function *function = function_at(w, id);
        if (function->old_name && strcmp(function->old_name, function->name) != 0)
            pg_json_string(json, key_of(id).text, shortened(w, function->old_name));
    }
    pg_json_end_object(json);
    pg_json_end_object(json);

    pg_json_array(json, "places");
    for (size_t i = 0; i < places.list.count; i++)
        pg_json_string(json, NULL, shortened(w, places.list.items[i].ptr));
    pg_json_end_array(json);
}

static void put_nodes(struct writer *w)
{
    struct pg_json *json = &w->json;
    const struct pg_html_fold *fold = w->fold;
    pg_json_object(json, "nodes");
    pg_json_array(json, "parent");
    for (size_t id = 0; id < fold->nodes.count; id++)
        pg_json_count(json, NULL, fold->nodes.items[id].parent);
    pg_json_end_array(json);
    pg_json_array(json, "fn");
    for (size_t id = 0; id < fold->nodes.count; id++) {
        struct pg_html_node node = fold->nodes.items[id];
        if (node.source == PG_ROOT || node.gap > 0)
            pg_json_number(json, NULL, -1.0 - node.gap);
        else
            pg_json_count(json, NULL, fold->function_ids[w->result->alignment.nodes[node.source].symbol]);
    }
    pg_json_end_array(json);
    pg_json_array(json, "withRuns");
    for (size_t i = 0; i < w->nodes_with_runs; i++)
        pg_json_count(json, NULL, fold->node_ids[fold->ranked_nodes[i]]);
    pg_json_end_array(json);
    pg_json_end_object(json);
}

static void put_chosen(struct writer *w, const char *key, const double *values, const uint32_t *chosen, size_t count)
{
    pg_json_array(&w->json, key);
    for (size_t i = 0; i < count; i++)
        pg_html_number(&w->json, NULL, pg_value_at(values, chosen[i]));
    pg_json_end_array(&w->json);
}

/* A gap has the inclusive value of the node below it, and no cost of its own. */
static void put_node_values(struct writer *w, const char *key, const double *values, bool inclusive)
{
    pg_json_array(&w->json, key);
    for (size_t id = 0; values && id < w->fold->nodes.count; id++) {
        struct pg_html_node node = w->fold->nodes.items[id];
        pg_html_number(&w->json, NULL, node.gap > 0 && !inclusive ? 0 : values[node.source]);
    }
    pg_json_end_array(&w->json);
}

static void put_run(struct writer *w, const struct pg_figures *figures, size_t side, size_t run, size_t round)
{
    const uint32_t *functions = w->fold->functions.items, *nodes = w->fold->ranked_nodes;
    for (size_t i = 0; i < w->functions_with_runs; i++)
        w->sums.function_self[functions[i]] = w->sums.function_inclusive[functions[i]] = 0;
    for (size_t i = 0; i < w->nodes_with_runs; i++)
        w->sums.node_inclusive[nodes[i]] = 0;
    if (!pg_run_add(figures->alignment, &figures->alignment->sides[side].runs[run], figures->metric.name,
                    figures->sides[side].run_scales[run], &w->sums))
        pg_output_fail_memory(w->json.out);

    pg_json_object(&w->json, NULL);
    pg_json_count(&w->json, "round", round);
    pg_html_number(&w->json, "total", figures->sides[side].run_totals[run]);
    put_chosen(w, "self", w->sums.function_self, functions, w->functions_with_runs);
    put_chosen(w, "inclusive", w->sums.function_inclusive, functions, w->functions_with_runs);
    put_chosen(w, "nodeRuns", w->sums.node_inclusive, nodes, w->nodes_with_runs);
    pg_json_end_object(&w->json);
}

/* Of too many runs, takes some at even steps. The repeats of one invocation of a harness are one round. */
static void put_runs(struct writer *w, const struct pg_figures *figures, size_t side)
{
    const struct pg_aligned_run *runs = w->result->alignment.sides[side].runs;
    size_t count = w->result->alignment.sides[side].run_count;
    size_t shown = count < w->fold->limits.runs ? count : w->fold->limits.runs;
    pg_json_array(&w->json, "runs");
    for (size_t run = 0, round = 0, i = 0; shown > 1 && i < shown; run++) {
        round += run == 0 || !pg_is_one_invocation(runs[run - 1].profile, runs[run].profile);
        if (run == i * count / shown) {
            put_run(w, figures, side, run, round);
            i++;
        }
    }
    pg_json_end_array(&w->json);
}

static void put_side(struct writer *w, const struct pg_figures *figures, size_t side)
{
    struct pg_json *json = &w->json;
    const struct pg_side_figures *values = &figures->sides[side];
    const uint32_t *functions = w->fold->functions.items;
    size_t count = w->fold->functions.count;
    pg_json_object(json, NULL);
    pg_html_number(json, "total", values->total);
    put_chosen(w, "self", values->function_self, functions, count);
    put_chosen(w, "inclusive", values->function_inclusive, functions, count);
    pg_json_array(json, "absent");
    for (size_t id = 0; id < count; id++)
        if (!values->present[functions[id]])
            pg_json_count(json, NULL, id);
    pg_json_end_array(json);

    struct pg_arena scratch = {0};
    put_node_values(w, "nodeSelf", pg_figures_node_self(&scratch, figures, side), false);
    if (scratch.failed)
        pg_output_fail_memory(json->out);
    pg_arena_release(&scratch);
    put_node_values(w, "nodeInclusive", values->node_inclusive, true);
    put_runs(w, figures, side);
    pg_json_end_object(json);
}

/* What is nearly the total defines the correction for machine speed, and so is tested without it. */
static bool is_as_measured(const struct pg_comparison *c, const struct pg_delta *d)
{
    return d->base >= PG_NEARLY_ALL * c->total.base && d->head >= PG_NEARLY_ALL * c->total.head;
}

static void put_test(struct pg_json *json, const char *key, const struct pg_comparison *c, const struct pg_delta *d)
{
    const double fields[] = {
        d->delta, d->ratio, d->low, d->high, d->p_adjusted, d->significant, d->base + d->head, is_as_measured(c, d)};
    pg_json_array(json, key);
    for (size_t i = 0; i < PG_COUNT(fields); i++)
        pg_html_number(json, NULL, fields[i]);
    pg_json_end_array(json);
}

static void put_function_tests(struct writer *w, const char *key, const struct pg_comparison *c,
                               const struct pg_delta *(*test_of)(const struct pg_comparison *, uint32_t))
{
    pg_json_object(&w->json, key);
    for (size_t id = 0; id < w->fold->functions.count; id++) {
        const struct pg_delta *test = test_of(c, w->fold->functions.items[id]);
        if (test)
            put_test(&w->json, key_of(id).text, c, test);
    }
    pg_json_end_object(&w->json);
}

static void put_path_tests(struct writer *w, const struct pg_comparison *c)
{
    pg_json_object(&w->json, "paths");
    for (size_t id = 1; id < w->fold->nodes.count; id++) {
        const struct pg_delta *test = pg_path_delta(c, w->fold->nodes.items[id].source);
        if (test)
            put_test(&w->json, key_of(id).text, c, test);
    }
    pg_json_end_object(&w->json);
}

/* How the change is coloured, or NULL if the statistics do not support it. */
static const char *mark_of(const struct pg_change *change, const struct pg_metric *metric, bool judged)
{
    if (judged && (change->kind == PG_CHANGE_OVER_LIMIT || change->kind == PG_CHANGE_OVER_BUDGET))
        return "blamed";
    if (!change->amount.significant || change->kind == PG_CHANGE_CONTRIBUTOR)
        return NULL;
    return (change->amount.delta > 0) != pg_higher_is_better(metric) ? "slower" : "faster";
}

static void put_causes(struct writer *w, const struct pg_comparison *c, size_t metric)
{
    pg_json_array(&w->json, "causes");
    for (size_t i = 0; i < c->change_count; i++) {
        const struct pg_change *change = &c->changes[i];
        const char *mark =
            mark_of(change, &w->result->metrics[metric].figures.metric, metric < w->result->judged_count);
        if (!mark || change->function == PG_NONE)
            continue;
        uint32_t id = change->one_path ? w->fold->node_ids[change->node] : w->fold->function_ids[change->function];
        if (id == PG_NONE)
            continue;
        pg_json_array(&w->json, NULL);
        pg_json_string(&w->json, NULL, change->one_path ? "path" : change->self_only ? "self" : "inclusive");
        pg_json_count(&w->json, NULL, id);
        pg_json_string(&w->json, NULL, mark);
        pg_json_end_array(&w->json);
    }
    pg_json_end_array(&w->json);
}

static void put_comparison(struct writer *w, const struct pg_comparison *c, size_t metric)
{
    pg_json_object(&w->json, NULL);
    pg_html_number(&w->json, "speed", c->speed_corrected ? c->speed : 1);
    put_test(&w->json, "total", c, &c->total);
    put_function_tests(w, "self", c, pg_self_delta);
    put_function_tests(w, "inclusive", c, pg_inclusive_delta);
    put_path_tests(w, c);
    put_causes(w, c, metric);
    pg_json_end_object(&w->json);
}

static void put_metric(struct writer *w, size_t index)
{
    struct pg_json *json = &w->json;
    const struct pg_metric_result *metric = &w->result->metrics[index];
    pg_json_object(json, NULL);
    pg_json_string(json, "name", shortened(w, metric->figures.metric.name));
    pg_json_string(json, "unit", shortened(w, metric->figures.metric.unit));
    pg_json_bool(json, "higherIsBetter", pg_higher_is_better(&metric->figures.metric));
    pg_json_array(json, "sides");
    for (size_t side = 0; side < w->result->side_count; side++)
        put_side(w, &metric->figures, side);
    pg_json_end_array(json);
    pg_json_array(json, "comparisons");
    for (size_t side = 1; side < w->result->side_count; side++)
        put_comparison(w, &metric->comparisons[side - 1], index);
    pg_json_end_array(json);
    pg_json_end_object(json);
}

static bool prepare_runs(struct writer *w)
{
    const struct pg_alignment *alignment = &w->result->alignment;
    size_t most = w->fold->limits.runs > 1 ? w->fold->limits.with_runs : 0;
    w->functions_with_runs = most < w->fold->functions.count ? most : w->fold->functions.count;
    w->nodes_with_runs = most < w->fold->kept_nodes ? most : w->fold->kept_nodes;
    if (most > 0) {
        w->sums.function_self = PG_NEW(w->arena, double, alignment->function_count);
        w->sums.function_inclusive = PG_NEW(w->arena, double, alignment->function_count);
        w->sums.node_inclusive = PG_NEW(w->arena, double, alignment->node_count);
    }
    return !w->arena->failed;
}

static void put_sides(struct writer *w)
{
    pg_json_array(&w->json, "sides");
    for (size_t side = 0; side < w->result->side_count; side++) {
        pg_json_object(&w->json, NULL);
        pg_json_string(&w->json, "name", pg_say_side(w->wording, side));
        pg_json_string(&w->json, "label", shortened(w, w->result->alignment.sides[side].label));
        pg_json_end_object(&w->json);
    }
    pg_json_end_array(&w->json);
}

/* Returns how many of the bytes went to names. */
static size_t put_part(struct writer *w, const struct pg_html_part *part)
{
    const struct pg_result *result = w->result = &part->result;
    const struct pg_html_fold *fold = w->fold = &part->fold;
    struct pg_json *json = &w->json;
    if (!prepare_runs(w))
        return 0;
    pg_json_object(json, NULL);
    pg_json_string(json, "name", shortened(w, result->name ? result->name : ""));
    size_t start = json->out->buffer.count;
    put_functions(w);
    size_t name_bytes = json->out->buffer.count - start;
    put_nodes(w);
    pg_json_bool(json, "estimated", result->alignment.estimated_paths);
    pg_json_bool(json, "ofResults", pg_results_in(&result->alignment));
    pg_json_bool(json, "pathsFolded", fold->folded_nodes > 0);
    pg_json_bool(json, "functionsFolded", fold->functions.count < result->alignment.function_count);
    pg_html_number(json, "alpha", pg_alpha_of(result));
    pg_json_string(json, "rounds", pg_html_rounds_of(result));
    put_sides(w);
    pg_json_array(json, "metrics");
    for (size_t i = 0; i < fold->limits.metrics; i++)
        put_metric(w, i);
    pg_json_end_array(json);
    pg_json_end_object(json);
    return name_bytes;
}

size_t pg_html_put_data(const struct pg_wording *wording, const struct pg_html_parts *parts, struct pg_output *out)
{
    struct writer w = {.json = {.out = out}, .arena = wording->arena, .wording = wording};
    size_t name_bytes = 0;
    pg_json_array(&w.json, NULL);
    for (size_t i = 0; i < parts->count; i++)
        name_bytes += put_part(&w, &parts->items[i]);
    pg_json_end_array(&w.json);
    return name_bytes;
}
