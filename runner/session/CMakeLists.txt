find_package(OpenSSL 3 REQUIRED)

tandem_library(runner_session
  SOURCES src/folder.cpp src/preflight.cpp src/provenance.cpp src/session.cpp
  PUBLIC tandem::runner_output tandem::runner_trial
  PRIVATE OpenSSL::Crypto tandem::load tandem::tls)
