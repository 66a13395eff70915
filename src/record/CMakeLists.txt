profgate_library(pg_record)
target_link_libraries(pg_record PUBLIC pg_runs pg_gate PRIVATE dep::zlib)
