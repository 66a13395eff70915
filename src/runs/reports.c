#include "runs/reports.h"

#include "base/folder.h"

/* A report starts with the first text, and has the second soon after. */
static const struct {
    const char *start, *mark;
} marks[] = {
    {"name,module,", ",summary,warnings,notes"},
    {"commit,time,branch,", ","},
    {"{\n  \"schema\": ", ","},
    {"### ", " profgate"},
    {"<?xml ", "<testsuites name=\"profgate\""},
    {"<!doctype html>", "default-src 'none'; script-src 'sha256-"},
};

bool pg_is_report(const char *path)
{
    char buffer[4096];
    struct pg_str head = pg_peek_file(path, buffer, sizeof buffer);
    for (size_t i = 0; i < PG_COUNT(marks); i++)
        if (pg_str_starts(head, marks[i].start) && pg_str_contains(head, marks[i].mark))
            return true;
    return false;
}
