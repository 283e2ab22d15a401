tandem_test(servers CONCURRENT
  SOURCES
    connection_test.cpp
    cpu_burner_test.cpp
    router_test.cpp
    ../clients/web/client_test.cpp
  LINK tandem::testing tandem::loop_epoll)
