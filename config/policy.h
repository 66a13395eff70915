/* The policy: what profgate.ini and --set say, checked and with defaults filled in. docs/policy.md is its manual.
 * Percentages are held as fractions: 5% is 0.05. */
#ifndef PG_CONFIG_POLICY_H
#define PG_CONFIG_POLICY_H

#include "base/arena.h"

#define PG_POLICY_FILE "profgate.ini"

/* Where a setting came from: a file and line, or "--set" or "defaults" and line 0. */
struct pg_origin {
    const char *file;
    size_t line;
};

struct pg_texts {
    const char **items;
    size_t count, capacity;
};

/* A number that can be "off". */
struct pg_limit {
    bool on;
    double value;
    bool by_default; /* nobody set it, so runs that were recorded together get a tighter one */
};

/* An absolute budget: 200ms is {true, 0.2, "seconds"}, 3MiB is in "bytes", a bare number has the unit NULL. */
struct pg_budget {
    bool on;
    double value;
    const char *unit;
};

/* [frames], [rule NAME] or [drift NAME]. */
struct pg_rule {
    const char *title; /* as a finding names it: "frames", "rule parser", "drift release" */
    struct pg_origin origin;
    struct pg_texts patterns; /* match; empty for [frames], and for a drift rule on everything */
    const char *metric;       /* NULL: every metric that is gated */
    struct pg_limit max_increase;
    struct pg_limit min_share;
    struct pg_budget max_value; /* [rule] only */
    const char *pin;            /* [drift] only: the pinned baseline to compare with */
};

struct pg_accept {
    const char *title; /* "accept new-checksum" */
    struct pg_origin origin;
    struct pg_texts patterns;     /* empty if `total` is set */
    bool total;                   /* total = yes: accepts growth of the total as such */
    const char *metric;           /* NULL: every metric */
    struct pg_limit up_to;        /* increase over base; off: any */
    struct pg_budget up_to_value; /* up_to = 40ms: an absolute increase, which new code needs */
    const char *reason;
    const char *until; /* "2027-01-31", the last day on which it holds, or NULL */
    bool expired;
};

/* [benchmark NAME]. The commands are for the shell. It has either `run` or `record`. */
struct pg_benchmark_section {
    const char *name;
    struct pg_origin origin;
    const char *build;    /* may be NULL */
    const char *run;      /* with no profiler in it */
    const char *profiler; /* for `run`, in lower case; NULL if not given, which means "auto" */
    const char *record;   /* writes a profile to {out} */
    bool in_turns;        /* schedule = turns; the default is together */
};

struct pg_rename {
    const char *from, *to;
};

enum pg_scale_by { PG_SCALE_BY_NONE, PG_SCALE_BY_TOTAL, PG_SCALE_BY_FUNCTION };

struct pg_policy {
    const char *path; /* NULL if none was read */
    const char *file; /* the same, as reports name it */

    struct {
        struct pg_texts metrics; /* empty: the profiles' default */
        struct pg_limit alpha;
        bool pass_inconclusive;
    } gate;

    struct {
        struct pg_origin origin;
        struct pg_limit max_increase, max_unconfirmed, max_rss_increase;
        struct pg_budget max_value;
    } total;

    struct pg_rule frames;
    PG_VEC(struct pg_rule) rules, drifts; /* in the order of the file */
    PG_VEC(struct pg_accept) accepts;     /* expired ones too */
    PG_VEC(struct pg_benchmark_section) benchmarks;

    /* Run-to-run spread (standard deviation over mean) to assume where the runs cannot show it. */
    struct {
        double total_spread;   /* default 15% */
        double frame_spread;   /* default 10%, of a frame, beyond counting noise and machine speed */
        double process_spread; /* default 5%, of a benchmark, beyond what its repeats in one process show */
    } noise;

    struct {
        bool raw_names;                          /* names = raw; the default is names = stable */
        struct pg_texts hide, drop, focus, root; /* name patterns; each key may repeat */
        struct pg_texts project, library;        /* likewise, or for modules and files */
        PG_VEC(struct pg_rename) renames;
        enum pg_scale_by scale; /* scale = none | total | function:NAME */
        const char *yardstick;
    } normalize;

    struct {
        const char *function, *path, *module, *run, *values; /* column names, or NULL */
    } csv;

    struct {
        const char *store, *suite, *target_branch; /* NULL unless set; `store` leads from the working folder */
        bool pass_missing;                         /* on_missing = pass | fail (default) */
        size_t window;                             /* recent records that measure the spread between days; default 20 */
    } baseline;

    struct pg_texts warnings; /* each starts with its file and line */
};

struct pg_policy_source {
    const char *path;            /* NULL: the nearest profgate.ini from the working folder upwards, else defaults */
    const char *const *settings; /* SECTION.KEY=VALUE, applied after the file */
    size_t setting_count;
    const char *today; /* "2026-01-31", for accepts that expire */
};

/* The policy lives in `arena`. */
bool pg_policy_load(struct pg_arena *arena, const struct pg_policy_source *source, struct pg_policy *policy,
                    struct pg_error *err);

#define PG_PAIRED_MAX_UNCONFIRMED 0.10

/* A copy with the defaults for runs that were recorded together. NULL when memory runs out. */
const struct pg_policy *pg_policy_for_pairs(struct pg_arena *arena, const struct pg_policy *policy);

/* Likewise for a history of paired records, whose levels rest on many commits and which blocks nobody. */
const struct pg_policy *pg_policy_for_paired_history(struct pg_arena *arena, const struct pg_policy *policy);

/* The commented file that `profgate init` writes. It changes no default. */
const char *pg_policy_template(void);

#endif
