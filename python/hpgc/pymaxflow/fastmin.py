"""PyMaxflow's expansion and swap moves, on grids of any dimension with von Neumann neighbours.

`unary` has shape (S1, ..., SN, labels), and `binary` has shape (labels, labels).

Whole runs of expansion are the library's. The steps return their graphs, so they are built here;
and so are those of runs of swaps, since PyMaxflow also takes swaps that only tie.
"""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hpgc._arrays import Array, Shape, numbers
from hpgc.cuts import Network, cut
from hpgc.labelling import Model, energy, label
from hpgc.pymaxflow._maxflow import GraphFloat, GraphInt

Step = tuple[Any, GraphInt | GraphFloat]


def _checked(unary: ArrayLike, binary: ArrayLike, labels: Array | None) -> tuple[Array, ...]:
    """The costs, V in a type that is safe to add up, and the labels to start from."""
    costs, table = numbers(unary, "unary"), numbers(binary, "binary")
    count = costs.shape[-1]
    if table.shape != (count, count):
        raise ValueError(f"binary has shape {table.shape}, but unary has {count} labels")
    if labels is None:
        labels = costs.argmin(-1).astype(np.int8 if count <= 127 else np.int64)
    elif labels.shape != costs.shape[:-1]:
        raise ValueError(f"labels has shape {labels.shape}, but the grid {costs.shape[:-1]}")
    elif labels.size and not 0 <= labels.min() <= labels.max() < count:
        raise ValueError(f"labels must be from 0 to {count - 1}")
    real = "f" in (costs.dtype.kind, table.dtype.kind)
    return costs, table.astype(np.float64 if real else np.int64), labels


def _neighbours(shape: Shape) -> Iterator[tuple[Any, Any]]:
    """For each axis, the slices of the nodes that have a next along it, and of those next."""
    for axis in range(len(shape)):
        yield (*[slice(None)] * axis, slice(-1)), (*[slice(None)] * axis, slice(1, None))


def _model(costs: Array, table: Array) -> Model:
    """PyMaxflow looks a pair up by its later node first."""
    shape = costs.shape[:-1]
    if len(shape) in (2, 3):
        return Model(costs, table.T)
    nodes = np.arange(costs[..., 0].size).reshape(shape)
    pairs = [[nodes[end].ravel() for end in ends] for ends in _neighbours(shape)]
    tails, heads = np.concatenate(pairs, axis=1)
    return Model(costs.reshape(nodes.size, -1), table.T, edges=(tails, heads))


def _graph_for(table: Array) -> GraphInt | GraphFloat:
    return GraphFloat() if table.dtype.kind == "f" else GraphInt()


def energy_of_grid_labeling(unary: ArrayLike, binary: ArrayLike, labels: Array) -> Any:
    """The energy of a labelling."""
    costs, table, labels = _checked(unary, binary, np.asarray(labels))
    model = _model(costs, table)
    return table.dtype.type(energy(model, labels.reshape(model.shape)))


def aexpansion_grid(
    unary: ArrayLike, binary: ArrayLike, max_cycles: int | None = None, labels: Array | None = None
) -> Array:
    """Expands each label in turn until none helps. `binary` should be a metric.

    It starts from `labels`, which it changes in place, or else from each node's cheapest label.
    """
    costs, table, labels = _checked(unary, binary, labels)
    if max_cycles is None or max_cycles > 0:
        model = _model(costs, table)
        start = labels.reshape(model.shape)
        found = label(model, method="expansion", cycles=max_cycles, start=start)
        labels[...] = found.labels.reshape(labels.shape)
    return labels


def aexpansion_grid_step(alpha: int, D: Array, V: Array, labels: Array) -> Step:
    """Expands one label in place. Returns the labelling's energy, and the graph that was cut."""
    costs, table, labels = _checked(D, V, labels)
    graph = _graph_for(table)
    nodes = graph.add_grid_nodes(labels.shape)
    take = costs[..., alpha].astype(table.dtype)
    keep = np.take_along_axis(costs, labels[..., None], -1)[..., 0].astype(table.dtype)
    for tails, heads in _neighbours(labels.shape):
        neither = table[labels[heads], labels[tails]]
        tail_only, head_only = table[labels[heads], alpha], table[alpha, labels[tails]]
        keep[tails] += neither
        take[tails] += tail_only
        take[heads] += table[alpha, alpha] - tail_only
        forth = np.maximum(tail_only + head_only - neither - table[alpha, alpha], 0)
        graph.add_edges(nodes[tails], nodes[heads], forth, np.zeros(forth.shape, np.int8))
    graph.add_grid_tedges(nodes, take, keep)
    cost = graph.maxflow()
    labels[graph.get_grid_segments(nodes)] = alpha
    return cost, graph


