#include "model/profile.h"

size_t pg_profile_find_metric(const struct pg_profile *profile, const char *name)
{
    for (size_t i = 0; i < profile->metric_count; i++)
        if (strcmp(profile->metrics[i].name, name) == 0)
            return i;
    for (size_t i = 0; i < profile->metric_count && strcmp(name, "alloc_space") == 0; i++)
        if (strcmp(profile->metrics[i].name, "alloc_bytes") == 0)
            return i;
    return PG_NOT_FOUND;
}

bool pg_is_level(const struct pg_metric *metric)
{
    return pg_str_starts(pg_str_of(metric->name), "inuse_") || pg_str_starts(pg_str_of(metric->name), "peak_");
}

const char *pg_profile_metric_names(struct pg_arena *arena, const struct pg_profile *profile)
{
    const char *names = profile->metrics[0].name;
    for (size_t i = 1; names && i < profile->metric_count; i++)
        names = pg_arena_printf(arena, "%s, %s", names, profile->metrics[i].name);
    return names;
}

const char *pg_noise_name(enum pg_noise noise)
{
    return noise == PG_NOISE_SAMPLED ? "sampled" : noise == PG_NOISE_MEASURED ? "measured" : "exact";
}
