/* pprof's profile.proto, gzipped. Each symbol is one function at one location, and each sample has a label that
 * says which run it is from, if there are several. */
#include "model/pprof_schema.h"
#include "write/selection.h"

#include <math.h>
#define ZLIB_CONST
#include <zlib.h>

/* Values are signed 64-bit integers, and pprof adds them up. */
static const double MOST_TOTAL = 4e18;

enum { GZIP_WINDOW_BITS = 15 + 16, PACK_BYTES = 32 * 1024 };

/* How a metric is written. */
struct column {
    const char *type, *unit;
    double scale, carry;
};

struct writer {
    struct pg_arena *scratch;
    struct pg_output *out;
    z_stream gzip;
    struct pg_output profile, message, inner; /* each collects the fields of one level */
    struct pg_selection selection;
    struct column columns[PG_MAX_METRICS];
    struct pg_strings strings;
    uint32_t *path;
};

static void put_varint(struct pg_output *to, uint64_t value)
{
    char bytes[10];
    size_t length = 0;
    for (; value >= 0x80; value >>= 7)
        bytes[length++] = (char)(value | 0x80);
    bytes[length++] = (char)value;
    pg_put(to, (struct pg_str){bytes, length});
}

static void put_integer(struct pg_output *to, unsigned field, uint64_t value)
{
    put_varint(to, field << 3);
    put_varint(to, value);
}

static void put_bytes(struct pg_output *to, unsigned field, struct pg_str bytes)
{
    put_varint(to, field << 3 | 2);
    put_varint(to, bytes.len);
    pg_put(to, bytes);
}

/* Gives what `from` has collected, until its next write, and empties it. */
static struct pg_str take(struct writer *w, struct pg_output *from)
{
    struct pg_str bytes = PG_STR("");
    if (!pg_output_text(from, &bytes))
        pg_output_fail_memory(w->out);
    from->buffer.count = 0;
    return bytes;
}

static void put_string(struct writer *w, struct pg_output *to, unsigned field, const char *text)
{
    uint32_t id = pg_strings_intern(w->scratch, &w->strings, pg_str_of(text));
    if (id == PG_NONE)
        pg_output_fail_memory(w->out);
    put_integer(to, field, id);
}

static void pack(struct writer *w, int flush)
{
    struct pg_str bytes = take(w, &w->profile);
    w->gzip.next_in = (const Bytef *)bytes.ptr;
    w->gzip.avail_in = (uInt)bytes.len;
    do {
        char packed[PACK_BYTES];
        w->gzip.next_out = (Bytef *)packed;
        w->gzip.avail_out = sizeof packed;
        deflate(&w->gzip, flush); /* fails only if it is misused */
        pg_put(w->out, (struct pg_str){packed, sizeof packed - w->gzip.avail_out});
    } while (w->gzip.avail_out == 0);
}

static void put_top_level(struct writer *w, unsigned field, struct pg_str bytes)
{
    put_bytes(&w->profile, field, bytes);
    if (w->profile.buffer.count >= PACK_BYTES)
        pack(w, Z_NO_FLUSH);
}

static void end_message(struct writer *w, unsigned field)
{
    put_top_level(w, field, take(w, &w->message));
}

static void put_type(struct writer *w, unsigned field, const struct column *column)
{
    put_string(w, &w->message, PPROF_TYPE_NAME, column->type);
    put_string(w, &w->message, PPROF_TYPE_UNIT, column->unit);
    end_message(w, field);
}

/* The format has one period, which goes to the first metric that has one to tell. */
static void put_types(struct writer *w)
{
    bool has_period = false;
    for (size_t m = 0; m < w->selection.count; m++) {
        const struct pg_metric *metric = &w->selection.metrics[m];
        double period = round(metric->quantum * w->columns[m].scale);
        put_type(w, PPROF_SAMPLE_TYPE, &w->columns[m]);
        if (has_period || metric->noise != PG_NOISE_SAMPLED || period <= 1 || period > MOST_TOTAL)
            continue;
        put_type(w, PPROF_PERIOD_TYPE, &w->columns[m]);
        put_integer(&w->profile, PPROF_PERIOD, (uint64_t)period);
        has_period = true;
    }
    put_string(w, &w->profile, PPROF_DEFAULT_TYPE, w->columns[0].type);
}

static void put_symbol(struct writer *w, const struct pg_symbol *symbol, uint64_t id)
{
    bool placed = symbol->file && strcmp(symbol->file, symbol->module) == 0;
    put_integer(&w->message, PPROF_ID, id);
    put_string(w, &w->message, PPROF_FUNCTION_NAME, symbol->name);
    put_string(w, &w->message, PPROF_FUNCTION_FILE, symbol->module);
    put_integer(&w->message, PPROF_FUNCTION_START_LINE, placed ? symbol->line : 0);
    end_message(w, PPROF_FUNCTION);

    put_integer(&w->inner, PPROF_LINE_FUNCTION, id);
    put_integer(&w->inner, PPROF_LINE_NUMBER, placed ? symbol->line : 0);
    put_integer(&w->message, PPROF_ID, id);
    put_integer(&w->message, PPROF_LOCATION_MAPPING, 1);
    put_bytes(&w->message, PPROF_LOCATION_LINE, take(w, &w->inner));
    end_message(w, PPROF_LOCATION);
}

