#include "write/write.h"

const struct pg_writer *pg_writer_at(size_t index)
{
    (void)index;
    return NULL;
}
