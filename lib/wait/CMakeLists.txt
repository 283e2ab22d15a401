tandem_library(wait
  SOURCES
    src/secure_channel.cpp
    src/semaphore.cpp
    src/socket_channel.cpp
    src/thread_context.cpp
  PUBLIC tandem::flux tandem::net tandem::tls Threads::Threads)
