#include "base/tournament.h"

bool pg_tournament_init(struct pg_arena *arena, struct pg_tournament *tournament, size_t count)
{
    *tournament = (struct pg_tournament){PG_NEW(arena, double, count), PG_NEW(arena, uint32_t, 2 * count), count};
    if (!tournament->scores || !tournament->winners)
        return false;
    memset(tournament->winners, 0xFF, 2 * count * sizeof *tournament->winners);
    return true;
}

static uint32_t play(const struct pg_tournament *tournament, uint32_t a, uint32_t b)
{
    if (a == PG_NONE || b == PG_NONE || tournament->scores[a] == tournament->scores[b])
        return a < b ? a : b;
    return tournament->scores[a] > tournament->scores[b] ? a : b;
}

/* The rounds above one that somebody else won before, and still wins, stay as they are. */
static void replay(struct pg_tournament *tournament, uint32_t id)
{
    uint32_t *winners = tournament->winners;
    for (size_t round = (tournament->count + id) / 2; round > 0; round /= 2) {
        uint32_t winner = play(tournament, winners[2 * round], winners[2 * round + 1]);
        if (winner == winners[round] && winner != id)
            return;
        winners[round] = winner;
    }
}

void pg_tournament_enter(struct pg_tournament *tournament, uint32_t id, double score)
{
    tournament->scores[id] = score;
    tournament->winners[tournament->count + id] = id;
    replay(tournament, id);
}

void pg_tournament_withdraw(struct pg_tournament *tournament, uint32_t id)
{
    if (tournament->winners[tournament->count + id] == PG_NONE)
        return;
    tournament->winners[tournament->count + id] = PG_NONE;
    replay(tournament, id);
}

uint32_t pg_tournament_winner(const struct pg_tournament *tournament, size_t first, size_t end)
{
    uint32_t winner = PG_NONE;
    for (first += tournament->count, end += tournament->count; first < end; first /= 2, end /= 2) {
        if (first % 2)
            winner = play(tournament, winner, tournament->winners[first++]);
        if (end % 2)
            winner = play(tournament, winner, tournament->winners[--end]);
    }
    return winner;
}
