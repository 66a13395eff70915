/* What the HTML pages share. Their fixed text comes from the sources in html/; see html/embed.cmake. */
#ifndef PG_REPORT_HTML_PAGE_H
#define PG_REPORT_HTML_PAGE_H

#include "config/policy.h"
#include "report/common/json_writer.h"

/* A page is these in turn, with a title, a summary in HTML and the data in JSON between them. */
struct pg_html_page {
    const char *before_title, *before_summary, *before_data, *after_data;
};

extern const struct pg_html_page pg_html_report_page, pg_html_history_page;

enum { PG_HTML_MAX_BYTES = 4900000, PG_HTML_NAME_COLUMNS = 100 };

/* Writes the page up to its summary. `title` is a phrase. */
void pg_html_start(struct pg_arena *arena, const struct pg_html_page *page, const char *title, struct pg_output *out);

/* A phrase, with its names set as code. */
void pg_html_phrase(struct pg_arena *arena, const char *phrase, struct pg_output *out);

/* Likewise, as the content of an element. */
void pg_html_element(struct pg_arena *arena, const char *tag, const char *phrase, struct pg_output *out);

/* An entry of a description list. Nothing if the phrase is empty. */
void pg_html_detail(struct pg_arena *arena, const char *label, const char *phrase, struct pg_output *out);

/* The sentence that says what was left out. `parts` are plain words. Nothing if there are none. */
void pg_html_folded(const char *const *parts, size_t count, struct pg_output *out);

/* A box with a list, whose items the caller writes between these two. */
void pg_html_open_remarks(const char *title, bool urgent, bool open, struct pg_output *out);
void pg_html_close_remarks(struct pg_output *out);

/* Such a box of any text, cut to a bounded size. An urgent one starts open. Nothing if there is none. */
void pg_html_remarks(struct pg_arena *arena, const char *title, bool urgent, const char *const *texts, size_t count,
                     struct pg_output *out);

/* Rounded to save room, but never before the point. */
void pg_html_number(struct pg_json *json, const char *key, double value);

#endif
