"""Neighbourhoods, as arrays whose centre is the node."""

import functools
import itertools
from typing import Any

import numpy as np

from hpgc._arrays import Array, Shape
from hpgc.grids import Step


def _structure(ndim: int, directed: bool, most_axes: int) -> Array:
    """Ones at the steps that move along at most so many axes."""
    axes = np.count_nonzero(np.indices((3,) * ndim) - 1, axis=0)
    structure: Array = ((axes > 0) & (axes <= most_axes)).astype(float)
    if directed:
        structure.flat[: structure.size // 2] = 0
    return structure


def moore_structure(ndim: int = 2, directed: bool = False) -> Array:
    """All adjacent nodes, diagonal ones too. If `directed`, only those that come later."""
    return _structure(ndim, directed, ndim) if directed else np.ones((3,) * ndim)


def vonNeumann_structure(ndim: int = 2, directed: bool = False) -> Array:
    """The adjacent nodes along each axis. If `directed`, only those that come later."""
    return _structure(ndim, directed, 1)


@functools.lru_cache
def _steps_in(shape: Shape) -> list[Step]:
    return list(itertools.product(*(range(-(size // 2), size // 2 + 1) for size in shape)))


def steps_of(structure: Array, ndim: int, number: type) -> dict[Step, Any]:
    """The factor for each step that has one."""
    if structure.ndim > ndim:
        raise ValueError(f"the structure has {structure.ndim} dimensions, but the grid {ndim}")
    shape = (1,) * (ndim - structure.ndim) + structure.shape
    if not all(size % 2 for size in shape):
        raise RuntimeError(f"the structure has no centre: its shape is {structure.shape}")
    factors = zip(_steps_in(shape), map(number, structure.ravel().tolist()), strict=True)
    return {step: factor for step, factor in factors if factor and any(step)}


@functools.cache
def default_steps(ndim: int, symmetric: bool) -> dict[Step, Any]:
    return steps_of(vonNeumann_structure(ndim, symmetric), ndim, int)
