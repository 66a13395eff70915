profgate_library(pg_diff)
target_link_libraries(pg_diff PUBLIC pg_model pg_stats PRIVATE dep::iberty)
