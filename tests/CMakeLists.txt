pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(hpgc_test_support STATIC ${support})
target_link_libraries(hpgc_test_support PUBLIC
    $<TARGET_NAME_IF_EXISTS:hpgc_formats> hpgc hpgc_internal PkgConfig::CMOCKA OpenMP::OpenMP_C)

# The folders mirror the source's. Each test_*.c is a program, and each test_*.py runs the command or
# the Python package.
file(GLOB programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c)
list(FILTER programs EXCLUDE REGEX "^mpi/")
if(NOT HPGC_BUILD_CLI)
    list(FILTER programs EXCLUDE REGEX "^formats/")
endif()
foreach(source IN LISTS programs)
    string(REGEX REPLACE "/test_(.*)\\.c" "_\\1" name ${source})
    add_executable(test_${name} ${source})
    target_link_libraries(test_${name} PRIVATE hpgc_test_support)
    add_test(NAME ${name} COMMAND test_${name})
endforeach()

target_link_libraries(test_runtime_guest PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(test_runtime_guest hpgc_shared)

add_executable(time_cancelling runtime/time_cancelling.c)
target_link_libraries(time_cancelling PRIVATE hpgc_test_support)

if(NOT HPGC_BUILD_CLI) # the rest needs the command or the file formats
    set_tests_properties(runtime_guest PROPERTIES ENVIRONMENT HPGC_LIBRARY=$<TARGET_FILE:hpgc_shared>)
    return()
endif()

add_subdirectory(fuzz)

find_program(HPGC_TEST_PYTHON python3 HINTS /usr/bin REQUIRED
    DOC "A Python with pytest, NumPy, SciPy, Pillow and python-snappy")
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.py)
if(HPGC_SANITIZE) # Python cannot load a library that needs a sanitizer's runtime
    list(FILTER scripts EXCLUDE REGEX "^python/")
endif()
if(TARGET hpgc_mpi) # its programs run under mpiexec, which its scripts call
    add_executable(test_mpi_slabs mpi/test_slabs.c)
    target_link_libraries(test_mpi_slabs PRIVATE hpgc_mpi hpgc_test_support)
else()
    list(FILTER scripts EXCLUDE REGEX "^mpi/")
endif()
foreach(source IN LISTS scripts)
    string(REGEX REPLACE "/test_(.*)\\.py" "_\\1" name ${source})
    add_test(NAME ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        COMMAND ${HPGC_TEST_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${source})
    set_tests_properties(${name} PROPERTIES LABELS python)
    if(source MATCHES "^mpi/") # ranks spin while they wait, and crawl beside another test
        set_tests_properties(${name} PROPERTIES RUN_SERIAL ON)
    endif()
endforeach()

if(TARGET hpgc_bench)
    add_test(NAME bench_smoke
        COMMAND hpgc_bench --smoke ${PROJECT_SOURCE_DIR}/examples/data/motorcycle-move.npy.gz)
endif()

set(environment HPGC=$<TARGET_FILE:hpgc_cli> HPGC_BUILD=${PROJECT_BINARY_DIR}
    HPGC_LIBRARY=$<TARGET_FILE:hpgc_shared> PYTHONPATH=${PROJECT_SOURCE_DIR}/python
    OPENBLAS_NUM_THREADS=1) # its threads spin, and crawl beside another test
if(HPGC_SANITIZE MATCHES thread)
    # Archer tells ThreadSanitizer how libomp, which is not instrumented, synchronises its threads.
    cmake_path(GET OpenMP_omp_LIBRARY PARENT_PATH openmp_folder)
    find_library(HPGC_ARCHER archer HINTS ${openmp_folder} REQUIRED)
    list(APPEND environment OMP_TOOL_LIBRARIES=${HPGC_ARCHER}
        TSAN_OPTIONS=ignore_noninstrumented_modules=1:suppressions=${CMAKE_CURRENT_SOURCE_DIR}/tsan.supp)
endif()
get_directory_property(all_tests TESTS)
set_tests_properties(${all_tests} PROPERTIES TIMEOUT 600 ENVIRONMENT "${environment}")
