/* The kinds of change in a function, as searches for pg_blame, and the limit that each cause answers to. */
#include "gate/judge/case.h"

#include <math.h>

enum { MOST_FINDINGS = 100, MOST_OTHERS = 10, MOST_UNCONFIRMED = 5 };

/* An increase that is not significant still makes a gate inconclusive from this share of the total, if it is this
 * many standard errors beyond counting noise and the runs themselves lean its way. */
static const double DOUBTFUL_SHARE = 0.05, DOUBTFUL_Z = 3, DOUBTFUL_T = 1.5;

/* Growth that lies this much in one function's own code must be this far beyond counting noise, if the head has too
 * few runs to show stalls: about 100 samples more in a function that had none. */
static const double IN_ONE_FUNCTION = 0.75, BEYOND_STALLS_Z = 7;

bool pg_is_over_limit(const struct pg_case *c, uint32_t quantity, const struct pg_test *test)
{
    struct pg_bound bound = c->limits->bounds[pg_terms_of(c, quantity).bound];
    return pg_exceeds(c->tests, quantity, test, bound.ratio, bound.share);
}

bool pg_is_doubtful(const struct pg_case *c, const struct pg_test *test)
{
    return pg_growth(test) >= DOUBTFUL_SHARE * c->evidence.measure.base_total &&
           pg_counting_z(c->tests->setup, test) >= DOUBTFUL_Z &&
           (pg_frame_model_assumes(&c->tests->model) || test->t >= DOUBTFUL_T);
}

static bool stalls_would_show(const struct pg_case *c)
{
    return c->tests->setup->design.head > 2 || c->tests->setup->exact || c->tests->alpha == 0;
}

double pg_largest_stall(const struct pg_case *c, double size)
{
    return stalls_would_show(c) ? 0 : pg_counting_reach(c->tests->setup, size, BEYOND_STALLS_Z);
}

/* A stall, or a JIT that compiles a function another way, drops a lump of samples on one function, and one or two
 * runs cannot show that. Only large growth that is spread over a subtree is no stall. */
static bool may_be_a_stall(const struct pg_case *c, const struct pg_cause *cause)
{
    double growth = pg_growth(&cause->test);
    return !stalls_would_show(c) && pg_counting_z(c->tests->setup, &cause->test) < BEYOND_STALLS_Z &&
           (growth < DOUBTFUL_SHARE * c->evidence.measure.base_total ||
            cause->in_one_function > IN_ONE_FUNCTION * growth);
}

static bool is_kind(const struct pg_case *c, enum pg_change_kind kind, uint32_t quantity, const struct pg_test *test)
{
    double growth = pg_growth(test), left = growth / pg_growth(&c->tests->of[quantity]);
    if ((growth < 0) != (kind == PG_CHANGE_FASTER) ||
        (c->evidence.speed.corrected && pg_quantity_at(c, quantity)->broad && pg_terms_of(c, quantity).bound == 0))
        return false;
    switch (kind) {
    case PG_CHANGE_OVER_LIMIT:
        return pg_is_over_limit(c, quantity, test) && pg_is_significant(c->tests, quantity, test);
    case PG_CHANGE_DOUBTFUL:
        return pg_is_over_limit(c, quantity, test) && pg_is_doubtful(c, test);
    case PG_CHANGE_UNCONFIRMED: /* not if it only seems to grow now that a speed-up in it was set aside */
        return pg_is_over_limit(c, quantity, test) && left > 0 && left <= 2;
    default:
        return fabs(growth) >= PG_MENTIONED_SHARE * c->evidence.measure.base_total &&
               pg_is_significant(c->tests, quantity, test);
    }
}

static bool qualifies(const struct pg_search *search, uint32_t quantity, const struct pg_test *test)
{
    return is_kind(search->context, (enum pg_change_kind)search->kind, quantity, test);
}

/* A part of a function is shown against all of it. */
static struct pg_delta amount_of(const struct pg_case *c, const struct pg_cause *cause)
{
    if (!cause->partial)
        return pg_delta_of(c->tests, cause->quantity, &cause->test, cause->row);
    struct pg_test test = pg_frame_test(&c->tests->model, cause->row);
    struct pg_delta part = pg_delta_of(c->tests, cause->quantity, &test, cause->row);
    const struct pg_test *whole = &c->tests->of[cause->blamed];
    double base = pg_quantity_at(c, cause->blamed)->testable ? pg_base_of(c->tests, cause->blamed, whole) : part.base;
    part.head += base - part.base;
    part.base = base;
    part.ratio = base > 0 ? part.delta / base : NAN;
    return part;
}

