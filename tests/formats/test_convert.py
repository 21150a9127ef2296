"""hpgc convert keeps the cut, and writes what another reader understands."""

import itertools
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_equal
from records import bbk, bq, decode

from oracle import (
    LATTICES,
    Network,
    energy_minima,
    grid_cut,
    minimum_cut,
    random_energy,
    random_grid,
    random_network,
    row_grid,
)

pytestmark = pytest.mark.usefixtures("scratch")

TARGETS = ["out.max", "out.bbk", "out.bbk --compress", "out.bq", "out.bq --compress"]


def read_records(path):
    with open(path, "rb") as file:
        return decode(file)


def cut_of_dimacs(path):
    lines = [line.split() for line in Path(path).read_text().splitlines()]
    (problem,) = (line for line in lines if line[0] == "p")
    terminals = {line[2]: int(line[1]) - 1 for line in lines if line[0] == "n"}
    arcs = np.array([line[1:] for line in lines if line[0] == "a"], int) - [1, 1, 0]
    assert len(arcs) == int(problem[3])
    return minimum_cut(int(problem[2]), arcs, terminals["s"], terminals["t"])


@pytest.mark.parametrize(("first", "second"), list(itertools.product(TARGETS, repeat=2)))
def test_there_and_on(hpgc, first, second):
    network = random_network(2)
    Path("in.bbk").write_bytes(bbk(network))
    first, second = first.replace("out", "between").split(), second.split()
    hpgc.json("convert", "in.bbk", *first)
    hpgc.json("convert", first[0], *second)
    flow, labels = hpgc.cut(second[0])
    assert_equal((flow, labels[-network.nodes :]), network.cut())


@pytest.mark.parametrize(("shape", "neighbours"), LATTICES)
def test_grids(hpgc, shape, neighbours):
    planes = random_grid(3, shape, neighbours)
    np.save("grid.npy", planes)
    flow, labels = grid_cut(planes)
    hpgc.json("convert", "grid.npy", "-o", "out.dimacs")
    assert_equal(cut_of_dimacs("out.dimacs"), (flow, [0, 1, *labels.flat]))
    for flags, magic in (([], b"BBQ\5\5"), (["--compress"], b"bbq\5\5")):
        hpgc.json("convert", "grid.npy", "out.bbk", *flags)
        assert Path("out.bbk").read_bytes().startswith(magic)
        assert_equal(Network(*read_records("out.bbk")).cut(), (flow, labels.ravel()))


@pytest.mark.parametrize("submodular", [True, False])
def test_an_energy_stays_the_same_energy(hpgc, submodular):
    energy = random_energy(4, submodular)
    Path("in.bq").write_bytes(bq(*energy))
    assert not hpgc.json("convert", "in.bq", "out.bq", "--compress")["doubled"]
    unary, pairwise, nodes = read_records("out.bq")
    assert_equal(energy_minima(nodes, unary, pairwise), energy_minima(*energy))
    assert hpgc.json("convert", "in.bq", "out.bbk")["doubled"] != submodular


def test_dimacs_gets_an_offset_in_place_of_negative_capacities(hpgc):
    nodes, unary, pairwise = random_energy(5, submodular=True)
    unary[:, 1:] -= 50
    Path("in.bq").write_bytes(bq(nodes, unary, pairwise))
    offset = hpgc.json("convert", "in.bq", "out.max")["flow_offset"]
    assert offset > 0
    assert cut_of_dimacs("out.max")[0] - offset == energy_minima(nodes, unary, pairwise)[0]


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    ("hard", "edge", "dtype"), [(np.inf, 1 / 3, np.float64), (2**63 - 1, 2**60 + 1, np.int64)]
)
def test_no_digit_and_no_infinity_is_lost(hpgc, target, hard, edge, dtype):
    np.save("grid.npy", row_grid([(hard, 0), (0, hard)], [(edge, hard)], dtype))
    hpgc.json("convert", "grid.npy", *target.split())
    assert hpgc.json("cut", target.split()[0])["flow"] == edge


def test_refusals(hpgc, scratch):
    Path("in.bbk").write_bytes(bbk(random_network(0)))
    assert ".max" in hpgc.error("convert", "in.bbk", "out.npy")
    assert "--compress" in hpgc.error("convert", "in.bbk", "out.max", "--compress")
    assert "also an input" in hpgc.error("convert", "in.bbk", "./in.bbk")
    assert "no output" in hpgc.error("convert", "in.bbk", status=2)
    assert [path.name for path in scratch.iterdir()] == ["in.bbk"]
