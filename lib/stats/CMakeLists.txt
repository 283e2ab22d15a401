tandem_library(stats
  SOURCES
    src/histogram.cpp
    src/interval.cpp
  PRIVATE
    Boost::headers
    fmt::fmt
)
