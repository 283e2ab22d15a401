tandem_library(fibers
  SOURCES
    src/context.cpp
    src/fiber.cpp
    src/server.cpp
  PUBLIC tandem::blocking
  PRIVATE tandem::reactive Boost::context)
