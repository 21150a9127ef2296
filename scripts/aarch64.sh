#!/usr/bin/env bash
# Cross-builds the library for AArch64 on Debian, and runs its C tests under QEMU.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
source scripts/packages.sh

# With lists of its own, so that the system gains no architecture.
unpack_for_arm64() (
    local packages=$PWD/build/aarch64/packages lists=$PWD/build/aarch64/apt
    local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
        -o "Dir::State::Lists=$lists" -o "Dir::Cache=$lists" -o Dir::State::Status=/dev/null)
    [[ ! -d $packages ]] || return 0
    mkdir -p "$lists/partial"
    cd "$lists"
    "${apt[@]}" update
    "${apt[@]}" download "$@"
    for package in *.deb; do
        dpkg-deb --extract "$package" "$packages"
    done
)

install_missing cmake ninja-build pkg-config gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
unpack_for_arm64 libhwloc-dev libhwloc15 libudev1 libcmocka-dev libcmocka0
cmake --preset aarch64 --log-level=WARNING
cmake --build --preset aarch64 --parallel "$(nproc)"
ctest --preset aarch64 --parallel "$(nproc)"
