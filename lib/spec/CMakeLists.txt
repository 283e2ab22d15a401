find_package(CLI11 CONFIG REQUIRED)
find_package(tomlplusplus CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET GLOBAL re2)
find_library(CSV_LIBRARY csv REQUIRED)

tandem_library(spec
  SOURCES
    src/data_file.cpp
    src/journey.cpp
    src/load.cpp
    src/load_options.cpp
    src/load_request.cpp
    src/load_slo.cpp
    src/load_validate.cpp
    src/load_validate_users.cpp
    src/load_variables.cpp
    src/option.cpp
    src/quantiles.cpp
    src/scenario/arms.cpp
    src/scenario/catalogue.cpp
    src/scenario/database_reader.cpp
    src/scenario/document.cpp
    src/scenario/edit.cpp
    src/scenario/hosts_reader.cpp
    src/scenario/inputs.cpp
    src/scenario/points.cpp
    src/scenario/reader.cpp
    src/scenario/scenario.cpp
    src/scenario/scenario_file.cpp
    src/scenario/secret_keys.cpp
    src/scenario/service_reader.cpp
    src/scenario/steps.cpp
    src/scenario/text.cpp
    src/scenario/toml.cpp
    src/scenario/traffic_reader.cpp
    src/secrets/escapes.cpp
    src/secrets/foreign.cpp
    src/secrets/forms.cpp
    src/secrets/harmless.cpp
    src/secrets/labels.cpp
    src/secrets/redactor.cpp
    src/secrets/shell.cpp
    src/server.cpp
    src/units.cpp
    src/binding.cpp
    src/command_line.cpp
  PUBLIC tandem::results
  PRIVATE tandem::http tandem::net tandem::process Boost::headers CLI11::CLI11 fmt::fmt
          tomlplusplus::tomlplusplus PkgConfig::re2 ${CSV_LIBRARY})
target_compile_definitions(tandem_spec PRIVATE TANDEM_VERSION="${PROJECT_VERSION}")
