include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(PkgConfig)

pkg_check_modules(HPGC_HWLOC QUIET IMPORTED_TARGET hwloc)
if(NOT HPGC_HWLOC_FOUND)
    set(hpgc_FOUND FALSE)
    set(hpgc_NOT_FOUND_MESSAGE "hpgc needs hwloc, which pkg-config cannot find")
    return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/hpgc-targets.cmake")
