#include "read/registry.h"

#include "read/foreign.h"

extern const struct pg_reader pg_reader_callgrind, pg_reader_chplvis, pg_reader_chrome_trace, pg_reader_cpuprofile,
    pg_reader_criterion, pg_reader_csv, pg_reader_dhat, pg_reader_firefox, pg_reader_folded, pg_reader_ghc,
    pg_reader_ghc_json, pg_reader_go_bench, pg_reader_google_benchmark, pg_reader_gprof, pg_reader_heaptrack,
    pg_reader_hyperfine, pg_reader_hyperfine_csv, pg_reader_jfr, pg_reader_jmh, pg_reader_julia, pg_reader_massif,
    pg_reader_memray, pg_reader_memray_stats, pg_reader_perf, pg_reader_perf_data, pg_reader_pprof, pg_reader_pstats,
    pg_reader_pytest_benchmark, pg_reader_speedscope;

static const struct pg_reader *const readers[] = {
    &pg_reader_callgrind,        &pg_reader_chplvis, &pg_reader_chrome_trace, &pg_reader_cpuprofile,
    &pg_reader_criterion,        &pg_reader_csv,     &pg_reader_dhat,         &pg_reader_firefox,
    &pg_reader_folded,           &pg_reader_ghc,     &pg_reader_ghc_json,     &pg_reader_go_bench,
    &pg_reader_google_benchmark, &pg_reader_gprof,   &pg_reader_heaptrack,    &pg_reader_hyperfine,
    &pg_reader_hyperfine_csv,    &pg_reader_jfr,     &pg_reader_jmh,          &pg_reader_julia,
    &pg_reader_massif,           &pg_reader_memray,  &pg_reader_memray_stats, &pg_reader_perf,
    &pg_reader_perf_data,        &pg_reader_pprof,   &pg_reader_pstats,       &pg_reader_pytest_benchmark,
    &pg_reader_speedscope,
};

const char *pg_read_format_name(size_t index)
{
    return index < PG_COUNT(readers) ? readers[index]->name : NULL;
}

struct claim {
    enum pg_match match;
    const struct pg_reader *reader, *rival;
};

static struct claim strongest_claim(struct pg_str head, bool binary)
{
    struct claim best = {PG_MATCH_NO, NULL, NULL};
    for (size_t i = 0; i < PG_COUNT(readers); i++) {
        enum pg_match match = readers[i]->probe && readers[i]->binary == binary ? readers[i]->probe(head) : PG_MATCH_NO;
        if (match > best.match)
            best = (struct claim){match, readers[i], NULL};
        else if (match == best.match && best.reader)
            best.rival = readers[i];
    }
    return best;
}

static bool start_text(struct pg_input *in, struct pg_error *err)
{
    return pg_input_tidy_text(in, err) && pg_input_fill(in, PG_HEAD_BYTES, err);
}

static bool check_not_empty(const struct pg_input *in, struct pg_error *err)
{
    return !in->exhausted || pg_str_trim(pg_input_window(in)).len > 0 ||
           pg_fail(err, in->name, 0, "check that the profiler ran and wrote its output here", "the file is empty");
}

static const struct pg_reader *detect(struct pg_input *in, struct pg_error *err)
{
    struct claim claim = strongest_claim(pg_input_window(in), true);
    if (!claim.reader) {
        if (!pg_check_not_foreign(in->name, pg_input_window(in), err))
            return NULL;
        if (!start_text(in, err) || !check_not_empty(in, err)) {
            (void)pg_check_name_not_foreign(in->name, err);
            return NULL;
        }
        claim = strongest_claim(pg_input_window(in), false);
    }
    if (!claim.reader && !pg_check_name_not_foreign(in->name, err))
        return NULL;
    if (!claim.reader)
        pg_error_set(err, in->name, 0, "`profgate --help` lists them, and --input-format NAME shows where one fails",
                     "not a profile in any format that profgate reads");
    else if (claim.rival)
        pg_error_set(err, in->name, 0, "choose with --input-format NAME", "the content could be %s or %s",
                     claim.reader->name, claim.rival->name);
    return claim.rival ? NULL : claim.reader;
}

const struct pg_reader *pg_registry_choose(struct pg_input *in, const char *format, struct pg_error *err)
{
    if (!pg_input_fill(in, PG_HEAD_BYTES, err) || !check_not_empty(in, err))
        return NULL;
    if (!format)
        return detect(in, err);
    for (size_t i = 0; i < PG_COUNT(readers); i++)
        if (strcmp(readers[i]->name, format) == 0)
            return readers[i]->binary || start_text(in, err) ? readers[i] : NULL;
    pg_error_set(err, NULL, 0, "`profgate --help` lists the formats", "\"%s\" is not an input format", format);
    return NULL;
}
