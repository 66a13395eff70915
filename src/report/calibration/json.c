#include "report/calibration/calibration.h"

#include "report/common/json_writer.h"

static void put_functions(struct pg_json *json, const struct pg_noise_survey *noise)
{
    pg_json_array(json, "functions");
    for (size_t i = 0; i < noise->functions.count; i++) {
        const struct pg_noisy_function *f = &noise->functions.items[i];
        pg_json_object(json, NULL);
        pg_json_string(json, "name", f->function->name);
        pg_json_string(json, "module", f->function->module[0] ? f->function->module : NULL);
        pg_json_number(json, "share", f->share);
        pg_json_number(json, "spread", f->spread);
        pg_json_number(json, "counting_spread", f->counting);
        pg_json_number(json, "excess_spread", f->beyond);
        pg_json_end_object(json);
    }
    pg_json_end_array(json);
}

static void put_outliers(struct pg_json *json, const struct pg_noise_survey *noise)
{
    pg_json_array(json, "outliers");
    for (size_t i = 0; i < noise->outliers.count; i++) {
        const struct pg_outlier *run = &noise->outliers.items[i];
        pg_json_object(json, NULL);
        pg_json_string(json, "source", run->source);
        pg_json_number(json, "total_change", run->total);
        pg_json_number(json, "shifted_share", run->shape);
        pg_json_end_object(json);
    }
    pg_json_end_array(json);
}

static void put_rates(struct pg_json *json, const struct pg_splits *splits)
{
    pg_json_number(json, "false_alarm_rate", pg_split_rate(splits, splits->failed));
    pg_json_number(json, "inconclusive_rate", pg_split_rate(splits, splits->inconclusive));
}

static void put_splits(struct pg_json *json, const struct pg_calibration *c)
{
    pg_json_array(json, "gates");
    for (size_t i = 0; i < PG_SPLIT_SIZES; i++) {
        pg_json_object(json, NULL);
        pg_json_count(json, "runs", c->splits[i].runs);
        pg_json_count(json, "splits", c->splits[i].count);
        put_rates(json, &c->splits[i]);
        pg_json_number(json, "detectable_total", c->splits[i].detectable_total);
        pg_json_number(json, "detectable_frame_increase", c->splits[i].detectable_frame);
        pg_json_object(json, "with_ini");
        put_rates(json, &c->as_advised[i]);
        pg_json_end_object(json);
        pg_json_end_object(json);
    }
    pg_json_end_array(json);
}

void pg_render_calibration_json(struct pg_arena *scratch, const struct pg_calibration *calibration,
                                const struct pg_report_options *options, struct pg_output *out)
{
    (void)scratch;
    (void)options;
    const struct pg_noise_survey *noise = &calibration->noise;
    struct pg_limit alpha = calibration->policy->gate.alpha;
    struct pg_json json = {.out = out};
    pg_json_object(&json, NULL);
    pg_json_count(&json, "schema", 1);
    pg_json_string(&json, "label", calibration->label);
    pg_json_count(&json, "runs", calibration->run_count);
    pg_json_count(&json, "seed", (size_t)calibration->seed);
    pg_json_string(&json, "metric", calibration->metric.name);
    pg_json_string(&json, "unit", calibration->metric.unit);
    pg_json_number(&json, "alpha", alpha.on ? alpha.value : NAN);
    pg_json_number(&json, "total", noise->total);
    pg_json_number(&json, "samples", noise->samples);
    pg_json_number(&json, "total_spread", noise->total_spread);
    pg_json_number(&json, "frame_spread", noise->frame_spread);
    pg_json_number(&json, "high_frame_spread", noise->high_frame_spread);
    pg_json_bool(&json, "speed_corrected", noise->speed_corrected);
    put_functions(&json, noise);
    put_outliers(&json, noise);
    put_splits(&json, calibration);
    pg_json_string(&json, "ini", calibration->ini);
    pg_json_strings(&json, "warnings", calibration->warnings.items, calibration->warnings.count);
    pg_json_end_object(&json);
}
