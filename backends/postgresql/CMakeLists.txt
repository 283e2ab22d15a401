add_subdirectory(tables)
add_subdirectory(server)
