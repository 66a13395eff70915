#include "read/reader.h"

const struct pg_reader pg_reader_ghc = {.name = "ghc"};
