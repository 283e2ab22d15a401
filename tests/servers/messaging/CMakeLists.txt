tandem_test(messaging CONCURRENT
  SOURCES
    contract_test.cpp
    functions_test.cpp
  LINK tandem::messaging)
