# `cpack` makes one .deb of all that `cmake --install` installs.

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_VERSION ${PROJECT_VERSION})
set(CPACK_PACKAGE_CONTACT "The Tandem authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "benchmarks and load tests of blocking and reactive servers")
set(CPACK_PACKAGE_DESCRIPTION [[
Tandem runs the same work on servers that differ only in how they wait, and
says which is better, by how much, and why. It also loads and compares any
HTTP servers. Flux, a header-only Reactive Streams library for C++20, is
included with its CMake package.]])

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# munkres stands before matplotlib, or apt chooses SciPy: see scripts/packages.txt.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "python3, python3-jinja2, python3-munkres | python3-scipy, python3-matplotlib")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, openssh-client, wrk")
# apt installs what is recommended, and the first two would start a service on the machine.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "postgresql, rabbitmq-server, openmpi-bin, java21-runtime-headless | java17-runtime-headless")
# It has a /usr/bin/tandem too.
set(CPACK_DEBIAN_PACKAGE_CONFLICTS tandem-mass)

include(CPack)
