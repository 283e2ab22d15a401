tandem_test(process
  SOURCES
    child_test.cpp
    memory_test.cpp
    meter_test.cpp
    remote_meter_test.cpp
  LINK
    tandem::process
  CONCURRENT
)

# Built without sanitizers, whose own memory and threads would spoil what the tests measure.
add_executable(workload workload.cpp)
target_link_libraries(workload PRIVATE Threads::Threads)
target_compile_options(workload PRIVATE -O0 -fno-sanitize=all)
target_link_options(workload PRIVATE -fno-sanitize=all)
add_dependencies(process_test workload)
target_compile_definitions(process_test PRIVATE WORKLOAD="$<TARGET_FILE:workload>")
