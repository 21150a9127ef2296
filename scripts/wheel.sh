#!/usr/bin/env bash
# Installs what is missing, and builds the source archive and a self-contained wheel into dist/.
# The wheel runs wherever glibc is as new as here, so build on the oldest system that matters.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
source scripts/packages.sh

# The licence of the package that a library came from, and the texts to which that refers.
copy_licence() {
    local library=$1 folder=$2 package
    if command -v dpkg-query >/dev/null; then
        package=$(dpkg-query --search "*/$(basename "$library")" | sed -n '1s/:.*//p')
        mkdir -p "$folder/$package"
        cp "/usr/share/doc/$package/copyright" "$folder/$package"
        sed -nE 's|.*(/usr/share/common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]).*|\1|p' \
            "$folder/$package/copyright" | sort -u | xargs -r cp -t "$folder/$package"
    else
        package=$(rpm --query --file "$library" --queryformat '%{NAME}')
        mkdir -p "$folder/$package"
        rpm --query --licensefiles "$package" | xargs cp -t "$folder/$package"
    fi
}

install_missing gcc libc6-dev cmake ninja-build libhwloc-dev python3-venv
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
python3 -m venv "$stage/tools"
PATH=$stage/tools/bin:$PATH
pip install --quiet --disable-pip-version-check auditwheel build patchelf wheel

python -m build --outdir "$stage/plain"
auditwheel repair --wheel-dir "$stage/repaired" "$stage"/plain/*.whl
wheel unpack --dest "$stage/plain/files" "$stage"/plain/*.whl
wheel unpack --dest "$stage/files" "$stage"/repaired/*.whl

# auditwheel has copied each libNAME.so.N in as libNAME-HASH.so.N.
files=$(echo "$stage"/files/*)
for bundled in "$files"/hpgc.libs/*; do
    name=$(basename "$bundled" | sed -E 's/-[0-9a-f]+\.so.*/.so/')
    library=$(ldd "$stage"/plain/files/*/hpgc/libhpgc.so | awk -v name="$name" 'index($1, name) == 1 { print $3 }')
    copy_licence "$(realpath "$library")" "$(echo "$files"/*.dist-info)/licenses"
done

mkdir -p dist
cp "$stage"/plain/*.tar.gz dist
wheel pack --dest-dir dist "$files"
