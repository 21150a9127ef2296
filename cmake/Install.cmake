# Installs the libraries and their headers, for find_package(hpgc) and for pkg-config.
include(CMakePackageConfigHelpers)

install(DIRECTORY include/hpgc TYPE INCLUDE)
install(DIRECTORY figures DESTINATION ${CMAKE_INSTALL_DATADIR}/hpgc)
install(FILES LICENSE TYPE DOC RENAME copyright)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/hpgc)
install(TARGETS hpgc hpgc_shared EXPORT hpgc)
install(EXPORT hpgc NAMESPACE hpgc:: FILE hpgc-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(hpgc-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/hpgc-config.cmake ${PROJECT_BINARY_DIR}/hpgc-config-version.cmake
    DESTINATION ${package_folder})

# A .pc file finds everything from its own folder, so the prefix can be moved.
function(hpgc_install_pc name libs private_libs)
    file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
    configure_file(cmake/hpgc.pc.in ${name}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

set(rpath "")
if(NOT CMAKE_INSTALL_PREFIX STREQUAL "/usr")
    set(rpath [[-Wl,-rpath,${libdir} ]])
endif()
list(JOIN HPGC_DEPENDENCIES " " dependencies)
hpgc_install_pc(hpgc "-L\${libdir} ${rpath}-lhpgc" "${dependencies}")
hpgc_install_pc(hpgc-static "\${libdir}/libhpgc.a ${dependencies}" "")

if(TARGET hpgc_cli)
    include(cmake/Manual.cmake)
endif()
if(PROJECT_IS_TOP_LEVEL)
    include(cmake/Debian.cmake)
endif()
