find_package(simdjson CONFIG REQUIRED)

tandem_library(traces
  SOURCES
    src/attributes.cpp
    src/fit.cpp
    src/formats.cpp
    src/import.cpp
    src/json_stream.cpp
    src/names.cpp
    src/requests.cpp
    src/scenario_text.cpp
    src/shape.cpp
    src/steps.cpp
  PUBLIC tandem::spec
  PRIVATE fmt::fmt simdjson::simdjson)
