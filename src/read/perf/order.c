#include "read/perf/order.h"

#include "read/common/units.h"
#include "read/perf/line.h"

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

bool pg_perf_looks_root_first(struct pg_str head)
{
    ptrdiff_t votes = 0;
    enum height first = PROGRAM, last = PROGRAM;
    bool in_stack = false;
    for (struct pg_str line; pg_str_take_line(&head, &line);) {
        struct pg_perf_header header;
        struct pg_perf_frame frame;
        if (!pg_str_starts(line, "\t") && pg_perf_parse_header(line, &header)) {
            votes += (first > last) - (first < last);
            first = last;
            in_stack = false;
        } else if (pg_perf_parse_frame(line, &frame)) {
            last = height_of(&frame);
            first = in_stack ? first : last;
            in_stack = true;
        }
    }
    return votes + (first > last) - (first < last) > 0;
}
