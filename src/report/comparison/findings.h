/* A result's findings alone, for reports that quote them. */
#ifndef PG_REPORT_COMPARISON_FINDINGS_H
#define PG_REPORT_COMPARISON_FINDINGS_H

#include "report/common/json_writer.h"
#include "report/layout/terminal.h"

void pg_put_findings_text(struct pg_terminal *t, const struct pg_result *result);

/* As items of the open array. */
void pg_put_findings_json(struct pg_json *json, const struct pg_result *result);

#endif
