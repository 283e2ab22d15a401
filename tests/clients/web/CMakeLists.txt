# client_test.cpp needs a server, and is built with the servers' tests.
tandem_test(web SOURCES kept_connection_test.cpp LINK tandem::web tandem::loop_epoll CONCURRENT)
