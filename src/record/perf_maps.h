/* Works round a fault in perf's unwinder. Private to src/record.
 *
 * perf keeps a process's mappings across fork and exec, and takes the lowest mapping of a file for the place where it
 * was loaded. A program that a shell started thus has the shell's libc too, and in every other run that is the lower
 * one. No stack then gets through libc. */
#ifndef PG_RECORD_PERF_MAPS_H
#define PG_RECORD_PERF_MAPS_H

#include "base/error.h"

/* Edits a perf.data file, so that a file which a process maps looks unlike the one that it inherited. */
bool pg_separate_inherited_maps(const char *path, struct pg_error *err);

#endif
