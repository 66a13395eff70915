profgate_library(pg_store)
target_link_libraries(pg_store PUBLIC pg_model pg_git PRIVATE dep::csv dep::zlib)
