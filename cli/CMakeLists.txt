pkg_check_modules(INIH REQUIRED IMPORTED_TARGET inih)

file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/(main|commands)\\.c$")
add_library(hpgc_commands STATIC ${sources}) # which hpgc-mpi shares
target_link_libraries(hpgc_commands PUBLIC hpgc_formats PkgConfig::INIH)

add_executable(hpgc_cli main.c commands.c)
set_target_properties(hpgc_cli PROPERTIES
    OUTPUT_NAME hpgc
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(hpgc_cli PRIVATE hpgc_commands)
install(TARGETS hpgc_cli)
