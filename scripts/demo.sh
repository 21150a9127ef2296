#!/usr/bin/env bash
# Installs what is missing, builds hpgc, and cuts two graphs made from a real stereo pair.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
source scripts/packages.sh

show() {
    printf '\n$ %s\n' "$*"
    "$@"
}

install_missing "${BUILD_PACKAGES[@]}"
cmake --preset default --log-level=WARNING
cmake --build --preset default

show build/default/examples/near_and_far examples/data/motorcycle-{left,right}.png build/near.png
show build/default/hpgc cut examples/data/motorcycle-move.npy.gz --verify -o build/move.png
printf '\nThe two cuts as pictures: %s and %s\n' "$PWD/build/near.png" "$PWD/build/move.png"
