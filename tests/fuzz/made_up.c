#include "tests/fuzz/made_up.h"

#include "diff/history/history.h"
#include "model/builder.h"
#include "stats/random.h"
#include "tests/fuzz/promises.h"

#include <math.h>

enum { MOST_FRAMES = 40, OLD_FUNCTIONS = 20, FUNCTIONS = 26, MOST_COMMITS = 14, DAYS = 6 };

/* Frame 0 is the root. Functions are letters, and 0 is none. */
struct frame {
    uint32_t parent;
    char function, wrapper;
    double cost;
};

struct program {
    struct pg_arena *arena;
    struct pg_str recipe;
    struct pg_random random;
    struct pg_metric metric;
    const char *format;
    bool call_graph;
    double spread;
    struct frame frames[MOST_FRAMES];
    size_t count;
};

static uint32_t choose(struct program *p, size_t choices)
{
    unsigned char byte = p->recipe.len > 0 ? (unsigned char)p->recipe.ptr[0] : 0;
    p->recipe = pg_str_from(p->recipe, p->recipe.len > 0);
    return (uint32_t)(byte % choices);
}

static char choose_function(struct program *p, size_t choices)
{
    return (char)('a' + choose(p, choices));
}

static void start(struct program *p, struct pg_arena *arena, struct pg_str recipe)
{
    *p = (struct program){.arena = arena, .recipe = recipe};
    p->metric = PG_METRIC_TIME((enum pg_noise)choose(p, 3), 1);
    p->format = choose(p, 2) ? "perf" : "folded";
    p->call_graph = choose(p, 4) == 0;
    p->spread = p->metric.noise == PG_NOISE_EXACT ? 0 : choose(p, 4) * 0.1;
    p->count = 2 + choose(p, MOST_FRAMES - 1);
    for (size_t f = 1; f < p->count; f++) {
        p->frames[f].parent = choose(p, f);
        p->frames[f].function = choose_function(p, OLD_FUNCTIONS);
        p->frames[f].cost = pow(choose(p, 64), 2);
    }
}

static bool is_within(const struct program *p, size_t frame, size_t top)
{
    while (frame > top)
        frame = p->frames[frame].parent;
    return frame == top;
}

/* Makes a change at one frame, at all frames below it, or at all of its function. */
static void change(struct program *p)
{
    enum { COST, RENAME, WRAP, INLINE, MOVE, KINDS };
    uint32_t kind = choose(p, KINDS), reach = choose(p, 3), at = choose(p, p->count);
    double factor = choose(p, 32) / 8.0;
    char old = p->frames[at].function, new = choose_function(p, FUNCTIONS);
    for (size_t f = 1; f < p->count; f++) {
        struct frame *frame = &p->frames[f];
        if (f != at && (reach == 0 || !(reach == 1 ? is_within(p, f, at) : frame->function == old)))
            continue;
        if (kind == COST)
            frame->cost = fmin(frame->cost * factor, 1e12);
        else if (kind == WRAP)
            frame->wrapper = new;
        else if (kind == MOVE)
            frame->parent = (uint32_t)((size_t) new % f);
        else
            frame->function = (char)(kind == RENAME ? new : 0);
    }
}

static double wobble(struct program *p, double spread)
{
    return 1 + spread * ((double)pg_random_below(&p->random, 201) / 100 - 1);
}

static void add_graph(struct pg_builder *b, const struct pg_tree *tree, double *costs)
{
    const struct pg_node *nodes = tree->nodes.items;
    for (size_t n = 1; n < tree->nodes.count; n++)
        REQUIRE(pg_builder_add_self(b, nodes[n].symbol, 0, costs[n]));
    for (size_t n = tree->nodes.count; n-- > 1;) {
        costs[nodes[n].parent] += costs[n];
        REQUIRE(pg_builder_add_inclusive(b, nodes[n].symbol, 0, costs[n]));
        REQUIRE(nodes[n].parent == PG_ROOT ||
                pg_builder_add_edge(b, nodes[nodes[n].parent].symbol, nodes[n].symbol, 0, costs[n]));
    }
}

static const struct pg_profile *record_run(struct program *p)
{
    struct pg_error err = {0};
    struct pg_builder b;
    struct pg_tree calls, *tree = p->call_graph ? &calls : &b.tree;
    REQUIRE(pg_builder_init(&b, p->arena, &err) && pg_builder_metric(&b, p->metric) == 0 &&
            (!p->call_graph || pg_tree_init(p->arena, &calls)));
    uint32_t nodes[MOST_FRAMES] = {PG_ROOT};
    double costs[2 * MOST_FRAMES] = {0}, speed = wobble(p, p->spread);
    for (size_t f = 1; f < p->count; f++) {
        const char names[] = {p->frames[f].wrapper, p->frames[f].function};
        nodes[f] = nodes[p->frames[f].parent];
        for (size_t i = 0; i < PG_COUNT(names); i++)
            if (names[i])
                nodes[f] = pg_tree_child(p->arena, tree, nodes[f],
                                         pg_builder_symbol(&b, (struct pg_str){&names[i], 1}, PG_STR("")));
        costs[nodes[f]] += round(p->frames[f].cost * speed * wobble(p, p->spread / 4));
    }
    if (p->call_graph)
        add_graph(&b, tree, costs);
    for (uint32_t n = 0; !p->call_graph && n < tree->nodes.count; n++)
        REQUIRE(pg_builder_add(&b, n, 0, costs[n]));
    const struct pg_profile *profile = pg_builder_finish(&b, "run", p->format);
    REQUIRE(profile);
    return profile;
}

