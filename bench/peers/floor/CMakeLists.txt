find_library(URING_LIBRARY uring REQUIRED)

add_library(floor STATIC exchange.cpp sockets.cpp uring.cpp)
target_link_libraries(floor
  PUBLIC tandem::net tandem::spec fmt::fmt
  PRIVATE ${URING_LIBRARY} Threads::Threads)

tandem_program(floor-server SOURCES server.cpp LINK floor)
tandem_program(floor-shop SOURCES shop.cpp LINK floor tandem::http)
tandem_program(floor-load SOURCES load.cpp LINK floor)
tandem_program(floor-framing SOURCES framing.cpp LINK floor tandem::http tandem::tls)
if(TARGET tandem::postgresql_server)
  tandem_program(floor-database SOURCES database.cpp LINK floor PkgConfig::libpq)
endif()
