tandem_library(http
  SOURCES
    src/chunk_decoder.cpp
    src/error.cpp
    src/head.cpp
    src/head_parser.cpp
    src/parser.cpp
    src/target.cpp
    src/writer.cpp
  PRIVATE Boost::headers Boost::url fmt::fmt)
