profgate_library(pg_runs)
target_link_libraries(pg_runs PUBLIC pg_read PRIVATE pg_diff)
