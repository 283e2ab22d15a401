tandem_library(loop
  SOURCES
    src/loop.cpp
    src/readiness.cpp
    src/secure.cpp
    src/waits.cpp
  PUBLIC tandem::flux tandem::net tandem::wait)

# Asio's two reactors cannot share a program, so each program links one of these, and
# reactive-uring is a second executable. Nothing else includes Asio, so nothing else is built twice.
function(tandem_loop_reactor name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "DEFINE;LINK")
  add_library(tandem_loop_${name} OBJECT src/asio_loop.cpp)
  add_library(tandem::loop_${name} ALIAS tandem_loop_${name})
  target_compile_definitions(tandem_loop_${name} PRIVATE ${arg_DEFINE})
  target_link_libraries(tandem_loop_${name} PUBLIC tandem::loop PRIVATE Boost::headers ${arg_LINK})
endfunction()

find_package(PkgConfig REQUIRED)
pkg_check_modules(liburing REQUIRED IMPORTED_TARGET GLOBAL liburing)

tandem_loop_reactor(epoll)
tandem_loop_reactor(uring
  DEFINE BOOST_ASIO_HAS_IO_URING BOOST_ASIO_DISABLE_EPOLL
  LINK PkgConfig::liburing)
