"""Grids in NumPy's format."""

import gzip
import io
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_equal

from oracle import LATTICES, grid_cut, random_grid

pytestmark = pytest.mark.usefixtures("scratch")

GRID = random_grid(1)
ANSWER = grid_cut(GRID)


def encoded(array, version=None):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array, version)
    return stream.getvalue()


def with_header(text):
    return b"\x93NUMPY\1\0" + len(text).to_bytes(2, "little") + text.encode() + GRID.tobytes()


def header(descr="'=i8'", order="False", shape="(6, 9, 14)"):
    return with_header(f"{{'descr': {descr}, 'fortran_order': {order}, 'shape': {shape}}}\n")


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("endianness", "<>")
@pytest.mark.parametrize("kind", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"])
def test_every_type_order_and_endianness(hpgc, kind, endianness, order):
    np.save("grid.npy", GRID.astype(endianness + kind, order))
    before = Path("grid.npy").read_bytes()
    assert_equal(hpgc.cut("grid.npy"), ANSWER)
    assert Path("grid.npy").read_bytes() == before


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(("shape", "neighbours"), [*LATTICES, ((1, 1), 4), ((7, 1, 1), 26)])
def test_every_lattice(hpgc, shape, neighbours, order):
    planes = random_grid(2, shape, neighbours)
    np.save("grid.npy", planes.astype(np.int16, order))
    assert_equal(hpgc.cut("grid.npy"), grid_cut(planes))


def test_booleans(hpgc):
    np.save("grid.npy", GRID % 2 == 1)
    assert_equal(hpgc.cut("grid.npy"), grid_cut(GRID % 2))


SPELLINGS = {
    "version 2": encoded(GRID, (2, 0)),
    "version 3": encoded(GRID, (3, 0)),
    "gzip": gzip.compress(encoded(GRID)),
    "Python 2": header(shape="(6L, 9L, 14L)"),
    "unaligned": with_header('{"shape":(6,9,14),"descr":"=i8","fortran_order":False}\n'),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_other_spellings_by_any_name_and_from_standard_input(hpgc, spelling):
    Path("grid").write_bytes(SPELLINGS[spelling])
    assert_equal(hpgc.cut("grid"), ANSWER)
    assert_equal(hpgc.cut("-", input=SPELLINGS[spelling], text=False), ANSWER)


def zipped(array):
    stream = io.BytesIO()
    np.savez(stream, array)
    return stream.getvalue()


BAD_FILES = {
    "'<c16'": encoded(GRID.astype("<c16")),
    "'<f2'": encoded(GRID.astype("<f2")),
    "'|O'": encoded(GRID.astype(object)),
    "records": encoded(np.zeros(3, "i4,i4")),
    "has 2 axes": encoded(GRID[0]),
    "has 0 axes": encoded(np.array(1)),
    "more than 8 axes": encoded(np.zeros((1,) * 9)),
    "6 or 10 planes": encoded(GRID[:5]),
    "8 or 28 planes": encoded(GRID[:, np.newaxis]),
    "size 0": encoded(GRID[:, :0]),
    "needs 6048 bytes, but it has 6047": encoded(GRID)[:-1],
    "header is cut short": encoded(GRID)[:40],
    "version 4": encoded(GRID).replace(b"NUMPY\1", b"NUMPY\4"),
    "needs 206161575936 bytes": header(shape="(6, 65536, 65537)"),
    "too large": header(shape=f"(6, {2**40}, {2**40})"),
    "shape is too large": header(shape=f"(6, {2**62}, {2**62}, 0)", descr="'>i8'"),
    "shape is damaged": header(shape="(6, -9, 14)"),
    "no shape": header(shape="None"),
    "no fortran_order": header(order="0"),
    "numpy.save": zipped(GRID),
}


@pytest.mark.parametrize("message", BAD_FILES)
def test_bad_files(hpgc, message):
    Path("grid.npy").write_bytes(BAD_FILES[message])
    assert message in hpgc.error("cut", "grid.npy")
