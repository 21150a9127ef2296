"""A host finds the installed library, and nothing else needs MPI."""

import subprocess
from pathlib import Path

import pytest

HOST = """
#include <stdio.h>
#include <hpgc/mpi.h>

int main(void)
{
    int rank;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &rank);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const int source = rank ? 0 : 9, sink = 9 - source, two = 2;
    const hpgc_array arc = {&two, HPGC_INT32}, arcs[] = {arc, arc, arc, arc};
    const hpgc_slab slab = {{{2, {1, 1}, 4}, {&source, HPGC_INT32}, {&sink, HPGC_INT32}, arcs, 1}};
    hpgc_cut cut;
    uint8_t label;
    if (hpgc_mpi_cut(MPI_COMM_WORLD, &slab, NULL, &label, &cut, NULL) == HPGC_OK)
        printf("%d:%d:%d\\n", rank, label, (int)cut.flow);
    return MPI_Finalize();
}
"""
PROJECT = """
cmake_minimum_required(VERSION 3.21)
project(host C)
find_package(hpgc REQUIRED COMPONENTS mpi)
add_executable(host host.c)
target_link_libraries(host hpgc::mpi)
"""


def test_a_host_links_the_installed_library(mpi, build, scratch):
    if "HPGC_SANITIZE:STRING=\n" not in (build / "CMakeCache.txt").read_text():
        pytest.skip("the host would need the sanitizers too")
    Path("host.c").write_text(HOST)
    Path("CMakeLists.txt").write_text(PROJECT)
    subprocess.run(["cmake", "--install", build, "--prefix", "prefix"], check=True)
    subprocess.run(
        ["cmake", "-GNinja", "-Bout", f"-DCMAKE_PREFIX_PATH={scratch}/prefix"], check=True
    )
    subprocess.run(["cmake", "--build", "out"], check=True)
    assert sorted(mpi.run(2, scratch / "out/host")[1].split()) == ["0:0:2", "1:1:2"]


def test_the_core_and_the_command_do_not_link_mpi(build):
    def links_mpi(name):
        return "libmpi" in subprocess.check_output(["ldd", build / name], text=True)

    assert [links_mpi(name) for name in ("hpgc", "libhpgc.so", "hpgc-mpi")] == [False, False, True]
