profgate_library(pg_diff)
target_link_libraries(pg_diff PUBLIC pg_model PRIVATE dep::iberty)
