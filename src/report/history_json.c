#include "report/report.h"
void pg_render_history_json(struct pg_arena *scratch, const struct pg_history *subject,
                            const struct pg_report_options *options, struct pg_output *out)
{
    (void)scratch;
    (void)subject;
    (void)options;
    out->error = 38;
}
