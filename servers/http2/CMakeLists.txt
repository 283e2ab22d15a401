tandem_library(http2
  SOURCES
    src/connection.cpp
    src/connection_manager.cpp
    src/stream_channel.cpp
    src/translation.cpp
  PUBLIC tandem::app tandem::loop)
