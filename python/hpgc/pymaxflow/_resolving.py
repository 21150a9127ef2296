"""Cutting again after a few changes of terminal capacities, from the flow of the last cut."""

from typing import Any

import numpy as np

from hpgc._arrays import Array
from hpgc.graph import Graph
from hpgc.grids import Grid
from hpgc.pymaxflow._capacities import Capacities

# One edit from Python takes about as long as cutting this many nodes from scratch.
NODES_FOR_AN_EDIT = 256
# Batches of edits pile up until a cut from scratch adds them in.
MOST_BATCHES = 4096


def few_edits(before: Capacities, now: Capacities) -> list[tuple[Array, ...]] | None:
    """The batches of terminal capacities since `before`, if they are few and all that is new."""
    edits = now.terminals[len(before.terminals) :]
    few = (
        now.excess is before.excess
        and now.planes is before.planes
        and (now.nodes, len(now.edges)) == (before.nodes, len(before.edges))
        and len(now.terminals) <= MOST_BATCHES
        and sum(len(batch[0]) for batch in edits) * NODES_FOR_AN_EDIT < now.nodes
        and all(np.isfinite(column).all() for batch in edits for column in batch)
    )
    return edits if few else None


class Resolver:
    """An editable copy of a graph. It takes more memory, so the first cut does without."""

    def __init__(self, capacities: Capacities, number: type) -> None:
        settled = capacities.copy()
        settled.settle()
        self._paid = settled.paid
        problem = settled.grid(*settled.source_and_sink()) or settled.network()
        if isinstance(problem, Grid):
            neighbours = problem.struct.lattice.neighbours
            self._graph = Graph(settled.shape, number, neighbours=neighbours)
        else:
            self._graph = Graph(settled.nodes, number)
        self._graph.add(problem)

    def cut(self, edits: list[tuple[Array, ...]]) -> tuple[Any, Array]:
        for batch in edits:
            for node, source, sink in zip(*(column.tolist() for column in batch), strict=True):
                self._graph.add_terminals(node, source, sink)
        result = self._graph.solve()
        return self._paid + result.flow, result.labels
