tandem_library(blocking
  SOURCES
    src/connection.cpp
    src/http2_stream.cpp
    src/pool_server.cpp
    src/routes.cpp
    src/server_state.cpp
    src/steps.cpp
    src/thread_server.cpp
  PUBLIC tandem::app
  PRIVATE tandem::http2)
