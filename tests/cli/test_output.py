"""-o writes the whole result, or leaves everything as it was."""

import os
import resource
import signal
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_equal
from PIL import Image

from oracle import random_grid, row_grid

pytestmark = pytest.mark.usefixtures("answer")

READERS = {
    "labels.npy": np.load,
    "labels.txt": np.loadtxt,
    "labels.csv": lambda path: np.loadtxt(path, delimiter=","),
    "labels.PNG": lambda path: np.asarray(Image.open(path).convert("L")) / 255,
}


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize("name", READERS)
def test_formats(hpgc, answer, name):
    hpgc.json("cut", "grid.npy", "-o", name)
    assert_equal(READERS[name](name), answer[1])
    assert set(contents()) == {"grid.npy", name}


def test_a_volume(hpgc):
    np.save("volume.npy", random_grid(0, (3, 4, 5), 6))
    labels = hpgc.cut("volume.npy")[1]
    assert (labels.shape, labels.dtype) == ((3, 4, 5), np.uint8)
    hpgc.json("cut", "volume.npy", "-o", "labels.txt")
    assert_equal(np.loadtxt("labels.txt"), labels.reshape(12, 5))
    assert "2D" in hpgc.error("cut", "volume.npy", "-o", "labels.png")


def changed(plane, y, x, value):
    planes = random_grid(0).astype(type(value))
    planes[plane, y, x] = value
    return planes


@pytest.mark.parametrize(
    ("planes", "message"),
    [
        (changed(3, 2, 5, -1), "(2, 5)"),
        (changed(3, 2, 5, -1e-9), "(2, 5)"),
        (changed(4, 3, 7, np.nan), "(3, 7)"),
        (changed(0, 3, 7, np.nan), "(3, 7)"),
        (changed(2, 0, 6, 1), "leaves the grid"),
        (row_grid([(np.inf, 0), (0, np.inf)], [(np.inf, 0)], float), "infeasible"),
        (row_grid([(2**62, 2**62)] * 3), "64 bits"),
        (row_grid([(2**62, 0), (0, 2**62)], [(2**62, 2**62)]), "overflow"),
        (np.zeros(6), "shape"),
    ],
)
def test_bad_input_writes_nothing(hpgc, planes, message):
    np.save("bad.npy", planes)
    Path("older.txt").write_text("precious")
    before = contents()
    for output in ("new.txt", "older.txt"):
        assert message in hpgc.error("cut", "bad.npy", "--json", "-o", output)
    assert contents() == before


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ("labels.xyz", ".txt, .csv, .png, .tif"),
        ("missing/labels.npy", "No such file"),
        ("./grid.npy", "also an input"),
    ],
)
def test_bad_outputs(hpgc, output, message):
    before = contents()
    assert message in hpgc.error("cut", "grid.npy", "-o", output)
    assert contents() == before


@pytest.mark.parametrize("name", READERS)
def test_a_write_that_fails_keeps_the_older_file(hpgc, name):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))

    Path(name).write_text("precious")
    before = contents()
    assert "too large" in hpgc.error("cut", "grid.npy", "-o", name, preexec_fn=limit_files)
    assert contents() == before


def test_replacing_keeps_permissions_and_links(hpgc, answer):
    Path("older.npy").touch(0o600)
    Path("labels.npy").symlink_to("older.npy")
    hpgc.cut("grid.npy")
    assert_equal(np.load("older.npy"), answer[1])
    assert Path("labels.npy").is_symlink() and os.stat("older.npy").st_mode & 0o777 == 0o600


def test_a_pipe_is_written_in_place(hpgc, answer):
    os.mkfifo("pipe.txt")
    with open(os.open("pipe.txt", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        hpgc.json("cut", "grid.npy", "-o", "pipe.txt")
        assert_equal(np.loadtxt(pipe), answer[1])
