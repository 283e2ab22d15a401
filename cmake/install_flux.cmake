# The component `flux`: the headers, and the package that find_package(tandem) reads.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/tandem)

install(DIRECTORY lib/flux/include/ lib/flux/asio/include/ TYPE INCLUDE COMPONENT flux)
install(TARGETS tandem_flux EXPORT tandem INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT tandem NAMESPACE tandem:: FILE tandem-targets.cmake
        DESTINATION ${package_folder} COMPONENT flux)

write_basic_package_version_file(tandem-config-version.cmake
  VERSION ${PROJECT_VERSION} COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES cmake/tandem-config.cmake ${PROJECT_BINARY_DIR}/tandem-config-version.cmake
        DESTINATION ${package_folder} COMPONENT flux)

# `copyright` is the name that Debian looks for.
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/tandem COMPONENT flux)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/tandem COMPONENT flux
        RENAME copyright)
