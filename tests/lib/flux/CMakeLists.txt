# Both programs run the same catalogue of pipelines, which is compiled once.
add_library(flux_catalogue OBJECT catalogue.cpp)
target_link_libraries(flux_catalogue PUBLIC tandem::flux)
target_compile_options(flux_catalogue PRIVATE -O0)

tandem_test(flux
  SOURCES
    combining_test.cpp
    context_test.cpp
    contract_test.cpp
    copies_test.cpp
    coroutine_test.cpp
    flow_test.cpp
    model_test.cpp
    recovery_test.cpp
    resources_test.cpp
    sources_test.cpp
    step_verifier_test.cpp
    subscribe_test.cpp
    transform_test.cpp
  LINK flux_catalogue rapidcheck)

tandem_test(flux_threads CONCURRENT
  SOURCES
    asio_test.cpp
    races_test.cpp
    submission_publisher_test.cpp
    thread_pool_test.cpp
  LINK flux_catalogue tandem::flux_asio)
# GCC warns of the fences inside Asio, which ThreadSanitizer does not model.
target_compile_options(flux_threads_test PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)

# Plays the pipelines of reactor/test_reactor.py.
add_executable(flux-player reactor/player.cpp)
target_link_libraries(flux-player PRIVATE tandem::flux)
target_compile_options(flux-player PRIVATE -O0)

add_test(NAME flux_wrong_pipelines
  COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER}
          -DINCLUDE=${PROJECT_SOURCE_DIR}/lib/flux/include
          -P ${CMAKE_CURRENT_SOURCE_DIR}/wrong_pipelines.cmake)

# The examples check their own output, so they are built wherever the tests are.
add_dependencies(unit_tests flux_examples)
