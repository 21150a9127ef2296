"""What a PyMaxflow program has added to its graph, kept in the form that is quickest to cut."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hpgc._arrays import Array, Shape
from hpgc.cuts import Network, cut
from hpgc.grids import Grid, Step, inner_shape, opposite, tails_of
from hpgc.pymaxflow._values import combined, scattered, total

# A grid of floats with this many nodes is cut to the tolerance of float32.
SINGLE_PRECISION_FROM = 1 << 18

_NOTHING = np.zeros(0, np.int8)


@dataclass
class Capacities:
    nodes: int = 0
    # Each node's source less its sink capacity, and the sum of what the two have in common.
    excess: Array = field(default_factory=lambda: _NOTHING)
    paid: Any = 0
    # For steps to adjacent nodes in a grid of the first nodes, the capacities from their tails.
    shape: Shape = ()
    planes: dict[Step, Array] = field(default_factory=dict)
    # Batches of (tails, heads, forth, back), and of (nodes, source, sink) yet to be added.
    edges: list[tuple[Array, ...]] = field(default_factory=list)
    terminals: list[tuple[Array, ...]] = field(default_factory=list)

    def copy(self) -> "Capacities":
        batches = list(self.edges), list(self.terminals)
        return Capacities(self.nodes, self.excess, self.paid, self.shape, self.planes, *batches)

    def _all_excess(self) -> Array:
        missing = self.nodes - len(self.excess)
        return np.append(self.excess, np.zeros(missing, np.int8)) if missing else self.excess

    def add_terminals(self, source: Array, sink: Array, shape: Shape) -> None:
        """To every node. The arrays are broadcast to `shape`."""
        with np.errstate(invalid="ignore"):
            if len(self.excess):
                earlier = self._all_excess().reshape(shape)
                source = combined(np.add, source, np.maximum(earlier, 0))
                sink = combined(np.subtract, sink, np.minimum(earlier, 0))
            paid = total(np.asarray(np.minimum(source, sink)), self.nodes)
            excess = combined(np.subtract, source, sink)
        if not math.isfinite(paid):
            excess = np.where(source == sink, 0, excess)
        self.excess = (excess if excess.shape == shape else np.broadcast_to(excess, shape)).ravel()
        self.paid += paid

    def settle(self) -> None:
        """Brings `excess` and `paid` up to date."""
        if self.terminals:
            nodes, *both = map(np.concatenate, zip(*self.terminals, strict=True))
            source, sink = (scattered(nodes, each, self.nodes) for each in both)
            self.add_terminals(source, sink, (self.nodes,))
            self.terminals = []
        self.excess = self._all_excess()

    def add_planes(self, shape: Shape, planes: list[tuple[Step, Array]]) -> None:
        sums = dict(self.planes)
        for step, plane in planes:
            sums[step] = combined(np.add, sums[step], plane) if step in sums else plane
        self.shape, self.planes = shape, sums

    def _full_planes(self) -> dict[Step, Array]:
        full = {}
        for step, plane in self.planes.items():
            inner = inner_shape(step, self.shape)
            full[step] = plane if plane.shape == inner else np.broadcast_to(plane, inner)
        return full

    def edge_list(self) -> tuple[Array, ...]:
        """Tails, heads, forth and back."""
        batches, planes = list(self.edges), self._full_planes()
        nodes = np.arange(math.prod(self.shape), dtype=np.uint32).reshape(self.shape)
        for step in sorted({max(step, opposite(step)) for step in planes}):
            ways = step, opposite(step)
            ends = [nodes[tails_of(way, self.shape)].ravel() for way in ways]
            none = np.zeros(len(ends[0]), np.int8)
            batches += [(*ends, *(planes.get(way, none).ravel() for way in ways))]
        if len(batches) <= 1:
            return batches[0] if batches else (_NOTHING,) * 4
        return tuple(map(np.concatenate, zip(*batches, strict=True)))

    def source_and_sink(self) -> tuple[Array, Array]:
        return np.maximum(self.excess, 0), np.maximum(-self.excess, 0)

    def network(self) -> Network:
        return Network(*self.source_and_sink(), *self.edge_list())

    def grid(self, source: Array, sink: Array | None) -> Grid | None:
        """With these terminal capacities, if the graph is a grid and no more."""
        if self.edges or not self.planes or math.prod(self.shape) != self.nodes:
            return None
        sink = None if sink is None else sink.reshape(self.shape)
        return Grid._from_steps(source.reshape(self.shape), sink, self._full_planes())

    def cut(self) -> tuple[Any, Array]:
        """The maximum flow, and the labels."""
        self.settle()
        # A negative source capacity is one to the sink, so long as they all add up finitely.
        signed = self.excess.dtype.kind == "f" and self.excess.min() > -1e290
        grid = self.grid(self.excess, None) if signed else self.grid(*self.source_and_sink())
        if grid:
            grid.struct.single_precision = self.nodes >= SINGLE_PRECISION_FROM
        result = cut(grid or self.network())
        return self.paid + (result.routed_flow if signed else result.flow), result.labels
