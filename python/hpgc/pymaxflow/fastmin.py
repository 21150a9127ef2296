"""PyMaxflow's expansion and swap moves, on grids of any dimension with von Neumann neighbours.

`unary` has shape (S1, ..., SN, labels), and `binary` has shape (labels, labels).

Whole runs of expansion are the library's. The steps return their graphs, so they are built here;
and runs of swaps are made of those steps, since PyMaxflow also takes swaps that only tie.
"""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hpgc._arrays import Array, Shape, numbers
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


def _swap(alpha: int, beta: int, costs: Array, table: Array, labels: Array) -> Step:
    places = np.flatnonzero((labels == alpha) | (labels == beta))
    at, flat = np.unravel_index(places, labels.shape), labels.ravel()
    graph = _graph_for(table)
    nodes = graph.add_nodes(len(places))
    terminals = [costs[(*at, each)].astype(table.dtype) for each in (alpha, beta)]
    to_fixed = table[[alpha, beta]]
    to_fixed[:, [alpha, beta]] = 0
    stride = labels.size
    for position, size in zip(at, labels.shape, strict=True):
        stride //= size
        for move, inside in ((-stride, position > 0), (stride, position < size - 1)):
            beside = np.where(inside, flat.take(places + move, mode="clip"), alpha)
            for terminal, row in zip(terminals, to_fixed, strict=True):
                terminal += row[beside]
        tails = np.flatnonzero(inside & ((beside == alpha) | (beside == beta)))
        weights = np.full(len(tails), table[alpha, beta])
        graph.add_edges(tails, np.searchsorted(places, places[tails] + stride), weights, weights)
    graph.add_grid_tedges(nodes, *terminals)
    cost = graph.maxflow()
    labels[at] = np.where(graph.get_grid_segments(nodes), alpha, beta)
    return cost, graph


def abswap_grid_step(alpha: int, beta: int, D: Array, V: Array, labels: Array) -> Step:
    """Swaps two labels in place. Returns the cut's cost, which is not the energy, and its graph."""
    return _swap(alpha, beta, *_checked(D, V, labels))


def abswap_grid(
    unary: ArrayLike, binary: ArrayLike, max_cycles: int | None = None, labels: Array | None = None
) -> Array:
    """As `aexpansion_grid`, by swapping each pair of labels. `binary` need not be a metric."""
    costs, table, labels = _checked(unary, binary, labels)
    model, best, best_labels = _model(costs, table), np.inf, None
    for _ in itertools.count() if max_cycles is None else range(max_cycles):
        before = best
        for alpha, beta in itertools.combinations(range(len(table)), 2):
            _swap(alpha, beta, costs, table, labels)
            reached = energy(model, labels.reshape(model.shape))
            if reached < best:
                best, best_labels = reached, labels.copy()
            elif best_labels is not None:  # PyMaxflow undoes only the first of a run of ties
                labels[...], best_labels = best_labels, None
        if best == before:
            break
    return labels
