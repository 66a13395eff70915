#include "read/reader.h"

const struct pg_reader pg_reader_chrome_trace = {.name = "chrome-trace"};
