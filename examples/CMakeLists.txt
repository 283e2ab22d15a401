add_subdirectory(flux)
