"""PyMaxflow's graphs.

Calls only take note of capacities; `maxflow` hands them all to the library at once. A call
through ctypes is several times slower than packing bytes, so that is what `add_edge` does.
"""

import math
import operator
import struct
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hpgc._arrays import Array, Shape, broadcast, numbers
from hpgc.grids import Step, inner_shape, opposite, tails_of
from hpgc.pymaxflow._capacities import SINGLE_PRECISION_FROM, Capacities
from hpgc.pymaxflow._residuals import residual_graph
from hpgc.pymaxflow._resolving import Resolver, few_edits
from hpgc.pymaxflow._structures import default_steps, steps_of
from hpgc.pymaxflow._values import compact, count_up, fitted, gaps_in, kept

Number = TypeVar("Number", int, float)
Self = TypeVar("Self", bound="_Graph[Any]")

NO_NODE = -1
MOST_NODES = 2**31 - 1


def _without(values: Array, missing: Array) -> Array:
    return np.where(missing, np.zeros((), values.dtype), values)


class _Graph(Generic[Number]):
    _number: type[Number]
    _code: ClassVar[str]  # of a capacity, for `struct` and NumPy alike

    def __init__(self, est_node_num: int = 0, est_edge_num: int = 0) -> None:
        """The estimates are not needed."""
        self._real = self._number is float
        self._pack_edge = struct.Struct(f"II2{self._code}").pack
        self._pack_terminals = struct.Struct(f"I2{self._code}").pack
        self.reset()

    def reset(self) -> None:
        """Removes all nodes and edges."""
        self._capacities = Capacities()
        self._solved: Capacities | None = None
        self._resolver: Resolver | None = None
        self._labels = b""
        self._nodes = self._edges = 0
        self._single_edges, self._single_terminals = bytearray(), bytearray()

    def copy(self: Self) -> Self:
        """An independent graph with the same capacities and results."""
        self._gather()
        twin = type(self)()
        twin._capacities = self._capacities.copy()
        twin._solved, twin._labels = self._solved, self._labels
        twin._nodes, twin._edges = self._nodes, self._edges
        return twin

    __copy__ = copy

    def add_nodes(self, num_nodes: int) -> NDArray[np.int64]:
        """Adds nodes, and returns their ids."""
        first, end = self._nodes, self._nodes + int(num_nodes)
        if not first <= end <= MOST_NODES:
            raise ValueError(f"cannot add {num_nodes} nodes: a graph has from 0 to {MOST_NODES}")
        nodes = np.arange(first, end, dtype=np.int64)
        self._nodes = self._capacities.nodes = end
        return nodes

    def add_grid_nodes(self, shape: int | Sequence[int]) -> NDArray[np.int64]:
        """Adds nodes, and returns their ids in an array of this shape."""
        sizes = [operator.index(size) for size in np.ravel(shape).tolist()]
        if min(sizes, default=0) < 0:
            raise ValueError(f"a grid cannot have shape {shape}")
        return self.add_nodes(math.prod(sizes)).reshape(sizes)

    def add_edge(self, i: int, j: int, capacity: float, rcapacity: float) -> None:
        """Adds an edge with `capacity` from node i to node j, and `rcapacity` back."""
        try:
            if i < self._nodes > j:
                pack = self._pack_edge  # quicker than calling it as if it were a method
                self._single_edges += pack(i, j, capacity, rcapacity)
                return
        except struct.error:
            pass
        self._add_converted(self._single_edges, self._pack_edge, (i, j), (capacity, rcapacity))

    def add_tedge(self, i: int, cap_source: float, cap_sink: float) -> None:
        """Adds to a node's capacities from the source and to the sink. They may be negative."""
        try:
            if i < self._nodes:
                pack = self._pack_terminals
                self._single_terminals += pack(i, cap_source, cap_sink)
                return
        except struct.error:
            pass
        self._add_converted(
            self._single_terminals, self._pack_terminals, (i,), (cap_source, cap_sink)
        )

    def _add_converted(
        self, to: bytearray, pack: Callable[..., bytes], ends: Any, capacities: Any
    ) -> None:
        nodes = [int(node) for node in ends]
        if NO_NODE not in nodes:
            self._check(min(nodes), max(nodes), 0)
            try:
                to.extend(pack(*nodes, *map(self._number, capacities)))
            except struct.error:
                raise OverflowError(f"capacities {capacities} do not fit 64 bits") from None

    def _check(self, least: int, greatest: int, first: int) -> None:
        if least < first or greatest >= self._nodes:
            node = least if least < first else greatest
            raise RuntimeError(f"node {node} is not in the graph, which has {self._nodes}")

    def _ids(self, nodeids: ArrayLike, first: int = NO_NODE) -> NDArray[np.int32]:
        nodes = numbers(nodeids, "nodeids")
        if nodes.size:
            self._check(int(nodes.min()), int(nodes.max()), first)
        return nodes.astype(np.int32)

    def _own(self, values: ArrayLike, name: str) -> Array:
        return kept(compact(values, name, self._real), 1, False)

    def _add_batch(self, *columns: Array) -> None:
        """Tails, heads, forth and back: private arrays, of the first one's shape if broadcast."""
        tails, heads = columns[:2]
        wanted = (tails != NO_NODE) & (heads != NO_NODE) & (tails != heads)
        count = int(np.count_nonzero(wanted))
        whole = [broadcast(each, "capacities", tails.shape) for each in columns]
        batch = (each.reshape(-1) if count == wanted.size else each[wanted] for each in whole)
        if count:
            self._capacities.edges.append(tuple(batch))
            self._edges += count

    def _columns(self, packed: bytearray, ids: str) -> tuple[Array, ...]:
        rows = np.frombuffer(packed, np.dtype(",".join(ids + 2 * self._code), align=True))
        return tuple(rows[name] for name in rows.dtype.names or ())

    def _gather(self) -> None:
        """Moves the single edges and terminals to the capacities."""
        if self._single_edges:
            self._add_batch(*self._columns(self._single_edges, "ii"))
            self._single_edges = bytearray()
        if self._single_terminals:
            self._capacities.terminals.append(self._columns(self._single_terminals, "i"))
            self._single_terminals = bytearray()

    def add_edges(
        self, i: ArrayLike, j: ArrayLike, capacity: ArrayLike, rev_capacity: ArrayLike
    ) -> None:
        """As `add_edge`, for each element of four arrays of one size."""
        if len({np.size(each) for each in (i, j, capacity, rev_capacity)}) > 1:
            raise ValueError("i, j, capacity and rev_capacity must be the same size")
        self._add_batch(
            self._ids(i).ravel(),
            self._ids(j).ravel(),
            self._own(np.ravel(capacity), "capacity"),
            self._own(np.ravel(rev_capacity), "rev_capacity"),
        )

    def add_grid_tedges(self, nodeids: Array, sourcecaps: ArrayLike, sinkcaps: ArrayLike) -> None:
        """As `add_tedge`, for each of `nodeids`, to whose shape the capacities are broadcast."""
        nodes = np.asarray(nodeids)
        source = fitted(compact(sourcecaps, "sourcecaps", self._real), "sourcecaps", nodes.shape)
        sink = fitted(compact(sinkcaps, "sinkcaps", self._real), "sinkcaps", nodes.shape)
        if count_up(nodes, self._nodes):
            self._capacities.add_terminals(source, sink, nodes.shape)
        elif (gaps := gaps_in(nodes, self._nodes)) is not None:
            self._capacities.add_terminals(_without(source, gaps), _without(sink, gaps), gaps.shape)
        else:
            nodes = self._ids(nodes)
            wanted = nodes != NO_NODE
            batch = (np.broadcast_to(each, nodes.shape)[wanted] for each in (nodes, source, sink))
            self._capacities.terminals.append(tuple(batch))

    def add_grid_edges(
        self,
        nodeids: Array,
        weights: ArrayLike = 1,
        structure: ArrayLike | None = None,
        symmetric: bool = False,
        periodic: bool | Sequence[bool] = False,
    ) -> None:
        """Adds an edge from each node for each entry of `structure` that is not 0.

        nodeids: the grid. An id of -1 stands for no node.
        weights: an edge's capacity is its first node's weight times the entry.
        structure: the neighbourhood, whose centre is the node. By default
            `vonNeumann_structure(nodeids.ndim, directed=symmetric)`.
        symmetric: whether each edge has the same capacity back.
        periodic: whether the grid wraps round, for all axes or for each.
        """
        nodes = np.asarray(nodeids)
        shape = nodes.shape
        if structure is None:
            factors = default_steps(nodes.ndim, bool(symmetric))
        else:
            factors = steps_of(np.asarray(structure), nodes.ndim, self._number)
        wraps = (
            [bool(periodic)] * nodes.ndim
            if isinstance(periodic, int | np.generic)
            else np.ravel(periodic)
        )
        if len(wraps) != nodes.ndim:
            raise RuntimeError(f"periodic has {len(wraps)} entries, but the grid {nodes.ndim} axes")
        values = fitted(compact(weights, "weights", self._real), "weights", shape)
        plain = (
            nodes.ndim in (2, 3)
            and min(shape) > 1
            and self._capacities.shape in ((), shape)
            and not any(wraps)
            and all(-1 <= move <= 1 for step in factors for move in step)
        )
        gaps = None
        if plain and not count_up(nodes, self._nodes):
            gaps = gaps_in(nodes, self._nodes)
            plain = gaps is not None
        single = plain and self._nodes >= SINGLE_PRECISION_FROM
        scaled = {factor: kept(values, factor, single) for factor in set(factors.values())}
        arcs = {step: scaled[factor] for step, factor in factors.items()}
        if plain:
            self._add_planes(shape, arcs, symmetric, gaps)
        else:
            self._add_listed(self._ids(nodes), arcs, symmetric, wraps)

    def _add_planes(
        self, shape: Shape, arcs: dict[Step, Array], symmetric: bool, gaps: Array | None
    ) -> None:
        planes, edges = [], 0
        for step, values in arcs.items():
            varying = [
                move if size > 1 else 0 for move, size in zip(step, values.shape, strict=True)
            ]
            plane = values[tails_of(tuple(varying), values.shape)]
            if gaps is not None:
                missing = gaps[tails_of(step, shape)] | gaps[tails_of(opposite(step), shape)]
                plane = _without(plane, missing)
                edges -= int(np.count_nonzero(missing))
            planes += [(step, plane), (opposite(step), plane)] if symmetric else [(step, plane)]
            edges += math.prod(inner_shape(step, shape))
        self._capacities.add_planes(shape, planes)
        self._edges += edges

    def _add_listed(
        self, nodes: Array, arcs: dict[Step, Array], symmetric: bool, wraps: Any
    ) -> None:
        for step, values in arcs.items():
            heads = np.roll(nodes, opposite(step), tuple(range(nodes.ndim)))
            bounded = tuple(0 if wrap else move for move, wrap in zip(step, wraps, strict=True))
            inside = tails_of(bounded, nodes.shape)
            forth = np.broadcast_to(values, nodes.shape)[inside]
            back = forth if symmetric else np.zeros((), np.int8)
            self._add_batch(nodes[inside], heads[inside], forth, back)

    def maxflow(self, reuse_trees: bool = False) -> Number:
        """Finds the minimum cut of all the capacities added so far, and returns its cost."""
        self._gather()
        resolver, self._resolver = self._resolver, None  # a failure may leave it half edited
        if self._solved and (edits := few_edits(self._solved, self._capacities)) is not None:
            resolver = resolver or Resolver(self._solved, self._number)
            flow, labels = resolver.cut(edits)
            self._resolver = resolver
        else:
            del resolver
            flow, labels = self._capacities.cut()
        self._labels = labels.tobytes()
        self._solved = self._capacities.copy()
        return self._number(flow)

    def mark_node(self, i: int) -> None:
        """Does nothing: changes need no marking."""

    def mark_grid_nodes(self, nodeids: ArrayLike) -> None:
        """Does nothing: changes need no marking."""

    def get_segment(self, i: int) -> int:
        """0 if the latest cut left a node on the source side, and 1 if on the sink side."""
        node = int(i)
        if 0 <= node < len(self._labels):
            return self._labels[node]
        self._check(node, node, 0)
        return 0

    def get_grid_segments(self, nodeids: Array) -> NDArray[np.bool_]:
        """As `get_segment`, for each of `nodeids`."""
        nodes = np.asarray(nodeids)
        labels = np.frombuffer(self._labels.ljust(self._nodes, b"\0"), np.bool_)
        if count_up(nodes, self._nodes):
            return labels.reshape(nodes.shape).copy()
        return np.asarray(labels[self._ids(nodes, first=0)])

    def get_node_count(self) -> int:
        """The count of nodes, without the terminals."""
        return self._nodes

    def get_edge_count(self) -> int:
        """The count of arcs between nodes: two for each edge."""
        self._gather()
        return 2 * self._edges

    get_node_num = get_node_count
    get_edge_num = get_edge_count

    def get_nx_graph(self) -> Any:
        """A `networkx.DiGraph` of the nodes, "s" and "t", whose weights are residual capacities."""
        self._gather()
        self._capacities.settle()
        graph = residual_graph(self._capacities, self._solved, self._number)
        for node in range(self._nodes):
            graph.nodes[node]["segment"] = self.get_segment(node)
        return graph


class GraphInt(_Graph[int]):
    """A graph of 64-bit integer capacities. Fractions are dropped."""

    _number = int
    _code = "q"


class GraphFloat(_Graph[float]):
    """A graph of floating-point capacities, which may be infinite."""

    _number = float
    _code = "d"
