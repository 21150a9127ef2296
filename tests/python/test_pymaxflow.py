"""hpgc.pymaxflow against SciPy, brute force and the documented examples."""

import copy
import itertools

import numpy as np
import pytest

import hpgc
import oracle
from hpgc import pymaxflow as maxflow
from hpgc.pymaxflow import _capacities, fastmin

NUMBERS = pytest.mark.parametrize("number", [int, float])


def edges_by_loops(nodes, weights, structure, symmetric, periodic):
    """What add_grid_edges is documented to add, as rows of (tail, head, forth, back)."""
    for at, entry in itertools.product(np.ndindex(nodes.shape), np.argwhere(structure)):
        to = at + entry - np.array(structure.shape) // 2
        to = np.where(periodic, to % nodes.shape, to)
        if (to >= 0).all() and (to < nodes.shape).all():
            tail, head = nodes[at], nodes[tuple(to)]
            size = weights[at] * structure[tuple(entry)]
            if tail != head and min(tail, head) >= 0:
                yield tail, head, size, size * symmetric


@NUMBERS
@pytest.mark.parametrize("seed", range(36))
def test_grid_calls_against_scipy(number, seed):
    random = np.random.default_rng(seed)
    shape = [(9,), (5, 6), (3, 4, 3), (2, 2, 3, 2)][seed % 4]
    graph = maxflow.Graph[number]()
    nodes = graph.add_grid_nodes(shape)
    ids = np.where(random.random(shape) < 0.2, -1, nodes) if seed % 5 == 0 else nodes
    periodic = random.random(len(shape)) < (seed % 3 == 0) / 2
    edges, terminals = [], []
    for symmetric in (False, True):
        structure = random.integers(
            0, 3, (5 if seed % 7 == 0 and seed % 4 < 2 else 3,) * len(shape)
        )
        weights = random.integers(0, 3, shape)
        capacities = random.integers(0, 8 * 3 ** len(shape), (2, *shape))
        graph.add_grid_edges(ids, weights, structure, symmetric, periodic)
        graph.add_grid_tedges(ids, *capacities)
        edges += edges_by_loops(ids, weights, structure, symmetric, periodic)
        terminals += zip(ids.flat, *capacities.reshape(2, -1), strict=True)
        weights[...] = capacities[...] = 99  # the graph has its own copies
        flow, labels = oracle.Network([t for t in terminals if t[0] >= 0], edges, nodes.size).cut()
        assert (graph.maxflow(), graph.get_edge_count()) == (flow, 2 * len(edges))
        assert np.array_equal(graph.get_grid_segments(nodes).ravel(), labels)


@NUMBERS
def test_single_calls_against_scipy(number):
    network = oracle.random_network(1)
    graph = maxflow.Graph[number](1, 1)
    nodes = graph.add_nodes(network.nodes)
    for row in network.terminals:
        graph.add_tedge(*row)
    for row in network.edges[:30]:
        graph.add_edge(*row.astype(float))
    graph.add_edges(*network.edges[30:].T)
    graph.add_edge(-1, 0, 5, 5)
    graph.add_tedge(-1, 5, 5)
    flow, labels = network.cut()
    assert type(graph.maxflow()) is number
    assert graph.maxflow() == flow
    assert [graph.get_segment(node) for node in nodes] == labels.tolist()


@NUMBERS
@pytest.mark.parametrize("listed", [False, True])
def test_cuts_after_edits_equal_fresh_ones(number, listed):
    random = np.random.default_rng(2)
    unary = random.uniform(0, 50, (40, 50, 2)).astype(number)
    graph = maxflow.Graph[number]()
    nodes = graph.add_grid_nodes((40, 50))
    graph.add_grid_edges(nodes[::-1] if listed else nodes, 7)
    graph.add_grid_tedges(nodes, unary[..., 1], unary[..., 0])
    for step in range(12):
        expected = hpgc.cut_grid(unary, 7)
        assert graph.maxflow(reuse_trees=step > 0) == pytest.approx(expected.flow, rel=1e-12)
        assert np.array_equal(graph.get_grid_segments(nodes), expected.labels)
        where = np.s_[step, : 50 if step == 6 else 3]
        graph.add_grid_tedges(nodes[where], -20, 300)
        graph.mark_grid_nodes(nodes[where])
        unary[where] += 300, -20
        graph = graph.copy() if step == 9 else graph


