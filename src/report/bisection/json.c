/* docs/bisect.md describes every field; scripts rely on them, so only ever add. */
#include "report/bisection/bisection.h"
#include "report/comparison/findings.h"

static void put_commit(struct pg_json *json, const struct pg_bisect_step *step)
{
    bool named = step && step->commit_count == 1;
    pg_json_string(json, "commit", named ? step->commits->hash : NULL);
    pg_json_string(json, "subject", named ? step->commits->subject : NULL);
    pg_json_array(json, "range");
    for (size_t i = 0; step && i < step->commit_count; i++)
        pg_json_string(json, NULL, step->commits[i].hash);
    pg_json_end_array(json);
    pg_json_array(json, "findings");
    if (step)
        pg_put_findings_json(json, &step->result);
    pg_json_end_array(json);
}

static void put_steps(struct pg_json *json, const struct pg_bisection *bisection)
{
    pg_json_array(json, "steps");
    for (size_t i = 0; i < bisection->steps.count; i++) {
        const struct pg_bisect_step *step = &bisection->steps.items[i];
        pg_json_object(json, NULL);
        put_commit(json, step);
        pg_json_string(json, "before", step->before);
        pg_json_string(json, "merge", step->merge);
        pg_json_number(json, "part", step->part);
        pg_json_end_object(json);
    }
    pg_json_end_array(json);
}

static void put_tested(struct pg_json *json, const struct pg_bisection *bisection)
{
    static const char *const verdicts[] = {[PG_COMMIT_FAST] = "pass",
                                           [PG_COMMIT_SLOW] = "fail",
                                           [PG_COMMIT_UNCLEAR] = "inconclusive",
                                           [PG_COMMIT_SKIPPED] = "skipped"};
    pg_json_array(json, "tested");
    for (size_t i = 0; i < bisection->tested.count; i++) {
        pg_json_object(json, NULL);
        pg_json_string(json, "commit", bisection->tested.items[i].hash);
        pg_json_string(json, "verdict", verdicts[bisection->tested.items[i].state]);
        pg_json_end_object(json);
    }
    pg_json_end_array(json);
}

void pg_render_bisection_json(struct pg_arena *scratch, const struct pg_bisection *bisection,
                              const struct pg_report_options *options, struct pg_output *out)
{
    struct pg_json json = {.out = out};
    (void)scratch;
    (void)options;
    pg_json_object(&json, NULL);
    pg_json_count(&json, "schema", 1);
    pg_json_string(&json, "command", "bisect");
    pg_json_string(&json, "good", bisection->good);
    pg_json_string(&json, "bad", bisection->bad);
    pg_json_strings(&json, "warnings", bisection->warnings.items, bisection->warnings.count);
    pg_json_string(&json, "reason", bisection->steps.count == 0 ? bisection->why_none : NULL);
    put_commit(&json, bisection->steps.count > 0 ? bisection->steps.items : NULL);
    put_steps(&json, bisection);
    put_tested(&json, bisection);
    pg_json_end_object(&json);
}
