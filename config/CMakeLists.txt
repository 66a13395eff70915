profgate_library(pg_config)
target_link_libraries(pg_config PUBLIC pg_base PRIVATE dep::inih)
