/* Kinds of file that people take for profiles, and that no reader reads. Private to src/read. */
#ifndef PG_READ_FOREIGN_H
#define PG_READ_FOREIGN_H

#include "base/error.h"
#include "base/str.h"

/* False, with an error that names the kind and what to do, if the content that starts with `head` is of one. */
bool pg_check_not_foreign(const char *name, struct pg_str head, struct pg_error *err);

/* The same for kinds that have no published mark, once no reader has claimed the file. */
bool pg_check_name_not_foreign(const char *name, struct pg_error *err);

#endif
