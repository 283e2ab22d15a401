# One library for each side of registry.cpp. Every backend adds its sources to all three.
foreach(side spec runner app)
  tandem_library(backends_${side} SOURCES registry.cpp PRIVATE fmt::fmt)
  target_compile_definitions(tandem_backends_${side}
    PRIVATE TANDEM_SIDE=${side} TANDEM_SIDE_HEADER="tandem/${side}/backend.hpp")
endforeach()
target_link_libraries(tandem_backends_spec PUBLIC tandem::spec)
target_link_libraries(tandem_backends_runner PUBLIC tandem::backends_spec tandem::runner_trial)
target_link_libraries(tandem_backends_app PUBLIC tandem::backends_spec tandem::app)

# So that a new backend or binder needs no line here.
function(add_subdirectories_of folder)
  file(GLOB lists CONFIGURE_DEPENDS ${folder}/*/CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH each)
    add_subdirectory(${each})
  endforeach()
endfunction()

add_subdirectories_of(${CMAKE_CURRENT_SOURCE_DIR})
