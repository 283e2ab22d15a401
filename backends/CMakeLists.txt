# So that a new backend or binder needs no line here.
function(add_subdirectories_of folder)
  file(GLOB lists CONFIGURE_DEPENDS ${folder}/*/CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH each)
    add_subdirectory(${each})
  endforeach()
endfunction()

add_subdirectories_of(${CMAKE_CURRENT_SOURCE_DIR})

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
