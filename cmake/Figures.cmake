# Turns each file in figures/ into a C initialiser, so that the library has them with no path and no
# JSON parser. A part's keys are the fields of hpgc_part.

function(hpgc_embed_figures header)
    file(GLOB files CONFIGURE_DEPENDS figures/*.json)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
    foreach(file IN LISTS files)
        cmake_path(GET file STEM name)
        file(READ ${file} figure)
        string(JSON parts GET "${figure}" parts)
        string(JSON count LENGTH "${parts}")
        string(JSON either_way GET "${figure}" either_way)
        string(REGEX REPLACE "\"([a-z_]+)\" *:" ".\\1 =" parts "${parts}")
        string(REPLACE "[" "{" parts "${parts}")
        string(REPLACE "]" "}" parts "${parts}")
        string(APPEND rows
            "{\"${name}\", {(const hpgc_part[])${parts}, ${count}, $<BOOL:${either_way}>}},\n")
    endforeach()
    file(GENERATE OUTPUT ${header} CONTENT
        "static const struct { const char *name; hpgc_figure figure; } FIGURES[] = {\n${rows}};\n")
endfunction()

hpgc_embed_figures(${PROJECT_BINARY_DIR}/generated/figures.h)
set_source_files_properties(vision/pose_figure.c PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/generated)
