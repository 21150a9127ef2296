"""Includes point one way, and each public header stands alone."""

import re
import subprocess

import pytest

# From the bottom up. A folder may include its own headers and those of the layers below.
LAYERS = [["runtime"], ["kernels"], ["schedulers"], ["graph"], ["energy"], ["profile", "vision"]]
LIBRARY = {folder for layer in LAYERS for folder in layer}
ALLOWED = {
    **{
        folder: {folder}.union(*LAYERS[:level])
        for level, layer in enumerate(LAYERS)
        for folder in layer
    },
    "formats": {"formats", "runtime"},
    "cli": {"cli", "formats", *LIBRARY},
    "bench": {"bench", "formats", *LIBRARY},
    "mpi": {"mpi", "cli", "formats", *LIBRARY},
    "examples": set(),
    "include": set(),
}


def sources(folder):
    return [path for path in folder.rglob("*") if path.suffix in (".c", ".h", ".cpp")]


def test_every_folder_of_sources_has_a_layer(root):
    folders = {path.parent.name for path in root.glob("[a-z]*/*.[ch]")}
    assert folders - {"build"} <= set(ALLOWED)


def test_includes_point_one_way(root):
    includes = [
        (folder, path.name, header)
        for folder in ALLOWED
        for path in sources(root / folder)
        for bracket, header in re.findall(r'#\s*include\s*([<"])([^>"]+)', path.read_text())
        if bracket == '"' or header.split("/")[0] in ALLOWED
    ]
    assert ("graph", "solve.c") in {include[:2] for include in includes}
    assert [each for each in includes if each[2].split("/")[0] not in ALLOWED[each[0]]] == []


def test_only_the_runtime_calls_what_only_linux_has(root):
    linux = re.compile(
        r"_GNU_SOURCE|<linux/|\"/proc/|\"/sys/|MAP_POPULATE|MADV_|O_TMPFILE|_np\("
        r"|\b(syscall|prctl|mremap|getrandom|sched_[gs]et\w+)\("
    )
    users = {
        name for name in ALLOWED for path in sources(root / name) if linux.search(path.read_text())
    }
    assert users == {"runtime"}


@pytest.mark.parametrize(
    "compiler", [["cc", "-xc", "-std=c11"], ["c++", "-xc++", "-std=c++17"]], ids=["C", "C++"]
)
def test_public_headers_compile_alone(root, compiler):
    headers = sources(root / "include")
    assert headers
    for header in headers:
        flags = ["-fsyntax-only", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-Iinclude", "-"]
        program = f"#include <hpgc/{header.name}>\n" * 2 + "int main(void) { return 0; }\n"
        subprocess.run(compiler + flags, input=program, text=True, cwd=root, check=True)


def test_the_library_keeps_to_its_prefix_and_never_exits_or_prints(build):
    def symbols(*flags):
        listing = subprocess.check_output(["nm", "-P", *flags, build / "libhpgc.a"], text=True)
        return {line.split()[0] for line in listing.splitlines() if not line.endswith(":")}

    defined = symbols("--extern-only", "--defined-only")
    assert "hpgc_cut_grid" in defined
    assert {name for name in defined if not name.startswith(("hpgc_", ".gomp"))} == set()
    forbidden = {"exit", "_exit", "abort", "__assert_fail", "printf", "puts", "stdout", "stderr"}
    assert symbols("--undefined-only") & forbidden == set()
