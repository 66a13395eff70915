profgate_library(pg_gate)
target_link_libraries(pg_gate PUBLIC pg_diff pg_config)
