"""The .bbk and .bq files of Jensen et al."""

import gzip
import struct
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_equal
from records import TYPES, bbk, bq

from oracle import Network, energy_minima, random_energy, random_network

pytestmark = pytest.mark.usefixtures("scratch")

NETWORK = random_network(1)
ANSWER = NETWORK.cut()


def saved(content):
    Path("graph").write_bytes(content)
    return "graph"


@pytest.mark.parametrize("compress", [False, True])
@pytest.mark.parametrize("kind", TYPES)
def test_graphs_of_every_type(hpgc, kind, compress):
    for kinds in ((kind, kind), (kind, "i4"), ("i2", kind)):
        assert_equal(hpgc.cut(saved(bbk(NETWORK, kinds, compress)), "--verify"), ANSWER)


@pytest.mark.parametrize("kind", TYPES[:6])
def test_signed_and_unsigned_types_are_told_apart(hpgc, kind):
    limits = np.iinfo(kind)
    extreme = limits.min or limits.max
    network = Network(np.array([[0, extreme, extreme]]), np.zeros((0, 4)), 1)
    assert hpgc.json("cut", saved(bbk(network, (kind, kind))))["flow"] == extreme


@pytest.mark.parametrize("compress", [False, True])
@pytest.mark.parametrize("kind", TYPES)
def test_energies_of_every_type(hpgc, kind, compress):
    energy = random_energy(TYPES.index(kind), submodular=True)
    least, minima = energy_minima(*energy)
    assert_equal(hpgc.cut(saved(bq(*energy, kind, compress))), (least, minima.min(0)))


@pytest.mark.parametrize("seed", range(10))
def test_energies_that_are_not_submodular(hpgc, seed):
    energy = random_energy(seed, submodular=False)
    least, minima = energy_minima(*energy)
    bound, labels = hpgc.cut(saved(bq(*energy)))
    assert bound <= least and (labels < 2).any()
    assert ((minima == labels) | (labels == 2)).all()


def test_a_frustrated_triangle_is_undecided(hpgc):
    pairwise = np.array([[v, (v + 1) % 3, 1, 0, 0, 1] for v in range(3)])
    assert_equal(hpgc.cut(saved(bq(3, np.zeros((0, 3)), pairwise)))[1], [2, 2, 2])


def test_gzip_and_standard_input(hpgc):
    assert_equal(hpgc.cut("-", input=gzip.compress(bbk(NETWORK)), text=False), ANSWER)


@pytest.mark.parametrize("compress", [False, True])
def test_empty_lists(hpgc, compress):
    network = Network(np.zeros((0, 3)), np.zeros((0, 4)), 2)
    assert_equal(hpgc.cut(saved(bbk(network, compress=compress))), (0, [0, 0]))


def patched(content, offset, number):
    return content[:offset] + struct.pack("<Q", number) + content[offset + 8 :]


def pair(terminal=(0, 5, 0), edge=(0, 1, 1, 1), kind="i4"):
    return bbk(Network(np.array([terminal]), np.array([(0, 1, 1, 1), edge]), 2), (kind, kind))


PLAIN, PACKED = bbk(NETWORK), bbk(NETWORK, compress=True)
BAD_FILES = [
    ("cut short", PLAIN[:10]),
    ("cut short", PLAIN[:-1]),
    ("cut short", PACKED[:-1]),
    ("cut short", patched(PLAIN, 21, 2**61)),
    ("3 bytes follow", PLAIN + b"abc"),
    ("unknown type code", b"BBQ\x0a" + PLAIN[4:]),
    ("too many", patched(PLAIN, 5, 4 * 10**9)),
    ("too many", patched(PLAIN, 5, 2**64 - 1)),
    ("count is wrong", patched(PACKED, 13, 39)),
    ("damaged", patched(PACKED, 37, 2**64 - 1)),
    ("node record 0 is for node 2", pair(terminal=(2, 5, 0))),
    ("node record 0", pair(terminal=(-2, 5, 0))),
    ("numbered from 0", pair(edge=(0, 2, 1, 1))),
    ("numbered from 0", pair(edge=(-2, 1, 1, 1))),
    ("edge 1", pair(edge=(0, 1, -1, 1))),
    ("edge 1", pair(edge=(0, 1, 1, np.nan), kind="f4")),
    ("node 1", pair(terminal=(1, np.nan, 0), kind="f8")),
]


@pytest.mark.parametrize(("message", "content"), BAD_FILES, ids=[row[0] for row in BAD_FILES])
def test_bad_files(hpgc, message, content):
    assert message in hpgc.error("cut", saved(content))
    assert message in hpgc.error("convert", "graph", "graph.max")
