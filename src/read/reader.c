#include "read/reader.h"

struct pg_builder *pg_reading_add_run(struct pg_reading *r)
{
    struct pg_builder *run = PG_NEW(r->scratch, struct pg_builder, 1);
    if (!run || !PG_PUSH(r->scratch, &r->runs, run)) {
        (void)pg_fail_memory(r->err);
        return NULL;
    }
    return pg_builder_init(run, r->arena, r->err) ? run : NULL;
}

bool pg_reading_all(struct pg_reading *r, struct pg_str *all)
{
    if (!pg_input_all(r->in, all, r->err))
        return false;
    pg_reading_spend_on(r, *all);
    return pg_quota_holds(r->scratch, r->err);
}

bool pg_reading_warn_if_unended(struct pg_reading *r)
{
    enum { MOST_TYPED_LINES = 20 };
    return !r->in->unterminated || r->in->line <= MOST_TYPED_LINES ||
           pg_builder_warn(r->out, "the last line has no line end, so the file may be cut off; copy it whole");
}

bool pg_reading_malformed(struct pg_reading *r, const char *remedy, const char *cause, ...)
{
    if (r->options->lenient) {
        if (r->skipped++ == 0)
            r->first_skipped = r->in->line;
        return true;
    }
    va_list args;
    va_start(args, cause);
    pg_error_vset(r->err, r->in->name, r->in->line, remedy, cause, args);
    va_end(args);
    return false;
}
