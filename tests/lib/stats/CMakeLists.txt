tandem_test(stats
  SOURCES
    histogram_test.cpp
    interval_test.cpp
  LINK
    tandem::stats
)
