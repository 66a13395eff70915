#include "read/perf/order.h"

#include "read/common/units.h"
#include "read/perf/line.h"

#include <stdlib.h>

/* How far towards the root a frame must lie: threads start at an entry point, and programs call the kernel. */
enum height { KERNEL, PROGRAM, ENTRY };

static enum height height_of(const struct pg_perf_frame *frame)
{
    if (pg_is_one_of(frame->name,
                     "_start _dl_start_user __libc_start_main __libc_start_call_main libc_start_main_stage2 "
                     "start_thread thread_start clone clone3 __clone __clone3 __GI___clone __GI___clone3 "
                     "runtime.goexit runtime.goexit.abi0"))
        return ENTRY;
    return pg_str_starts(frame->module, "[kernel.") || pg_str_contains(frame->module, "vmlinux") ? KERNEL : PROGRAM;
}

static int vote(const struct pg_perf_frame *first, const struct pg_perf_frame *last)
{
    enum height a = height_of(first), b = height_of(last);
    return (a > b) - (a < b);
}

bool pg_perf_looks_root_first(struct pg_str head)
{
    enum { CLEAR_LEAD = 8 };
    int votes = 0;
    struct pg_perf_frame first = {.name = PG_STR(""), .module = PG_STR("")}, last = first;
    bool in_stack = false;
    for (struct pg_str line; abs(votes) < CLEAR_LEAD && pg_str_take_line(&head, &line);) {
        struct pg_perf_header header;
        struct pg_perf_frame frame;
        if (!pg_str_starts(line, "\t") && pg_perf_parse_header(line, &header)) {
            votes += vote(&first, &last);
            first = last;
            in_stack = false;
        } else if (pg_perf_parse_frame(line, &frame)) {
            last = frame;
            first = in_stack ? first : frame;
            in_stack = true;
        }
    }
    return votes + vote(&first, &last) > 0;
}
