add_executable(profgate main.c)
target_link_libraries(profgate PRIVATE pg_read)
set_target_properties(profgate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
