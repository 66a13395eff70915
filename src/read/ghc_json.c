#include "read/reader.h"

const struct pg_reader pg_reader_ghc_json = {.name = "ghc-json"};
