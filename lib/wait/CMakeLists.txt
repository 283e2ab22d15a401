tandem_library(wait
  SOURCES
    src/semaphore.cpp
    src/socket_channel.cpp
    src/thread_context.cpp
  PUBLIC tandem::flux tandem::net Threads::Threads)
