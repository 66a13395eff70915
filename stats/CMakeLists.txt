profgate_library(pg_stats)
target_link_libraries(pg_stats PUBLIC pg_base PRIVATE dep::gsl dep::gslcblas)
