tandem_test(stats
  SOURCES
    interval_test.cpp
  LINK
    tandem::stats
)
