#!/usr/bin/env bash
# Installs what is missing, builds hpgc and runs its tests.
# Usage: scripts/test.sh [release | clang | asan | tsan | lint]...    (release by default)
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
source scripts/packages.sh

test_preset() {
    local launcher=()
    install_missing "${TEST_PACKAGES[@]}"
    [[ $1 != clang ]] || install_missing "${CLANG_PACKAGES[@]}"
    [[ $1 != tsan ]] || install_clang_sanitizers
    # Sanitizers older than LLVM 18 crash where the kernel randomises 32 bits of each address.
    if [[ $1 != release ]] && setarch -R true 2>/dev/null; then
        launcher=(setarch -R)
    fi
    # The tests of installing build the library three more times, from this build's cache.
    if [[ $1 == release ]]; then
        local -x CMAKE_C_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR=$PWD
    fi
    cmake --preset "$1" --log-level=WARNING
    cmake --build --preset "$1" --parallel "$(nproc)"
    "${launcher[@]}" ctest --preset "$1" --parallel "$(nproc)"
}

for stage in "${@:-release}"; do
    SECONDS=0
    case $stage in
    release | clang | asan | tsan) test_preset "$stage" ;;
    lint) scripts/lint.sh ;;
    *)
        echo "Usage: $0 [release | clang | asan | tsan | lint]..." >&2
        exit 2
        ;;
    esac
    echo "$stage passed in $SECONDS s"
done
