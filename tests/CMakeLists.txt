find_library(CMOCKA_LIBRARY cmocka)
find_package(Python3 COMPONENTS Interpreter)
if(NOT CMOCKA_LIBRARY OR NOT Python3_FOUND)
  message(STATUS "No tests: they need cmocka and Python 3 (ci/test installs them)")
  return()
endif()

get_property(libraries GLOBAL PROPERTY PROFGATE_LIBRARIES)

# Each unit/FOLDER/test_NAME.c is one cmocka program; the other sources are shared by all.
file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS unit/test_*.c)
file(GLOB_RECURSE unit_support CONFIGURE_DEPENDS unit/*.c)
list(REMOVE_ITEM unit_support ${unit_tests})
add_library(pg_test_support STATIC ${unit_support})
target_include_directories(pg_test_support PUBLIC unit)
target_link_libraries(pg_test_support PUBLIC ${libraries} ${CMOCKA_LIBRARY})
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE pg_test_support)
  string(REPLACE "test_" "unit." test ${name})
  add_test(NAME ${test} COMMAND ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endforeach()

# Each cli/FOLDER/test_NAME.py runs the program as a user would.
file(GLOB_RECURSE cli_tests CONFIGURE_DEPENDS cli/test_*.py)
foreach(source ${cli_tests})
  get_filename_component(folder ${source} DIRECTORY)
  get_filename_component(name ${source} NAME_WE)
  string(REPLACE "test_" "cli." test ${name})
  add_test(NAME ${test} COMMAND ${Python3_EXECUTABLE} -B -m unittest ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/cli)
  set_tests_properties(${test} PROPERTIES ENVIRONMENT "PROFGATE=$<TARGET_FILE:profgate>;PYTHONPATH=${folder}")
endforeach()

set_tests_properties(cli.live PROPERTIES RUN_SERIAL ON) # it uses every core, and measures how many it gets

add_subdirectory(fuzz)
if(NOT PROFGATE_STATIC AND NOT PROFGATE_SANITIZE MATCHES thread) # both insist on their own malloc
  add_subdirectory(fault)
endif()
