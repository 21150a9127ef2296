pkg_check_modules(INIH REQUIRED IMPORTED_TARGET inih)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(hpgc_cli ${sources})
set_target_properties(hpgc_cli PROPERTIES
    OUTPUT_NAME hpgc
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(hpgc_cli PRIVATE hpgc_formats PkgConfig::INIH)
install(TARGETS hpgc_cli)
