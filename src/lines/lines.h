/* From a finding to lines of source: where its cost grew, and which edit lies nearest. docs/reports.md has the rules.
 */
#ifndef PG_LINES_LINES_H
#define PG_LINES_LINES_H

#include "base/hash.h"
#include "gate/result.h"

/* A line of the head. */
struct pg_line {
    const char *file; /* relative to the source folder if it lies there; else as the profile gives it */
    uint32_t number;
    const char *text; /* untrusted, and without its indentation; NULL if the file was not read */
};

struct pg_grown_line {
    struct pg_line line;
    double base, head; /* per run, with what it calls unless the finding is of the function's own code */
};

struct pg_changed_line {
    struct pg_line line; /* its file is NULL if there is none */
    const char *within;  /* the function that it lies in, as the source names it; NULL for the blamed one or none */
    const char *used_by; /* outside any function: the one on the path that uses it; else NULL */
    bool removal;        /* the line itself is as it was, but code next to it is gone */
};

/* Which function a finding is named after: the blamed one, or an edited one that holds most of its growth. */
enum pg_culprit { PG_CULPRIT_BLAMED, PG_CULPRIT_INLINED, PG_CULPRIT_CALLED };

/* A line of either side, or of both. */
struct pg_excerpt_row {
    uint32_t base_line, head_line; /* 0 if the side lacks it; the first also without the base's sources */
    const char *text;              /* untrusted; NULL if the file was not read */
    double base, head;             /* per run, as measured; NAN if the side lacks the line, or has no lines at all */
    bool edited;                   /* only one side has it */
    bool grew;
};

/* Consecutive lines of one file, in the order of a unified diff. */
struct pg_excerpt {
    const char *file;     /* as a line's is */
    const char *function; /* whose costs the rows have */
    bool self_only;       /* they leave out what it calls */
    PG_VEC(struct pg_excerpt_row) rows;
};

enum { PG_MOST_GROWN_LINES = 5, PG_MOST_LINE_BYTES = 1000 };

struct pg_lines {
    bool compared;    /* the sources of both sides were at hand, so that a changed line could be looked for */
    const char *file; /* the function's own, as a line's is; may be NULL */
    struct pg_changed_line changed;
    enum pg_culprit culprit;
    struct pg_grown_line grown[PG_MOST_GROWN_LINES]; /* the one that grew most comes first */
    size_t grown_count;
    /* Around the changed line, and the costliest. Only the first findings have any. */
    PG_VEC(struct pg_excerpt) excerpts;
};

static inline bool pg_is_named_after_edit(const struct pg_finding *finding)
{
    return finding->lines && finding->lines->culprit != PG_CULPRIT_BLAMED;
}

/* The name to report. NULL for the total. */
static inline const char *pg_blamed_name(const struct pg_finding *finding)
{
    if (pg_is_named_after_edit(finding))
        return finding->lines->changed.within;
    return finding->function ? finding->function->name : NULL;
}

/* Nothing outside the two folders is read as source. */
struct pg_source_folders {
    const char *base;  /* NULL if the base's sources are not at hand */
    const char *head;  /* likewise */
    const char *start; /* where in them the program ran: NULL, "" or ending with a slash */
    bool save;         /* keep the lines of addresses beside the runs, for when the binaries are gone */
};

/* Gives `lines` to each finding and doubtful change that blames a function, and to that function its file, if only the
 * binary knew it. The profiles should have been read with their lines; the result must be that of one alignment. */
bool pg_find_lines(struct pg_arena *arena, const struct pg_source_folders *folders, struct pg_result *result,
                   struct pg_error *err);

/* Adds the names of the functions that have a changed line, as their source gives them. */
bool pg_list_edited_functions(struct pg_arena *arena, const struct pg_source_folders *folders, struct pg_strings *names,
                              struct pg_error *err);

#endif
