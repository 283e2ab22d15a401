tandem_library(blocking
  SOURCES
    src/connection.cpp
    src/framers.cpp
    src/pool_server.cpp
    src/relay.cpp
    src/routes.cpp
    src/steps.cpp
    src/thread_server.cpp
  PUBLIC tandem::app
  PRIVATE tandem::http2)
