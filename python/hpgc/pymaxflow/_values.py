"""Private copies of capacities, each in the least memory that holds it, and arithmetic on them.

Whole numbers are kept as integers even in a graph of floats, since those are cut faster. No copy is
ever written to, so graphs and directions share them.
"""

import functools
import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hpgc._arrays import Array, Shape, numbers

_LIMITS = [(np.dtype(f"i{size}"), 2 ** (8 * size - 1)) for size in (1, 2, 4, 8)]
_BLOCK = 1 << 15  # elements that stay in cache from one pass to the next


def _bounds(values: Array) -> tuple[Any, Any]:
    if values.size <= 1:
        return (values.item(),) * 2 if values.size else (0, 0)
    if values.size <= _BLOCK or values.dtype == object:  # these two are the quickest to start
        return values.item(values.argmin()), values.item(values.argmax())
    return values.min().item(), values.max().item()


def _holding(least: float, greatest: float) -> np.dtype[Any]:
    """The narrowest integer type, in which the values can be negated too."""
    for dtype, limit in _LIMITS:
        if -limit < least and greatest < limit:
            return dtype
    raise OverflowError(f"capacities from {least} to {greatest} do not fit 64-bit integers")


def _are_whole(values: Array) -> bool:
    if any(each % 1 for each in values.flat[:: values.size // 15 + 1].tolist()):
        return False
    return bool((values == np.rint(values)).all())


def compact(given: ArrayLike, name: str, real: bool) -> Array:
    """The values, truncated unless `real`. Floats may be left as the caller's own array."""
    values = numbers(given, name)
    if 0 in values.strides:
        values = values[tuple(slice(None if stride else 1) for stride in values.strides)]
    if real and values.dtype.kind == "f" and not _are_whole(values):
        return values
    least, greatest = _bounds(values)
    if least != least:
        raise ValueError(f"{name} has NaN, which is not an integer")
    if real and max(-least, greatest) >= 2**31:
        return values.astype(np.float64, copy=False)
    return values.astype(_holding(least, greatest))


def kept(values: Array, factor: float, single: bool) -> Array:
    """`factor` times compact values, as a private array. With `single`, float32 if they fit."""
    if values.dtype.kind == "i" and factor % 1 == 0 and abs(factor) < 2**31:
        return values if factor == 1 else combined(np.multiply, values, np.array(int(factor)))
    if single and values.size > _BLOCK:
        try:
            with np.errstate(over="raise", under="raise"):
                narrow = np.empty(values.shape, np.float32)
                return np.multiply(values, factor, out=narrow, dtype=np.float64)
        except FloatingPointError:
            pass
    return np.asarray(np.multiply(values, factor, dtype=np.float64))


def combined(operation: np.ufunc, first: Array, second: Array) -> Array:
    """The sum, difference or product, in a type that cannot overflow."""
    if "f" in (first.dtype.kind, second.dtype.kind):
        return np.asarray(operation(first, second, dtype=np.float64))
    sizes = [max(map(abs, _bounds(values))) for values in (first, second)]
    reach = max(math.prod(sizes), *sizes) if operation is np.multiply else sum(sizes)
    if reach >= 2**63:  # but the extremes may never meet
        exact = np.asarray(operation(first.astype(object), second.astype(object)))
        return exact.astype(_holding(*_bounds(exact)))
    return np.asarray(operation(first, second, dtype=_holding(0, reach), casting="unsafe"))


def _for_sums(values: Array) -> Any:
    """A type in which any of the values add up without overflow."""
    if values.dtype.kind == "f":
        return np.float64
    narrow = values.itemsize < 8 or max(map(abs, _bounds(values))) * values.size < 2**63
    return np.int64 if narrow else object


def total(values: Array, count: int) -> Any:
    """The sum of `count` elements, over which the values are broadcast."""
    return np.asarray(values.sum(dtype=_for_sums(values))).item() * (count // (values.size or 1))


def scattered(nodes: Array, values: Array, count: int) -> Array:
    """The sum of the values for each of `count` nodes."""
    if values.dtype.kind == "f":
        return np.bincount(nodes, values, count)
    sums = np.zeros(count, _for_sums(values))
    np.add.at(sums, nodes, values.astype(sums.dtype))
    return sums.astype(_holding(*_bounds(sums)))


def fitted(values: Array, name: str, shape: Shape) -> Array:
    """The values with as many axes as `shape`, each of its size or of size 1."""
    if values.shape == shape:
        return values
    own = (1,) * (len(shape) - values.ndim) + values.shape
    if len(own) > len(shape) or any(a not in (1, b) for a, b in zip(own, shape, strict=True)):
        raise ValueError(f"{name} has shape {values.shape}, which does not fit {shape}")
    return values.reshape(own)


@functools.cache
def _first_block() -> bytes:
    return np.arange(_BLOCK, dtype=np.int64).tobytes()


def gaps_in(nodes: Array, count: int) -> Array | None:
    """Where the ids are -1, if the rest are in their places among all `count` nodes."""
    if nodes.size != count or not count:
        return None
    gaps = np.asarray(nodes == -1)
    return gaps if (gaps.ravel() | (nodes.ravel() == np.arange(count, dtype="i4"))).all() else None


def count_up(nodes: Array, count: int) -> bool:
    """Whether these are all `count` nodes, in C order."""
    if nodes.size != count or not count:
        return False
    if count <= _BLOCK and nodes.dtype == np.int64:
        return _first_block().startswith(nodes.tobytes())
    flat, expected = nodes.reshape(-1), np.arange(_BLOCK)
    for first in range(0, count, _BLOCK):
        block = flat[first : first + _BLOCK]
        if not (block == expected[: len(block)]).all():
            return False
        expected += _BLOCK
    return True
