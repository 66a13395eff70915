#include "write/selection.h"

const struct pg_writer *pg_writer_at(size_t index)
{
    static const struct pg_writer *const writers[] = {&pg_writer_folded, &pg_writer_pprof, &pg_writer_csv};
    return index < PG_COUNT(writers) ? writers[index] : NULL;
}
