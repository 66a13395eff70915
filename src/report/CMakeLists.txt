include(html/assets/pages.cmake)
profgate_library(pg_report ${html_pages})
target_link_libraries(pg_report PUBLIC pg_gate pg_write PRIVATE dep::csv dep::unistring)
