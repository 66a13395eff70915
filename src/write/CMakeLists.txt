profgate_library(pg_write)
target_link_libraries(pg_write PUBLIC pg_model PRIVATE dep::csv dep::zlib)
