tandem_library(http2
  SOURCES
    src/gateway.cpp
    src/hub.cpp
    src/lane.cpp
    src/translation.cpp
  PUBLIC tandem::app tandem::loop)
