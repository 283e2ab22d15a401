cmake_minimum_required(VERSION 3.25)
project(tandem VERSION 0.1.0 LANGUAGES CXX)

option(TANDEM_BENCH "Build tandem-bench and the floor programs" ON)
option(TANDEM_TESTS "Build the tests and the examples" OFF)
set(TANDEM_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined")

include(cmake/targets.cmake)

find_package(Threads REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS context json url)
find_package(fmt REQUIRED)

add_subdirectory(lib/flux)
add_subdirectory(lib/spec)
add_subdirectory(lib/http)
add_subdirectory(lib/net)
add_subdirectory(lib/stats)
add_subdirectory(lib/process)
add_subdirectory(clients/load)
add_subdirectory(clients/wrk)
add_subdirectory(clients/web)
add_subdirectory(servers)
add_subdirectory(runner)

if(TANDEM_BENCH)
  add_subdirectory(bench)
endif()

if(TANDEM_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
