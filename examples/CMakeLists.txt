add_subdirectory(flux)
add_subdirectory(servers)
add_subdirectory(messaging)
