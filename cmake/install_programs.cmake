# The component `programs`. They find each other and their data from their own place, as
# tandem/process/installation.hpp says, so an installation can be moved.

include(GNUInstallDirs)

foreach(program tandem tandem-server tandem-server-uring tandem-tables tandem-bench)
  if(TARGET ${program})
    # Libraries from outside the system's folders must still be found once it is installed.
    set_target_properties(${program} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS ${program} COMPONENT programs)
  endif()
endforeach()

# install_folder(FOLDER DESTINATION [SCRIPT...]) leaves out caches, and keeps scripts executable.
function(install_folder folder destination)
  set(scripts "")
  foreach(script IN LISTS ARGN)
    list(APPEND scripts PATTERN ${script} PERMISSIONS
         OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  endforeach()
  install(DIRECTORY ${folder} DESTINATION ${destination} COMPONENT programs
          PATTERN __pycache__ EXCLUDE PATTERN .* EXCLUDE ${scripts})
endfunction()

cmake_path(SET data_folder NORMALIZE ${CMAKE_INSTALL_BINDIR}/../share/tandem)
install_folder(scenarios ${data_folder})
install_folder(reports ${data_folder} tandem-report)
# scripts/build-spring puts it there.
install(FILES ${PROJECT_BINARY_DIR}/share/tandem/spring/tandem-spring.jar
        DESTINATION ${data_folder}/spring COMPONENT programs OPTIONAL)

install(FILES README.md CHANGELOG.md TYPE DOC COMPONENT programs)
install_folder(docs ${CMAKE_INSTALL_DOCDIR})
install_folder(examples ${CMAKE_INSTALL_DOCDIR} serve)

# The build folder has the same shape, with links so that an edit counts at once.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/tandem)
foreach(folder scenarios reports)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/share/tandem/${folder}
       SYMBOLIC)
endforeach()
