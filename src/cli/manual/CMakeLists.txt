# The man page and the shell completions, filled in from the program's own tables and written to build/manual.
add_executable(fill_template fill_template.c completions.c man_page.c)
target_compile_definitions(fill_template PRIVATE PG_VERSION="${PROJECT_VERSION}")
target_link_libraries(fill_template PRIVATE pg_cli)

set(folder ${PROJECT_BINARY_DIR}/manual)
set(outputs)
foreach(name profgate.1 profgate.bash profgate.zsh profgate.fish)
  add_custom_command(
    OUTPUT ${folder}/${name}
    COMMAND fill_template ${CMAKE_CURRENT_SOURCE_DIR}/${name}.in ${folder}/${name}
    DEPENDS fill_template ${name}.in
    VERBATIM)
  list(APPEND outputs ${folder}/${name})
endforeach()
file(MAKE_DIRECTORY ${folder})
add_custom_target(manual ALL DEPENDS ${outputs})

install(FILES ${folder}/profgate.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${folder}/profgate.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME profgate)
install(FILES ${folder}/profgate.zsh DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions RENAME _profgate)
install(FILES ${folder}/profgate.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
