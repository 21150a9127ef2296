# The man page and the shell completions. All come from --help, so they never fall behind it.

install(DIRECTORY docs/ TYPE DOC)
install(FILES cmake/completion.bash
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME hpgc)
if(CMAKE_INSTALL_PREFIX STREQUAL "/usr" AND EXISTS /etc/debian_version)
    set(zsh_folder vendor-completions)
else()
    set(zsh_folder site-functions)
endif()
install(FILES cmake/completion.zsh DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/${zsh_folder} RENAME _hpgc)

# Making the page runs the command.
if(NOT CMAKE_CROSSCOMPILING AND NOT HPGC_SANITIZE)
    add_custom_command(OUTPUT hpgc.1
        COMMAND awk -v hpgc=$<TARGET_FILE:hpgc_cli> -v version=${PROJECT_VERSION}
            -f ${CMAKE_CURRENT_LIST_DIR}/man-page.awk > hpgc.1
        DEPENDS hpgc_cli ${CMAKE_CURRENT_LIST_DIR}/man-page.awk
        VERBATIM)
    add_custom_target(hpgc_man_page ALL DEPENDS hpgc.1)
    install(FILES ${PROJECT_BINARY_DIR}/hpgc.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
