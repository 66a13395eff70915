/* Every section and key that a policy can hold. This one table drives parsing, --set and suggestions.
 * Private to config/. */
#ifndef PG_CONFIG_SCHEMA_H
#define PG_CONFIG_SCHEMA_H

#include "config/values.h"

#define PG_MAX_SECTION_KEYS 10

/* What a key's value is, and the type of the field that takes it. */
enum pg_key_type {
    PG_KEY_LIMIT,    /* struct pg_limit: a percentage or off */
    PG_KEY_ALPHA,    /* struct pg_limit */
    PG_KEY_BUDGET,   /* struct pg_budget */
    PG_KEY_UP_TO,    /* struct pg_accept: a limit or a budget */
    PG_KEY_SPREAD,   /* double */
    PG_KEY_WINDOW,   /* size_t */
    PG_KEY_PASS,     /* bool: fail or pass */
    PG_KEY_RAW,      /* bool: stable or raw */
    PG_KEY_TURNS,    /* bool: together or turns */
    PG_KEY_YES,      /* bool */
    PG_KEY_DATE,     /* const char * */
    PG_KEY_PROSE,    /* const char * */
    PG_KEY_NAME,     /* const char * */
    PG_KEY_PATH,     /* const char *: from the policy file's folder */
    PG_KEY_COMMAND,  /* const char * */
    PG_KEY_PROFILER, /* const char * */
    PG_KEY_METRIC,   /* const char * */
    PG_KEY_METRICS,  /* struct pg_texts */
    PG_KEY_PATTERNS, /* struct pg_texts; may repeat */
    PG_KEY_RENAME,   /* struct pg_policy; may repeat */
    PG_KEY_SCALE,    /* struct pg_policy */
};

struct pg_key {
    const char *name;
    enum pg_key_type type;
    size_t offset; /* in the section's struct */
};

/* Where a section's keys go: into the policy itself, or into a new item of one of its lists. */
enum pg_section_home { PG_HOME_POLICY, PG_HOME_RULES, PG_HOME_DRIFTS, PG_HOME_ACCEPTS, PG_HOME_BENCHMARKS };

struct pg_section_type {
    const char *name;
    enum pg_section_home home;
    size_t origin;                           /* the offset of its struct pg_origin, or 0 if it has none */
    struct pg_key keys[PG_MAX_SECTION_KEYS]; /* up to the first without a name */
};

/* Each is NULL if there is none. Letter case does not matter. */
const struct pg_section_type *pg_schema_section(struct pg_str name);
const struct pg_key *pg_schema_key(const struct pg_section_type *section, struct pg_str name);

/* Each sets an error that suggests what was meant. `section` is NULL for a key that stands before any. */
void pg_schema_explain_section(struct pg_str name, struct pg_error *err);
void pg_schema_explain_key(const struct pg_section_type *section, struct pg_str name, struct pg_error *err);

bool pg_key_repeats(const struct pg_key *key);
enum pg_comments pg_key_comments(const struct pg_key *key);

/* Checks the value and puts it into `target`, the section's struct. `file` is the policy file, or NULL for --set. */
bool pg_key_store(struct pg_arena *arena, const struct pg_key *key, struct pg_value value, const char *file,
                  void *target, struct pg_error *err);

#endif
