# -DRABBITMQ_LIBRARY=OFF builds without it even where it is installed.
find_library(RABBITMQ_LIBRARY rabbitmq)

target_include_directories(tandem_messaging PUBLIC include)
if(RABBITMQ_LIBRARY)
  target_sources(tandem_messaging PRIVATE src/alarm.cpp src/binder.cpp src/connection.cpp
                 src/connection_thread.cpp src/receiver.cpp src/sender.cpp)
  target_link_libraries(tandem_messaging PRIVATE tandem::net ${RABBITMQ_LIBRARY})
else()
  target_sources(tandem_messaging PRIVATE src/absent.cpp)
endif()

target_sources(tandem_backends_spec PRIVATE spec.cpp)
target_sources(tandem_backends_runner PRIVATE runner.cpp)
target_sources(tandem_backends_app PRIVATE server.cpp)
target_compile_definitions(tandem_backends_runner
  PRIVATE TANDEM_HAS_RABBITMQ=$<BOOL:${RABBITMQ_LIBRARY}>)
