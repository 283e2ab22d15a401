add_library(fuzz_targets STATIC http.cpp recording.cpp scenario.cpp traces.cpp)
target_link_libraries(fuzz_targets PRIVATE tandem::backends_spec tandem::http tandem::traces tandem::replay)

tandem_test(mutation SOURCES mutation_test.cpp LINK fuzz_targets)
target_compile_definitions(mutation_test PRIVATE TANDEM_CHECKOUT="${PROJECT_SOURCE_DIR}")

# scripts/fuzz asks for these.
if(TANDEM_SANITIZE MATCHES "fuzzer")
  foreach(target scenario http_parser request_target trace_export recording)
    tandem_program(fuzz_${target} SOURCES libfuzzer_entry.cpp LINK fuzz_targets)
    target_compile_definitions(fuzz_${target} PRIVATE TANDEM_FUZZ_TARGET=${target})
    target_link_options(fuzz_${target} PRIVATE -fsanitize=fuzzer)
  endforeach()
endif()
