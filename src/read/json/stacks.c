#include "read/json/stacks.h"

#include "model/frame_text.h"

#include <math.h>

/* Hermes writes `name(file:line:column)`, with no blank. */
static void split_hermes(struct pg_frame_text *frame)
{
    struct pg_str place = frame->name;
    size_t open = pg_str_find_last(place, '(');
    if (open == PG_NOT_FOUND || !pg_str_cut_suffix(&place, ")"))
        return;
    place = pg_str_from(place, open + 1);
    uint64_t line;
    for (int i = 0; i < 2; i++) {
        size_t colon = pg_str_find_last(place, ':');
        if (colon == PG_NOT_FOUND || !pg_parse_u64(pg_str_from(place, colon + 1), &line))
            return;
        place.len = colon;
    }
    *frame = (struct pg_frame_text){pg_str_slice(frame->name, 0, open), place, line, false};
}

/* Also `(anonymous app.js:12)`, as speedscope writes it, but not `(anonymous namespace)`. */
static bool is_anonymous(struct pg_str name)
{
    if (name.len == 0 || pg_str_is(name, "(anonymous function)"))
        return true;
    return pg_str_cut_prefix(&name, "(anonymous ") && pg_str_cut_suffix(&name, ")") &&
           pg_str_all_digits(pg_str_from(name, pg_str_find_last(name, ':') + 1));
}

static uint32_t make_symbol(struct pg_json_reader *j, struct pg_frame_text text, struct pg_str library)
{
    if (text.file.len == 0 && !pg_str_starts(text.name, "RegExp: ")) {
        text = pg_frame_text_split(text.name);
        split_hermes(&text);
        if (text.file.len > 0) /* compiled at run time, so the library is a file named for the process */
            library.len = 0;
    }
    uint32_t symbol = pg_builder_symbol(j->r->out, is_anonymous(text.name) ? PG_STR("(anonymous)") : text.name,
                                        library.len > 0 ? library : text.file);
    return pg_builder_locate(j->r->out, symbol, text.file, text.line) ? symbol : PG_NONE;
}

uint32_t pg_json_symbol(struct pg_json_reader *j, struct pg_json_frame frame, uint32_t library)
{
    struct pg_builder *b = j->r->out;
    uint32_t place, line = pg_json_index(frame.line, PG_NONE);
    if (!pg_json_number_key(j, &j->places, pg_pair_key(frame.file, library), &place))
        return PG_NONE;
    struct pg_frame_text text = {pg_json_text(j, frame.name), pg_json_text(j, frame.file), line == PG_NONE ? 0 : line,
                                 false};
    uint32_t symbol = pg_idmap_get(&j->symbols, pg_pair_key(frame.name, place));
    if (symbol != PG_NONE) {
        uint32_t noted = b->symbols.items[symbol].line;
        bool earlier = text.line > 0 && (noted == 0 || text.line < noted);
        return !earlier || pg_builder_locate(b, symbol, text.file, text.line) ? symbol : PG_NONE;
    }
    symbol = make_symbol(j, text, pg_json_text(j, library));
    if (symbol == PG_NONE || pg_idmap_put(j->r->scratch, &j->symbols, pg_pair_key(frame.name, place), symbol))
        return symbol;
    (void)pg_fail_memory(j->r->err);
    return PG_NONE;
}

/* Lists the rows from *row upwards that have no node yet, and leaves *row at the first that has one. */
static bool climb(struct pg_json_stacks *s, uint32_t *row)
{
    if (!s->nodes && !(s->nodes = PG_NEW(s->j->r->scratch, uint32_t, s->count)))
        return pg_fail_memory(s->j->r->err);
    while (*row != PG_NONE && s->nodes[*row] == 0) {
        if (s->pending.count == s->count)
            return pg_json_damaged(s->j, "a stack leads back to itself");
        if (!PG_JSON_PUSH(s->j, &s->pending, *row) || !s->caller(s->context, *row, row))
            return false;
    }
    return true;
}

uint32_t pg_json_stacks_node(struct pg_json_stacks *stacks, uint32_t row)
{
    if (!climb(stacks, &row))
        return PG_NONE;
    uint32_t node = row == PG_NONE ? PG_ROOT : stacks->nodes[row] - 1;
    while (stacks->pending.count > 0 && node != PG_NONE) {
        row = stacks->pending.items[--stacks->pending.count];
        node = stacks->descend(stacks->context, node, row);
        stacks->nodes[row] = node + 1;
    }
    return node;
}

bool pg_json_samples_add(struct pg_json_samples *samples, struct pg_builder *b, uint32_t node, double count,
                         double seconds)
{
    if (!isnan(seconds)) {
        uint32_t time = pg_builder_metric(b, PG_METRIC_TIME(PG_NOISE_SAMPLED, 0));
        if (!pg_builder_add(b, node, time, seconds))
            return false;
        samples->seconds += seconds;
        samples->count += count;
        b->metrics.items[time].quantum = samples->count > 0 ? samples->seconds / samples->count : 0;
        b->default_metric = time;
    }
    return pg_builder_add(b, node, pg_builder_metric(b, PG_METRIC_SAMPLES(1)), count);
}
