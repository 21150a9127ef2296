"""Each way of installing the Python package gives one that works."""

import json
import re
import subprocess
import sys
import zipfile

import pytest

# Cuts the grid in argv[1], between parallel regions of the OpenMP runtime in argv[2], if any.
PROGRAM = """
import ctypes, gzip, importlib.metadata, json, os, sys
import numpy as np

def run_host_team():
    if len(sys.argv) > 2:
        runtime, members = ctypes.CDLL(sys.argv[2], getattr(os, sys.argv[3])), set()
        body = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(
            lambda _: members.add(runtime.omp_get_thread_num()))
        runtime.GOMP_parallel(body, None, 2, 0)
        assert members == {0, 1}

run_host_team()
import hpgc
planes = np.load(gzip.open(sys.argv[1]))
cut = hpgc.cut(hpgc.Grid(planes[0], planes[1], planes[2:]), threads=2, verify=True)
run_host_team()
print(json.dumps({
    "flow": cut.flow,
    "threads": cut.threads,
    "version": importlib.metadata.version("hpgc"),
    "mapped": sorted({line.split()[-1] for line in open("/proc/self/maps")}),
}))
"""


def create(folder):
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    return folder


@pytest.fixture(scope="module")
def environment(outside):
    return create(outside / "from-source")


def install(environment, *requirement, **options):
    """In the place of the one before, which saves fetching NumPy again."""
    pip = environment / "bin/pip"
    subprocess.run([pip, "uninstall", "--yes", "hpgc"], check=True)
    subprocess.run([pip, "install", "--no-compile", *requirement], check=True, **options)
    return environment


@pytest.fixture
def check_cut(hpgc, root):
    """Cuts a move of a stereo pair in an environment, and returns the files that were mapped."""
    move = root / "examples/data/motorcycle-move.npy.gz"

    def check(environment, *runtime):
        words = [environment / "bin/python", "-I", "-c", PROGRAM, move, *runtime]
        report = json.loads(subprocess.check_output(words, env={}, timeout=120))
        expected = hpgc.json("cut", move, "--threads", 2)
        assert (report["flow"], report["threads"]) == (expected["flow"], expected["threads"])
        assert hpgc.run("--version").stdout == f"hpgc {report['version']}\n"
        return report["mapped"]

    return check


@pytest.fixture(scope="module")
def wheel(repository):
    subprocess.run([repository / "scripts/wheel.sh"], check=True)
    (built,) = repository.glob("dist/hpgc-*-py3-none-manylinux*.whl")
    return built


@pytest.fixture(scope="module")
def from_wheel(wheel, outside):
    return install(create(outside / "from-wheel"), wheel)


def test_the_readme(repository, environment, readme):
    (command,) = re.findall(r"`pip install ([^`]+)`", readme.text)
    python = install(environment, *command.split(), cwd=repository) / "bin/python"
    output = subprocess.check_output([python, "-Ic", readme.block("python")], env={}, text=True)
    assert re.fullmatch(r"\d{8} \(480, 640\)\n", output)


def test_the_git_url(repository, environment, check_cut):
    install(environment, f"git+{repository.as_uri()}")
    (library,) = (path for path in check_cut(environment) if "libhpgc" in path)
    assert library.startswith(str(environment))


def test_an_editable_install(repository, environment, check_cut):
    check_cut(install(environment, "--editable", repository))


def test_the_wheel_needs_none_of_the_systems_libraries(from_wheel, check_cut):
    mapped = check_cut(from_wheel)
    for name in ("libhpgc", "libgomp", "libhwloc"):
        (library,) = (path for path in mapped if name in path)
        assert library.startswith(str(from_wheel))


@pytest.mark.parametrize("mode", ["RTLD_LOCAL", "RTLD_GLOBAL"])
@pytest.mark.parametrize("runtime", ["libgomp.so.1", "libomp.so.5"])
def test_the_wheel_beside_another_openmp(from_wheel, check_cut, runtime, mode):
    if runtime not in subprocess.check_output(["/sbin/ldconfig", "-p"], text=True):
        pytest.skip(f"{runtime} is not installed")
    assert len([path for path in check_cut(from_wheel, runtime, mode) if "omp" in path]) >= 2


def test_the_wheel_has_a_licence_for_each_library(wheel):
    paths = [name.split("/") for name in zipfile.ZipFile(wheel).namelist() if name[-1] != "/"]
    bundled = [path[1].split("-")[0] for path in paths if path[0] == "hpgc.libs"]
    licensed = {path[2] for path in paths if path[1] == "licenses"}
    assert {"libgomp", "libhwloc"} <= set(bundled) and "LICENSE" in licensed
    for library in bundled:
        assert any(library.removeprefix("lib") in package for package in licensed)
    assert ["hpgc", "py.typed"] in paths
    assert {path[0].split("-")[0] for path in paths} == {"hpgc", "hpgc.libs"}
