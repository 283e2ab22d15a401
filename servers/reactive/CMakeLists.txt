tandem_library(reactive
  SOURCES
    src/connection.cpp
    src/connection_request.cpp
    src/loops.cpp
    src/routes.cpp
    src/server.cpp
    src/steps.cpp
  PUBLIC tandem::app tandem::http2 tandem::loop)
