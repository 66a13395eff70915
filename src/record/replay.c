#include "record/replay.h"

#include "record/resident.h"

#include <string.h>

enum pg_pairing pg_recorded_pairing(const struct pg_side *sides, size_t count)
{
    if (count != PG_RECORDED_SIDES || sides[0].run_count != sides[1].run_count)
        return PG_INDEPENDENT;
    enum pg_pairing pairing = PG_PAIRED;
    for (size_t r = 0; r < sides[0].run_count; r++) {
        struct pg_place_in_rounds base = sides[0].runs[r]->recorded, head = sides[1].runs[r]->recorded;
        if (!base.rounds || !head.rounds || strcmp(base.rounds->path, head.rounds->path) != 0 ||
            base.index != head.index || base.side == head.side)
            return PG_INDEPENDENT;
        if (base.rounds->items[base.index].kind != PG_ROUND_TOGETHER)
            pairing = PG_INTERLEAVED;
    }
    return pairing;
}

bool pg_evaluate_recorded(struct pg_arena *arena, const struct pg_request *request, struct pg_result *result,
                          struct pg_error *err)
{
    enum pg_pairing pairing = pg_recorded_pairing(request->sides, request->side_count);
    if (pairing == PG_INDEPENDENT)
        return pg_evaluate(arena, request, result, err);
    struct pg_place_in_rounds last = request->sides[0].runs[request->sides[0].run_count - 1]->recorded;
    struct pg_request again = *request;
    again.pairing = request->pairing == PG_PAIRED ? PG_PAIRED : pairing;
    again.edited = &last.rounds->edited;
    if (last.rounds->items[last.index].alpha_share > 0)
        again.alpha_share = last.rounds->items[last.index].alpha_share;
    struct pg_alone_study study = {&again, last.rounds, last.side == 1};
    return pg_evaluate(arena, &again, result, err) && pg_review_alone(arena, study, result, err) &&
           pg_review_resident(arena, study, result, err);
}
