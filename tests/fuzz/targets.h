/* What the fuzzer feeds. Each target takes any bytes, and aborts if profgate breaks a promise over them.
 *
 *   a format's name  that reader alone
 *   detect           unpacking, tidying and detection, then whichever reader is chosen
 *   gate             profiles, separated by a line that holds a form feed, and dealt in turn to base and head:
 *                    through show, gate, every report and every writer
 *   policy           an INI file, which then gates two fixed sides
 *   record           a record of the store, less its first three rows and its checksum
 *   pin              a pin of the store, less its first row and its checksum
 *   samply           a Firefox profile, the separator, and the file of symbols that lies beside it
 *   names            three lines: a format, a function and its module
 *   search, history  a recipe for a program and its changes; see made_up.h */
#ifndef PG_TESTS_FUZZ_TARGETS_H
#define PG_TESTS_FUZZ_TARGETS_H

#include "base/str.h"

/* The name of target number `index`, or NULL past the last. */
const char *fuzz_target_name(size_t index);

/* Call once, first. */
void fuzz_start(void);

/* True if profgate accepted the input. */
bool fuzz_run(const char *target, struct pg_str input);

#endif
