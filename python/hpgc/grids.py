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
        ("single_precision", c_bool),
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


@functools.lru_cache
def opposite(step: Step) -> Step:
    return tuple(-move for move in step)


@functools.lru_cache
def tails_of(step: Step, shape: Shape) -> tuple[slice, ...]:
    """The nodes from which a step stays in the grid."""
    return tuple(
        slice(max(-move, 0), max(size - max(move, 0), 0))
        for move, size in zip(step, shape, strict=True)
    )


@functools.lru_cache
def inner_shape(step: Step, shape: Shape) -> Shape:
    """The shape of the `tails_of` a step."""
    return tuple(max(size - abs(move), 0) for move, size in zip(step, shape, strict=True))


def weights_by_step(weights: Weights, shape: Shape, neighbours: int | None) -> dict[Step, Array]:
    """An array for each step, of the grid's shape or else of its `inner_shape`."""
    steps = edge_steps(len(shape), neighbours)
    given: Any = weights
    if not isinstance(given, list | tuple):
        given = numbers(given, "weights")
    if isinstance(given, np.ndarray) and given.ndim <= len(shape) and given.shape != (len(steps),):
        return dict.fromkeys(steps, broadcast(given, "weights", shape))
    if len(given) != len(steps):
        raise ValueError(f"weights needs one entry for each step of {steps}, not {len(given)}")
    planes = {}
    for step, each in zip(steps, given, strict=True):
        plane = numbers(each, "weights")
        planes[step] = (
            plane if plane.shape == inner_shape(step, shape) else broadcast(plane, "weights", shape)
        )
    return planes


def padded(plane: Array, step: Step, shape: Shape) -> Array:
    """One of `weights_by_step`, with zeros for any nodes that it leaves out."""
    if plane.shape == shape:
        return plane
    whole = np.zeros(shape, plane.dtype)
    whole[tails_of(step, shape)] = plane
    return whole


@functools.cache
def _directions(dimensions: int, neighbours: int | None) -> list[Step]:
    """In the order of a grid's arcs."""
    steps = edge_steps(dimensions, neighbours)
    return [*map(opposite, steps), *reversed(steps)]


class Grid:
    """A 2D or 3D grid to be cut. It borrows its arrays, which are broadcast to one shape.

    source, sink: each node's terminal capacities: the costs of labels 1 and 0.
    arcs: for each direction, the capacity from each node to that neighbour. There are 4 or 8 in 2D
        and 6 or 26 in 3D, in lexicographic order of ([dz,] dy, dx): up, left, right, down.
    offsets: the directions of a stencil of your own, one for each of `arcs`.
    mask: nodes where it is 0 are left out, and get label 0.
    periodic: whether arcs wrap round, for all axes or for each.
    clip: ignore capacity on arcs that leave the grid, instead of refusing it.
    single_precision: cut float64 capacities only to the tolerance of float32, in half the memory.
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
        single_precision: bool = False,
    ) -> None:
        self.shape: Shape = np.broadcast_shapes(*map(np.shape, (source, sink, *arcs)))
        self.struct = hpgc_grid(
            lattice=lattice_of(self.shape, len(arcs)),
            source=view(source, "source", self.shape),
            sink=view(sink, "sink", self.shape),
            arcs=views([view(plane, "arcs", self.shape) for plane in arcs]),
            clip=clip,
            single_precision=single_precision,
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
        if periodic is False or not np.any(periodic):
            arcs = {}
            for step, plane in planes.items():
                inner = plane[tails_of(step, shape)] if plane.shape == shape else plane
                arcs[step] = arcs[opposite(step)] = inner
            grid = cls._from_steps(costs[..., 1], costs[..., 0], arcs)
            if mask is not None:
                grid.struct.mask = view(mask, "mask", shape)
            return grid
        forth = [padded(plane, step, shape) for step, plane in planes.items()]
        axes = tuple(range(len(shape)))
        back = [np.roll(plane, step, axes) for step, plane in zip(planes, forth, strict=True)]
        both = back + forth[::-1]
        return cls(costs[..., 1], costs[..., 0], both, mask=mask, periodic=periodic, clip=True)

    @classmethod
    def _from_steps(cls, source: Array, sink: Array | None, arcs: dict[Step, Array]) -> "Grid":
        """From the capacities at the `tails_of` any steps to adjacent nodes. It copies nothing."""
        steps = _directions(source.ndim, None)
        if not arcs.keys() <= set(steps):
            steps = _directions(source.ndim, 3**source.ndim - 1)
        borrowed = {id(inner): inner for inner in arcs.values()}  # opposite steps often share one
        seen = {key: view(inner, "weights") for key, inner in borrowed.items()}
        planes = views([seen[id(arcs[step])] if step in arcs else hpgc_array() for step in steps])
        for plane, step in zip(planes, steps, strict=True):
            # A grid that clips never reads the elements that this puts before the array.
            if -1 in step and step in arcs:
                plane.data -= sum(itertools.compress(arcs[step].strides, (m < 0 for m in step)))
        grid = cls.__new__(cls)
        grid.shape, grid.struct = source.shape, hpgc_grid(clip=True)
        grid.struct.lattice, grid.struct.arcs = lattice_of(source.shape, len(steps)), planes
        grid.struct.source, grid.struct.sink = view(source, "source"), view(sink, "sink")
        return grid

    @property
    def real(self) -> bool:
        """Whether any capacities are floating-point."""
        grid = self.struct
        return any_real(grid.source, grid.sink, *grid.arcs[: grid.lattice.neighbours])