static struct pg_side record_side(struct program *p, size_t count)
{
    const struct pg_profile **runs = PG_NEW(p->arena, const struct pg_profile *, count);
    REQUIRE(runs);
    for (size_t r = 0; r < count; r++)
        runs[r] = record_run(p);
    return (struct pg_side){"side", runs, count};
}

static const struct pg_format *choose_format(struct program *p)
{
    size_t count = 1;
    while (pg_format_at(count))
        count++;
    return pg_format_at(choose(p, count));
}

static void choose_policy(struct program *p, struct pg_policy *policy)
{
    static const char *const sections[] = {
        "[gate]\nalpha = off\n",
        "[frames]\nmin_share = 0%\nmax_increase = 0%\n",
        "[rule r]\nmatch = a\nmatch = b;**;c\nmax_increase = 3%\nmax_value = 900\n",
        "[rule spare]\nmatch = d;*\nmax_increase = off\n",
        "[accept a]\nmatch = e\nmatch = z\nup_to = 50%\n",
        "[accept b]\nmatch = f;**\nup_to = 400 s\n",
        "[accept total]\ntotal = yes\nup_to = 20%\n",
        "[normalize]\nhide = g\ndrop = h\nrename = i -> y\n",
    };
    struct pg_output out;
    struct pg_str text;
    uint32_t chosen = choose(p, 1U << PG_COUNT(sections));
    pg_output_to_memory(&out, p->arena);
    for (size_t i = 0; i < PG_COUNT(sections); i++)
        pg_puts(&out, chosen >> i & 1 ? sections[i] : "");
    REQUIRE(pg_output_text(&out, &text) && load_policy(p->arena, text, policy));
}

bool run_search(struct pg_arena *arena, struct pg_str input)
{
    struct program p;
    struct pg_policy policy;
    struct pg_side sides[2], days[DAYS];
    start(&p, arena, input);
    choose_policy(&p, &policy);
    const struct pg_format *format = choose_format(&p);
    size_t base_runs = 1 + choose(&p, 4), head_runs = 1 + choose(&p, 4);
    struct pg_request request = {
        .policy = &policy, .sides = sides, .side_count = 2, .pairing = (enum pg_pairing)choose(&p, 3)};
    if (choose(&p, 4) == 0)
        request.other_days = (struct pg_other_days){true, days, choose(&p, DAYS + 1)};
    for (size_t day = 0; day < request.other_days.count; day++)
        days[day] = record_side(&p, 1);
    sides[0] = record_side(&p, base_runs);
    bool same = p.recipe.len == 0 && p.spread == 0;
    while (p.recipe.len > 0)
        change(&p);
    sides[1] = record_side(&p, head_runs);
    struct pg_result result;
    if (!evaluate(arena, request, &result))
        return false;
    for (size_t i = 0; same && i < result.findings.count; i++)
        REQUIRE(result.findings.items[i].kind == PG_CHANGE_OVER_BUDGET);
    render(arena, format, &result, NULL);
    return true;
}

bool run_history(struct pg_arena *arena, struct pg_str input)
{
    struct program p;
    struct pg_side sides[MOST_COMMITS];
    struct pg_history_record records[MOST_COMMITS];
    start(&p, arena, input);
    const struct pg_format *format = choose_format(&p);
    struct pg_history_request request = {.sides = sides,
                                         .metric = "time",
                                         .align = {.rename_metric = "time"},
                                         .alpha = choose(&p, 4) ? 0.01 : NAN,
                                         .alpha_share = 1,
                                         .total_spread = 0.15,
                                         .frame_spread = 0.1,
                                         .total = {.ratio = 0.05},
                                         .frames = {.ratio = 0.1, .share = 0.01},
                                         .threads = 1};
    do {
        records[request.count] =
            (struct pg_history_record){.commit = "c", .branch = "", .time = "2026-01-31T00:00:00Z", .cpu = ""};
        sides[request.count++] = record_side(&p, 1 + choose(&p, 3));
        if (choose(&p, 3) == 0)
            change(&p);
    } while (p.recipe.len > 0 && request.count < MOST_COMMITS);
    struct pg_error err = {0};
    struct pg_history history;
    if (!explained(pg_history_of(arena, &request, records, &history, &err), &err))
        return false;
    for (const struct pg_history_change *c = history.changes; c && c < history.changes + history.change_count; c++)
        REQUIRE(c->first < c->record && c->record < c->end && c->end <= request.count);
    history.suite = "default";
    render(arena, format, NULL, &history);
    return true;
}
