#include "lines/costs.h"

#include <math.h>

struct pg_site_link {
    uint32_t side, run, site;
    uint32_t next; /* 1 + the function's next link, or 0 */
};

/* A function's costs on one side, by that side's own lines. */
struct tally {
    struct pg_sources *sources;
    struct pg_function_costs costs; /* all in `head` */
    struct pg_idmap rows;
};

/* Backwards, so that each list runs forwards. */
static bool link_sites(struct pg_line_search *s)
{
    const struct pg_alignment *alignment = &s->result->alignment;
    if (!(s->first_link = PG_NEW(s->arena, uint32_t, alignment->function_count)))
        return false;
    for (uint32_t side = (uint32_t)s->result->side_count; side-- > 0;) {
        for (uint32_t r = (uint32_t)alignment->sides[side].run_count; r-- > 0;) {
            const struct pg_aligned_run *run = &alignment->sides[side].runs[r];
            for (uint32_t site = (uint32_t)run->profile->site_count; site-- > 0;) {
                uint32_t function = run->functions[run->profile->sites[site].symbol];
                if (function == PG_NONE)
                    continue;
                if (!PG_PUSH(s->arena, &s->links, (struct pg_site_link){side, r, site, s->first_link[function]}))
                    return false;
                s->first_link[function] = (uint32_t)s->links.count;
            }
        }
    }
    return true;
}

/* Two checkouts spell a file's path differently, so a line goes by the last part of it. */
static uint64_t key_of(const char *path, uint32_t line, bool repeats)
{
    struct pg_str name = pg_str_base_name(pg_str_of(path));
    return pg_hash(name.ptr, name.len, pg_pair_key(repeats, line));
}

double pg_cost_of_line(const struct pg_line_costs *lines, const char *path, uint32_t line)
{
    double cost = 0;
    for (size_t i = 0; i < lines->count; i++)
        if (lines->items[i].line == line &&
            key_of(lines->items[i].file->path, line, false) == key_of(path, line, false))
            cost += lines->items[i].head;
    return cost;
}

static bool add_cost(struct pg_arena *arena, struct tally *t, struct pg_position at, bool repeats, double cost)
{
    if (at.line == 0 || !at.file[0])
        return true;
    uint64_t key = key_of(at.file, at.line, repeats);
    uint32_t row = pg_idmap_get(&t->rows, key);
    if (row >= t->costs.lines.count) {
        struct pg_line_cost line = {.file = pg_source_named(t->sources, at.file), .line = at.line, .repeats = repeats};
        row = (uint32_t)t->costs.lines.count;
        if (!line.file || !pg_idmap_put(arena, &t->rows, key, row) || !PG_PUSH(arena, &t->costs.lines, line))
            return false;
    }
    t->costs.lines.items[row].head += cost;
    return true;
}

static bool note_start(struct tally *t, struct pg_position start)
{
    if (!start.file || !start.file[0])
        return true;
    const struct pg_source_file *file = pg_source_named(t->sources, start.file);
    if (!t->costs.file ||
        (t->costs.file == file && start.line > 0 && (t->costs.line == 0 || start.line < t->costs.line))) {
        t->costs.file = file;
        t->costs.line = start.line;
    }
    return file;
}

/* Of inlined code, the line to show is the innermost that is the project's and not a library's: in the function's own
 * folder or, as far as that can be told, among the sources. */
static size_t innermost_own(struct pg_sources *sources, const struct pg_positions *positions)
{
    size_t i = positions->count - 1;
    for (; i > 1; i--) {
        struct pg_position at = positions->items[i];
        struct pg_str folder = pg_str_of(positions->items[0].file);
        folder.len -= pg_str_base_name(folder).len;
        const struct pg_source_file *file = at.line > 0 ? pg_source_named(sources, at.file) : NULL;
        if (file && (file->lines.count > 0 || (folder.len > 0 && strncmp(at.file, folder.ptr, folder.len) == 0)))
            break;
    }
    return i;
}

static bool add_site(struct pg_line_search *s, struct tally *t, const struct pg_profile *run,
                     const struct pg_site *site, double cost)
{
    const struct pg_symbol *symbol = &run->symbols[site->symbol];
    struct pg_position given[] = {{symbol->file, symbol->line}, {site->file, site->line}};
    struct pg_positions positions = {given, PG_COUNT(given), 0};
    if (site->address && !pg_addresses_find(&s->addresses, run, site, &positions))
        return false;
    if (positions.count == 0)
        return true;
    size_t own = innermost_own(t->sources, &positions);
    for (size_t i = 1; i < positions.count; i++)
        if (!add_cost(s->arena, t, positions.items[i], i != own, cost))
            return false;
    return note_start(t, positions.items[0]);
}

