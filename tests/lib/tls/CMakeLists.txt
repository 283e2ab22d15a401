tandem_test(tls SOURCES engine_test.cpp LINK tandem::tls)
