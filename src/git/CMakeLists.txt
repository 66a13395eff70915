profgate_library(pg_git)
target_link_libraries(pg_git PUBLIC pg_base)