class _Swaps:
    """A labelling, flat and in a frame. The frame's label is one more, and costs nothing."""

    def __init__(self, costs: Array, table: Array, labels: Array) -> None:
        count = len(table)
        framed = np.pad(labels.astype(np.int16 if count < 2**15 else int), 1, constant_values=count)
        framed = np.ascontiguousarray(framed)
        inside = (slice(1, -1),) * labels.ndim
        self.labels, self.flat = framed[inside], framed.ravel()
        self._strides = [stride // framed.itemsize for stride in framed.strides]
        self._steps = np.array([[way * each] for way in (1, -1) for each in self._strides])
        self._costs, self._table = costs.reshape(-1), np.pad(table, (0, 1))
        self._rows = np.zeros(framed.size, np.intp)  # where each node's costs start
        rows = np.arange(0, costs.size, count).reshape(labels.shape)
        self._rows.reshape(framed.shape)[inside] = rows
        self._ids = np.zeros(framed.size, np.int32)

    def pose(self, alpha: int, beta: int) -> tuple[Array, ...]:
        """The places of the nodes, and the graph's source, sink, tails and heads."""
        places = np.flatnonzero((self.flat == alpha) | (self.flat == beta))
        rows, beside = self._rows[places], self.flat.take(places + self._steps)
        to_fixed = self._table[[alpha, beta]]
        to_fixed[:, [alpha, beta]] = 0
        source, sink = to_fixed.take(beside, axis=1).sum(axis=1)
        source += self._costs.take(rows + alpha).astype(source.dtype)
        sink += self._costs.take(rows + beta).astype(sink.dtype)
        self._ids[places] = np.arange(len(places))
        ahead = [
            np.flatnonzero((row == alpha) | (row == beta)) for row in beside[: len(self._strides)]
        ]
        heads = [places[tails] + each for tails, each in zip(ahead, self._strides, strict=True)]
        return places, source, sink, np.concatenate(ahead), self._ids[np.concatenate(heads)]

    def swap(self, alpha: int, beta: int) -> Any:
        """Returns the change of energy."""
        places, source, sink, tails, heads = self.pose(alpha, beta)
        weight = self._table[alpha, beta]
        network = Network(source, sink, tails, heads, weight, weight)
        chosen = np.where(cut(network).labels, alpha, beta)
        moved = places[chosen != self.flat[places]]
        behind = moved + self._steps[len(self._strides) :]
        # An edge between two nodes that moved is counted from its tail.
        self._ids[moved] = -1
        once = self._ids[behind] != -1
        self._ids[moved] = 0
        before = self._terms(moved, once)
        self.flat[places] = chosen
        with np.errstate(invalid="ignore"):
            return (self._terms(moved, once) - before).sum().item()

    def _terms(self, places: Array, once: Array) -> Array:
        """Each node's cost, with its edges to later nodes and those to earlier ones in `once`."""
        own = self.flat[places]
        later, earlier = np.split(self.flat.take(places + self._steps), 2)
        pairs = self._table[later, own] + np.where(once, self._table[own, earlier], 0)
        costs = self._costs.take(self._rows[places] + own).astype(pairs.dtype)
        return np.asarray(costs + pairs.sum(axis=0))


def abswap_grid_step(alpha: int, beta: int, D: Array, V: Array, labels: Array) -> Step:
    """Swaps two labels in place. Returns the cut's cost, which is not the energy, and its graph."""
    costs, table, labels = _checked(D, V, labels)
    swaps, graph = _Swaps(costs, table, labels), _graph_for(table)
    places, source, sink, tails, heads = swaps.pose(alpha, beta)
    nodes, weights = graph.add_nodes(len(places)), np.full(len(tails), table[alpha, beta])
    graph.add_edges(tails, heads, weights, weights)
    graph.add_grid_tedges(nodes, source, sink)
    cost = graph.maxflow()
    swaps.flat[places] = np.where(graph.get_grid_segments(nodes), alpha, beta)
    labels[...] = swaps.labels
    return cost, graph


def abswap_grid(
    unary: ArrayLike, binary: ArrayLike, max_cycles: int | None = None, labels: Array | None = None
) -> Array:
    """As `aexpansion_grid`, by swapping each pair of labels. `binary` need not be a metric."""
    costs, table, labels = _checked(unary, binary, labels)
    model, swaps = _model(costs, table), _Swaps(costs, table, labels)
    best, best_labels = np.inf, None
    for _ in itertools.count() if max_cycles is None else range(max_cycles):
        before, reached = best, np.inf
        for alpha, beta in itertools.combinations(range(len(table)), 2):
            reached += swaps.swap(alpha, beta)
            if not math.isfinite(reached):
                reached = energy(model, swaps.labels.reshape(model.shape))
            if reached < best:
                best, best_labels = reached, swaps.flat.copy()
            elif best_labels is not None:  # PyMaxflow undoes only the first of a run of ties
                swaps.flat[...], best_labels, reached = best_labels, None, best
        if best == before:
            break
    labels[...] = swaps.labels
    return labels
