profgate_library(pg_bisect)
target_link_libraries(pg_bisect PUBLIC pg_check)
