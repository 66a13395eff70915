/* What the tables of a GHC text report say, and how they become a profile. */
#ifndef PG_READ_GHC_REPORT_H
#define PG_READ_GHC_REPORT_H

#include "read/reader.h"

enum { PG_GHC_TICKS, PG_GHC_BYTES, PG_GHC_COSTS };

/* A label at one place in the source. Several can be one symbol. */
struct pg_ghc_centre {
    uint32_t symbol;
    unsigned listings;            /* rows in the summary table */
    double percent[PG_GHC_COSTS]; /* their sum */
};

struct pg_ghc_row {
    uint32_t centre;
    size_t line, indent;
    uint64_t number;
    double entries;
    double self[PG_GHC_COSTS], inherited[PG_GHC_COSTS]; /* percentages */
    double count[PG_GHC_COSTS];                         /* if the report has counts */
};

struct pg_ghc_report {
    double total[PG_GHC_COSTS];
    double tick_seconds;
    bool has_source, has_counts; /* the columns SRC, and ticks and bytes */
    bool damaged;                /* rows were skipped, so sums need not agree */
    PG_VEC(struct pg_ghc_centre) centres;
    PG_VEC(struct pg_ghc_row) rows; /* of the tree; at least one */
};

/* Checks that no rows are missing, and feeds r->out, which already has the symbols. */
bool pg_ghc_build(const struct pg_ghc_report *report, struct pg_reading *r);

/* Notes a symbol's place from `F.hs:5:1-64` or `F.hs:(8,3)-(9,58)`; F may hold a colon. Other forms name no file. */
bool pg_ghc_locate(struct pg_builder *b, uint32_t symbol, struct pg_str source);

#endif
