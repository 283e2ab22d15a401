# Functions bound to destinations, with no server. Each binder's folder adds its own sources.
tandem_library(messaging
  SOURCES src/binder.cpp src/function.cpp src/message.cpp src/streams.cpp
  PUBLIC tandem::flux tandem::spec
  PRIVATE fmt::fmt)
add_subdirectories_of(binders)

# Messaging inside a server: the bridge, functions as routes, and bindings made of steps.
tandem_library(messaging_server
  SOURCES server/src/blocking.cpp server/src/http.cpp server/src/journal.cpp
          server/src/reactive.cpp server/src/service.cpp
  PUBLIC tandem::blocking tandem::messaging tandem::reactive
  PRIVATE fmt::fmt)
target_include_directories(tandem_messaging_server PUBLIC server/include)

target_sources(tandem_backends_spec PRIVATE spec/bindings.cpp)
target_sources(tandem_backends_runner PRIVATE ledger/ledger.cpp ledger/watch.cpp)
target_include_directories(tandem_backends_runner PUBLIC ledger/include)
target_link_libraries(tandem_backends_runner PRIVATE tandem::messaging tandem::stats)
target_link_libraries(tandem_backends_app PRIVATE tandem::messaging_server)
