find_package(simdjson CONFIG REQUIRED)

tandem_library(replay
  SOURCES
    src/builder.cpp
    src/har.cpp
    src/har_body.cpp
    src/har_entries.cpp
    src/lines.cpp
    src/recording.cpp
    src/routes.cpp
    src/timestamp.cpp
    src/url.cpp
  PUBLIC tandem::spec
  PRIVATE tandem::http Boost::headers Boost::url fmt::fmt simdjson::simdjson)
