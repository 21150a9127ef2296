#!/usr/bin/env bash
# Installs what is missing, then checks the layout and lints the C and the Python.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
source scripts/packages.sh

sources() {
    find . \( -name build -o -name dist -o -name '.?*' \) -prune -o -type f \( "$@" \) -print
}

lint_python() {
    [[ -x build/venv/bin/pip ]] || python3 -m venv build/venv
    build/venv/bin/pip install --quiet --disable-pip-version-check -r scripts/lint-requirements.txt
    build/venv/bin/ruff check --no-cache .
    sources -name '*.py' ! -path './tests/*' | xargs build/venv/bin/mypy
}

lint_c() {
    sources -name '*.[ch]' -o -name '*.cpp' | xargs clang-format --dry-run --Werror
    cmake --preset release --log-level=WARNING >/dev/null
    mkdir -p build/lint
    # A kernel template is compiled dozens of times. Its first and last variants stand for the rest.
    jq 'map(select(.file | endswith(".c") and (contains("/generated/") | not)))
        | group_by(.file) | map(first, last) | unique' \
        build/release/compile_commands.json >build/lint/compile_commands.json
    jq -r 'map(.file) | unique[]' build/lint/compile_commands.json |
        xargs -d '\n' -n 1 -P "$(nproc)" \
            clang-tidy -p build/lint --quiet --extra-arg=-fno-caret-diagnostics
}

install_missing "${LINT_PACKAGES[@]}"
lint_python
lint_c
