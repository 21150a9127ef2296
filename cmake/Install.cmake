# Installs the library and its headers, for find_package(hpgc) and for pkg-config.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/hpgc)
install(TARGETS hpgc hpgc_shared EXPORT hpgc)
install(DIRECTORY include/hpgc TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(EXPORT hpgc NAMESPACE hpgc:: FILE hpgc-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(hpgc-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/hpgc-config.cmake ${PROJECT_BINARY_DIR}/hpgc-config-version.cmake
    DESTINATION ${package_folder})

# hpgc.pc finds everything from its own folder, so the prefix can be moved.
set(pc_folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH pc_to_headers ${pc_folder} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN OpenMP_C_LIBRARIES " " openmp_libraries)
if(NOT CMAKE_INSTALL_PREFIX STREQUAL "/usr")
    set(pc_rpath [[-Wl,-rpath,${libdir}]])
endif()
configure_file(cmake/hpgc.pc.in hpgc.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/hpgc.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
