/* Telling perf's recordings from other files, before any is read. */
#ifndef PG_READ_PERF_DATA_H
#define PG_READ_PERF_DATA_H

#include <stdbool.h>

/* The file to read in a folder that is one recording. */
#define PG_PERF_HEADER "data"

bool pg_is_perf_data(const char *path);

/* As `perf record --threads` and `--kcore` write it. */
bool pg_is_perf_folder(const char *path);

#endif
