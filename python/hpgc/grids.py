"""Grids of nodes, and the capacities between neighbours."""

import functools
import itertools
from collections.abc import Sequence
from ctypes import POINTER, c_bool, c_int, c_int64
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hpgc._arrays import Array, Shape, any_real, broadcast, hpgc_array, numbers, view, views
from hpgc._library import Struct, fitting

Step = tuple[int, ...]
Weights = ArrayLike | Sequence[ArrayLike]


class hpgc_lattice(Struct):
    _fields_ = (("dimensions", c_int), ("shape", c_int64 * 3), ("neighbours", c_int))


class hpgc_grid(Struct):
    _fields_ = (
        ("lattice", hpgc_lattice),
        ("source", hpgc_array),
        ("sink", hpgc_array),
        ("arcs", POINTER(hpgc_array)),
        ("clip", c_bool),
        ("mask", hpgc_array),
        ("periodic", c_bool * 3),
        ("offsets", POINTER(c_int)),
    )


def lattice_of(shape: Shape, neighbours: int | None) -> hpgc_lattice:
    if len(shape) not in (2, 3):
        raise ValueError(f"a grid has 2 or 3 dimensions, but its nodes have shape {shape}")
    return hpgc_lattice(
        dimensions=len(shape),
        shape=tuple(fitting(c_int64, size, "a grid's size") for size in shape),
        neighbours=2 * len(shape) if neighbours is None else neighbours,
    )


