"""The editable graph."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import hpgc
import oracle


def pair(dtype=int):
    graph = hpgc.Graph(2, dtype)
    graph.add_terminals(0, 6, 1)
    graph.add_terminals(1, 0, 9)
    assert graph.add_edge(0, 1, 3, 4) == 0
    return graph


@pytest.mark.parametrize("dtype", [int, np.int32, np.float32, float])
def test_results_and_edits(dtype):
    graph = pair(dtype)
    assert graph.solve().flow == 4
    assert [each.tolist() for each in graph.flows()] == [[3], [0], [7], [2, -6]]
    assert (graph.label(1), graph.edge_ends(0)) == (1, (0, 1))
    assert (graph.changed().tolist(), graph.cut_edges().tolist()) == ([1], [0])
    twin = copy.deepcopy(graph)
    graph.set_edge(0, 1, 0)
    assert graph.solve().flow == 2
    graph.add_to_edge(0, 8, 0)
    graph.set_terminals(0, 2, 0)
    assert (graph.solve().flow, twin.solve().flow) == (2, 4)
    assert graph.add_nodes(1) == range(2, 3)
    assert graph.solve().labels.tolist() == [1, 1, 0]
    assert graph.other_labels().tolist() == [1, 1, 1]
    graph.reset()
    assert (graph.nodes, graph.edges, graph.solve().flow) == (3, 0, 0)


@pytest.mark.parametrize(("shape", "neighbours"), oracle.LATTICES)
def test_a_grid_edited_equals_one_made_afresh(shape, neighbours):
    planes = oracle.random_grid(1, shape, neighbours)
    graph = hpgc.Graph(shape, neighbours=neighbours)
    graph.add(hpgc.Grid(planes[0], planes[1], planes[2:]))
    for node in range(0, 50, 10):
        cut, (flow, labels) = graph.solve(), oracle.grid_cut(planes)
        assert cut.flow == graph.copy().solve().flow == flow
        assert np.array_equal(cut.labels, labels)
        graph.add_terminals(node, 0, 500)
        planes[1].flat[node] += 500


def test_a_whole_network():
    network = oracle.random_network(2)
    graph = hpgc.Graph(network.nodes)
    graph.add(hpgc.Network(np.zeros(network.nodes, int), 0, *network.edges.T))
    for row in network.terminals:
        graph.add_terminals(*row)
    assert graph.solve().flow == network.cut()[0]


@pytest.mark.parametrize("method", ["add", "solve"])
def test_a_cancelled_call_changes_nothing(method):
    graph = pair()
    more = [hpgc.Network([1, 0], [0, 1], [0], [1], 1)] * (method == "add")
    with pytest.raises(ZeroDivisionError):
        getattr(graph, method)(*more, progress=lambda *_: 1 / 0)
    assert (graph.edges, graph.solve().flow) == (1, 4)


def test_results_are_never_stale():
    graph = pair()
    with pytest.raises(hpgc.NotSolvedError):
        graph.labels()
    graph.solve()
    graph.set_terminals(0, np.inf, 0)
    graph.set_terminals(1, 0, hpgc.INFINITE)
    with pytest.raises(hpgc.NotSolvedError):
        graph.label(0)
    assert graph.solve().flow == 3
    graph.set_edge(0, np.inf, 0)
    with pytest.raises(hpgc.InfeasibleError):
        graph.solve()
    with pytest.raises(hpgc.NotSolvedError):
        graph.flows()


@pytest.mark.parametrize(
    ("error", "call"),
    [
        (ValueError, lambda graph: graph.add_edge(0, 2, 1)),
        (ValueError, lambda graph: graph.add_edge(0, 1, -1)),
        (ValueError, lambda graph: graph.set_edge(1, 1, 1)),
        (ValueError, lambda graph: graph.add(hpgc.Network([1, 1], 0, [0, 0], [1, 1], [1, -1]))),
        (TypeError, lambda graph: graph.add_terminals(0, 0.5, 0)),
        (hpgc.TooLargeError, lambda graph: graph.add_nodes(2**45)),
        (TypeError, pickle.dumps),
        (OverflowError, lambda graph: graph.add_terminals(2**64, 1, 0)),
        (OverflowError, lambda graph: graph.add_terminals(0, 2**64 + 1, 0)),
        (RuntimeError, lambda graph: graph.solve(progress=lambda *_: graph.reset())),
    ],
)
def test_a_bad_call_changes_nothing(error, call):
    graph = pair()
    with pytest.raises(error):
        call(graph)
    assert (graph.edges, graph.solve().flow) == (1, 4)


def test_threads_that_share_a_graph_get_their_own_results():
    graph = hpgc.Graph(1)

    def grow(_):
        (node,) = graph.add_nodes(1)
        edge = graph.add_edge(0, node, 1)
        return graph.edge_ends(edge)[1] == node < len(graph.solve().labels) and node

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(grow, range(400))) == list(range(1, 401))
