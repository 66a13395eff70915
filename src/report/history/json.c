/* A history for scripts. docs/history.md lists the fields. */
#include "diff/history/history.h"
#include "report/common/json_writer.h"
#include "report/report.h"
#include "report/wording/history.h"

#include <math.h>

static void put_function(struct pg_json *json, const struct pg_history *h, uint32_t id, bool self_only)
{
    const struct pg_function *function = id == PG_NONE ? NULL : &h->functions[id];
    pg_json_string(json, "function", function ? function->name : NULL);
    pg_json_string(json, "module", function ? function->module : NULL);
    if (function && function->old_name && strcmp(function->old_name, function->name) != 0)
        pg_json_string(json, "old_name", function->old_name);
    pg_json_string(json, "value", !function ? "total" : self_only ? "self" : "inclusive");
}

static void put_subject(struct pg_json *json, const struct pg_history *h)
{
    pg_json_string(json, "benchmark", h->benchmark);
    pg_json_string(json, "metric", h->metric.name);
    pg_json_string(json, "unit", h->metric.unit);
}

static void put_move(struct pg_json *json, const struct pg_history *h, const struct pg_history_move *move)
{
    put_subject(json, h);
    put_function(json, h, move->function, move->self_only);
    pg_json_array(json, "path");
    for (size_t i = 0; i < move->path.length; i++)
        pg_json_string(json, NULL, h->functions[move->path.functions[i]].name);
    pg_json_end_array(json);
    pg_json_string(json, "deepest", move->deepest == PG_NONE ? NULL : h->functions[move->deepest].name);
    pg_json_number(json, "before", move->before);
    pg_json_number(json, "after", move->after);
    pg_json_number(json, "delta", move->after - move->before);
    pg_json_number(json, "ratio", move->before > 0 ? move->after / move->before - 1 : NAN);
    pg_json_numbers(json, "interval", (const double[]){move->low, move->high}, 2);
    pg_json_number(json, "p_adjusted", move->p_adjusted);
    pg_json_number(json, "collector_delta", move->collector);
    pg_json_bool(json, "moved_together", move->moved_together);
}

static void put_records(struct pg_json *json, const struct pg_history *h)
{
    pg_json_array(json, "records");
    for (size_t i = 0; i < h->record_count; i++) {
        const struct pg_history_record *record = &h->records[i];
        pg_json_object(json, NULL);
        pg_json_string(json, "commit", record->commit);
        pg_json_string(json, "time", record->time);
        pg_json_string(json, "branch", record->branch[0] ? record->branch : NULL);
        pg_json_string(json, "cpu", record->cpu[0] ? record->cpu : NULL);
        pg_json_number(json, "cores", record->cores ? (double)record->cores : NAN);
        pg_json_count(json, "runs", record->run_count);
        pg_json_number(json, "total", h->series[0].values.raw[i]);
        pg_json_number(json, "speed", h->speed_corrected ? record->speed : NAN);
        pg_json_string(json, "reference", record->reference);
        pg_json_number(json, "relative", record->relative);
        pg_json_end_object(json);
    }
    pg_json_end_array(json);
}

static void put_changes(struct pg_json *json, const struct pg_history *h)
{
    for (const struct pg_history_change *change = h->changes; change < h->changes + h->change_count; change++) {
        pg_json_object(json, NULL);
        pg_json_string(json, "commit", h->records[change->record].commit);
        put_move(json, h, &change->move);
        pg_json_string(json, "previous_commit", h->records[change->record - 1].commit);
        pg_json_string(json, "earliest_commit", h->records[change->earliest].commit);
        pg_json_string(json, "latest_commit", h->records[change->latest].commit);
        pg_json_bool(json, "new_machine", h->records[change->record].new_machine);
        pg_json_end_object(json);
    }
}

static void put_drifts(struct pg_json *json, const struct pg_history *h)
{
    for (const struct pg_history_drift *drift = h->drifts; drift < h->drifts + h->drift_count; drift++) {
        pg_json_object(json, NULL);
        pg_json_string(json, "first_commit", h->records[drift->first].commit);
        pg_json_string(json, "last_commit", h->records[drift->last].commit);
        put_move(json, h, &drift->move);
        pg_json_end_object(json);
    }
}

static void put_series(struct pg_json *json, const struct pg_history *h)
{
    pg_json_array(json, "series");
    for (const struct pg_history_series *series = h->series; series < h->series + h->series_count; series++) {
        pg_json_object(json, NULL);
        put_function(json, h, series->function, series->self_only);
        pg_json_numbers(json, "raw", series->values.raw, h->record_count);
        pg_json_numbers(json, "corrected", series->values.corrected, h->record_count);
        pg_json_end_object(json);
    }
    pg_json_end_array(json);
}

static void put_course(struct pg_json *json, const struct pg_history *h)
{
    put_subject(json, h);
    pg_json_count(json, "tests", h->test_count);
    pg_json_bool(json, "lined_up", h->lined_up);
    pg_json_bool(json, "speed_corrected", h->speed_corrected);
    pg_json_bool(json, "estimated_paths", h->estimated_paths);
    put_records(json, h);
    put_series(json, h);
}

void pg_render_history_json(struct pg_arena *scratch, const struct pg_history *history,
                            const struct pg_report_options *options, struct pg_output *out)
{
    (void)options;
    struct pg_json json = {.out = out};
    pg_json_object(&json, NULL);
    pg_json_count(&json, "schema", 1);
    pg_json_string(&json, "suite", history->suite);
    pg_json_number(&json, "alpha", history->alpha);
    struct pg_texts warnings = pg_history_warnings(scratch, history);
    pg_json_strings(&json, "warnings", warnings.items, warnings.count);
    pg_json_array(&json, "changes");
    for (const struct pg_history *h = history; h; h = h->next)
        put_changes(&json, h);
    pg_json_end_array(&json);
    pg_json_array(&json, "drifts");
    for (const struct pg_history *h = history; h; h = h->next)
        put_drifts(&json, h);
    pg_json_end_array(&json);
    put_course(&json, history);
    pg_json_array(&json, "others");
    for (const struct pg_history *h = history->next; h; h = h->next) {
        pg_json_object(&json, NULL);
        put_course(&json, h);
        pg_json_end_object(&json);
    }
    pg_json_end_array(&json);
    pg_json_end_object(&json);
}
