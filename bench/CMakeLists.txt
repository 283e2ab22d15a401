add_subdirectory(peers/floor)
if(RABBITMQ_LIBRARY)
  add_subdirectory(peers/amqp)
endif()

find_package(benchmark CONFIG REQUIRED)

tandem_program(tandem-bench
  SOURCES
    allocations.cpp
    demand.cpp
    main.cpp
    measure.cpp
    operators.cpp
    peer.cpp
    pipeline.cpp
    schedulers.cpp
    threads.cpp
  LINK tandem::flux_asio tandem::spec benchmark::benchmark)
# In one source with its callers, the counting operator new would be inlined into what is timed.
set_source_files_properties(allocations.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
