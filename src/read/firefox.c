#include "read/reader.h"

const struct pg_reader pg_reader_firefox = {.name = "firefox"};
