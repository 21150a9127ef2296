"""C and C++ hosts can use hpgc: installed and then moved, from a .deb, or inside their builds."""

import json
import os
import re
import shutil
import subprocess

import pytest
from PIL import Image

HOST = """
cmake_minimum_required(VERSION 3.21)
project(host LANGUAGES {language})
{get_hpgc}
find_package(PNG REQUIRED)
add_executable(host {source})
target_link_libraries(host PRIVATE {target} PNG::PNG)
"""
# The only closure of profit 10: the ore in rows 1 and 2 on the left, and what lies above it.
PIT = "#.....###\n##...####\n###.#####\n#########\nprofit 10\n"


def output_of(*words, **options):
    return subprocess.check_output(words, text=True, **options)


def build_with_cmake(source, folder, *settings):
    output_of("cmake", "-GNinja", "-S", source, "-B", folder, *settings)
    output_of("cmake", "--build", folder)


def needs_shared_hpgc(program):
    return "libhpgc.so" in output_of("readelf", "--dynamic", program)


@pytest.fixture
def prefix(build, scratch):
    output_of("cmake", "--install", build, "--prefix", scratch / "first")
    return (scratch / "first").rename(scratch / "moved")


@pytest.fixture
def check_host(build, root, scratch):
    """Checks that a build of examples/near_and_far.c cuts a stereo pair as the project's does."""
    pair = ["left.png", "right.png"]
    for name in pair:
        Image.open(root / f"examples/data/motorcycle-{name}").crop((400, 0, 700, 200)).save(name)

    def check(host):
        assert "proved minimal" in output_of(host, *pair, "host.png", env={})
        output_of(build / "examples/near_and_far", *pair, "own.png")
        assert (scratch / "host.png").read_bytes() == (scratch / "own.png").read_bytes()

    return check


def check_command(prefix, root):
    move = root / "examples/data/motorcycle-move.npy.gz"
    report = json.loads(output_of(prefix / "bin/hpgc", "cut", move, "--verify", "--json", env={}))
    assert report["verified"] and report["nodes"] == 256 * 256


def test_the_command(prefix, root):
    check_command(prefix, root)


def test_the_shared_library_exports_what_the_headers_declare(prefix, hpgc):
    library = next(prefix.rglob("libhpgc.so"))
    headers = "".join(path.read_text() for path in prefix.rglob("*.h") if path.name != "mpi.h")
    exported = output_of("nm", "--dynamic", "--defined-only", "--just-symbols", library).split()
    assert set(exported) == set(re.findall(r"HPGC_API [^;(]*\b(hpgc_\w+)\(", headers))
    major, minor, _ = hpgc.run("--version").stdout.split()[1].split(".")
    dynamic = output_of("readelf", "--dynamic", library)
    assert f"[libhpgc.so.{major}.{minor}]" in dynamic and "NODELETE" in dynamic


@pytest.mark.parametrize("target", ["hpgc::hpgc", "hpgc::static"])
def test_find_package(prefix, root, scratch, check_host, target):
    get_hpgc = "find_package(hpgc REQUIRED)"
    source = root / "examples/near_and_far.c"
    (scratch / "CMakeLists.txt").write_text(
        HOST.format(language="C", get_hpgc=get_hpgc, source=source, target=target)
    )
    build_with_cmake(".", "out", f"-DCMAKE_PREFIX_PATH={prefix}")
    assert needs_shared_hpgc("out/host") == (target == "hpgc::hpgc")
    check_host("out/host")


def test_the_cpp_host(prefix, root):
    settings = [f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_CXX_FLAGS=-Wall -Werror"]
    build_with_cmake(root / "examples/host", "out", *settings)
    assert output_of("out/open_pit") == PIT


@pytest.mark.parametrize("name", ["hpgc", "hpgc-static"])
def test_pkg_config(prefix, root, check_host, name):
    environment = os.environ | {"PKG_CONFIG_PATH": str(next(prefix.rglob("hpgc.pc")).parent)}
    flags = output_of("pkg-config", "--cflags", "--libs", name, "libpng", env=environment).split()
    output_of("cc", root / "examples/near_and_far.c", "-o", "host", *flags)
    assert needs_shared_hpgc("host") == (name == "hpgc")
    check_host("./host")


def test_the_readme(repository, readme, scratch):
    """Its other script is the one that runs these tests."""
    demo, tests = readme.block("sh").splitlines()
    assert tests.startswith("scripts/test.sh ")
    assert "Look at" in output_of(demo, shell=True, cwd=repository)
    assert Image.open(repository / "build/depth.png").size == (741, 500)

    output_of("cmake", "--install", repository / "build/default", "--prefix", scratch)
    environment = os.environ | {"PKG_CONFIG_PATH": str(next(scratch.rglob("hpgc.pc")).parent)}
    ((command, source),) = re.findall(r"`(cc (\S+) [^`]+)`", readme.text)
    (scratch / source).write_text(readme.block("c"))
    output_of(f"{command} -std=c11 -Wall -Werror", shell=True, env=environment)
    assert output_of("./a.out", env={}) == "0 1 1\n"


def test_fetch_content_builds_only_the_core_and_installs_nothing(repository, scratch):
    get_hpgc = f"""
        include(FetchContent)
        FetchContent_Declare(hpgc SOURCE_DIR {repository})
        FetchContent_MakeAvailable(hpgc)
    """
    source = repository / "examples/host/open_pit.cpp"
    (scratch / "CMakeLists.txt").write_text(
        HOST.format(language="CXX", get_hpgc=get_hpgc, source=source, target="hpgc::hpgc")
    )
    out = repository / "build/host"
    build_with_cmake(
        ".", out, "-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON"
    )
    assert output_of(out / "host") == PIT and not needs_shared_hpgc(out / "host")
    output_of("cmake", "--install", out, "--prefix", "installed")
    assert not (scratch / "installed").exists()


def test_without_hwloc_the_message_says_what_to_install(root, scratch):
    hidden = [f"-DCMAKE_FIND_ROOT_PATH={scratch}", "-DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY"]
    words = ["cmake", "-GNinja", "-S", root, "-Bout", *hidden]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    assert done.returncode != 0 and "sudo apt install libhwloc-dev" in done.stderr


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="needs dpkg-dev")
def test_the_deb(build, root, scratch):
    output_of("cpack", "--config", build / "CPackConfig.cmake", "-B", scratch)
    (package,) = scratch.glob("hpgc_*.deb")
    assert "libhwloc" in output_of("dpkg-deb", "--field", package, "Depends")
    output_of("dpkg-deb", "--extract", package, "files")
    check_command(scratch / "files/usr", root)
    names = {path.name for path in (scratch / "files").rglob("*")}
    assert {"hpgc.1", "_hpgc", "copyright", "libhpgc.so", "hpgc.h", "hpgc.pc"} <= names
