/* The expressions are RE2's, whose syntax PCRE2 shares. But PCRE2 backtracks and they come from the file, so each
 * match has a limit, and all together count towards the work that the file may take. */
#include "read/pprof/filter.h"

#define REMEDY "record it with a simpler drop_frames and keep_frames, or with none"

/* Real expressions are lists of some dozens of names, and take a step or two for each. */
enum { MOST_STEPS = 100000, MOST_KIBIBYTES = 16384 };

static bool compile(struct pg_reading *r, struct pg_str text, pcre2_code **code)
{
    int status;
    PCRE2_SIZE offset;
    *code = pcre2_compile((PCRE2_SPTR)text.ptr, text.len, PCRE2_ANCHORED | PCRE2_ENDANCHORED | PCRE2_AUTO_CALLOUT,
                          &status, &offset, NULL);
    if (*code)
        return true;
    if (status == PCRE2_ERROR_HEAP_FAILED)
        return pg_fail_memory(r->err);
    PCRE2_UCHAR reason[128];
    pcre2_get_error_message(status, reason, sizeof reason);
    return pg_reading_fail(r, REMEDY, "cannot use the profile's expression \"%.*s\": %s", PG_QUOTE(text),
                           (const char *)reason);
}

static int count_step(pcre2_callout_block *step, void *context)
{
    struct pg_pprof_filter *filter = context;
    size_t passed = step->current_position > filter->position ? step->current_position - filter->position : 0;
    filter->position = step->current_position;
    pg_quota_spend(filter->r->scratch, PG_WORK_STEP + passed * PG_WORK_BYTE);
    return pg_quota_holds(filter->r->scratch, filter->r->err) ? 0 : PCRE2_ERROR_CALLOUT;
}

bool pg_pprof_filter_init(struct pg_pprof_filter *filter, struct pg_reading *r, struct pg_str drop, struct pg_str keep)
{
    *filter = (struct pg_pprof_filter){.r = r};
    if (drop.len == 0)
        return true;
    if (!compile(r, drop, &filter->drop) || (keep.len > 0 && !compile(r, keep, &filter->keep)))
        return false;
    filter->limits = pcre2_match_context_create(NULL);
    filter->match = pcre2_match_data_create(1, NULL);
    if (!filter->limits || !filter->match)
        return pg_fail_memory(r->err);
    pcre2_set_match_limit(filter->limits, MOST_STEPS);
    pcre2_set_heap_limit(filter->limits, MOST_KIBIBYTES);
    pcre2_set_callout(filter->limits, count_step, filter);
    return true;
}

void pg_pprof_filter_release(struct pg_pprof_filter *filter)
{
    pcre2_code_free(filter->drop);
    pcre2_code_free(filter->keep);
    pcre2_match_context_free(filter->limits);
    pcre2_match_data_free(filter->match);
}

/* As pprof does, matches a name without its parameters. */
static struct pg_str without_parameters(struct pg_str name)
{
    pg_str_cut_prefix(&name, ".");
    for (struct pg_str rest = name; rest.len > 0;) {
        if (pg_str_cut_prefix(&rest, "(anonymous namespace)") || pg_str_cut_prefix(&rest, "operator()"))
            continue;
        if (rest.ptr[0] == '(')
            return pg_str_slice(name, 0, name.len - rest.len);
        rest = pg_str_from(rest, 1);
    }
    return name;
}

static bool match(struct pg_pprof_filter *filter, const pcre2_code *code, struct pg_str name, bool *matched)
{
    int status = code ? pcre2_match(code, (PCRE2_SPTR)name.ptr, name.len, 0, 0, filter->match, filter->limits)
                      : PCRE2_ERROR_NOMATCH;
    *matched = status >= 0;
    if (status == PCRE2_ERROR_NOMEMORY)
        return pg_fail_memory(filter->r->err);
    return *matched || status == PCRE2_ERROR_NOMATCH ||
           pg_reading_fail(filter->r, REMEDY, "the profile's expression takes too long to match against \"%.*s\"",
                           PG_QUOTE(name));
}

bool pg_pprof_filter_test(struct pg_pprof_filter *filter, struct pg_str name, bool *dropped)
{
    *dropped = false;
    if (!filter->drop)
        return true;
    bool kept = false;
    name = without_parameters(name);
    if (!match(filter, filter->drop, name, dropped) || (*dropped && !match(filter, filter->keep, name, &kept)))
        return false;
    *dropped &= !kept;
    return true;
}
