/* One line of what `go test -bench` prints: "NAME CALLS VALUE UNIT VALUE UNIT...". What a benchmark prints itself
 * comes after the name, and can push the rest to a later line. */
#ifndef PG_READ_RESULTS_GO_LINE_H
#define PG_READ_RESULTS_GO_LINE_H

#include "base/str.h"

struct pg_go_line {
    struct pg_str name;    /* empty if the line does not start with one */
    struct pg_str rest;    /* what follows the name */
    double calls;          /* 0 if the line has no figures */
    struct pg_str figures; /* for pg_go_take_figure */
};

struct pg_go_line pg_go_parse_line(struct pg_str text);

/* False if no figure is left. *value is NAN if it is not finite. */
bool pg_go_take_figure(struct pg_str *figures, double *value, struct pg_str *unit);

#endif
