add_subdirectory(flux)
add_subdirectory(servers)
