enable_language(CXX)
find_package(benchmark 1.7 QUIET)
if(NOT benchmark_FOUND)
    message(STATUS "Google Benchmark was not found, so hpgc_bench is left out")
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(hpgc_bench ${sources} harness.cpp)
set_target_properties(hpgc_bench PROPERTIES
    CXX_STANDARD 17
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(hpgc_bench PRIVATE hpgc_formats benchmark::benchmark)

# libmaxflow is under the GPL. Only this program, which is never installed, links to it.
pkg_check_modules(MAXFLOW IMPORTED_TARGET maxflow)
target_compile_definitions(hpgc_bench PRIVATE HPGC_HAVE_LIBMAXFLOW=$<BOOL:${MAXFLOW_FOUND}>)
if(MAXFLOW_FOUND)
    target_sources(hpgc_bench PRIVATE libmaxflow.cpp)
    target_link_libraries(hpgc_bench PRIVATE PkgConfig::MAXFLOW)
endif()
