# The program again, with inject.c between it and the system.
add_executable(profgate_faulty inject.c)
foreach(property SOURCES COMPILE_DEFINITIONS LINK_LIBRARIES)
  get_target_property(value profgate ${property})
  set_property(TARGET profgate_faulty APPEND PROPERTY ${property} ${value})
endforeach()
target_link_libraries(profgate_faulty PRIVATE ${CMAKE_DL_LIBS})
foreach(function main write fsync linkat rename mkdir open64)
  target_link_options(profgate_faulty PRIVATE LINKER:--wrap=${function})
endforeach()
set_target_properties(profgate_faulty PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# malloc is called before a sanitizer has started.
set_source_files_properties(inject.c PROPERTIES COMPILE_OPTIONS "-fno-sanitize=all;-fno-builtin")
