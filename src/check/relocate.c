#include "check/relocate.h"

#include "model/redact.h"

struct relocation {
    struct pg_arena *arena;
    const char *prefixes[2 * PG_RECORDED_SIDES]; /* as profiles spell them, URLs first */
};

/* Keeps the text if memory runs out, which the arena remembers. */
static void relocate(const struct relocation *r, const char **text)
{
    for (size_t i = 0; *text && i < PG_COUNT(r->prefixes); i++) {
        for (const char *at; (at = strstr(*text, r->prefixes[i])) != NULL;) {
            const char *rest = at + strlen(r->prefixes[i]);
            const char *shorter = pg_arena_printf(r->arena, "%.*s%s", (int)(at - *text), *text, rest);
            if (!shorter)
                return;
            *text = shorter;
        }
    }
}

static void relocate_texts(const struct relocation *r, const struct pg_texts *texts)
{
    for (size_t i = 0; i < texts->count; i++)
        relocate(r, &texts->items[i]);
}

static void relocate_findings(const struct relocation *r, const struct pg_findings *findings,
                              const struct pg_function *functions)
{
    for (size_t i = 0; i < findings->count; i++) {
        struct pg_finding *finding = &findings->items[i];
        if (finding->function_id != PG_NONE)
            finding->function = &functions[finding->function_id];
        relocate_texts(r, &finding->path);
        relocate_texts(r, &finding->chain);
        relocate(r, &finding->via);
    }
}

bool pg_relocate(struct pg_arena *arena, const char *const roots[PG_RECORDED_SIDES], struct pg_result *result,
                 struct pg_error *err)
{
    struct relocation r = {.arena = arena};
    for (size_t s = 0; s < PG_RECORDED_SIDES; s++) {
        char *url = pg_arena_printf(arena, "file://%s/", roots[s]);
        if (!url)
            return pg_fail_memory(err);
        url[pg_redact(url, strlen(url))] = '\0';
        r.prefixes[s] = url;
        r.prefixes[PG_RECORDED_SIDES + s] = url + strlen("file://");
    }
    struct pg_function *functions = PG_NEW(arena, struct pg_function, result->alignment.function_count);
    if (!functions)
        return pg_fail_memory(err);
    for (size_t i = 0; i < result->alignment.function_count; i++) {
        struct pg_function *f = &functions[i];
        *f = result->alignment.functions[i];
        const char **texts[] = {&f->name, &f->module, &f->old_name, &f->old_module, &f->file};
        for (size_t t = 0; t < PG_COUNT(texts); t++)
            relocate(&r, texts[t]);
    }
    result->alignment.functions = functions;
    relocate_findings(&r, &result->findings, functions);
    relocate_findings(&r, &result->others, functions);
    relocate_texts(&r, &result->doubts);
    relocate_texts(&r, &result->warnings);
    relocate_texts(&r, &result->notes);
    return !arena->failed || pg_fail_memory(err);
}
