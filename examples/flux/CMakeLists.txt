# flux_example(NAME LINE...) builds NAME.cpp, and tests that it prints exactly those lines.
function(flux_example name)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE tandem::flux)
  target_compile_options(example_${name} PRIVATE -O0)
  add_dependencies(flux_examples example_${name})
  list(JOIN ARGN "\n" output)
  add_test(NAME example_${name}
    COMMAND sh -c [[printed=$("$0") && echo "$printed" && test "$printed" = "$1"]]
            $<TARGET_FILE:example_${name}> "${output}")
  set_tests_properties(example_${name} PROPERTIES TIMEOUT 60)
endfunction()

add_custom_target(flux_examples)

flux_example(error_return "100" "50" "-1" "complete")
flux_example(take_in_time "1 s: red" "2 s: orange" "3 s: yellow" "3.5 s: complete")
flux_example(buffer "apple banana cherry" "damson elder")
flux_example(processor "321" "complete")
flux_example(poll "0 s: not yet" "5 s: not yet" "15 s: not yet" "30 s: the report")
flux_example(slow_subscriber
  "submit 257 waits: the buffer holds 256 items" "received all 500 items")
