"""hpgc.pymaxflow beside PyMaxflow itself, where that is installed."""

import importlib.util

import numpy as np
import pytest

from hpgc import pymaxflow

maxflow = importlib.util.find_spec("maxflow") and importlib.import_module("maxflow")
pytestmark = pytest.mark.skipif(not maxflow, reason="PyMaxflow is not installed")
BOTH = (maxflow, pymaxflow)
SHAPES = [(7,), (5, 6), (6, 1), (2, 5), (3, 4, 5), (2, 3, 2, 3), (36, 40)]


def random_calls(seed):
    """A shape, and calls as (method, arguments). Capacities are few, so that cuts tie."""
    random = np.random.default_rng(seed)
    shape = SHAPES[seed % len(SHAPES)]
    nodes = np.arange(np.prod(shape)).reshape(shape)
    plain = seed % 3 == 0

    def ids():
        masked = np.where(random.random(shape) < 0.2, -1, nodes)
        return [nodes, masked, nodes[::-1], nodes[1:], nodes.T][random.integers(2 if plain else 5)]

    def values(shape, least=0):
        shape = [(), shape, shape[-1:], shape][random.integers(4)]
        return random.integers(least, 5, shape) * random.choice([1, 1, 1.0, 1.37, 300])

    calls = []
    for _ in range(10):
        grid, kind = ids(), random.integers(3 if plain else 6)
        if kind == 0:
            sides = random.choice([1, 3] if plain else [1, 3, 5], grid.ndim)
            structure = random.integers(0, 3, sides) * random.choice([1, 0.75])
            periodic = False if plain else random.random(grid.ndim) < 0.3
            given = [structure, None][random.integers(2)], random.integers(2), periodic
            calls += [("add_grid_edges", (grid, values(grid.shape), *given))]
        elif kind == 1:
            calls += [("add_grid_tedges", (grid, values(grid.shape, -4), values(grid.shape, -4)))]
        elif kind == 2:
            calls += [("add_tedge", (random.integers(-1, nodes.size), *random.normal(0, 9, 2)))]
            calls += [("maxflow", ())]
        elif kind == 3:
            ends = random.integers(-1, nodes.size, (2, 9))
            calls += [("add_edges", (*ends, *random.uniform(0, 5, (2, 9))))]
        elif kind == 4:
            calls += [
                ("add_edge", (*random.integers(-1, nodes.size, 2), *random.integers(0, 5, 2)))
            ]
        else:
            calls += [("add_nodes", (2,))]
    return shape, calls


def arcs_of(graph):
    return {(tail, head): size for tail, head, size in graph.get_nx_graph().edges(data="weight")}


@pytest.mark.parametrize("number", [int, float])
def test_random_programs_give_the_same_answers(number):
    for seed in range(300):
        shape, calls = random_calls(seed)
        theirs, ours = graphs = [module.Graph[number]() for module in BOTH]
        nodes, _ = (graph.add_grid_nodes(shape) for graph in graphs)
        for method, arguments in [*calls, ("maxflow", ())]:
            expected, found = (getattr(graph, method)(*arguments) for graph in graphs)
            assert type(found) is type(expected)
            if found is not None:
                assert found == pytest.approx(expected, rel=1e-9 if number is float else 0), seed
            assert ours.get_edge_count() == theirs.get_edge_count(), seed
        if number is int:
            assert (ours.get_grid_segments(nodes) == theirs.get_grid_segments(nodes)).all(), seed


@pytest.mark.parametrize("number", [int, float])
def test_unsolved_graphs_have_the_same_arcs(number):
    pytest.importorskip("networkx")
    for seed in range(40):
        shape, calls = random_calls(seed)
        graphs = [module.Graph[number]() for module in BOTH]
        for graph in graphs:
            graph.add_grid_nodes(shape)
            graph.add_grid_edges(np.arange(2))  # PyMaxflow cannot list a graph with no edges
            for method, arguments in calls:
                if method != "maxflow":
                    getattr(graph, method)(*arguments)
        theirs, ours = map(arcs_of, graphs)
        for arc in theirs.keys() | ours.keys():
            assert ours.get(arc, 0) == pytest.approx(theirs.get(arc, 0), abs=1e-9), seed


def test_every_name_is_there():
    assert set(maxflow.__all__) <= set(pymaxflow.__all__)
    public = {name for name in dir(maxflow.GraphInt) if not name.startswith("_")}
    assert public == {name for name in dir(pymaxflow.GraphInt) if not name.startswith("_")}


# PyMaxflow's directed Moore structure raises TypeError.
@pytest.mark.parametrize(
    ("name", "directed"),
    [("moore_structure", False), ("vonNeumann_structure", False), ("vonNeumann_structure", True)],
)
def test_structures(name, directed):
    for ndim in (1, 2, 3, 4):
        theirs, ours = (getattr(module, name)(ndim, directed) for module in BOTH)
        assert ours.dtype == theirs.dtype
        assert np.array_equal(ours, theirs)


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_moves_give_the_same_labels_ties_included(shape):
    random = np.random.default_rng(len(shape))
    for count, cycles in [(2, None), (4, None), (5, 1), (6, 2), (3, 0), (7, None)]:
        unary = random.integers(0, 6, (*shape, count))
        binary = np.minimum(abs(np.arange(count) - np.arange(count)[:, None]), count // 2)
        start = random.integers(0, count, shape)
        for name in ("aexpansion_grid", "abswap_grid"):
            theirs, ours = (getattr(each, name)(unary, binary, cycles) for each in BOTH)
            assert ours.dtype == theirs.dtype
            assert np.array_equal(ours, theirs), (name, count)
        for name, moved in (("aexpansion_grid_step", [1]), ("abswap_grid_step", [0, 1])):
            theirs, ours = start.copy(), start.copy()
            expected = getattr(maxflow.fastmin, name)(*moved, unary, binary, theirs)[0]
            assert getattr(pymaxflow.fastmin, name)(*moved, unary, binary, ours)[0] == expected
            assert np.array_equal(ours, theirs), (name, count)
        lopsided = random.integers(0, 9, binary.shape)
        theirs, ours = (m.fastmin.energy_of_grid_labeling(unary, lopsided, start) for m in BOTH)
        assert ours == theirs
