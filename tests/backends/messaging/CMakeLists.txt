tandem_test(messaging CONCURRENT
  SOURCES
    contract_test.cpp
    functions_test.cpp
  LINK tandem::messaging)
tandem_test(ledger SOURCES ledger_test.cpp LINK tandem::backends_runner)
