profgate_library(pg_model)
target_link_libraries(pg_model PUBLIC pg_base)
