profgate_library(pg_track)
target_link_libraries(pg_track PUBLIC pg_check pg_store pg_runs)
