# Sets html_pages to the C files that hold the fixed text of the HTML pages.

# Any source of the pages may be in either.
file(GLOB html_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*)

function(profgate_page name controls styles scripts)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DCONTROLS=${controls} "-DSTYLES=base.css summary.css ${styles}"
            "-DSCRIPTS=dom.js format.js theme.js ${scripts}" -DOUTPUT=${output}
            -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed.cmake
    DEPENDS ${html_sources}
    VERBATIM)
  set(html_pages ${html_pages} ${output} PARENT_SCOPE)
endfunction()

profgate_page(pg_html_report_page explorer.html explorer.css
              "lens.js frames.js layout.js paint.js dots.js details.js flame.js table.js explorer.js report.js")
profgate_page(pg_html_history_page history.html history.css "chart.js history.js")
