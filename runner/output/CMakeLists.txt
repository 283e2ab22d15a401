tandem_library(runner_output
  SOURCES
    src/ci.cpp
    src/comparison_sentences.cpp
    src/csv.cpp
    src/gate_sentences.cpp
    src/limit_sentences.cpp
    src/progress.cpp
    src/report.cpp
    src/sentences.cpp
    src/text.cpp
    src/words.cpp
  PUBLIC tandem::runner_analysis fmt::fmt)
