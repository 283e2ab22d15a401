find_package(PkgConfig REQUIRED)
pkg_check_modules(nghttp2 REQUIRED IMPORTED_TARGET GLOBAL libnghttp2)

tandem_library(http
  SOURCES
    src/chunk_decoder.cpp
    src/error.cpp
    src/head.cpp
    src/head_parser.cpp
    src/head_repair.cpp
    src/multiplexer.cpp
    src/parser.cpp
    src/route_pattern.cpp
    src/target.cpp
    src/writer.cpp
  PRIVATE Boost::headers Boost::url fmt::fmt PkgConfig::nghttp2)
