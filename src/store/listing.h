/* The names of records and pins, TIME-SUBJECT-CHECKSUM.csv[.gz], and the folders that hold them. */
#ifndef PG_STORE_LISTING_H
#define PG_STORE_LISTING_H

#include "store/store.h"

struct pg_listing {
    struct pg_store_files files; /* by subject, then oldest first */
    struct pg_paths strays;      /* records or pins under a name that says nothing */
};

/* A folder that does not exist is empty. Files that have nothing to do with profgate are left out. */
bool pg_list_store_folder(struct pg_arena *arena, const char *folder, struct pg_listing *listing, struct pg_error *err);

/* The same, but a stray is an error: it might be the very file that is wanted. */
bool pg_list_store_files(struct pg_arena *arena, const char *folder, struct pg_store_files *files,
                         struct pg_error *err);

void pg_error_set_stray(struct pg_error *err, const char *path);

/* Sets the path from the other fields. */
bool pg_name_store_file(struct pg_arena *arena, const char *folder, const char *extension, struct pg_store_file *file,
                        struct pg_error *err);

/* For suites and pins, whose names go into paths as they are. `what` is "suite" or "pin". */
bool pg_check_plain_name(const char *what, const char *name, struct pg_error *err);

/* Makes the folder, then keeps this machine's other writers out of it until the descriptor is closed. -1 on failure.
 * No file's integrity depends on the lock: it only saves a twin record, or a pin on what is being pruned. */
int pg_lock_folder(struct pg_arena *scratch, const char *folder, struct pg_error *err);

#endif