static void put_run(struct writer *w, size_t index, uint64_t first_id)
{
    const struct pg_profile *run = w->selection.side->runs[index];
    struct pg_values values[PG_MAX_METRICS];
    pg_selected_values(&w->selection, run, values);
    for (size_t s = 0; s < run->symbol_count; s++)
        put_symbol(w, &run->symbols[s], first_id + s);
    for (size_t s = 0; s < run->stack_count; s++) {
        if (!pg_stack_costs(values, w->selection.count, s))
            continue;
        for (size_t i = 0, depth = pg_path_of(run, run->stacks[s], w->path); i < depth; i++)
            put_varint(&w->inner, first_id + w->path[i]);
        put_bytes(&w->message, PPROF_SAMPLE_LOCATION, take(w, &w->inner));
        for (size_t m = 0; m < w->selection.count; m++)
            put_varint(&w->inner, (uint64_t)pg_round_carrying(values[m].stack_self[s] * w->columns[m].scale,
                                                              &w->columns[m].carry));
        put_bytes(&w->message, PPROF_SAMPLE_VALUE, take(w, &w->inner));
        if (w->selection.side->run_count > 1) {
            put_string(w, &w->inner, PPROF_LABEL_KEY, "run");
            put_integer(&w->inner, PPROF_LABEL_NUMBER, index + 1);
            put_bytes(&w->message, PPROF_SAMPLE_LABEL, take(w, &w->inner));
        }
        end_message(w, PPROF_SAMPLE);
    }
}

static void put_profile(struct writer *w)
{
    const struct pg_side *side = w->selection.side;
    put_types(w);
    put_integer(&w->message, PPROF_ID, 1);
    put_integer(&w->message, PPROF_MAPPING_HAS_FUNCTIONS, 1); /* so that pprof looks for no binary */
    end_message(w, PPROF_MAPPING);
    for (size_t i = 0, first_id = 1; i < side->run_count; first_id += side->runs[i++]->symbol_count)
        put_run(w, i, first_id);
    for (size_t i = 0; i < w->strings.list.count; i++)
        put_top_level(w, PPROF_STRING, w->strings.list.items[i]);
    pack(w, Z_FINISH);
}

/* Uses pprof's customary names, and a finer unit where values have fractions. */
static bool plan_column(struct writer *w, size_t m, struct pg_error *err)
{
    const struct pg_metric *metric = &w->selection.metrics[m];
    const struct pg_side *side = w->selection.side;
    struct column *column = &w->columns[m];
    *column = (struct column){metric->name, metric->unit, 1, 0};
    if (strcmp(metric->name, "alloc_bytes") == 0)
        column->type = "alloc_space";
    if (strcmp(metric->name, "time") == 0 && strcmp(metric->unit, "seconds") == 0) {
        *column = (struct column){metric->noise == PG_NOISE_SAMPLED ? "cpu" : "time", "nanoseconds", 1e9, 0};
    } else {
        int decimals = pg_decimals_needed(&w->selection, m, 1e15);
        column->scale = pow(10, decimals);
        if (decimals > 0)
            column->unit = pg_arena_printf(w->scratch, "%s" PPROF_FRACTION_MARK "%d", metric->unit, decimals);
        else if (strcmp(metric->unit, "samples") == 0 && metric->quantum == 1)
            column->unit = "count";
    }
    double total = 0;
    for (size_t i = 0; i < side->run_count; i++)
        total += side->runs[i]->values[pg_profile_find_metric(side->runs[i], metric->name)].total;
    if (total * column->scale > MOST_TOTAL)
        return pg_fail(err, side->label, 0, "convert it to csv", "the total of %s is too large for pprof's integers",
                       metric->name);
    return column->unit || pg_fail_memory(err);
}

static bool pprof_write(struct pg_arena *scratch, const struct pg_side *side, const char *metric, struct pg_output *out,
                        struct pg_error *err)
{
    struct writer w = {.scratch = scratch, .out = out};
    if (!pg_select(scratch, side, metric, true, &w.selection, err))
        return false;
    for (size_t m = 0; m < w.selection.count; m++)
        if (!plan_column(&w, m, err))
            return false;
    w.path = pg_path_buffer(scratch, &w.selection, err);
    if (!w.path)
        return false;
    if (pg_strings_intern(scratch, &w.strings, PG_STR("")) == PG_NONE ||
        deflateInit2(&w.gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS, 8, Z_DEFAULT_STRATEGY) != Z_OK)
        return pg_fail_memory(err);
    pg_output_to_memory(&w.profile, scratch);
    pg_output_to_memory(&w.message, scratch);
    pg_output_to_memory(&w.inner, scratch);
    put_profile(&w);
    deflateEnd(&w.gzip);
    return true;
}

const struct pg_writer pg_writer_pprof = {.name = "pprof", .binary = true, .write = pprof_write};
