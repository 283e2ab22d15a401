tandem_test(loop SOURCES fairness_test.cpp LINK tandem::loop_epoll)