@pytest.mark.parametrize("tiny", [1, 1e-60])
def test_a_large_grid_of_floats_reaches_the_grid_solver(monkeypatch, tiny):
    cuts = []
    monkeypatch.setattr(_capacities, "cut", lambda grid: cuts.append(hpgc.cut(grid)) or cuts[-1])
    random = np.random.default_rng(3)
    unary, weights = random.random((512, 512, 2)) * tiny, random.random((512, 512)) * tiny / 2
    unary[0, :9, 0] = unary[9, :9, 1] = 1e19
    graph = maxflow.GraphFloat()
    nodes = graph.add_grid_nodes(weights.shape)
    graph.add_grid_edges(nodes, weights, symmetric=True)
    graph.add_grid_tedges(nodes, unary[..., 1], unary[..., 0])
    assert graph.maxflow() == pytest.approx(hpgc.cut_grid(unary, weights).flow, rel=1e-6, abs=0)
    assert (cuts[0].scheduler, cuts[0].lane_bits) == ("sweep", 32)


@pytest.mark.parametrize(
    ("number", "terminals", "edge", "flow"),
    [
        (int, [(9, 0), (0, 9)], (2, 7), 2),
        (int, [(0, 9), (9, 0)], (2, 7), 7),
        (int, [(9.9, -1), (0, 9)], (2.9, 7), 1),
        (int, [(2 * 10**9,) * 2] * 2, (0, 0), 4 * 10**9),
        (int, [(2**62, 2**62 + 1)] * 2, (0, 0), 2**63),
        (int, [(2**63 - 1, 0), (0, 2**63 - 1)], (3, 0), 3),
        (float, [(np.inf, 0), (0, np.inf)], (0.25, 0), 0.25),
        (float, [(1e19, 0), (0, 1e19)], (0.25, 0), 0.25),
        (float, [(1.5, 0), (0, 2)], (np.inf, 0), 1.5),
        (float, [(np.inf, np.inf), (0, 2)], (1, 0), np.inf),
    ],
)
@pytest.mark.filterwarnings("error")
def test_extreme_capacities(number, terminals, edge, flow):
    single, bulk = maxflow.Graph[number](), maxflow.Graph[number]()
    single.add_nodes(2)
    single.add_edge(0, 1, *edge)
    for node, pair in enumerate(terminals):
        single.add_tedge(node, *pair)
    nodes = bulk.add_grid_nodes((1, 2))
    bulk.add_grid_edges(nodes, 1, [edge[1], 0, edge[0]])
    bulk.add_grid_tedges(nodes, *np.array(terminals).T)
    assert single.maxflow() == bulk.maxflow() == flow


def test_narrow_inputs_add_up_without_wrapping():
    graph = maxflow.GraphInt()
    nodes = graph.add_grid_nodes((2, 2))
    left = np.array([[127, 0]], np.int8)
    for _ in range(300):
        graph.add_grid_edges(nodes, np.full((2, 2), 100, np.uint8), [0, 0, 1])
        graph.add_grid_tedges(nodes, left, left[:, ::-1])
    assert graph.maxflow() == 2 * 300 * 100


def test_copies_are_independent_and_reset_empties():
    graph = maxflow.GraphInt()
    graph.add_nodes(1)
    graph.add_tedge(0, 2, 7)
    twins = graph.copy(), copy.copy(graph), copy.deepcopy(graph)
    graph.add_tedge(0, 9, 0)
    assert graph.get_segment(0) == 0
    assert [(each.maxflow(), each.get_segment(0)) for each in twins] == [(2, 1)] * 3
    assert (graph.maxflow(), graph.get_segment(0)) == (7, 0)
    graph.reset()
    assert (graph.get_node_count(), graph.get_edge_num(), graph.maxflow()) == (0, 0, 0)


