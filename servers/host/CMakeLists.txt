tandem_library(host
  SOURCES src/run.cpp src/thread_limits.cpp
  PUBLIC tandem::blocking tandem::messaging_server tandem::reactive
  PRIVATE tandem::backends_app tandem::fibers tandem::offload tandem::process fmt::fmt)
