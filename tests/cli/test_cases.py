"""Small inputs that break other libraries. test_cut.py has those of a row of nodes."""

import os
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_equal
from PIL import Image

from oracle import dimacs_text, grid_cut, random_grid, row_grid

pytestmark = pytest.mark.usefixtures("scratch")


def test_residuals_past_64_bits_are_right_or_refused(hpgc):
    np.save("grid.npy", row_grid([(2**62, 0), (0, 2**62)], [(2**62, 2**62)]))
    done = hpgc.run("cut", "grid.npy")
    assert "overflow" in done.stderr if done.returncode else str(2**62) in done.stdout


def test_loops_are_ignored_and_repeats_add(hpgc):
    arcs = [(2, 0, 9), (0, 0, 5), (0, 1, 2), (0, 1, 2), (1, 3, 9)]
    assert hpgc.json("cut", "-", input=dimacs_text(4, arcs, 2, 3))["flow"] == 4


def test_a_chain_of_70000_nodes(hpgc):
    arcs = [(v, v + 1, 3 - (v == 40_000)) for v in range(69_999)]
    assert hpgc.json("cut", "-", input=dimacs_text(70_000, arcs, 0, 69_999))["flow"] == 2


def test_a_huge_shape_is_refused(hpgc):
    with open("huge.npy", "wb") as file:
        header = {"descr": "<i2", "fortran_order": False, "shape": (6, 65536, 65537)}
        np.lib.format.write_array_header_1_0(file, header)
    assert "huge.npy" in hpgc.error("cut", "huge.npy")


def test_fortran_order(hpgc, answer):
    np.save("turned.npy", np.asfortranarray(np.load("grid.npy")))
    assert_equal(hpgc.cut("turned.npy"), answer)


@pytest.mark.parametrize("scale", [1, 1.0, 1e-7])
def test_the_scale_of_costs_does_not_matter(hpgc, scale):
    np.save("unary.npy", scale * np.array([[(3, 1, 2), (0, 4, 4), (5, 5, 1)]]))
    np.save("flat.npy", np.zeros((3, 3), int))
    hpgc.json("label", "--unary", "unary.npy", "--pairwise", "flat.npy", "-o", "labels.npy")
    assert_equal(np.load("labels.npy"), [[1, 0, 2]])


def test_expansion_of_no_metric(hpgc):
    np.save("unary.npy", [[(0, 9, 9), (9, 9, 0)]])
    model = "--unary", "unary.npy", "--smoothness", "quadratic", "--lambda", 1
    assert hpgc.json("label", *model, "--method", "expansion")["energy"] == 4


@pytest.mark.parametrize("method", ["cut", "grabcut"])
@pytest.mark.parametrize("greys", [1, 256])
def test_few_seeds_and_flat_colour(hpgc, method, greys):
    grey = np.random.default_rng(0).integers(0, greys, (9, 9, 1), np.uint8)
    seeds = np.zeros((9, 9), np.uint8)
    seeds[0, :3] = 1, 2, 2
    Image.fromarray(grey.repeat(3, -1)).save("photo.png")
    Image.fromarray(seeds).save("seeds.png")
    flags = "--seeds", "seeds.png", "--method", method, "-o", "mask.png"
    assert np.isfinite(hpgc.json("segment", "photo.png", *flags)["energy"])
    assert_equal(np.array(Image.open("mask.png"))[0, :3], [0, 255, 255])


def test_a_box_of_no_area(hpgc):
    Image.new("RGB", (9, 9)).save("photo.png")
    assert "object class is empty" in hpgc.error("segment", "photo.png", "--box", "2,2,0,3")


def test_no_background(hpgc):
    np.save("mask.npy", np.ones((3, 4), bool))
    hpgc.json("distance", "mask.npy", "-o", "out.npy", "--nearest", "nearest.npy")
    assert np.isposinf(np.load("out.npy")).all() and (np.load("nearest.npy") == -1).all()


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """A grid that is worth 8 workers, and its flow and labels."""
    path, planes = tmp_path_factory.mktemp("large") / "grid.npy", random_grid(0, (182, 182))
    np.save(path, planes)
    return path, grid_cut(planes)


def threads_of_right_cut(hpgc, large, *flags, **options):
    report = hpgc.json("cut", large[0], *flags, "-o", "labels.npy", **options)
    assert_equal((report["flow"], np.load("labels.npy")), large[1])
    return report["threads"]


def test_any_threads_give_the_same_bytes(hpgc, large):
    files = set()
    for threads in [1, 2, 8] * 3:
        assert threads_of_right_cut(hpgc, large, "--threads", threads) == threads
        files.add(Path("labels.npy").read_bytes())
    assert len(files) == 1


@pytest.mark.parametrize(
    ("name", "value", "asked", "threads"),
    [
        ("OMP_THREAD_LIMIT", "1", 8, 1),
        ("OMP_THREAD_LIMIT", "3", 8, 3),
        ("OMP_NUM_THREADS", "1", 0, 1),
        ("OMP_NUM_THREADS", "1", 8, 8),
        ("OMP_MAX_ACTIVE_LEVELS", "0", 8, 1),
        ("OMP_PROC_BIND", "true", 8, 8),
    ],
)
def test_the_hosts_openmp_settings(hpgc, large, name, value, asked, threads):
    environment = os.environ | {name: value}
    assert threads_of_right_cut(hpgc, large, "--threads", asked, env=environment) == threads


@pytest.mark.parametrize(("asked", "threads"), [(0, 1), (8, 8)])
def test_on_one_cpu(hpgc, large, asked, threads):
    def confine():
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

    assert threads_of_right_cut(hpgc, large, "--threads", asked, preexec_fn=confine) == threads


def test_threads_that_cannot_be_had_are_done_without(hpgc, large):
    def confine():
        resource.setrlimit(resource.RLIMIT_AS, (2**29, 2**29))

    if subprocess.run(
        [os.environ["HPGC"], "--version"], preexec_fn=confine, check=False
    ).returncode:
        pytest.skip("a sanitizer needs more address space")
    options = {"preexec_fn": confine, "env": os.environ | {"OMP_STACKSIZE": "100M"}}
    assert threads_of_right_cut(hpgc, large, "--threads", 64, **options) < 8
