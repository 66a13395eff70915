# Sets html_pages to the C files that hold the fixed text of the HTML pages.

# Any source of the pages may be in either.
file(GLOB html_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*)

function(profgate_page name controls styles scripts)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DCONTROLS=${controls} "-DSTYLES=base.css summary.css ${styles}"
            "-DSCRIPTS=dom.js format.js theme.js keys.js address.js ${scripts}" -DOUTPUT=${output}
            -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed.cmake
    DEPENDS ${html_sources}
    VERBATIM)
  set(html_pages ${html_pages} ${output} PARENT_SCOPE)
endfunction()

set(report_scripts lens.js frames.js layout.js paint.js dots.js pairs.js runs.js details.js flame.js columns.js table.js
                   search.js state.js controls.js explorer.js summary.js report.js)
list(JOIN report_scripts " " report_scripts)
profgate_page(pg_html_report_page explorer.html "explorer.css evidence.css" "${report_scripts}")
profgate_page(pg_html_history_page history.html history.css "labels.js series.js chart.js charts.js history.js")
