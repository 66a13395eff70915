profgate_library(pg_base)
target_link_libraries(pg_base PUBLIC m Threads::Threads PRIVATE dep::unistring dep::xxhash dep::zlib dep::zstd)
