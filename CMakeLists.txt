cmake_minimum_required(VERSION 3.21)
project(hpgc VERSION 0.1.0 DESCRIPTION "Exact parallel graph cuts" LANGUAGES C)

option(HPGC_BUILD_CLI "Build the hpgc command, the file formats and the examples" ${PROJECT_IS_TOP_LEVEL})
option(HPGC_INSTALL "Install the libraries, their headers and their package files" ${PROJECT_IS_TOP_LEVEL})
option(HPGC_BUILD_MPI "Build hpgc-mpi and its library too, if MPI is installed" ON)
option(HPGC_BUILD_TESTS "Build the tests and benchmarks" OFF)
set(HPGC_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

include(GNUInstallDirs)
include(cmake/Kernels.cmake)
include(cmake/Dependencies.cmake)

# How all of the project's own code is compiled.
add_library(hpgc_internal INTERFACE)
target_include_directories(hpgc_internal INTERFACE . include)
target_compile_definitions(hpgc_internal INTERFACE _DEFAULT_SOURCE HPGC_VERSION="${PROJECT_VERSION}")
target_compile_options(hpgc_internal INTERFACE
    -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
    $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes -Wmissing-prototypes>
    $<$<CONFIG:>:-O2> # inside a project that has no build type
    -fno-trapping-math
    -ffp-contract=off) # fused multiply-adds would make sums depend on the processor
if(HPGC_SANITIZE)
    add_compile_options(-fsanitize=${HPGC_SANITIZE} -fno-sanitize-recover=all)
    add_link_options(-fsanitize=${HPGC_SANITIZE})
endif()

file(GLOB core_sources CONFIGURE_DEPENDS
    runtime/*.c kernels/tally.c schedulers/*.c graph/*.c energy/*.c vision/*.c profile/*.c)
add_library(hpgc_objects OBJECT ${core_sources})
target_link_libraries(hpgc_objects PRIVATE hpgc_internal OpenMP::OpenMP_C)
target_include_directories(hpgc_objects SYSTEM PRIVATE ${HPGC_HWLOC_HEADERS})

list(JOIN HPGC_SIMD_LEVELS "," levels)
hpgc_add_kernel(strips strip_kernel hpgc_strip_kernels SIMD=${levels})
hpgc_add_kernel(moves move_kernel hpgc_move_kernels SIMD=${levels} COST_BITS=32,64,0)
hpgc_add_kernel(variation variation_kernel hpgc_variation_kernels
    SIMD=${levels} NEIGHBOURS=0 LANE_BITS=32)
hpgc_add_kernel(disparity disparity_kernel hpgc_disparity_kernels SIMD=${levels} LANE_BITS=16 NEIGHBOURS=4)
hpgc_add_kernel(envelope envelope_kernel hpgc_envelope_kernels SIMD=${levels} LANE_BITS=32,64 NEIGHBOURS=0)
hpgc_add_kernel(messages message_kernel hpgc_message_kernels SIMD=${levels} LANE_BITS=32,64 NEIGHBOURS=0)
hpgc_add_kernel(stamps stamp_kernel hpgc_stamp_kernels SIMD=${levels})
hpgc_add_kernel(sweep sweep_kernel hpgc_sweep_kernels
    SIMD=${levels} NEIGHBOURS=4,6,8,26 LANE_BITS=16,32,64)
hpgc_add_kernel(trees tree_kernel hpgc_grid_tree_kernels
    COUNTED=0,1 NEIGHBOURS=4,6,8,26 LANE_BITS=16,32,64)
hpgc_add_kernel(trees tree_kernel hpgc_general_tree_kernels
    COUNTED=0,1 NEIGHBOURS=0 INDEX_BITS=32,64 LANE_BITS=16,32,64)
hpgc_add_kernel(links link_kernel hpgc_link_kernels NEIGHBOURS=0 INDEX_BITS=32,64 LANE_BITS=16,32,64)
hpgc_add_kernel(preflow preflow_kernel hpgc_preflow_kernels
    NEIGHBOURS=0 INDEX_BITS=32,64 LANE_BITS=16,32,64)

# These are unrolled in the source, so -O3 would only triple the time to build them.
set_source_files_properties(kernels/sweep.c kernels/trees.c PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O2>)

include(cmake/Figures.cmake)
include(cmake/Libraries.cmake)
if(HPGC_BUILD_CLI OR HPGC_BUILD_TESTS)
    find_package(PkgConfig REQUIRED)
endif()
if(HPGC_BUILD_CLI)
    add_subdirectory(formats)
    add_subdirectory(cli)
    add_subdirectory(examples)
    if(HPGC_BUILD_MPI)
        add_subdirectory(mpi)
    endif()
endif()
if(HPGC_BUILD_TESTS)
    enable_testing()
    if(HPGC_BUILD_CLI)
        add_subdirectory(bench)
    endif()
    add_subdirectory(tests)
endif()
if(SKBUILD)
    install(TARGETS hpgc_shared DESTINATION hpgc) # into the Python package
elseif(HPGC_INSTALL)
    include(cmake/Install.cmake)
endif()
