"""Pictures and volumes as the library sees them."""

from collections.abc import Sequence
from ctypes import c_double, c_int, c_int64

from numpy.typing import ArrayLike

from hpgc._arrays import hpgc_array, numbers, view
from hpgc._library import Struct


class hpgc_image(Struct):
    _fields_ = (
        ("dimensions", c_int),
        ("shape", c_int64 * 3),
        ("channels", c_int),
        ("values", hpgc_array),
        ("spacing", c_double * 3),
    )


def image_of(
    values: ArrayLike, name: str, colour: bool | None = None, spacing: Sequence[float] | None = None
) -> hpgc_image:
    """Borrows an array of shape ([Z,] Y, X), with a last axis of channels if it has `colour`."""
    array = numbers(values, name)
    if colour is None:
        colour = array.ndim == 4 or (array.ndim == 3 and array.shape[-1] <= 4)
    *shape, channels = array.shape if colour and array.ndim else (*array.shape, 1)
    if len(shape) not in (2, 3):
        raise ValueError(f"{name} must have shape ([Z,] Y, X[, channels]), not {array.shape}")
    if spacing is not None and len(spacing) != len(shape):
        raise ValueError(f"spacing must have {len(shape)} values, one for each axis of {name}")
    return hpgc_image(
        dimensions=len(shape),
        shape=tuple(shape),
        channels=channels,
        values=view(array if colour else array[..., None], name),
        spacing=None if spacing is None else tuple(spacing),
    )


def refuse_zeros(**amounts: object) -> None:
    """The library would take them for its defaults."""
    for name, amount in amounts.items():
        if amount == 0:
            raise ValueError(f"{name} must be positive, not 0; leave it out for the default")
