tandem_library(runner_trial
  SOURCES
    src/arm_run.cpp
    src/executor.cpp
    src/launcher.cpp
    src/measurement.cpp
    src/server.cpp
    src/steadiness.cpp
    src/turn.cpp
    src/turn_sum.cpp
    src/window.cpp
  PUBLIC tandem::runner_host tandem::stats
  PRIVATE tandem::load tandem::runner_output tandem::tls tandem::wrk)
