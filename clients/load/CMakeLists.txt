find_package(simdjson CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(decoders REQUIRED IMPORTED_TARGET GLOBAL zlib libbrotlidec libzstd)

tandem_library(load
  SOURCES
    src/capacity.cpp
    src/client_socket.cpp
    src/closed_pacer.cpp
    src/content_decoder.cpp
    src/diagnosis.cpp
    src/dialer.cpp
    src/failures.cpp
    src/http1_connection.cpp
    src/http2_connection.cpp
    src/http2_queue.cpp
    src/http2_session.cpp
    src/json.cpp
    src/open_pacer.cpp
    src/poller.cpp
    src/ranks/launcher.cpp
    src/ranks/leader.cpp
    src/ranks/rank.cpp
    src/ranks/report.cpp
    src/recorder.cpp
    src/recording.cpp
    src/reply_checker.cpp
    src/reply_reader.cpp
    src/request_mix.cpp
    src/result.cpp
    src/run.cpp
    src/schedule.cpp
    src/summary.cpp
    src/thread_usage.cpp
    src/timeline.cpp
    src/transport.cpp
    src/transport_tls.cpp
    src/users/arrivals.cpp
    src/users/cookie_jar.cpp
    src/users/escaping.cpp
    src/users/extractor.cpp
    src/users/outgoing.cpp
    src/users/redirect.cpp
    src/users/script.cpp
    src/users/user.cpp
    src/users/user_pacer.cpp
    src/worker.cpp
    src/worker_pool.cpp
  PUBLIC
    tandem::replay
    tandem::spec
    tandem::stats
    Boost::headers
  PRIVATE
    tandem::http
    tandem::net
    tandem::process
    tandem::tls
    Boost::json
    fmt::fmt
    PkgConfig::decoders
    PkgConfig::re2
    simdjson::simdjson
    Threads::Threads
)
set_source_files_properties(src/ranks/report.cpp PROPERTIES
  COMPILE_DEFINITIONS TANDEM_VERSION="${PROJECT_VERSION}")
set_source_files_properties(src/users/extractor.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
