add_subdirectory(peers/floor)
