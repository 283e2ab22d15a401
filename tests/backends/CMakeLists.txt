add_subdirectory(messaging)
