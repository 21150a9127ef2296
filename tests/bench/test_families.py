"""The graph families of bench/families.py are what they are said to be."""

import runpy

import numpy as np
import pytest

from oracle import minimum_cut


@pytest.fixture
def families(root):
    return runpy.run_path(root / "bench/families.py")


def test_hpgc_agrees_with_scipy_on_every_family(hpgc, families, scratch):
    for make in families["FAMILIES"].values():
        graph = make(np.random.default_rng(1), 1024)
        nodes = families["count_nodes"](graph)
        families["write_dimacs"](scratch / "graph.max", graph)
        flow, labels = minimum_cut(nodes, graph, 0, nodes - 1)
        assert flow > 0 and len(np.unique(graph[:, :2], axis=0)) == len(graph)
        np.testing.assert_equal(hpgc.cut("graph.max"), (flow, labels))


def test_ak_has_its_published_size(families):
    graph = families["ak"](50)
    assert (families["count_nodes"](graph), len(graph)) == (4 * 50 + 6, 6 * 50 + 7)
