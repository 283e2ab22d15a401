# -DRABBITMQ_LIBRARY=OFF builds without it even where it is installed.
find_library(RABBITMQ_LIBRARY rabbitmq)

tandem_library(messaging
  SOURCES
    src/binder.cpp
    src/function.cpp
    src/in_process.cpp
    src/message.cpp
    src/streams.cpp
  PUBLIC tandem::flux tandem::spec
  PRIVATE fmt::fmt)

if(RABBITMQ_LIBRARY)
  target_sources(tandem_messaging PRIVATE
    src/rabbitmq/alarm.cpp
    src/rabbitmq/binder.cpp
    src/rabbitmq/connection.cpp
    src/rabbitmq/connection_thread.cpp
    src/rabbitmq/receiver.cpp
    src/rabbitmq/sender.cpp)
  target_link_libraries(tandem_messaging PRIVATE tandem::net ${RABBITMQ_LIBRARY})
else()
  target_sources(tandem_messaging PRIVATE src/rabbitmq/absent.cpp)
endif()

# Messaging inside a server: the bridge, functions as routes, and bindings made of steps.
tandem_library(messaging_server
  SOURCES
    src/http.cpp
    src/service/blocking.cpp
    src/service/journal.cpp
    src/service/reactive.cpp
    src/service/service.cpp
  PUBLIC tandem::blocking tandem::messaging tandem::reactive
  PRIVATE fmt::fmt)
