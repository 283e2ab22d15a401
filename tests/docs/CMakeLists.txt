# Beside Flux's own tests, whose unity source has parsed Flux and Asio already.
target_sources(flux_threads_test PRIVATE flux_test.cpp)
