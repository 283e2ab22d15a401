# Header-only, and usable alone: another project may add_subdirectory() this folder.
find_package(Threads REQUIRED)

add_library(tandem_flux INTERFACE)
add_library(tandem::flux ALIAS tandem_flux)
target_include_directories(tandem_flux INTERFACE include)
target_compile_features(tandem_flux INTERFACE cxx_std_20)
target_link_libraries(tandem_flux INTERFACE Threads::Threads)
