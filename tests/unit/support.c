#include "support.h"

#include <math.h>

struct pg_arena test_arena;

int release_test_arena(void **state)
{
    (void)state;
    pg_arena_release(&test_arena);
    return 0;
}

void check_close(double got, double wanted, double tolerance, const char *file, int line)
{
    if (fabs(got - wanted) <= tolerance * fabs(wanted))
        return;
    print_error("got %.17g, wanted %.17g\n", got, wanted);
    _fail(file, line);
}

void check_contains(const char *text, const char *part, const char *file, int line)
{
    if (text && strstr(text, part))
        return;
    print_error("\"%s\" is not in \"%s\"\n", part, text ? text : "(null)");
    _fail(file, line);
}

static bool try_reading(const char *text, struct pg_side *side, struct pg_error *err)
{
    return pg_read_memory(&test_arena, pg_str_of(text), "test", &(struct pg_read_options){0}, side, err);
}

const struct pg_profile *read_text(const char *text)
{
    struct pg_side side;
    struct pg_error err;
    if (try_reading(text, &side, &err))
        return side.runs[0];
    fail_msg("line %zu: %s", err.line, err.cause);
    return NULL;
}

struct pg_error read_error(const char *text)
{
    struct pg_side side;
    struct pg_error err = {0};
    assert_false(try_reading(text, &side, &err));
    return err;
}

double self_at(const struct pg_profile *profile, const char *metric, const char *path)
{
    size_t index = pg_profile_find_metric(profile, metric), node = PG_ROOT;
    assert_true(index != PG_NOT_FOUND);
    for (struct pg_str rest = pg_str_of(path); rest.len > 0;) {
        struct pg_str name = pg_str_take_until(&rest, ';');
        size_t child = node + 1;
        while (child < profile->node_count && !(profile->nodes[child].parent == node &&
                                                pg_str_is(name, profile->symbols[profile->nodes[child].symbol].name)))
            child++;
        if (child == profile->node_count)
            return NAN;
        node = child;
    }
    return node_self(profile, index, node);
}

double node_self(const struct pg_profile *profile, size_t metric, size_t node)
{
    if (!profile->values[metric].stack_self)
        return NAN;
    for (size_t s = 0; s < profile->stack_count; s++)
        if (profile->stacks[s] == node)
            return profile->values[metric].stack_self[s];
    return 0;
}