@functools.cache
def edge_steps(dimensions: int, neighbours: int | None = None) -> tuple[Step, ...]:
    """The step from a node to its neighbour for each array of a grid's `weights`.

    With 4 or 6 neighbours, step `a` is along axis `a`. With 8: (1, 1), (1, 0), (1, -1), (0, 1).
    """
    half = tuple(itertools.product((1, 0, -1), repeat=dimensions))[: 3**dimensions // 2]
    if neighbours in (None, 2 * dimensions):
        return tuple(step for step in half if step.count(0) == dimensions - 1)
    if neighbours != 2 * len(half):
        raise ValueError(
            f"a {dimensions}D grid has {2 * dimensions} or {2 * len(half)} neighbours, "
            f"not {neighbours}"
        )
    return half


def opposite(step: Step) -> Step:
    return tuple(-move for move in step)


def tails_of(step: Step, shape: Shape) -> tuple[slice, ...]:
    """The nodes from which a step stays in the grid."""
    return tuple(
        slice(max(-move, 0), max(size - max(move, 0), 0))
        for move, size in zip(step, shape, strict=True)
    )


def weights_by_step(weights: Weights, shape: Shape, neighbours: int | None) -> dict[Step, Array]:
    """An array for each step, of the grid's shape or else of the shape of its `tails_of`."""
    steps = edge_steps(len(shape), neighbours)
    given: Any = weights
    if not isinstance(given, list | tuple):
        given = numbers(given, "weights")
    if isinstance(given, np.ndarray) and given.ndim <= len(shape):
        return dict.fromkeys(steps, broadcast(given, "weights", shape))
    if len(given) != len(steps):
        raise ValueError(f"weights needs one entry for each step of {steps}, not {len(given)}")
    planes = {}
    for step, each in zip(steps, given, strict=True):
        plane = numbers(each, "weights")
        inner = tuple(size - abs(move) for move, size in zip(step, shape, strict=True))
        planes[step] = plane if plane.shape == inner else broadcast(plane, "weights", shape)
    return planes


def padded(plane: Array, step: Step, shape: Shape) -> Array:
    """One of `weights_by_step`, with zeros for any nodes that it leaves out."""
    if plane.shape == shape:
        return plane
    whole = np.zeros(shape, plane.dtype)
    whole[tails_of(step, shape)] = plane
    return whole


def inner_view(inner: Array, step: Step) -> hpgc_array:
    """Arcs for the `tails_of` a step, as a plane of a plain grid that clips: it reads no more."""
    plane = view(inner, "weights")
    plane.data -= sum(stride for move, stride in zip(step, inner.strides, strict=True) if move < 0)
    return plane


class Grid:
    """A 2D or 3D grid to be cut. It borrows its arrays, which are broadcast to one shape.

    source, sink: each node's terminal capacities: the costs of labels 1 and 0.
    arcs: for each direction, the capacity from each node to that neighbour. There are 4 or 8 in 2D
        and 6 or 26 in 3D, in lexicographic order of ([dz,] dy, dx): up, left, right, down.
    offsets: the directions of a stencil of your own, one for each of `arcs`.
    mask: nodes where it is 0 are left out, and get label 0.
    periodic: whether arcs wrap round, for all axes or for each.
    clip: ignore capacity on arcs that leave the grid, instead of refusing it.
    """

    def __init__(
        self,
        source: ArrayLike,
        sink: ArrayLike,
        arcs: Array | Sequence[ArrayLike],
        *,
        offsets: Array | Sequence[Sequence[int]] | None = None,
        mask: ArrayLike | None = None,
        periodic: bool | Sequence[bool] = False,
        clip: bool = False,
    ) -> None:
        self.shape: Shape = np.broadcast_shapes(*map(np.shape, (source, sink, *arcs)))
        self.struct = hpgc_grid(
            lattice=lattice_of(self.shape, len(arcs)),
            source=view(source, "source", self.shape),
            sink=view(sink, "sink", self.shape),
            arcs=views([view(plane, "arcs", self.shape) for plane in arcs]),
            clip=clip,
            mask=view(mask, "mask", self.shape),
        )
        if periodic is not False:
            self.struct.periodic = tuple(broadcast(periodic, "periodic", (len(self.shape),)))
        if offsets is not None:
            needed = (len(arcs), len(self.shape))
            if np.shape(offsets) != needed:
                raise ValueError(f"offsets must have shape {needed}, not {np.shape(offsets)}")
            moves = [fitting(c_int, move, "an offset") for step in offsets for move in step]
            self.struct.offsets = (c_int * len(moves))(*moves)

    @classmethod
    def from_costs(
        cls,
        unary: ArrayLike,
        weights: Weights = 1,
        *,
        neighbours: int | None = None,
        mask: ArrayLike | None = None,
        periodic: bool | Sequence[bool] = False,
    ) -> "Grid":
        """The grid that `cut_grid` cuts."""
        costs = numbers(unary, "unary")
        if costs.ndim not in (3, 4) or costs.shape[-1] != 2:
            raise ValueError(f"unary must have shape ([Z,] Y, X, 2), not {costs.shape}")
        shape = costs.shape[:-1]
        planes = weights_by_step(weights, shape, neighbours)
        if mask is None and not np.any(periodic):
            grid = cls(costs[..., 1], costs[..., 0], (), clip=True)
            arcs = {}
            for step, plane in planes.items():
                inner = plane[tails_of(step, shape)] if plane.shape == shape else plane
                arcs.update({way: inner_view(inner, way) for way in (step, opposite(step))})
            grid.set_arcs([arcs[step] for step in sorted(arcs)])
            return grid
        forth = [padded(plane, step, shape) for step, plane in planes.items()]
        axes = tuple(range(len(shape)))
        back = [np.roll(plane, step, axes) for step, plane in zip(planes, forth, strict=True)]
        both = back + forth[::-1]
        return cls(costs[..., 1], costs[..., 0], both, mask=mask, periodic=periodic, clip=True)

    def set_arcs(self, arcs: Sequence[hpgc_array]) -> None:
        self.struct.lattice.neighbours = len(arcs)
        self.struct.arcs = views(arcs)

    @property
    def real(self) -> bool:
        """Whether any capacities are floating-point."""
        grid = self.struct
        return any_real(grid.source, grid.sink, *grid.arcs[: grid.lattice.neighbours])
