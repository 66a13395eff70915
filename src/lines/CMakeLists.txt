profgate_library(pg_lines)
target_link_libraries(pg_lines PUBLIC pg_gate PRIVATE pg_git dep::dw dep::elf dep::zlib dep::zstd)
