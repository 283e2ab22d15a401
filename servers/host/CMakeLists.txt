tandem_library(host
  SOURCES src/run.cpp
  PUBLIC tandem::blocking tandem::reactive
  PRIVATE tandem::fibers tandem::offload fmt::fmt)
