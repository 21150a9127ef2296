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

if(DEFINED ENV{CONDA_PREFIX})
    list(APPEND CMAKE_PREFIX_PATH $ENV{CONDA_PREFIX})
endif()
find_package(PkgConfig)
if(PKG_CONFIG_FOUND)
    pkg_check_modules(HPGC_HWLOC IMPORTED_TARGET hwloc>=2.1)
endif()
if(NOT HPGC_HWLOC_FOUND)
    hpgc_missing("hwloc 2.1 or later with its headers, and pkg-config to find it"
        "libhwloc-dev pkg-config" "hwloc-devel pkgconf-pkg-config" "hwloc-devel pkgconf-pkg-config"
        "hwloc pkgconf" "libhwloc pkg-config")
endif()
