/* What the heap profilers share: their metrics, and stacks whose frames have lines. */
#ifndef PG_READ_MEMORY_HEAP_H
#define PG_READ_MEMORY_HEAP_H

#include "read/reader.h"

/* Bytes and blocks that were live at the peak, that were allocated in all, and that were never freed. */
enum pg_heap_metric {
    PG_HEAP_PEAK_BYTES,
    PG_HEAP_PEAK_OBJECTS,
    PG_HEAP_ALLOC_BYTES,
    PG_HEAP_ALLOC_OBJECTS,
    PG_HEAP_INUSE_BYTES,
    PG_HEAP_INUSE_OBJECTS,
    PG_HEAP_METRICS,
};

/* An allocator's own frame has no symbol. It is left out of stacks, so that its caller holds the memory. */
struct pg_heap_frame {
    uint32_t symbol, site;
};

/* Start it zeroed but for `r`. */
struct pg_heap {
    struct pg_reading *r;

    /* Private. */
    enum pg_heap_metric first, end;
    PG_VEC(uint32_t) symbols, sites;
};

/* Declares the metrics from `first` up to but not including `end`. Those of the peak have `peak_noise`, and the others
 * are exact. */
bool pg_heap_declare(struct pg_heap *h, enum pg_heap_metric first, enum pg_heap_metric end, enum pg_noise peak_noise);

/* `name`, `module` and `file` may be empty, and `line` 0. */
bool pg_heap_frame(struct pg_heap *h, struct pg_str name, struct pg_str module, struct pg_str file, uint64_t line,
                   struct pg_heap_frame *frame);

/* From text such as "0x1091DF: pack(char**, int) (shop.cpp:32)". */
bool pg_heap_valgrind_frame(struct pg_heap *h, struct pg_str text, struct pg_heap_frame *frame);

/* Push a stack's frames from the allocation outwards. Adding its values then starts the next stack. */
bool pg_heap_push(struct pg_heap *h, struct pg_heap_frame frame);
bool pg_heap_add(struct pg_heap *h, const double values[PG_HEAP_METRICS]);

#endif
