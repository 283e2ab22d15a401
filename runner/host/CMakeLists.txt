tandem_library(runner_host
  SOURCES
    src/host.cpp
    src/interrupt.cpp
    src/machine.cpp
    src/private_home.cpp
    src/process_output.cpp
    src/ssh_host.cpp
    src/temporary_folder.cpp
  PUBLIC tandem::net tandem::runner_plan fmt::fmt)
target_compile_definitions(tandem_runner_host PRIVATE
  TANDEM_VERSION="${PROJECT_VERSION}"
  TANDEM_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
  TANDEM_BUILD="$<CONFIG>")

file(READ src/session.sh session_script)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/session.sh)
configure_file(src/session_script.hpp.in generated/session_script.hpp @ONLY)
target_include_directories(tandem_runner_host PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
