# The options of a build of Tandem itself. Read before project(), which has defaults of its own.

option(TANDEM_FLUX_ONLY "Install Flux and build nothing, which needs no other library" OFF)
option(TANDEM_BENCH "Build tandem-bench and the floor programs" ON)
option(TANDEM_TESTS "Build the tests and the examples" OFF)
set(TANDEM_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined")

# An unoptimised benchmark gives wrong numbers, so that has to be asked for by name.
if(NOT CMAKE_BUILD_TYPE AND NOT DEFINED ENV{CMAKE_BUILD_TYPE} AND NOT TANDEM_SANITIZE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, or Debug for no optimisation" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "Compiler flags of a Release build")

set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile each target's sources together")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16 CACHE STRING "Most sources in one compilation")
