target_sources(tandem_backends_spec PRIVATE spec/database.cpp)
target_sources(tandem_backends_runner
  PRIVATE instance/postgresql.cpp instance/private_postgresql.cpp)
target_link_libraries(tandem_backends_runner PRIVATE tandem::postgresql_tables)
target_sources(tandem_backends_app PRIVATE server/registration.cpp)
add_subdirectory(tables)
add_subdirectory(server)
