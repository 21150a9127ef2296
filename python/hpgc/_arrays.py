"""NumPy arrays as the library sees them."""

from collections.abc import Sequence
from ctypes import POINTER, c_ssize_t, c_void_p
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hpgc._library import Enum, Struct

Array = NDArray[Any]
Shape = tuple[int, ...]

INFINITE = 2**63 - 1
"""An integer capacity or cost that is never paid. Floating-point arrays use `inf`."""


class hpgc_type(Enum):
    prefix = "HPGC_"
    names = (
        *(f"{sign}int{bits}" for bits in (8, 16, 32, 64) for sign in ("", "u")),
        "float32",
        "float64",
    )


class hpgc_array(Struct):
    _fields_ = (("data", c_void_p), ("type", hpgc_type), ("strides", POINTER(c_ssize_t)))


TYPES = {np.dtype(name): number for number, name in enumerate(hpgc_type.names)}
_FIRST_REAL = TYPES[np.dtype(np.float32)]


def numbers(values: ArrayLike, name: str) -> Array:
    """`values` in a type that the library reads. Only float16 and swapped bytes are copied."""
    if hasattr(values, "mask") and np.ma.is_masked(values):
        raise ValueError(f"{name} has masked values: fill them first")
    array = np.asarray(values)
    if array.dtype in TYPES:
        return array
    if array.dtype == np.bool_:
        return array.view(np.uint8)
    native = np.dtype(np.float32) if array.dtype.char == "e" else array.dtype.newbyteorder("=")
    if native not in TYPES:
        raise TypeError(f"{name} must be integers or reals of up to 64 bits, not {array.dtype}")
    return array.astype(native)


def indices(values: ArrayLike, name: str) -> Array:
    """As `numbers`, for node numbers. NumPy would make an empty list floating-point."""
    array = numbers(values, name)
    return array if array.size else array.astype(np.int64)


def broadcast(values: ArrayLike, name: str, shape: Shape) -> Array:
    """As `numbers`, repeated without a copy to fill `shape`."""
    array = numbers(values, name)
    if not array.ndim and shape:  # five times as quick as NumPy's general way
        return np.ndarray(shape, array.dtype, array, 0, (0,) * len(shape))
    try:
        return array if array.shape == shape else np.broadcast_to(array, shape)
    except ValueError:
        raise ValueError(f"{name} has shape {array.shape}, which does not fit {shape}") from None


def view(values: ArrayLike | None, name: str, shape: Shape | None = None) -> hpgc_array:
    """Borrows `values`, which live as long as the view, or any struct that it is put in."""
    borrowed = hpgc_array()
    if values is not None:
        array = numbers(values, name) if shape is None else broadcast(values, name, shape)
        strides: Any = (c_ssize_t * array.ndim)(*array.strides)
        strides.owner = array  # ctypes keeps alive what a pointer field was set to
        borrowed.data = array.ctypes.data
        borrowed.type = TYPES[array.dtype]
        borrowed.strides = strides
    return borrowed


def views(each: Sequence[hpgc_array]) -> Any:
    """A C array of views."""
    return (hpgc_array * len(each))(*each)


def any_real(*arrays: hpgc_array) -> bool:
    """Whether these arrays make a problem one of floating-point numbers."""
    return any(array.type.value >= _FIRST_REAL for array in arrays)
