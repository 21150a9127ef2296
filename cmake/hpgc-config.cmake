# hpgc::hpgc is the shared library. The component `static` adds hpgc::static.
include("${CMAKE_CURRENT_LIST_DIR}/hpgc-shared.cmake")

if("static" IN_LIST hpgc_FIND_COMPONENTS)
    include(CMakeFindDependencyMacro)
    find_dependency(Threads)
    find_dependency(PkgConfig)
    pkg_check_modules(HPGC_HWLOC QUIET IMPORTED_TARGET hwloc)
    set(hpgc_static_FOUND ${HPGC_HWLOC_FOUND})
    if(hpgc_static_FOUND)
        include("${CMAKE_CURRENT_LIST_DIR}/hpgc-static.cmake")
    elseif(hpgc_FIND_REQUIRED_static)
        set(hpgc_FOUND FALSE)
        set(hpgc_NOT_FOUND_MESSAGE
            "hpgc::static needs hwloc (libhwloc-dev or hwloc-devel), which pkg-config cannot find")
    endif()
endif()
