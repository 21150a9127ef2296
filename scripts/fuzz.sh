#!/usr/bin/env bash
# Fuzzes the parsers and the API under ASan and UBSan. What breaks a target lands in tests/fuzz/found.
# Usage: scripts/fuzz.sh [SECONDS [TARGET]...]    (600 for each of all targets by default)
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
source scripts/packages.sh

install_missing "${TEST_PACKAGES[@]}"
install_clang_sanitizers
cmake --preset fuzz --log-level=WARNING
cmake --build build/fuzz --target hpgc_cli hpgc_fuzz
seconds=${1:-600}
all=$(setarch -R /usr/bin/python3 -B tests/fuzz/seeds.py build/fuzz/hpgc build/fuzz/corpus)
mkdir -p tests/fuzz/found
for target in $([[ $# -gt 1 ]] && echo "${@:2}" || echo "$all"); do
    HPGC_FUZZ_TARGET=$target setarch -R build/fuzz/hpgc_fuzz "build/fuzz/corpus/$target" \
        -max_total_time="$seconds" -max_len=4096 -timeout=20 -artifact_prefix="tests/fuzz/found/$target-"
done
