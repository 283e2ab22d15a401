tandem_library(runner_trial
  SOURCES src/executor.cpp src/measure.cpp src/measurement.cpp src/server.cpp src/window.cpp
  PUBLIC tandem::runner_host
  PRIVATE tandem::load tandem::runner_output tandem::tls tandem::wrk)
