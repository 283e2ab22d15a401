tandem_test(http
  SOURCES
    parser_test.cpp
    route_pattern_test.cpp
    target_test.cpp
    writer_test.cpp
    ../net/address_test.cpp
    ../net/quota_test.cpp
  LINK tandem::http tandem::net)
