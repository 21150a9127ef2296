#!/usr/bin/env bash
# Installs what is missing, builds hpgc, and finds the depth of a real stereo pair.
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

# The rig is Middlebury's calibration of the scene, at this quarter size, in metres.
show build/default/hpgc stereo examples/data/motorcycle-{left,right}.png --disparities 64 \
    -o build/disparity.pfm --preview build/depth.png \
    --focal 994.978 --baseline 0.193001 --offset 31.086 --centre 311.193,254.877 \
    --cloud build/motorcycle.ply
show build/default/hpgc cut examples/data/motorcycle-move.npy.gz --verify -o build/move.png
printf '\nLook at %s: red is near and blue is far.\n' "$PWD/build/depth.png"
printf 'The same in 3D, for a viewer such as MeshLab: %s\n' "$PWD/build/motorcycle.ply"
