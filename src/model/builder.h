/* What readers feed to make a pg_profile.
 *
 * Declare metrics, intern symbols, then give either stacks (pg_builder_child, pg_builder_add) or figures for each
 * function (pg_builder_add_self, _add_inclusive, _add_edge), never both. Values for one place add up.
 *
 * A call that returns an id returns PG_NONE on failure, with the error set. Every call fails in turn when given
 * PG_NONE, so one check at the end of a chain is enough:
 *
 *     for each frame: node = pg_builder_child(b, node, pg_builder_symbol(b, name, module));
 *     if (!pg_builder_add(b, node, metric, weight)) return false;
 *
 * Names, paths and warnings lose passwords, queries and home folders on the way in; see redact.h.
 *
 * Errors are raised without a place; whoever drives the reader supplies the file and line. */
#ifndef PG_MODEL_BUILDER_H
#define PG_MODEL_BUILDER_H

#include "model/profile.h"

struct pg_column {
    double *items;
    size_t count, capacity;
};

struct pg_site_costs {
    struct pg_site_cost *items;
    size_t count, capacity;
};

struct pg_builder_values {
    struct pg_column self, function_self, function_inclusive, edge_cost;
    struct pg_site_costs sites;
    uint32_t site_lender; /* 0, or 1 + the metric whose shares stand for these */
};

struct pg_builder {
    struct pg_arena *arena; /* where the profile will live */
    struct pg_error *err;

    /* Readers may read these, and change a metric or the four fields after them at any time. */
    struct pg_tree tree;
    PG_VEC(struct pg_symbol) symbols;
    PG_VEC(struct pg_metric) metrics;
    uint32_t default_metric; /* 0 unless set */
    bool incomplete;
    bool per_function;   /* set by the first such figure */
    uint32_t invocation; /* of a harness, where a file holds several; see results.h */
    bool redacted;       /* some text lost a part, so that two spellings may have become one symbol */

    /* Private. */
    PG_VEC(struct pg_builder_values) values;
    PG_VEC(uint32_t) stack_of; /* per node, up to its capacity: its place in the columns of self values, plus 1 */
    uint32_t stack_count;
    PG_VEC(struct pg_edge) edges;
    PG_VEC(const char *) warnings;
    PG_VEC(char) key;
    struct pg_strings symbol_keys, files;
    struct pg_idmap edge_ids;
    uint32_t last_edge;
    size_t name_bytes;
    PG_VEC(struct pg_site) sites;
    PG_VEC(uint32_t) site_symbols; /* apart from `sites`, so that they stay in the cache */
    struct pg_idmap site_ids;
    PG_VEC(uint32_t) stack;      /* the sites that were entered last, one for each function */
    PG_VEC(uint32_t) last_stack; /* per symbol: the number of the last stack that held it */
    uint32_t stack_number;
    bool stack_has_leaf;
};

bool pg_builder_init(struct pg_builder *b, struct pg_arena *arena, struct pg_error *err);

/* Finds the metric by name, or adds it, copying its strings. */
uint32_t pg_builder_metric(struct pg_builder *b, struct pg_metric metric);

/* Finds or adds, copying both strings. An empty name becomes "[unknown]"; `module` may be empty. */
uint32_t pg_builder_symbol(struct pg_builder *b, struct pg_str name, struct pg_str module);

/* Notes a place in the source. The first file given stays, with the lowest line given for it; 0 is no line. */
bool pg_builder_locate(struct pg_builder *b, uint32_t symbol, struct pg_str file, uint64_t line);
bool pg_builder_alias(struct pg_builder *b, uint32_t symbol, struct pg_str alias);

/* Stacks, from PG_ROOT downwards. `value` is the node's self value; at PG_ROOT it counts only in the total. */
uint32_t pg_builder_child(struct pg_builder *b, uint32_t parent, uint32_t symbol);
/* A whole stack from the leaf up, which is much faster. No symbol may be PG_NONE. */
uint32_t pg_builder_stack(struct pg_builder *b, const uint32_t *symbols, size_t count);
bool pg_builder_add(struct pg_builder *b, uint32_t node, uint32_t metric, double value);

/* Figures for each function. An inclusive value that is never given is unknown. So are the self values and total
 * of a metric that gets inclusive values only; otherwise a missing self value is 0. */
bool pg_builder_add_self(struct pg_builder *b, uint32_t symbol, uint32_t metric, double value);
bool pg_builder_add_inclusive(struct pg_builder *b, uint32_t symbol, uint32_t metric, double value);
bool pg_builder_add_edge(struct pg_builder *b, uint32_t caller, uint32_t callee, uint32_t metric, double cost);

/* The profile's own copy of a file's name, which is not empty. NULL on failure. */
const char *pg_builder_file(struct pg_builder *b, struct pg_str file);

/* Costs by place within a function, which come on top of either kind of figures. Both find or add. The file of a
 * site comes from pg_builder_file, and its address is copied; a line lies in the symbol's file, and 0 is unknown. */
uint32_t pg_builder_site(struct pg_builder *b, struct pg_site site);
uint32_t pg_builder_line(struct pg_builder *b, uint32_t symbol, uint64_t line);
bool pg_builder_add_site(struct pg_builder *b, uint32_t site, uint32_t metric, struct pg_site_cost cost);

/* The same for a whole stack: enter its sites from the leaf up, with PG_NONE for a frame that has none, and then add
 * its value in each metric. Frames past PG_MAX_SITE_DEPTH are passed over. */
bool pg_builder_enter_sites(struct pg_builder *b, const uint32_t *sites, size_t count);
/* Quicker, for a reader that has the symbol of each site at hand. */
bool pg_builder_enter_frames(struct pg_builder *b, const uint32_t *symbols, const uint32_t *sites, size_t count);
bool pg_builder_add_to_sites(struct pg_builder *b, uint32_t metric, double value);

/* For a metric that goes with another, as samples do with their time: its sites get the lender's shares. */
void pg_builder_borrow_sites(struct pg_builder *b, uint32_t metric, uint32_t lender);

/* Something that the user should know about this profile. Reports put the file's name before it. */
PG_PRINTF(2, 3) bool pg_builder_warn(struct pg_builder *b, const char *format, ...);

/* Checks the whole and returns the profile, or NULL. The builder is spent. `format` is borrowed. */
const struct pg_profile *pg_builder_finish(struct pg_builder *b, const char *source, const char *format);

/* Private to src/model. A column grows as needed, with `blank` for the values that it lacked. */
bool pg_column_extend(struct pg_builder *b, struct pg_column *column, size_t count, double blank);
bool pg_column_add(struct pg_builder *b, struct pg_column *column, uint32_t index, double value, double blank);
double pg_column_sum(const struct pg_column *column);
bool pg_builder_check_depth(struct pg_builder *b);
bool pg_builder_finish_stacks(struct pg_builder *b, struct pg_profile *profile, struct pg_values *values);
bool pg_builder_finish_sites(struct pg_builder *b, struct pg_profile *profile, struct pg_values *values);

#endif
