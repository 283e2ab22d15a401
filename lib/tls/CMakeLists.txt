find_package(OpenSSL 3 REQUIRED)

tandem_library(tls
  SOURCES
    src/certificate.cpp
    src/context.cpp
    src/engine.cpp
    src/error.cpp
  PUBLIC tandem::net
  PRIVATE OpenSSL::SSL)
