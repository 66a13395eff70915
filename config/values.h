/* The values of a policy, as people write them. Private to config/.
 * An error has no place yet, and its cause reads on from the key's name. */
#ifndef PG_CONFIG_VALUES_H
#define PG_CONFIG_VALUES_H

#include "base/str.h"
#include "config/policy.h"

struct pg_value {
    struct pg_str text;
    struct pg_str comment; /* from the blank before its ; or # to the end of the line; may be empty */
    bool quoted;
};

/* Where a comment may start, outside quotes. */
enum pg_comments {
    PG_COMMENTS_NONE,     /* --set */
    PG_COMMENTS_PROSE,    /* at ; after a blank */
    PG_COMMENTS_NAMES,    /* also at # between blanks: names hold both marks, but not like that */
    PG_COMMENTS_SHELL,    /* at ; or # after a blank, where the shell sees no quotes either */
    PG_COMMENTS_ANYWHERE, /* at any ; or # */
};

/* Takes the quotes and the comment off what follows a key. */
bool pg_value_split(struct pg_str rest, enum pg_comments comments, struct pg_value *value, struct pg_error *err);

struct pg_str pg_value_unquote(struct pg_str text);
bool pg_value_is_off(struct pg_str text);

bool pg_value_percent(struct pg_str text, double *fraction, struct pg_error *err);
bool pg_value_chance(struct pg_str text, double *chance, struct pg_error *err);
bool pg_value_budget(struct pg_str text, struct pg_budget *budget, struct pg_error *err);
bool pg_value_yes_or_no(struct pg_str text, bool *yes, struct pg_error *err);
bool pg_value_either(struct pg_str text, const char *no, const char *yes, bool *out, struct pg_error *err);

/* Spelt as 2027-01-31, so that dates sort as text. */
bool pg_value_date(struct pg_arena *arena, struct pg_str text, const char **date, struct pg_error *err);

/* Each adds to the list. */
bool pg_value_metrics(struct pg_arena *arena, struct pg_str text, struct pg_texts *metrics, struct pg_error *err);
bool pg_value_patterns(struct pg_arena *arena, struct pg_value value, struct pg_texts *patterns, struct pg_error *err);

bool pg_value_rename(struct pg_arena *arena, struct pg_str text, struct pg_rename *rename, struct pg_error *err);

#endif
