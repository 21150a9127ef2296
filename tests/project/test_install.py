"""What `cmake --install` leaves works from wherever it is moved to."""

import json
import os
import subprocess

import pytest

HOST = """
cmake_minimum_required(VERSION 3.21)
project(host LANGUAGES {language})
find_package(hpgc 0.1 REQUIRED)
add_executable(host {source})
target_link_libraries(host PRIVATE hpgc::hpgc)
"""
ANSWER = "flow 2, labels 0 1\n"


def output_of(*words, **options):
    return subprocess.check_output(words, text=True, **options)


@pytest.fixture
def prefix(build, scratch):
    output_of("cmake", "--install", build, "--prefix", scratch / "first")
    return (scratch / "first").rename(scratch / "moved")


def test_the_command(prefix, root):
    move = root / "examples/data/motorcycle-move.npy.gz"
    report = json.loads(output_of(prefix / "bin/hpgc", "cut", move, "--verify", "--json", env={}))
    assert report["verified"] and report["nodes"] == 256 * 256


@pytest.mark.parametrize(("language", "source"), [("C", "host.c"), ("CXX", "host.cpp")])
def test_find_package(prefix, root, scratch, language, source):
    (scratch / source).write_text((root / "examples/five_calls.c").read_text())
    (scratch / "CMakeLists.txt").write_text(HOST.format(language=language, source=source))
    output_of("cmake", "-GNinja", "-S.", "-Bout", f"-DCMAKE_PREFIX_PATH={prefix}")
    output_of("cmake", "--build", "out")
    assert output_of("out/host") == ANSWER


def test_pkg_config(prefix, root):
    environment = os.environ | {"PKG_CONFIG_PATH": str(next(prefix.rglob("hpgc.pc")).parent)}
    flags = output_of("pkg-config", "--cflags", "--libs", "hpgc", env=environment).split()
    output_of("cc", root / "examples/five_calls.c", "-o", "host", *flags)
    assert output_of("./host") == ANSWER
