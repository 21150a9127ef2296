"""A residual graph for NetworkX."""

import importlib
from collections import defaultdict
from typing import Any

from hpgc.graph import Graph
from hpgc.pymaxflow._capacities import Capacities


def residual_graph(now: Capacities, solved: Capacities | None, number: type) -> Any:
    """The capacities `now`, less a maximum flow of those that were `solved`."""
    arcs: dict[tuple[Any, Any], Any] = defaultdict(int)
    for tail, head, forth, back in zip(*(each.tolist() for each in now.edge_list()), strict=True):
        arcs[tail, head] += forth
        arcs[head, tail] += back
    excess = now.excess.tolist()
    if solved:
        solved = solved.copy()
        solved.settle()
        graph = Graph(solved.nodes, number)
        graph.add(solved.network())
        graph.solve()
        columns = *solved.edge_list()[:2], graph.flows().flows
        for tail, head, flow in zip(*(each.tolist() for each in columns), strict=True):
            arcs[tail, head] -= flow
            arcs[head, tail] += flow
            excess[tail] -= flow
            excess[head] += flow
    for node, left in enumerate(excess):
        arcs[("s", node) if left > 0 else (node, "t")] = abs(left)
    residual = importlib.import_module("networkx").DiGraph()
    residual.add_nodes_from([*range(now.nodes), "s", "t"])
    residual.add_weighted_edges_from((*arc, number(size)) for arc, size in arcs.items() if size > 0)
    return residual
