# One .deb with the command, the libraries and the headers: cmake --build --preset deb.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The hpgc authors")
set(CPACK_PACKAGE_DESCRIPTION
    "Minimum cuts of grids and general graphs, and the energies that they minimise.
This package has the hpgc command, the C library and its headers.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libhwloc-dev) # to link the static library
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
include(CPack)
