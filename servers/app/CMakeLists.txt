find_package(OpenSSL 3 REQUIRED)

tandem_library(app
  SOURCES
    src/application.cpp
    src/authorisation.cpp
    src/builtin.cpp
    src/cpu_burner.cpp
    src/files.cpp
    src/listener.cpp
    src/predicate.cpp
    src/random.cpp
    src/reply.cpp
    src/session.cpp
    src/stats.cpp
    src/work.cpp
    src/workers.cpp
  PUBLIC tandem::http tandem::net tandem::spec tandem::wait tandem::web
  PRIVATE Boost::json fmt::fmt OpenSSL::Crypto)
