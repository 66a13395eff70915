file(GLOB sources CONFIGURE_DEPENDS *.c commands/*.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(pg_cli STATIC ${sources})
target_link_libraries(pg_cli PUBLIC pg_runs pg_write pg_store pg_record pg_check pg_bisect pg_track pg_gate pg_lines pg_report)

add_executable(profgate ${CMAKE_CURRENT_SOURCE_DIR}/main.c)
target_compile_definitions(profgate PRIVATE PG_VERSION="${PROJECT_VERSION}")
target_link_libraries(profgate PRIVATE pg_cli)
set_target_properties(profgate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(PROFGATE_STATIC)
  target_link_options(profgate PRIVATE -static)
endif()
install(TARGETS profgate)

# Its generator has to run on the machine that builds.
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  add_subdirectory(manual)
endif()
