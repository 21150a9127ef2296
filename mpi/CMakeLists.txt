find_package(MPI QUIET COMPONENTS C)
if(NOT MPI_C_FOUND)
    message(STATUS "MPI was not found, so hpgc-mpi is left out")
    return()
endif()

# It calls the core's inner functions, which only the static library has.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(hpgc_mpi STATIC ${sources})
add_library(hpgc::mpi ALIAS hpgc_mpi)
set_target_properties(hpgc_mpi PROPERTIES EXPORT_NAME mpi)
target_include_directories(hpgc_mpi PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(hpgc_mpi PUBLIC hpgc MPI::MPI_C PRIVATE $<BUILD_INTERFACE:hpgc_internal>)

file(GLOB sources CONFIGURE_DEPENDS cli/*.c)
add_executable(hpgc_mpi_cli ${sources})
set_target_properties(hpgc_mpi_cli PROPERTIES
    OUTPUT_NAME hpgc-mpi
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(hpgc_mpi_cli PRIVATE hpgc_mpi hpgc_commands)

if(HPGC_INSTALL)
    install(TARGETS hpgc_mpi_cli)
    install(TARGETS hpgc_mpi EXPORT hpgc-mpi)
    install(EXPORT hpgc-mpi NAMESPACE hpgc:: FILE hpgc-mpi-targets.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/hpgc)
    install(DIRECTORY include/hpgc TYPE INCLUDE)
endif()
