tandem_library(runner_plan
  SOURCES src/expectation.cpp src/plan.cpp
  PUBLIC tandem::results tandem::spec
  PRIVATE fmt::fmt tandem::http)
