pkg_check_modules(FORMAT_LIBRARIES REQUIRED IMPORTED_TARGET libpng jansson libisal snappy
    libturbojpeg libexif libtiff-4>=4.3)
find_path(HPGC_NIFTI_HEADERS nifti2_io.h PATH_SUFFIXES nifti REQUIRED)
find_library(HPGC_NIFTI_LIBRARY nifti2 REQUIRED)
find_path(HPGC_TEEM_HEADERS teem/nrrd.h REQUIRED)
find_library(HPGC_TEEM_LIBRARY teem REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(hpgc_formats STATIC ${sources})
target_link_libraries(hpgc_formats PUBLIC hpgc hpgc_internal PkgConfig::FORMAT_LIBRARIES m)
target_link_libraries(hpgc_formats PRIVATE ${HPGC_NIFTI_LIBRARY} ${HPGC_TEEM_LIBRARY})
target_include_directories(hpgc_formats SYSTEM PRIVATE ${HPGC_NIFTI_HEADERS} ${HPGC_TEEM_HEADERS})
