# find_package(tandem) gives tandem::flux. The component flux_asio adds tandem::flux_asio.

include(CMakeFindDependencyMacro)
find_dependency(Threads)

include("${CMAKE_CURRENT_LIST_DIR}/tandem-targets.cmake")
set(tandem_flux_FOUND TRUE)

# Boost is looked for here, so that it does not matter whether Flux was installed beside it.
if("flux_asio" IN_LIST tandem_FIND_COMPONENTS)
  find_package(Boost 1.81 CONFIG QUIET)
  set(tandem_flux_asio_FOUND ${Boost_FOUND})
  if(Boost_FOUND AND NOT TARGET tandem::flux_asio)
    add_library(tandem::flux_asio INTERFACE IMPORTED)
    target_link_libraries(tandem::flux_asio INTERFACE tandem::flux Boost::headers)
  endif()
endif()

foreach(tandem_component IN LISTS tandem_FIND_COMPONENTS)
  if(tandem_FIND_REQUIRED_${tandem_component} AND NOT tandem_${tandem_component}_FOUND)
    set(tandem_FOUND FALSE)
    string(CONCAT tandem_NOT_FOUND_MESSAGE "${tandem_component} is missing. The components are "
           "flux, and flux_asio, which needs Boost 1.81 or later.")
  endif()
endforeach()
unset(tandem_component)