def test_the_networkx_graph_has_residuals():
    pytest.importorskip("networkx")
    graph = maxflow.GraphInt()
    graph.add_nodes(2)
    graph.add_tedge(0, 6, 1)
    graph.add_tedge(1, 0, 9)
    graph.add_edge(0, 1, 3, 4)
    arcs = set(graph.get_nx_graph().edges(data="weight"))
    assert arcs == {("s", 0, 5), (0, 1, 3), (1, 0, 4), (1, "t", 9)}
    assert graph.maxflow() == 4
    graph.add_edge(0, 1, 1, 0)
    residual = graph.get_nx_graph()
    assert set(residual.edges(data="weight")) == {("s", 0, 2), (0, 1, 1), (1, 0, 7), (1, "t", 6)}
    assert residual.nodes[1] == {"segment": 1}


@pytest.mark.parametrize(
    ("error", "call"),
    [
        (RuntimeError, lambda g, n: g.add_edge(0, 6, 1, 1)),
        (RuntimeError, lambda g, n: g.add_edge(-2, 1, 1, 1)),
        (RuntimeError, lambda g, n: g.add_tedge(6, 1, 1)),
        (RuntimeError, lambda g, n: g.add_grid_edges(n + 1)),
        (RuntimeError, lambda g, n: g.add_grid_edges(n, 1, [[1, 1]])),
        (RuntimeError, lambda g, n: g.add_grid_edges(n, periodic=[True])),
        (RuntimeError, lambda g, n: g.get_segment(-1)),
        (RuntimeError, lambda g, n: g.get_grid_segments(n - 1)),
        (ValueError, lambda g, n: g.add_grid_edges(n, np.ones((3, 2)))),
        (ValueError, lambda g, n: g.add_grid_tedges(n, np.nan, 0)),
        (ValueError, lambda g, n: g.add_edges(n, n, [1], [1])),
        (ValueError, lambda g, n: g.add_nodes(-1)),
        (OverflowError, lambda g, n: g.add_edge(0, 1, 2**63, 1)),
        (OverflowError, lambda g, n: g.add_grid_tedges(n, np.inf, 0)),
    ],
)
def test_a_bad_call_changes_nothing(error, call):
    graph = maxflow.GraphInt()
    nodes = graph.add_grid_nodes((2, 3))
    with pytest.raises(error):
        call(graph, nodes)
    assert (graph.get_node_count(), graph.get_edge_count(), graph.maxflow()) == (6, 0, 0)


def test_structures_are_as_documented():
    assert maxflow.moore_structure(2, True).tolist() == [[0, 0, 0], [0, 0, 1], [1, 1, 1]]
    assert maxflow.vonNeumann_structure().tolist() == [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
    assert maxflow.vonNeumann_structure(2, True).tolist() == [[0, 0, 0], [0, 0, 1], [0, 1, 0]]


@NUMBERS
@pytest.mark.parametrize("shape", [(6,), (2, 3), (1, 2, 1, 3)])
def test_moves_against_brute_force(number, shape):
    random = np.random.default_rng(len(shape))
    unary = random.uniform(0, 9, (*shape, 4)).astype(number)
    binary = 2 * abs(np.arange(4) - np.arange(4)[:, None]).astype(number)

    def energy(labels):
        steps = sum(abs(np.diff(labels, axis=axis)).sum() for axis in range(len(shape)))
        return np.take_along_axis(unary, labels[..., None], -1).sum() + 2 * steps

    def best(first, second):
        choices = itertools.product(*zip(first.flat, second.flat, strict=True))
        return pytest.approx(min(energy(np.reshape(each, shape)) for each in choices))

    labels = random.integers(0, 4, shape)
    assert fastmin.energy_of_grid_labeling(unary, binary, labels) == pytest.approx(energy(labels))
    expected = best(labels, np.full(shape, 2))
    assert fastmin.aexpansion_grid_step(2, unary, binary, labels)[0] == expected == energy(labels)
    expected = best(np.where(labels == 2, 0, labels), np.where(labels == 0, 2, labels))
    fastmin.abswap_grid_step(0, 2, unary, binary, labels)
    assert energy(labels) == expected
    assert maxflow.aexpansion_grid(unary, binary, labels=labels) is labels
    assert all(energy(labels) == best(labels, np.full(shape, each)) for each in range(4))
    labels = maxflow.abswap_grid(unary, binary)
    for a, b in itertools.combinations(range(4), 2):
        swapped = np.where(labels == a, b, labels), np.where(labels == b, a, labels)
        assert energy(labels) == best(*swapped)