/* How much an [accept] must allow of a function, of which the change may be only a part. */
static double growth_of_whole(const struct pg_case *c, uint32_t quantity)
{
    uint32_t whole = pg_quantity_at(c, quantity)->whole;
    const struct pg_test *test = &c->tests->of[whole];
    if (pg_quantity_at(c, quantity)->kind == PG_PATH || !pg_quantity_at(c, whole)->testable)
        return NAN;
    return pg_growth(test) + pg_test_margin(test);
}

struct pg_change pg_change_for(const struct pg_case *c, enum pg_change_kind kind, const struct pg_cause *cause)
{
    const struct pg_quantity *blamed = pg_quantity_at(c, cause->blamed);
    bool in_library = blamed->function != pg_quantity_at(c, cause->quantity)->function;
    bool is_new = !c->evidence.figures->sides[0].present[blamed->function];
    return (struct pg_change){.kind = kind,
                              .function = blamed->function,
                              .node = cause->node,
                              .deepest = cause->deepest,
                              .self_only = blamed->kind == PG_OWN && !is_new,
                              .one_path = blamed->kind == PG_PATH,
                              .is_new = is_new,
                              .broad = blamed->broad && !cause->partial,
                              .no_caller = cause->no_caller || (in_library && blamed->broad),
                              .in_library = in_library,
                              .amount = amount_of(c, cause),
                              .most_growth = growth_of_whole(c, cause->blamed),
                              .limit = pg_terms_of(c, cause->blamed).bound,
                              .via = PG_NONE};
}

bool pg_add_change(struct pg_case *c, enum pg_change_kind kind, uint32_t quantity, struct pg_test test)
{
    const struct pg_evidence *e = &c->evidence;
    struct pg_cause cause = {.quantity = quantity, .test = test, .blamed = quantity, .row = c->row};
    memcpy(c->row, pg_row_of(&e->measure, quantity), e->measure.width * sizeof *c->row);
    return pg_locate(e->figures, e->head, c->tests, &cause, 1) &&
           PG_PUSH(c->arena, &c->changes, pg_change_for(c, kind, &cause));
}

/* The quantity under a named limit that qualified most surely because of the cause's stacks; or NULL. */
static const struct pg_echo *named_echo(const struct pg_case *c, const struct pg_cause *cause, enum pg_change_kind kind)
{
    const struct pg_echo *best = NULL;
    for (size_t i = 0; i < cause->echoes.count; i++) {
        const struct pg_echo *echo = &cause->echoes.items[i];
        if (pg_terms_of(c, echo->quantity).bound > 0 && 2 * echo->growth >= pg_growth(&echo->test) &&
            is_kind(c, kind, echo->quantity, &echo->test) && (!best || echo->test.t > best->test.t))
            best = echo;
    }
    return best;
}

/* Says which limit the cause broke. A named limit outranks the general one, in sparing as well as in failing. */
static void assign_limit(const struct pg_case *c, const struct pg_cause *cause, struct pg_change *change)
{
    struct pg_test own = cause->test;
    own.head = own.base + change->amount.delta;
    bool over = pg_is_over_limit(c, cause->partial ? cause->blamed : cause->quantity, &own);
    if (over && change->limit > 0)
        return;
    const struct pg_echo *named = named_echo(c, cause, (enum pg_change_kind)cause->search->kind);
    if (!named && over)
        return;
    if (!named && change->limit > 0 && pg_terms_of(c, cause->witness).bound == 0) {
        change->kind = PG_CHANGE_SLOWER;
        return;
    }
    struct pg_echo via = named ? *named : (struct pg_echo){cause->witness, cause->witness_test, 0};
    double base = pg_base_of(c->tests, via.quantity, &c->tests->of[via.quantity]);
    change->limit = pg_terms_of(c, via.quantity).bound;
    change->via = pg_quantity_at(c, via.quantity)->function;
    change->via_ratio = base > 0 ? pg_growth(&via.test) / base : NAN;
}

static bool may_be_left_behind(const struct pg_case *c, const struct pg_cause *cause)
{
    double ratio = pg_growth(&cause->test) / pg_base_of(c->tests, cause->quantity, &cause->test);
    return pg_may_be_left_behind(&c->evidence.speed, ratio);
}

