tandem_library(host
  SOURCES src/run.cpp src/thread_limits.cpp
  PUBLIC tandem::blocking tandem::messaging_server tandem::reactive
  PRIVATE tandem::fibers tandem::offload tandem::process fmt::fmt)
if(TARGET tandem::postgresql_server)
  target_link_libraries(tandem_host PRIVATE tandem::postgresql_server)
  add_dependencies(tandem_host tandem-tables)
endif()
