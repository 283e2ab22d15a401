# Optional. Where libpq is missing there is no tandem::postgresql_server, and no tandem-tables.
option(TANDEM_POSTGRESQL "Build the PostgreSQL routes and steps, if libpq 14 or later is found" ON)
if(TANDEM_POSTGRESQL)
  find_package(PkgConfig REQUIRED)
  # With a cached result, a libpq that has since been installed or removed would go unnoticed.
  unset(libpq_FOUND CACHE)
  pkg_check_modules(libpq QUIET IMPORTED_TARGET GLOBAL libpq>=14)
endif()
if(NOT TANDEM_POSTGRESQL OR NOT libpq_FOUND)
  file(REMOVE ${PROJECT_BINARY_DIR}/bin/tandem-tables)
  return()
endif()

tandem_library(postgresql_server
  SOURCES
    src/blocking_repository.cpp
    src/blocking_routes.cpp
    src/connection.cpp
    src/database.cpp
    src/jvm.cpp
    src/pool.cpp
    src/reactive_repository.cpp
    src/reactive_routes.cpp
    src/sql.cpp
    src/statement.cpp
    src/techempower.cpp
  PUBLIC tandem::blocking tandem::postgresql_tables tandem::reactive
  PRIVATE Boost::json fmt::fmt PkgConfig::libpq)
target_compile_definitions(tandem_postgresql_server INTERFACE TANDEM_HAS_POSTGRESQL)

tandem_program(tandem-tables
  SOURCES src/tables_main.cpp
  LINK fmt::fmt tandem::postgresql_server tandem::loop_epoll)
target_link_libraries(tandem_backends_app PRIVATE tandem::postgresql_server)
add_dependencies(tandem_backends_app tandem-tables)
