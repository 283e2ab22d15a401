tandem_library(offload
  SOURCES
    src/job.cpp
    src/server.cpp
  PUBLIC tandem::blocking
  PRIVATE tandem::reactive)
