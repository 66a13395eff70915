#include "cli/commands/baseline_list.h"

#include "cli/stored.h"
#include "git/git.h"
#include "model/redact.h"
#include "report/common/escape.h"
#include "report/common/json_writer.h"
#include "report/common/phrase.h"
#include "store/pin.h"
#include "write/csv_cell.h"

enum { WIDEST_COLUMN = 48 };

struct listing {
    struct pg_arena *arena;
    struct pg_suite suite;
    struct pg_pins pins;
    struct pg_paths suites;
    struct pg_texts warnings;
};

typedef void lister(const struct listing *listing, struct pg_output *out);

static bool pins_entry(const struct pg_pin *pin, const struct pg_entry *entry)
{
    return strcmp(pin->commit, entry->commit) == 0;
}

/* Separated by blanks, which no pin's name holds. */
static const char *pin_names(const struct listing *listing, const struct pg_entry *entry)
{
    const char *names = "";
    for (size_t i = 0; i < listing->pins.count; i++)
        if (pins_entry(&listing->pins.items[i], entry))
            names = pg_phrase(listing->arena, "%s%s%s", names, names[0] ? " " : "", listing->pins.items[i].name);
    return names;
}

/* Those with a name. */
static struct pg_texts benchmarks_of(const struct listing *listing, const struct pg_entry *entry)
{
    struct pg_texts names = {0};
    for (const struct pg_run_origin *run = entry->origins; run < entry->origins + entry->run_count; run++) {
        bool known = !run->benchmark || !*run->benchmark;
        for (size_t i = 0; !known && i < names.count; i++)
            known = strcmp(names.items[i], run->benchmark) == 0;
        if (!known)
            (void)PG_PUSH(listing->arena, &names, run->benchmark);
    }
    return names;
}

enum column { COMMIT, TIME, BRANCH, RUNS, FORMAT, PINS, MACHINE, COLUMNS };

struct row {
    const char *cells[COLUMNS];
};

static struct row row_of(const struct listing *listing, const struct pg_entry *entry)
{
    struct pg_arena *arena = listing->arena;
    const struct pg_machine *machine = &entry->machine;
    struct row row = {{
        [COMMIT] = pg_phrase(arena, "%.*s", PG_SHORT_COMMIT(entry->commit)),
        [TIME] = pg_phrase(arena, "%s", pg_instant_show(entry->time).text),
        [BRANCH] = entry->branch[0] ? entry->branch : "-",
        [RUNS] = pg_phrase(arena, "%zu", entry->run_count),
        [FORMAT] = entry->format,
        [PINS] = pin_names(listing, entry),
        [MACHINE] = pg_phrase(arena, "%s%s%zu core%s", machine->cpu, machine->cpu[0] ? ", " : "", machine->cores,
                              pg_plural(machine->cores)),
    }};
    for (size_t c = 0; c < COLUMNS; c++)
        row.cells[c] = pg_plain(arena, row.cells[c]);
    return row;
}

static void put_table(const struct listing *listing, struct pg_output *out)
{
    size_t count = listing->suite.entry_count + 1, widths[COLUMNS] = {0};
    struct row *rows = PG_NEW(listing->arena, struct row, count);
    if (!rows)
        return;
    rows[0] = (struct row){{"commit", "time", "branch", "runs", "format", "pins", "machine"}};
    for (size_t r = 1; r < count; r++)
        rows[r] = row_of(listing, &listing->suite.entries[r - 1]);
    for (size_t r = 0; r < count; r++) {
        for (size_t c = 0; c < COLUMNS; c++) {
            size_t length = strlen(rows[r].cells[c]);
            widths[c] = length > widths[c] && length <= WIDEST_COLUMN ? length : widths[c];
        }
    }
    for (size_t r = 0; r < count; r++) {
        for (size_t c = 0; c < MACHINE; c++)
            pg_printf(out, "%*s  ", c == RUNS ? (int)widths[c] : -(int)widths[c], rows[r].cells[c]);
        pg_printf(out, "%s\n", rows[r].cells[MACHINE]);
    }
}

static void list_as_text(const struct listing *listing, struct pg_output *out)
{
    const struct pg_suite *suite = &listing->suite;
    if (suite->entry_count > 0)
        put_table(listing, out);
    else
        pg_printf(out, "%s has no record; add one with `profgate baseline add`\n",
                  pg_plain(listing->arena, suite->folder));
    size_t others = 0;
    for (size_t i = 0; i < listing->suites.count; i++)
        if (strcmp(listing->suites.items[i], suite->name) != 0)
            pg_printf(out, "%s%s", others++ ? ", " : "\nOther suites (--suite): ",
                      pg_plain(listing->arena, listing->suites.items[i]));
    pg_puts(out, others ? "\n" : "");
}

