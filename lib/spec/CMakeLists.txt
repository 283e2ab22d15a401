find_package(CLI11 CONFIG REQUIRED)

tandem_library(spec
  SOURCES
    src/load.cpp
    src/load_options.cpp
    src/load_request.cpp
    src/load_slo.cpp
    src/load_validate.cpp
    src/option.cpp
    src/server.cpp
    src/units.cpp
    src/command_line.cpp
  PRIVATE tandem::http tandem::net Boost::headers CLI11::CLI11 fmt::fmt)
target_compile_definitions(tandem_spec PRIVATE TANDEM_VERSION="${PROJECT_VERSION}")
