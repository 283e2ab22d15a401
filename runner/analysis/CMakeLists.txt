# It links no formatting library: the words are in ../output/.
tandem_library(runner_analysis
  SOURCES
    src/analyse.cpp
    src/checks.cpp
    src/comparison.cpp
    src/crossover.cpp
    src/figures.cpp
    src/limit.cpp
    src/notes.cpp
    src/pairs.cpp
    src/recovery.cpp
    src/rounds.cpp
    src/stopping.cpp
    src/summary.cpp
    src/warnings.cpp
  PUBLIC tandem::runner_plan
  PRIVATE tandem::stats)
