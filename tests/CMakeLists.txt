pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(hpgc_test_support STATIC ${support})
target_link_libraries(hpgc_test_support PUBLIC hpgc_formats PkgConfig::CMOCKA OpenMP::OpenMP_C)

# The folders mirror the source's. Each test_*.c is a program, and each test_*.py runs the command.
file(GLOB programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c)
foreach(source IN LISTS programs)
    string(REGEX REPLACE "/test_(.*)\\.c" "_\\1" name ${source})
    add_executable(test_${name} ${source})
    target_link_libraries(test_${name} PRIVATE hpgc_test_support)
    add_test(NAME ${name} COMMAND test_${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endforeach()

find_program(HPGC_TEST_PYTHON python3 HINTS /usr/bin REQUIRED
    DOC "A Python with pytest, NumPy, SciPy and Pillow")
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.py)
foreach(source IN LISTS scripts)
    string(REGEX REPLACE "/test_(.*)\\.py" "_\\1" name ${source})
    add_test(NAME ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        COMMAND ${HPGC_TEST_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${source})
    set_tests_properties(${name} PROPERTIES TIMEOUT 600 LABELS python
        ENVIRONMENT "HPGC=$<TARGET_FILE:hpgc_cli>;HPGC_BUILD=${PROJECT_BINARY_DIR}")
endforeach()
