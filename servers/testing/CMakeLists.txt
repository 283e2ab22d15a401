tandem_library(testing
  SOURCES src/bind.cpp
  PUBLIC tandem::blocking tandem::reactive)
