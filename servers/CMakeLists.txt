add_subdirectory(app)
add_subdirectory(http2)
add_subdirectory(blocking)
add_subdirectory(reactive)
add_subdirectory(offload)
add_subdirectory(fibers)
add_subdirectory(host)
add_subdirectory(testing EXCLUDE_FROM_ALL)

# tandem_server(NAME SOURCE...) makes bin/NAME and its twin NAME-uring: the same objects, linked
# with Asio's epoll and io_uring reactors.
function(tandem_server name)
  add_library(${name}-objects OBJECT ${ARGN})
  target_link_libraries(${name}-objects PUBLIC tandem::host)
  tandem_program(${name} LINK ${name}-objects tandem::loop_epoll)
  tandem_program(${name}-uring LINK ${name}-objects tandem::loop_uring)
  add_dependencies(${name} ${name}-uring)
endfunction()

tandem_server(tandem-server main.cpp)
