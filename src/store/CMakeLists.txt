profgate_library(pg_store)
target_link_libraries(pg_store PUBLIC pg_model PRIVATE dep::csv dep::zlib)
