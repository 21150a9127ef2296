# The static and the shared library, from the same objects. The shared one exports the public API
# alone, so the project's own programs, which call more than that, link to the static one.

add_library(hpgc STATIC)
add_library(hpgc_shared SHARED)
set_target_properties(hpgc PROPERTIES EXPORT_NAME static)
set_target_properties(hpgc_shared PROPERTIES EXPORT_NAME hpgc OUTPUT_NAME hpgc)

foreach(library hpgc hpgc_shared)
    target_include_directories(${library} PUBLIC
        $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    target_link_libraries(${library} PRIVATE $<BUILD_INTERFACE:hpgc_objects> ${HPGC_DEPENDENCIES})
endforeach()

# Until 1.0, each minor version may change the ABI. A wheel cannot hold the links that go with this.
if(NOT SKBUILD)
    set_target_properties(hpgc_shared PROPERTIES
        VERSION ${PROJECT_VERSION}
        SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
endif()

# Idle workers sleep in the library's code between calls, so dlclose must not unmap it.
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    target_link_options(hpgc_shared PRIVATE LINKER:-z,nodelete)
endif()

add_library(hpgc::static ALIAS hpgc)
if(BUILD_SHARED_LIBS)
    add_library(hpgc::hpgc ALIAS hpgc_shared)
else()
    add_library(hpgc::hpgc ALIAS hpgc)
endif()
