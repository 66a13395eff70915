/* The list of formats, and detection among them. Private to src/read. */
#ifndef PG_READ_REGISTRY_H
#define PG_READ_REGISTRY_H

#include "read/reader.h"

/* Picks the reader named `format`, or if that is NULL the one that claims the content, and readies `in` for it. */
const struct pg_reader *pg_registry_choose(struct pg_input *in, const char *format, struct pg_error *err);

#endif
