add_library(pg_fuzz_targets STATIC made_up.c promises.c targets.c)
target_link_libraries(pg_fuzz_targets PUBLIC ${libraries})

add_executable(fuzz_replay replay.c)
target_link_libraries(fuzz_replay PRIVATE pg_fuzz_targets)
add_test(NAME fuzz.replay COMMAND fuzz_replay ${CMAKE_CURRENT_SOURCE_DIR}/findings)

if(PROFGATE_FUZZ)
  add_executable(fuzzer fuzzer.c)
  target_link_libraries(fuzzer PRIVATE pg_fuzz_targets)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
  set_target_properties(fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
