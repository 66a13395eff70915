/* Whether the cost that a column gained was lost outside it, by entries of the same leaf function or the same path.
 * Private to diff/. */
#ifndef PG_DIFF_TESTIMONY_H
#define PG_DIFF_TESTIMONY_H

#include "diff/view.h"

/* The entries that have one key and one run. */
struct pg_cell {
    double full, rest; /* all of them, and those that are not set aside */
    double chosen;     /* 0 between questions */
    uint32_t key, run;
};

/* All entries, added up by some key. Zeroed, it has none and can tell nothing. */
struct pg_ledger {
    PG_VEC(struct pg_cell) cells;
    uint32_t *first_cell; /* per key, and one more for the end */
    uint32_t *cell_of;    /* per entry */
    struct pg_set asked;  /* room for the keys of one question */
};

enum pg_ledger_key { PG_BY_LEAF, PG_BY_PLACE, PG_LEDGER_KEYS };

/* False when memory runs out. */
bool pg_ledger_of(struct pg_arena *arena, const struct pg_view *view, enum pg_ledger_key by, struct pg_ledger *ledger);
void pg_ledger_reset(struct pg_ledger *ledger);
void pg_ledger_take(struct pg_ledger *ledger, uint32_t entry, double value);

/* What the keys of a column's entries say of its change. */
struct pg_testimony {
    double made_up; /* the part of it that the same keys lost elsewhere: 0 to 1 */
    bool clear;     /* that loss is beyond noise */
    bool vouched;   /* taken everywhere, they clearly changed too */
};

struct pg_trial;

/* Changes the trial's choice. */
struct pg_testimony pg_ask(struct pg_trial *t, enum pg_ledger_key by, uint32_t column);

#endif
