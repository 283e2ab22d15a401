# Header-only, and usable alone: another project may add_subdirectory() this folder.
find_package(Threads REQUIRED)

add_library(tandem_flux INTERFACE)
add_library(tandem::flux ALIAS tandem_flux)
set_target_properties(tandem_flux PROPERTIES EXPORT_NAME flux)
target_include_directories(tandem_flux INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(tandem_flux INTERFACE cxx_std_20)
target_link_libraries(tandem_flux INTERFACE Threads::Threads)

# Which Boost to use is for the enclosing project to say, by finding it first.
if(TARGET Boost::headers)
  add_library(tandem_flux_asio INTERFACE)
  add_library(tandem::flux_asio ALIAS tandem_flux_asio)
  target_include_directories(tandem_flux_asio INTERFACE asio/include)
  target_link_libraries(tandem_flux_asio INTERFACE tandem::flux Boost::headers)
endif()
