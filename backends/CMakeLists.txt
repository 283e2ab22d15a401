add_subdirectory(postgresql)

tandem_library(backends_runner
  SOURCES
    messaging/binders/rabbitmq/instance/rabbitmq.cpp
    messaging/ledger/ledger.cpp
    messaging/ledger/watch.cpp
    postgresql/instance/postgresql.cpp
    postgresql/instance/private_postgresql.cpp
    registry.cpp
  PUBLIC tandem::runner_trial
  PRIVATE tandem::messaging tandem::postgresql_tables tandem::stats)
target_include_directories(tandem_backends_runner PUBLIC messaging/ledger/include)
target_compile_definitions(tandem_backends_runner PRIVATE
  TANDEM_HAS_RABBITMQ=$<BOOL:${RABBITMQ_LIBRARY}>)
