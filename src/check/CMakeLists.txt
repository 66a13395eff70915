profgate_library(pg_check)
target_link_libraries(pg_check PUBLIC pg_git pg_record PRIVATE pg_lines)
