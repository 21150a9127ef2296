# shellcheck shell=bash
# The Debian and Ubuntu packages that the other scripts need, and how to get them.
# shellcheck disable=SC2034

BUILD_PACKAGES=(gcc libc6-dev cmake ninja-build pkg-config libhwloc-dev
    libinih-dev libisal-dev libjansson-dev libsnappy-dev
    libexif-dev libnifti2-dev libpng-dev libteem-dev libtiff-dev libturbojpeg0-dev)
TEST_PACKAGES=("${BUILD_PACKAGES[@]}" g++ libbenchmark-dev libcmocka-dev libmaxflow-dev libopenmpi-dev openmpi-bin procps
    python3-numpy python3-pil python3-pytest python3-scipy python3-snappy)
TEST_PACKAGES+=(python3-nibabel python3-png python3-tifffile) # to check pictures against
TEST_PACKAGES+=(ccache dpkg-dev file git groff-base python3-venv zsh) # for the ways of installing
TEST_PACKAGES+=(python3-networkx python3-tqdm) # for the Python package
CLANG_PACKAGES=(clang libomp-dev)
LINT_PACKAGES=("${TEST_PACKAGES[@]}" "${CLANG_PACKAGES[@]}" clang-format clang-tidy jq)

install_missing() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu, so install the equivalents of these yourself: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${missing[*]}"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "${missing[@]}"
}

# Older releases have the sanitizers' runtime in clang itself, and no package of this name.
install_clang_sanitizers() {
    install_missing "${CLANG_PACKAGES[@]}"
    compgen -G "$(clang -print-resource-dir)/lib/*/libclang_rt.tsan*" >/dev/null ||
        install_missing libclang-rt-dev
}
