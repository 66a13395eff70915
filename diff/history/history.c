/* Puts the findings of a study in the order in which they are reported. */
#include "diff/history/study.h"

#include "stats/setup.h"

#include <math.h>

enum { MOST_MAIN_FUNCTIONS = 100 };

struct assembly {
    struct pg_arena *arena;
    const struct pg_study *study;
    struct pg_history *history;
    size_t *series_of_row;
};

struct shown {
    const struct pg_study_row *row;
    const char *name;
    bool moved;
};

static const double *means_of(struct assembly *a, const double *runs)
{
    const struct pg_timeline *t = &a->study->timeline;
    double *means = PG_NEW(a->arena, double, t->commits);
    for (size_t i = 0; means && i < t->commits; i++) {
        for (size_t r = t->starts[i]; r < t->starts[i + 1]; r++)
            means[i] += runs[r];
        means[i] /= (double)(t->starts[i + 1] - t->starts[i]);
    }
    return means;
}

static int shown_first(const void *left, const void *right)
{
    const struct shown *a = left, *b = right;
    if (a->moved != b->moved)
        return a->moved ? -1 : 1;
    if (a->row->size != b->row->size)
        return a->row->size > b->row->size ? -1 : 1;
    int order = strcmp(a->name, b->name);
    return order ? order : (a->row > b->row) - (a->row < b->row);
}

/* Marks the functions that are little more than a way to their caller's cost, or to the total. */
static void find_echoes(const struct pg_study *s, bool *echoes)
{
    const struct pg_side_figures *all = &s->figures.sides[0];
    for (size_t n = 1; all->node_inclusive && n < s->alignment.node_count; n++) {
        struct pg_node node = s->alignment.nodes[n];
        double caller =
            node.parent == PG_ROOT ? all->total : all->function_inclusive[s->alignment.nodes[node.parent].symbol];
        bool recursive = !s->alignment.outermost[n];
        echoes[node.symbol] |=
            !recursive && all->node_inclusive[n] >= (1 - PG_TRACE) * fmax(caller, all->function_inclusive[node.symbol]);
    }
}

static bool is_main(const struct pg_study *s, const struct pg_study_row *row, bool echo)
{
    const struct pg_study_function *function = &s->functions[row->function];
    if (row->self_only != isnan(s->rows.items[function->rows[0]].size))
        return false;
    if (s->selected || function->selected)
        return function->selected;
    /* Where one chain of calls holds most of the cost, as in many heaps, all on it are echoes, and its end must show.
     */
    double total = s->rows.items[0].size;
    echo &= !(row->size > total / 2 && s->rows.items[function->rows[1]].size > PG_TRACE * total);
    bool few = s->alignment.function_count <= MOST_MAIN_FUNCTIONS / 5;
    return few || (!echo && row->size > 0 && !(row->size < PG_NOTABLE_SHARE * total));
}

static bool list_series(struct assembly *a, const struct pg_culprits *culprits)
{
    const struct pg_study *s = a->study;
    struct shown *shown = PG_NEW(a->arena, struct shown, s->rows.count);
    struct pg_history_series *series = PG_NEW(a->arena, struct pg_history_series, s->rows.count);
    bool *moved = PG_NEW(a->arena, bool, s->rows.count), *echoes = PG_NEW(a->arena, bool, s->alignment.function_count);
    a->series_of_row = PG_NEW(a->arena, size_t, s->rows.count);
    if (a->arena->failed)
        return false;
    find_echoes(s, echoes);
    for (size_t i = 0; i < culprits->count; i++)
        moved[culprits->items[i].row] = true;
    size_t count = 1, still = 0;
    shown[0].row = s->rows.items;
    for (size_t i = 1; i < s->rows.count; i++) {
        const struct pg_study_row *row = &s->rows.items[i];
        if (moved[i] || is_main(s, row, echoes[row->function]))
            shown[count++] = (struct shown){row, s->alignment.functions[row->function].name, moved[i]};
    }
    pg_sort(shown + 1, count - 1, sizeof *shown, shown_first);
    a->history->series = series;
    for (size_t i = 0; i < count && (s->selected || still <= MOST_MAIN_FUNCTIONS); still += !shown[i++].moved) {
        const struct pg_study_row *row = shown[i].row;
        a->series_of_row[row - s->rows.items] = a->history->series_count++;
        series[i] =
            (struct pg_history_series){row->function,
                                       row->self_only,
                                       {means_of(a, row->raw), means_of(a, row->corrected), row->raw, row->corrected}};
    }
    return !a->arena->failed;
}

static bool describe(struct assembly *a, const struct pg_culprit *culprit, struct pg_history_move *move)
{
    const struct pg_study *s = a->study;
    const struct pg_study_row *row = &s->rows.items[culprit->row];
    const struct pg_shift *shift = &culprit->shift;
    double delta = shift->after - shift->before;
    *move = (struct pg_history_move){
        .function = row->function,
        .deepest = culprit->deepest == PG_ROOT ? row->function : s->alignment.nodes[culprit->deepest].symbol,
        .series = a->series_of_row[culprit->row],
        .self_only = row->self_only,
        .moved_together = culprit->moved_together,
        .collector = culprit->collector,
        .before = shift->before,
        .after = shift->after,
        .low = delta - shift->margin,
        .high = delta + shift->margin,
        .p_adjusted = s->timeline.untested ? NAN : shift->p * s->request->alpha / s->series.items[shift->series].level};
    return pg_path_to(a->arena, &s->alignment, culprit->node, &move->path);
}

