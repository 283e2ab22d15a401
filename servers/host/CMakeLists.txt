tandem_library(host
  SOURCES src/java.cpp src/run.cpp src/spring.cpp src/spring_settings.cpp src/thread_limits.cpp
  PUBLIC tandem::blocking tandem::messaging_server tandem::reactive
  PRIVATE tandem::backends_app tandem::fibers tandem::offload tandem::process Boost::json fmt::fmt)
