# Each line of wrong_pipelines.cxx that is marked `// error: TEXT` must give that one error, briefly.
set(source ${CMAKE_CURRENT_LIST_DIR}/wrong_pipelines.cxx)
execute_process(COMMAND ${COMPILER} -std=c++20 -fsyntax-only -I${INCLUDE} ${source}
                ERROR_VARIABLE output)

file(READ ${source} text)
string(REGEX MATCHALL "// error: [^\n]*" marks "${text}")
foreach(mark IN LISTS marks)
  string(REPLACE "// error: " "flux: " expected "${mark}")
  string(FIND "${output}" "${expected}" at)
  if(at EQUAL -1)
    message(FATAL_ERROR "No error says \"${expected}\":\n${output}")
  endif()
endforeach()

string(REGEX MATCHALL ": error: " errors "${output}")
string(REGEX MATCHALL "\n" lines "${output}")
list(LENGTH marks mistakes)
list(LENGTH errors error_count)
list(LENGTH lines line_count)
math(EXPR most_lines "${mistakes} * 15")
if(NOT error_count EQUAL mistakes OR line_count GREATER most_lines)
  message(FATAL_ERROR
          "${mistakes} mistakes gave ${error_count} errors in ${line_count} lines:\n${output}")
endif()
