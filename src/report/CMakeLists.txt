profgate_library(pg_report)
target_link_libraries(pg_report PUBLIC pg_gate pg_write PRIVATE dep::csv)