static const struct pg_metric_result *metric_of(const struct pg_result *result, const struct pg_finding *finding)
{
    const struct pg_metric_result *metric = result->metrics;
    while (strcmp(metric->figures.metric.name, finding->metric->name) != 0)
        metric++;
    return metric;
}

static bool tally_sides(struct pg_line_search *s, const struct pg_finding *finding, uint32_t function,
                        struct tally *base, struct tally *head)
{
    const struct pg_figures *figures = &metric_of(s->result, finding)->figures;
    bool with_calls = !finding->self_only || function != finding->function_id;
    for (uint32_t id = s->first_link[function]; id > 0; id = s->links.items[id - 1].next) {
        struct pg_site_link link = s->links.items[id - 1];
        const struct pg_aligned_side *side = &s->result->alignment.sides[link.side];
        const struct pg_profile *run = side->runs[link.run].profile;
        size_t metric = pg_profile_find_metric(run, finding->metric->name);
        if (link.side != 0 && link.side != finding->side)
            continue;
        double cost = 0;
        if (metric != PG_NOT_FOUND && run->values[metric].site_shares) {
            struct pg_site_cost share = run->values[metric].site_shares[link.site];
            cost = (share.self + (with_calls ? share.calls : 0)) * run->values[metric].total *
                   figures->sides[link.side].run_scales[link.run] / (double)side->run_count;
        }
        if (!add_site(s, link.side == 0 ? base : head, run, &run->sites[link.site], cost))
            return false;
    }
    return true;
}

/* The head's row for a line of the base, or NULL. `shift` holds in the function's own file. */
static struct pg_line_cost *counterpart(const struct tally *base, const struct tally *head, struct pg_line_cost line,
                                        uint32_t shift)
{
    const struct pg_changed_file *change = line.file->change;
    uint32_t number =
        change ? pg_line_in_head(change, line.line) : line.line + (line.file == base->costs.file ? shift : 0);
    const char *path = change && change->head ? change->head : line.file->path;
    uint32_t row = pg_idmap_get(&head->rows, key_of(path, number, line.repeats));
    return row == PG_NONE ? NULL : &head->costs.lines.items[row];
}

static double overlap(const struct tally *base, const struct tally *head, uint32_t shift)
{
    double sum = 0;
    for (size_t i = 0; i < base->costs.lines.count; i++) {
        const struct pg_line_cost *line = &base->costs.lines.items[i], *other = counterpart(base, head, *line, shift);
        sum += other ? fmin(line->head, other->head) : 0;
    }
    return sum;
}

/* Without a diff, the function is taken to have moved as its first line did. Some profiles only have the first line
 * that was sampled, so that must also fit the costs better than no move. */
static uint32_t find_shift(const struct pg_line_search *s, const struct tally *base, const struct tally *head)
{
    uint32_t shift = head->costs.line - base->costs.line;
    bool moved = !s->base.folder && head->costs.line > 0 && base->costs.line > 0 && shift != 0;
    return moved && overlap(base, head, shift) > overlap(base, head, 0) ? shift : 0;
}

static int by_growth(const void *left, const void *right)
{
    const struct pg_line_cost *a = left, *b = right;
    if (a->repeats != b->repeats)
        return a->repeats ? 1 : -1;
    if (a->growth != b->growth)
        return a->growth < b->growth ? 1 : -1;
    return a->file != b->file ? strcmp(a->file->path, b->file->path) : (a->line > b->line) - (a->line < b->line);
}

bool pg_costs_of(struct pg_line_search *search, const struct pg_finding *finding, uint32_t function,
                 struct pg_function_costs *costs)
{
    const struct pg_function *named = &search->result->alignment.functions[function];
    struct tally base = {.sources = &search->base}, head = {.sources = &search->head};
    if ((!search->first_link && !link_sites(search)) || !tally_sides(search, finding, function, &base, &head) ||
        (!head.costs.file && !note_start(&head, (struct pg_position){named->file, named->line})))
        return false;
    uint32_t shift = find_shift(search, &base, &head);
    for (size_t i = 0; i < base.costs.lines.count; i++) {
        struct pg_line_cost *line = counterpart(&base, &head, base.costs.lines.items[i], shift);
        if (line)
            line->base += base.costs.lines.items[i].head;
    }
    *costs = head.costs;
    costs->base_lines = base.costs.lines;
    costs->shift = shift;
    /* A base with no lines, such as a stored one, would make every line look new. */
    const struct pg_metric_result *metric = metric_of(search->result, finding);
    costs->comparable = base.costs.lines.count > 0 || !(pg_size_on(&metric->figures.sides[0], function) > 0);
    double speed = metric->comparisons[finding->side - 1].speed;
    for (size_t i = 0; costs->comparable && i < costs->lines.count; i++)
        costs->lines.items[i].growth = costs->lines.items[i].head / speed - costs->lines.items[i].base;
    pg_sort(costs->lines.items, costs->lines.count, sizeof *costs->lines.items, by_growth);
    return true;
}
