pkg_check_modules(FORMAT_LIBRARIES REQUIRED IMPORTED_TARGET libpng jansson zlib snappy)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(hpgc_formats STATIC ${sources})
target_link_libraries(hpgc_formats PUBLIC hpgc hpgc_internal PkgConfig::FORMAT_LIBRARIES m)
