/* One run of one program, as its profiler reported it. Immutable once built; see builder.h.
 *
 * A profiler records either whole stacks, or figures for each function with at most caller-callee edges. Both
 * end up with a call tree, so later stages have one shape to walk; in the second case its paths are estimates. */
#ifndef PG_MODEL_PROFILE_H
#define PG_MODEL_PROFILE_H

#include "model/tree.h"

enum pg_noise {
    PG_NOISE_SAMPLED,  /* counting noise plus run-to-run spread */
    PG_NOISE_MEASURED, /* spread only: traces, instrumented timers */
    PG_NOISE_EXACT,    /* repeats exactly: simulated instructions, calls, GHC allocation */
};

struct pg_metric {
    const char *name;
    const char *unit; /* "seconds", "bytes", "samples", "count", or the file's own word */
    enum pg_noise noise;
    bool clocked; /* grows when the machine is slower: time and cycles, not bytes or instructions */
    /* Sampled: what one sample is worth on average, or 0 if the file does not say.
     * Otherwise: the step that the file rounds values to, or 0. */
    double quantum;
};

#define PG_METRIC_SAMPLES(quantum) ((struct pg_metric){"samples", "samples", PG_NOISE_SAMPLED, true, quantum})
#define PG_METRIC_TIME(noise, quantum) ((struct pg_metric){"time", "seconds", noise, true, quantum})
#define PG_METRIC_ALLOC(noise, quantum) ((struct pg_metric){"alloc_bytes", "bytes", noise, false, quantum})
#define PG_METRIC_IN_USE ((struct pg_metric){"inuse_space", "bytes", PG_NOISE_SAMPLED, false, 0})
#define PG_METRIC_CALLS ((struct pg_metric){"calls", "count", PG_NOISE_EXACT, false, 0})

/* A function as the file spells it. `name` and `module` together are unique within a profile. */
struct pg_symbol {
    const char *name;
    const char *module; /* binary, source file or language module; "" if unknown */
    const char *alias;  /* NULL, or a name that holds across builds and that only the reader can work out */
    const char *file;   /* where to look in the source: NULL and 0 if unknown */
    uint32_t line;
};

/* An instruction, for profilers that leave it to the binary to tell its line. */
struct pg_address {
    const char *binary; /* a path on this machine, never to be shown; "" if only PG_SAVED_LINES can tell */
    int64_t modified;   /* its time when the profile was read, in nanoseconds */
    uint64_t address;   /* in the file or in memory; the two agree within a page */
    uint32_t offset;    /* from the start of the function that holds it */
    uint32_t depth;     /* how many inlined calls lie between that function and the site's */
};

/* A file beside the runs that keeps what their addresses were found to mean. */
#define PG_SAVED_LINES ".lines"

/* A place within a function: a line, an address, or with neither, somewhere unknown. */
struct pg_site {
    uint32_t symbol;
    uint32_t line;
    const char *file; /* for inlined code, not always the symbol's */
    const struct pg_address *address;
};

/* What was spent at a site, and in the calls made from it. Under recursion only the innermost frame counts. */
struct pg_site_cost {
    double self, calls;
};

struct pg_edge {
    uint32_t caller, callee;
};

/* The figures of one metric. All are finite and not negative; NAN and NULL mean that the file does not say. */
struct pg_values {
    double total;             /* the sum of `stack_self` */
    const double *stack_self; /* per stack */
    /* Per site, as fractions of `total`, so that they hold however the run is scaled. */
    const struct pg_site_cost *site_shares;

    /* Only where the profile has no stacks. */
    const double *function_self;      /* per symbol; `stack_self` shares these out over the symbol's nodes */
    const double *function_inclusive; /* per symbol, NAN where unknown */
    const double *edge_cost;          /* per edge: what the callee cost, with its own callees, for this caller */
};

/* V8's name for the time in which a program waits. */
#define PG_IDLE_FRAME "(idle)"

/* The one frame of a run that measured nothing but its total. */
#define PG_PROGRAM_FRAME "(program)"

/* Where a run stands in the recording that made it; see runs/rounds.h. */
struct pg_place_in_rounds {
    const struct pg_rounds *rounds; /* NULL if that is unknown */
    size_t index, side;
};

struct pg_profile {
    const char *source; /* the file, for messages */
    const char *format;
    const struct pg_results_kind *results; /* NULL unless this holds independent benchmarks; see results.h */
    bool has_stacks;
    bool incomplete; /* the run was killed: fit to show, not to compare */
    bool work_known; /* its values are for a known amount of work, whatever harness ran it */
    struct pg_place_in_rounds recorded;

    const struct pg_symbol *symbols;
    const struct pg_node *nodes;
    const uint32_t *stacks; /* the nodes that may have a cost of their own, in rising order; most have none */
    const struct pg_edge *edges;
    const struct pg_site *sites; /* only if they were asked for; see pg_read_options */
    size_t symbol_count, node_count, stack_count, edge_count, site_count;

    const struct pg_metric *metrics;
    const struct pg_values *values; /* per metric */
    size_t metric_count;            /* at least 1 */
    size_t default_metric;

    const char *const *warnings;
    size_t warning_count;
};

/* One version of the program: one or more runs, kept apart. */
struct pg_side {
    const char *label;
    const struct pg_profile *const *runs;
    size_t run_count;
};

/* The symbol in which a stack ends; PG_NONE for what no frame accounts for. */
static inline uint32_t pg_stack_leaf(const struct pg_profile *profile, size_t stack)
{
    return profile->nodes[profile->stacks[stack]].symbol;
}

/* The metric's index, or PG_NOT_FOUND. alloc_bytes also answers to Go's name for it, alloc_space. */
size_t pg_profile_find_metric(const struct pg_profile *profile, const char *name);

/* Whether it is memory that is held at one moment, which does not add up when the work is repeated. */
bool pg_is_level(const struct pg_metric *metric);

/* "time, samples", for messages. NULL when memory runs out. */
const char *pg_profile_metric_names(struct pg_arena *arena, const struct pg_profile *profile);

/* "sampled", "measured" or "exact". */
const char *pg_noise_name(enum pg_noise noise);

#endif
