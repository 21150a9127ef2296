"""Example masks as a prior for `segment`."""

from collections.abc import Iterable
from ctypes import POINTER, c_bool, c_double, c_int, c_int64, c_void_p
from dataclasses import asdict, dataclass

import numpy as np
from numpy.typing import ArrayLike

from hpgc._arrays import Array, numbers
from hpgc._handle import Handle
from hpgc._images import hpgc_image, image_of
from hpgc._library import Struct, declare
from hpgc._run import Options, Run, Unpack, hpgc_options


class hpgc_shape_range(Struct):
    _fields_ = (
        ("least_scale", c_double),
        ("greatest_scale", c_double),
        ("rotation", c_double),
        ("no_mirroring", c_bool),
    )


class hpgc_placed_shape(Struct):
    _fields_ = (
        ("example", c_int),
        ("mirrored", c_bool),
        ("scale", c_double),
        ("angle", c_double),
        ("x", c_double),
        ("y", c_double),
    )


_create = declare(
    "hpgc_shapes_create", POINTER(hpgc_image), c_int, hpgc_shape_range, hpgc_options, c_void_p
)
_free = declare("hpgc_shapes_free", c_void_p, result=None)
_draw = declare("hpgc_shapes_draw", c_void_p, hpgc_placed_shape, c_int64, c_int64, c_void_p)


@dataclass(frozen=True)
class PlacedShape:
    """An example that is mirrored, scaled and turned about its centroid, and then moved."""

    example: int
    mirrored: bool
    scale: float
    angle: float
    """In degrees, clockwise."""
    x: float
    y: float


class Shapes:
    """Example masks, clustered into a tree that any number of pictures and threads may use.

    scales: the least and the greatest, where at 1 every example has the examples' median area.
        By default from 0.63 to what fits the picture.
    rotation: degrees either way; by default 12.
    """

    def __init__(
        self,
        masks: Iterable[ArrayLike],
        *,
        scales: tuple[float, float] | None = None,
        rotation: float | None = None,
        mirroring: bool = True,
        **options: Unpack[Options],
    ) -> None:
        if (scales is not None and min(scales) <= 0) or (rotation is not None and rotation < 0):
            raise ValueError("the scales must be positive, and the rotation at least 0")
        least, greatest = (None, None) if scales is None else scales
        extent = hpgc_shape_range(
            least_scale=least,
            greatest_scale=greatest,
            rotation=-1 if rotation == 0 else rotation,
            no_mirroring=not mirroring,
        )
        arrays = [numbers(mask, f"example {i}") for i, mask in enumerate(masks)]
        views = [image_of(array, f"example {i}") for i, array in enumerate(arrays)]
        examples = (hpgc_image * len(views))(*views)
        with Run(options) as run:
            self._handle = Handle(_create, _free, examples, len(views), extent, run.options)

    @property
    def address(self) -> int:
        """That of the library's object."""
        return int(self._handle.call(lambda pointer: pointer.value))

    def draw(self, placed: PlacedShape, size: tuple[int, int]) -> Array:
        """The shape as a boolean mask of (height, width)."""
        mask = np.empty(size, np.bool_)
        self._handle.call(_draw, hpgc_placed_shape(**asdict(placed)), *mask.shape, mask.ctypes.data)
        return mask
