tandem_library(stats
  SOURCES
    src/interval.cpp
  PRIVATE
    Boost::headers
)
