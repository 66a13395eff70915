#include "report/report.h"

static const struct pg_format formats[] = {
    {"text", "txt text", .result = pg_render_text, .history = pg_render_history_text},
    {"json", "json", .result = pg_render_json, .history = pg_render_history_json},
    {"csv", "csv", .result = pg_render_csv, .history = pg_render_history_csv},
    {"markdown", "md markdown", .result = pg_render_markdown},
    {"html", "html htm", .all_metrics = true, .result = pg_render_html, .history = pg_render_history_html},
    {"junit", "xml junit", .needs_comparison = true, .result = pg_render_junit},
    {"github", "github", .needs_comparison = true, .result = pg_render_github},
};

const struct pg_format *pg_format_at(size_t index)
{
    return index < PG_COUNT(formats) ? &formats[index] : NULL;
}
