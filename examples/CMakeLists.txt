pkg_check_modules(PNG REQUIRED IMPORTED_TARGET libpng)

foreach(example five_calls edit_and_solve restore_labels near_and_far)
    add_executable(${example} ${example}.c)
    target_link_libraries(${example} PRIVATE hpgc::hpgc hpgc_internal)
endforeach()
target_link_libraries(near_and_far PRIVATE PkgConfig::PNG)
