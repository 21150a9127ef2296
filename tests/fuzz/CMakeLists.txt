# One program, which $HPGC_FUZZ_TARGET points at a parser or at the API. Without libFuzzer it only
# replays the files that it is given.
add_executable(hpgc_fuzz calls.c parsers.c targets.c ${PROJECT_SOURCE_DIR}/cli/commands.c)
target_link_libraries(hpgc_fuzz PRIVATE hpgc_commands)
target_link_options(hpgc_fuzz PRIVATE LINKER:--wrap=hpgc_input_open)
set_target_properties(hpgc_fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(HPGC_SANITIZE MATCHES fuzzer)
    target_link_options(hpgc_fuzz PRIVATE -fsanitize=fuzzer)
else()
    target_sources(hpgc_fuzz PRIVATE replay.c)
endif()