static void put_json_entry(const struct listing *listing, const struct pg_entry *entry, struct pg_json *json)
{
    pg_json_object(json, NULL);
    pg_json_string(json, "commit", entry->commit);
    pg_json_string(json, "time", pg_instant_show(entry->time).text);
    pg_json_string(json, "branch", entry->branch[0] ? entry->branch : NULL);
    pg_json_count(json, "runs", entry->run_count);
    pg_json_string(json, "format", entry->format);
    pg_json_string(json, "cpu", entry->machine.cpu[0] ? entry->machine.cpu : NULL);
    if (entry->machine.cores > 0)
        pg_json_count(json, "cores", entry->machine.cores);
    else
        pg_json_null(json, "cores");
    struct pg_texts benchmarks = benchmarks_of(listing, entry);
    pg_json_strings(json, "benchmarks", benchmarks.items, benchmarks.count);
    pg_json_array(json, "pins");
    for (size_t i = 0; i < listing->pins.count; i++)
        if (pins_entry(&listing->pins.items[i], entry))
            pg_json_string(json, NULL, listing->pins.items[i].name);
    pg_json_end_array(json);
    pg_json_array(json, "files");
    for (size_t i = 0; i < entry->record_count; i++)
        pg_json_string(json, NULL, pg_shown_path(listing->arena, entry->records[i].path));
    pg_json_end_array(json);
    pg_json_end_object(json);
}

static void list_as_json(const struct listing *listing, struct pg_output *out)
{
    struct pg_json json = {.out = out};
    pg_json_object(&json, NULL);
    pg_json_count(&json, "schema", 1);
    pg_json_strings(&json, "warnings", listing->warnings.items, listing->warnings.count);
    pg_json_string(&json, "suite", listing->suite.name);
    pg_json_strings(&json, "suites", listing->suites.items, listing->suites.count);
    pg_json_array(&json, "records");
    for (size_t i = 0; i < listing->suite.entry_count; i++)
        put_json_entry(listing, &listing->suite.entries[i], &json);
    pg_json_end_array(&json);
    pg_json_end_object(&json);
}

static void list_as_csv(const struct listing *listing, struct pg_output *out)
{
    pg_puts(out, "commit,time,branch,format,pins,cpu,cores,runs\n");
    for (size_t i = 0; i < listing->suite.entry_count; i++) {
        const struct pg_entry *entry = &listing->suite.entries[i];
        struct pg_instant_text time = pg_instant_show(entry->time);
        const char *texts[] = {entry->commit,     time.text, entry->branch, entry->format, pin_names(listing, entry),
                               entry->machine.cpu};
        for (size_t c = 0; c < PG_COUNT(texts); c++) {
            pg_put_csv_cell(out, pg_str_of(texts[c]));
            pg_putc(out, ',');
        }
        pg_printf(out, "%.0zu,%zu\n", entry->machine.cores, entry->run_count);
    }
}

static lister *lister_for(const char *format)
{
    if (!format || strcmp(format, "text") == 0)
        return list_as_text;
    if (strcmp(format, "json") == 0)
        return list_as_json;
    return strcmp(format, "csv") == 0 ? list_as_csv : NULL;
}

static bool warn_of_dangling_pins(struct pg_context *context, struct listing *listing)
{
    for (size_t i = 0; i < listing->pins.count; i++) {
        if (pg_suite_entry(&listing->suite, listing->pins.items[i].commit))
            continue;
        pg_error_set_dangling(context->err, &listing->pins.items[i]);
        const char *warning = pg_arena_strdup(context->arena, context->err->cause);
        if (!warning || !PG_PUSH(context->arena, &listing->warnings, warning))
            return pg_fail_memory(context->err);
        pg_print_warning(context, warning);
    }
    return true;
}

bool pg_baseline_list(struct pg_context *context)
{
    struct pg_arena *arena = context->arena;
    struct pg_error *err = context->err;
    struct listing listing = {.arena = arena};
    struct pg_suite *suite = &listing.suite;
    struct pg_output out;
    lister *list = lister_for(context->options.format);
    if (!list)
        return pg_fail(err, NULL, 0, "use text, json or csv", "`baseline list` has no format \"%s\"",
                       context->options.format);
    if (!pg_open_suite(context, suite) || !pg_suite_pins(arena, suite, &listing.pins, err) ||
        !pg_store_suites(arena, suite->store, &listing.suites, err) || !pg_suite_order(arena, suite, err) ||
        !pg_entries_describe(arena, suite->entries, suite->entry_count, context->read.threads, err) ||
        !warn_of_dangling_pins(context, &listing) || !pg_open_output(context, NULL, &out))
        return false;
    list(&listing, &out);
    if (arena->failed)
        pg_output_fail_memory(&out);
    return pg_output_finish(&out, err);
}
