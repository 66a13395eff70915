# Joins the sources of one page and writes them as a C file that defines `const struct pg_html_page NAME`.
#
#   cmake -DNAME=... -DCONTROLS=x.html "-DSTYLES=a.css b.css" "-DSCRIPTS=a.js b.js" -DOUTPUT=x.c -P embed.cmake
#
# The scripts become one module, so no two of them may declare the same name at their top level, and the one that
# starts the page comes last.
cmake_minimum_required(VERSION 3.18)

function(read_sources names result)
  separate_arguments(names)
  set(joined "")
  foreach(name ${names})
    file(READ ${CMAKE_CURRENT_LIST_DIR}/${name} text)
    string(APPEND joined "\n${text}")
  endforeach()
  string(REPLACE "\r" "" joined "${joined}")
  # Block comments are mostly types, which a browser has no use for.
  string(REGEX REPLACE "/\\*\\*([^*]|\\*+[^*/])*\\*+/" "" joined "${joined}")
  string(REGEX REPLACE "\n[ \n]+" "\n" joined "${joined}")
  set(${result} "${joined}" PARENT_SCOPE)
endfunction()

# SHA-256 in base 64, by which the Content-Security-Policy admits this text and no other.
function(policy_hash text result)
  set(alphabet ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/)
  string(SHA256 hex "${text}")
  string(REGEX MATCHALL "..." groups "${hex}00")
  set(encoded "")
  foreach(group ${groups})
    foreach(shift 6 0)
      math(EXPR index "(0x${group} >> ${shift}) & 63")
      string(SUBSTRING ${alphabet} ${index} 1 digit)
      string(APPEND encoded ${digit})
    endforeach()
  endforeach()
  string(SUBSTRING ${encoded} 0 43 encoded)
  set(${result} "${encoded}=" PARENT_SCOPE)
endfunction()

read_sources("${CONTROLS}" controls)
read_sources("${STYLES}" style)
read_sources("${SCRIPTS}" script)
string(REGEX REPLACE "\nimport [^;]*;" "" script "${script}")
string(REPLACE "\nexport " "\n" script "${script}")
policy_hash("${style}" style_hash)
policy_hash("${script}" script_hash)
file(READ ${CMAKE_CURRENT_LIST_DIR}/page.html page)
string(CONFIGURE "${page}" page @ONLY)

# Arrays of bytes, since C promises no more than 4095 characters in a string literal.
set(source "#include \"report/html/page.h\"\n")
set(mark "<!-- cut -->")
string(LENGTH "${mark}" mark_length)
string(APPEND page "${mark}")
set(members "")
foreach(part before_title before_summary before_data after_data)
  string(FIND "${page}" "${mark}" length)
  string(SUBSTRING "${page}" 0 ${length} text)
  math(EXPR length "${length} + ${mark_length}")
  string(SUBSTRING "${page}" ${length} -1 page)
  string(HEX "${text}" bytes)
  string(REGEX REPLACE "(................................)" "\\1\n" bytes "${bytes}")
  string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${bytes}")
  string(APPEND source "static const unsigned char ${part}[] = {\n${bytes}0};\n")
  string(APPEND members "    .${part} = (const char *)${part},\n")
endforeach()
file(WRITE ${OUTPUT} "${source}const struct pg_html_page ${NAME} = {\n${members}};\n")