/* The root cause is blamed on the evidence of the witness, which may be the stronger. */
static struct pg_change judge_cause(const struct pg_case *c, const struct pg_cause *cause)
{
    enum pg_change_kind kind =
        cause->search->trace == PG_AS_IT_IS ? PG_CHANGE_ACCEPTED : (enum pg_change_kind)cause->search->kind;
    struct pg_change change = pg_change_for(c, kind, cause);
    struct pg_delta seen = pg_delta_of(c->tests, cause->witness, &cause->witness_test, cause->row);
    change.amount.p_adjusted = fmin(change.amount.p_adjusted, seen.p_adjusted);
    change.amount.significant |= seen.significant;
    if (kind == PG_CHANGE_OVER_LIMIT && may_be_a_stall(c, cause)) {
        change.kind = pg_is_doubtful(c, &cause->test) ? PG_CHANGE_DOUBTFUL : PG_CHANGE_UNCONFIRMED;
        change.amount.significant = false;
    }
    if (kind != PG_CHANGE_SLOWER && kind != PG_CHANGE_FASTER) {
        if (kind != PG_CHANGE_ACCEPTED)
            assign_limit(c, cause, &change);
        if (pg_terms_of(c, cause->blamed).allowance > 0)
            pg_apply_allowance(c, cause, &change);
    }
    if (change.kind == PG_CHANGE_OVER_LIMIT && may_be_left_behind(c, cause)) {
        change.kind = PG_CHANGE_DOUBTFUL;
        change.left_behind = true;
    }
    if (change.kind == PG_CHANGE_DOUBTFUL || change.kind == PG_CHANGE_UNCONFIRMED)
        change.runs_needed = pg_test_runs_needed(&cause->witness_test, c->tests->setup->design,
                                                 c->tests->alpha * pg_share_of(c->tests, cause->witness));
    return change;
}

static bool fails(const struct pg_search *search, const struct pg_cause *cause)
{
    return judge_cause(search->context, cause).kind == PG_CHANGE_OVER_LIMIT;
}

/* A function that is gone is listed as removed. */
static bool is_worth_listing(const struct pg_case *c, const struct pg_change *change)
{
    return change->kind == PG_CHANGE_FASTER ? c->evidence.figures->sides[c->evidence.head].present[change->function]
                                            : change->kind != PG_CHANGE_SLOWER || change->amount.significant;
}

/* Accepted functions go first, so that nothing above or below them echoes their growth. A cause that a rule spares
 * must not use up the search for those that fail, so only those count. */
bool pg_judge_functions(struct pg_case *c)
{
    const struct pg_search kinds[] = {
        {qualifies, c, MOST_FINDINGS, PG_CHANGE_OVER_LIMIT, PG_TO_ROOT_CAUSE, fails},
        {qualifies, c, MOST_OTHERS, PG_CHANGE_DOUBTFUL, .trace = PG_TO_ROOT_CAUSE},
        {qualifies, c, MOST_OTHERS, PG_CHANGE_SLOWER, .trace = PG_TO_ROOT_CAUSE},
        {qualifies, c, MOST_OTHERS, PG_CHANGE_FASTER, .trace = PG_TO_ROOT_CAUSE},
        {qualifies, c, MOST_UNCONFIRMED, PG_CHANGE_UNCONFIRMED, .trace = PG_TO_ROOT_CAUSE_IF_IT_QUALIFIES},
    };
    struct pg_search *searches = PG_NEW(c->scratch, struct pg_search, c->limits->allowance_count + PG_COUNT(kinds));
    size_t accepts = searches ? pg_allowance_searches(c, searches) : 0, failing = 0;
    if (c->scratch->failed)
        return false;
    memcpy(searches + accepts, kinds, sizeof kinds);
    struct pg_causes causes;
    if (!pg_blame(c->scratch, c->evidence.figures, c->evidence.head, c->tests, searches, accepts + PG_COUNT(kinds),
                  &causes))
        return false;
    for (size_t i = 0; i < causes.count; i++) {
        struct pg_change change = judge_cause(c, &causes.items[i]);
        if (change.allowed)
            pg_forgive(c, &causes.items[i], &change);
        if (is_worth_listing(c, &change) && (change.kind != PG_CHANGE_OVER_LIMIT || ++failing <= MOST_FINDINGS) &&
            !PG_PUSH(c->arena, &c->changes, change))
            return false;
    }
    c->cut_short = causes.cut_short && causes.cut_short <= &searches[accepts + 1] && !causes.enough;
    c->more_to_find = causes.enough || failing > MOST_FINDINGS;
    return true;
}