static int in_report_order(const void *left, const void *right)
{
    const struct pg_culprit *a = left, *b = right;
    if (a->shift.gradual != b->shift.gradual)
        return a->shift.gradual ? 1 : -1;
    if (!a->shift.gradual && a->shift.to != b->shift.to)
        return a->shift.to < b->shift.to ? -1 : 1;
    if ((a->row == 0) != (b->row == 0))
        return a->row == 0 ? 1 : -1;
    double a_size = fabs(a->shift.after - a->shift.before), b_size = fabs(b->shift.after - b->shift.before);
    return a_size != b_size ? (a_size > b_size ? -1 : 1) : (a->row > b->row) - (a->row < b->row);
}

static bool list_moves(struct assembly *a, struct pg_culprits *culprits)
{
    struct pg_history *h = a->history;
    struct pg_history_change *change = PG_NEW(a->arena, struct pg_history_change, culprits->count);
    struct pg_history_drift *drift = PG_NEW(a->arena, struct pg_history_drift, culprits->count);
    bool ok = change && drift;
    h->changes = change;
    h->drifts = drift;
    pg_sort(culprits->items, culprits->count, sizeof *culprits->items, in_report_order);
    for (size_t i = 0; ok && i < culprits->count; i++) {
        const struct pg_shift *shift = &culprits->items[i].shift;
        struct pg_history_move move;
        ok = describe(a, &culprits->items[i], &move);
        if (shift->gradual)
            drift[h->drift_count++] = (struct pg_history_drift){shift->from, shift->to, move};
        else
            change[h->change_count++] =
                (struct pg_history_change){shift->first, shift->to, shift->end, shift->earliest, shift->latest, move};
    }
    return ok;
}

static bool list_warnings(struct assembly *a)
{
    const struct pg_study *s = a->study;
    PG_VEC(const char *) list = {0};
    for (size_t i = 0; i < s->alignment.warning_count; i++)
        (void)PG_PUSH(a->arena, &list, s->alignment.warnings[i]);
    for (size_t i = 0; i < s->unmatched.count; i++)
        (void)PG_PUSH(a->arena, &list,
                      pg_arena_printf(a->arena, "--match \"%s\" matches no frame", s->unmatched.items[i]));
    if (s->left_out > 0)
        (void)PG_PUSH(a->arena, &list,
                      pg_arena_printf(a->arena,
                                      "the %zu smallest functions were not followed; select some with --match",
                                      s->left_out));
    if (s->timeline.commits == 1)
        (void)PG_PUSH(a->arena, &list, "one commit has no history; add more with `profgate baseline add`");
    else if (s->timeline.commits < PG_LEAST_DAYS && !s->timeline.exact && !s->timeline.untested)
        (void)PG_PUSH(a->arena, &list,
                      "with fewer than five commits the spread between them is assumed, so only large changes show");
    a->history->warnings = list.items;
    a->history->warning_count = list.count;
    return !a->arena->failed;
}

static bool complete_records(struct assembly *a, struct pg_history_record *records)
{
    const struct pg_study *s = a->study;
    const double *speeds = means_of(a, s->factors);
    for (size_t i = 0; speeds && i < s->timeline.commits; i++) {
        records[i].first_run = s->timeline.starts[i];
        records[i].run_count = s->alignment.sides[i].run_count;
        records[i].speed = speeds[i];
    }
    return speeds != NULL;
}

static void drop_steps_of_profilers(struct pg_study *s, const struct pg_history_record *records)
{
    size_t kept = 0;
    for (size_t i = 0; i < s->shifts.count; i++) {
        struct pg_shift shift = s->shifts.items[i];
        bool across = false;
        for (size_t r = shift.earliest; !shift.gradual && r <= shift.latest; r++)
            across |= records[r].new_profiler;
        if (!across || shift.series == s->rows.items[0].series)
            s->shifts.items[kept++] = shift;
    }
    s->shifts.count = kept;
}

bool pg_history_of(struct pg_arena *arena, const struct pg_history_request *request, struct pg_history_record *records,
                   struct pg_history *history, struct pg_error *err)
{
    struct pg_study study = {.arena = arena, .request = request, .err = err};
    struct pg_culprits culprits = {0};
    if (!pg_study_measure(&study) || !pg_study_search(&study))
        return false;
    drop_steps_of_profilers(&study, records);
    if (!pg_study_blame(&study, &culprits))
        return false;
    *history = (struct pg_history){.metric = study.figures.metric,
                                   .functions = study.alignment.functions,
                                   .function_count = study.alignment.function_count,
                                   .records = records,
                                   .record_count = request->count,
                                   .run_count = study.run_count,
                                   .of_results = pg_results_in(&study.alignment),
                                   .speed_corrected = study.speed_corrected,
                                   .estimated_paths = study.alignment.estimated_paths,
                                   .alpha = request->alpha,
                                   .test_count = study.series.count};
    struct assembly a = {arena, &study, history, NULL};
    return (complete_records(&a, records) && list_series(&a, &culprits) && list_moves(&a, &culprits) &&
            list_warnings(&a)) ||
           pg_fail_memory(err);
}
