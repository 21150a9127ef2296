# What the core library needs. Where one is missing, the message says how to get it.

function(hpgc_missing what debian fedora suse arch conda)
    message(FATAL_ERROR
        "hpgc needs ${what}. Install it with one of these, and try again:\n"
        "  Debian, Ubuntu:  sudo apt install ${debian}\n"
        "  Fedora, RHEL:    sudo dnf install ${fedora}\n"
        "  openSUSE:        sudo zypper install ${suse}\n"
        "  Arch:            sudo pacman -S ${arch}\n"
        "  without root:    conda install -c conda-forge ${conda}\n")
endfunction()

find_package(Threads REQUIRED)

find_package(OpenMP COMPONENTS C)
if(NOT OpenMP_C_FOUND)
    hpgc_missing("OpenMP, which comes with GCC but not with Clang"
        libomp-dev libomp-devel libomp-devel openmp llvm-openmp)
endif()

# pkg-config only gives hints: it may be absent, and it fails on hwloc's own private requirements.
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
    pkg_check_modules(HPGC_HWLOC_HINT QUIET hwloc)
endif()
# A compiler from conda goes with conda's hwloc. Any other takes that only as a last resort.
set(conda "$ENV{CONDA_PREFIX}")
cmake_path(IS_PREFIX conda "${CMAKE_C_COMPILER}" compiler_from_conda)
if(conda AND compiler_from_conda)
    list(PREPEND CMAKE_PREFIX_PATH ${conda})
endif()
find_path(HPGC_HWLOC_HEADERS hwloc.h HINTS ${HPGC_HWLOC_HINT_INCLUDEDIR} PATHS ${conda}/include)
find_library(HPGC_HWLOC_LIBRARY hwloc HINTS ${HPGC_HWLOC_HINT_LIBDIR} PATHS ${conda}/lib)

set(hwloc_api 0)
if(HPGC_HWLOC_HEADERS AND HPGC_HWLOC_LIBRARY)
    file(STRINGS ${HPGC_HWLOC_HEADERS}/hwloc.h definition REGEX "^#define HWLOC_API_VERSION ")
    string(REGEX MATCH "0x[0-9a-f]+" hwloc_api "${definition}")
    math(EXPR hwloc_api "${hwloc_api} >> 8")
endif()
if(hwloc_api LESS 513) # 2 * 256 + 1
    hpgc_missing("hwloc 2.1 or later, with its headers" libhwloc-dev hwloc-devel hwloc-devel hwloc libhwloc)
endif()

# By path, since a host needs the OpenMP that hpgc was compiled for, whatever its own compiler.
set(HPGC_DEPENDENCIES ${OpenMP_C_LIBRARIES} ${HPGC_HWLOC_LIBRARY} ${CMAKE_THREAD_LIBS_INIT} -lm)
