# CPack runs this on the staged files. It puts them where Debian looks for them.
if(CPACK_GENERATOR STREQUAL "DEB")
  set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)
  file(RENAME ${share}/doc/profgate/LICENSE ${share}/doc/profgate/copyright)
  if(EXISTS ${share}/man) # a cross build has no manual
    file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
    execute_process(COMMAND gzip -9n ${share}/man/man1/profgate.1 COMMAND_ERROR_IS_FATAL ANY)
  endif()
endif()
