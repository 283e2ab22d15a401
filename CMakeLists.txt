cmake_minimum_required(VERSION 3.25)

if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  include(cmake/defaults.cmake)
endif()
project(tandem LANGUAGES CXX)
# Given to project(), this would also become the version of an enclosing project that has none.
set(PROJECT_VERSION 0.1.0)

# Inside another project, as through FetchContent, there is Flux and nothing else.
if(NOT PROJECT_IS_TOP_LEVEL OR TANDEM_FLUX_ONLY)
  add_subdirectory(lib/flux SYSTEM)
  if(PROJECT_IS_TOP_LEVEL OR TANDEM_INSTALL_FLUX)
    include(cmake/install_flux.cmake)
  endif()
  return()
endif()

include(cmake/targets.cmake)

find_package(Threads REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS context json url)
find_package(fmt REQUIRED)

add_subdirectory(lib/flux)
add_subdirectory(lib/results)
add_subdirectory(lib/spec)
add_subdirectory(lib/http)
add_subdirectory(lib/net)
add_subdirectory(lib/tls)
add_subdirectory(lib/wait)
add_subdirectory(lib/loop)
add_subdirectory(lib/stats)
add_subdirectory(lib/process)
add_subdirectory(clients/load)
add_subdirectory(clients/wrk)
add_subdirectory(clients/web)
add_subdirectory(backends)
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

include(cmake/install_flux.cmake)
include(cmake/install_programs.cmake)
include(cmake/debian_package.cmake)
