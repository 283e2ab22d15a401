tandem_library(net
  SOURCES
    src/address.cpp
    src/limits.cpp
    src/quota.cpp
    src/socket.cpp
    src/transfer.cpp
  PRIVATE Boost::headers Boost::url fmt::fmt)
