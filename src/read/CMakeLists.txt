profgate_library(pg_read)
target_link_libraries(pg_read PUBLIC pg_model PRIVATE dep::csv dep::pcre2 dep::unistring dep::yajl)
