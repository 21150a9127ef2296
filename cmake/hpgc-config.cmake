# hpgc::hpgc is the shared library, and hpgc::static the static one.
include("${CMAKE_CURRENT_LIST_DIR}/hpgc-targets.cmake")
