# hpgc::hpgc is the shared library, and hpgc::static the static one.
include("${CMAKE_CURRENT_LIST_DIR}/hpgc-targets.cmake")

# hpgc::mpi is there if hpgc was built with MPI, and needs it.
if("mpi" IN_LIST hpgc_FIND_COMPONENTS)
    include(CMakeFindDependencyMacro)
    find_dependency(MPI COMPONENTS C)
    include("${CMAKE_CURRENT_LIST_DIR}/hpgc-mpi-targets.cmake" OPTIONAL RESULT_VARIABLE hpgc_mpi_FOUND)
    if(NOT hpgc_mpi_FOUND AND hpgc_FIND_REQUIRED_mpi)
        set(hpgc_FOUND FALSE)
        set(hpgc_NOT_FOUND_MESSAGE "this hpgc was built without MPI")
    endif()
endif()
