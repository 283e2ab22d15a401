tandem_test(load CONCURRENT
  SOURCES
    capacity_test.cpp
    diagnosis_test.cpp
    handshake_limiter_test.cpp
    json_test.cpp
    ranks_test.cpp
    reply_reader_test.cpp
    run_test.cpp
    schedule_test.cpp
  LINK
    tandem::load
    Boost::json
    tandem::http
    tandem::net
    tandem::process
    tandem::tls
)
target_include_directories(load_test PRIVATE ${PROJECT_SOURCE_DIR}/clients/load/src)
