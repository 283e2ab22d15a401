tandem_library(web
  SOURCES
    src/blocking_client.cpp
    src/message.cpp
    src/protocol.cpp
    src/reactive_call.cpp
    src/reactive_client.cpp
    src/test_client.cpp
  PUBLIC tandem::http tandem::loop tandem::wait
  PRIVATE Boost::json fmt::fmt)
