tandem_program(broker-peer SOURCES bare.cpp bound.cpp main.cpp
  LINK tandem::messaging tandem::net fmt::fmt ${RABBITMQ_LIBRARY})
target_include_directories(broker-peer
  PRIVATE ${PROJECT_SOURCE_DIR}/backends/messaging/binders/rabbitmq/src)
