"""Segmentation from seeds, a box or a lasso."""

from collections.abc import Sequence
from ctypes import POINTER, c_bool, c_double, c_int, c_int64, c_size_t, c_void_p
from dataclasses import dataclass
from typing import Any, Literal, cast, get_args

import numpy as np
from numpy.typing import ArrayLike

from hpgc._arrays import Array, Shape, hpgc_array, numbers, view
from hpgc._handle import Handle
from hpgc._images import hpgc_image, image_of, refuse_zeros
from hpgc._library import Enum, Struct, declare, fitting
from hpgc._run import Options, Run, Unpack, hpgc_options, keeping_best
from hpgc.shapes import PlacedShape, Shapes, hpgc_placed_shape

SegmentMethod = Literal[
    "auto",
    "cut",
    "grabcut",
    "random-walker",
    "shortest-path",
    "watershed",
    "power-watershed",
    "chan-vese",
    "shape",
    "colour-search",
]
Regional = Literal["auto", "none", "histograms", "mixtures", "textons", "probabilities"]
Boundary = Literal["contrast", "constant"]


class hpgc_segment_method(Enum):
    prefix = "HPGC_SEGMENT_"
    names = get_args(SegmentMethod)


class hpgc_regional(Enum):
    prefix = "HPGC_REGIONAL_"
    names = get_args(Regional)


class hpgc_boundary(Enum):
    prefix = "HPGC_BOUNDARY_"
    names = get_args(Boundary)


class hpgc_segmenter(Struct):
    _fields_ = (
        ("method", hpgc_segment_method),
        ("seeds", hpgc_array),
        ("box", POINTER(c_int64)),
        ("lasso", hpgc_array),
        ("regional", hpgc_regional),
        ("probabilities", hpgc_array),
        ("classes", c_int),
        ("components", c_int),
        ("boundary", hpgc_boundary),
        ("neighbours", c_int),
        ("smoothness", c_double),
        ("sigma", c_double),
        ("flux", c_double),
        ("rounds", c_int),
        ("band", c_int),
        ("time_limit", c_double),
        ("shapes", c_void_p),
    )


class hpgc_segmented(Struct):
    _fields_ = (
        ("method", hpgc_segment_method),
        ("classes", c_int),
        ("energy", c_double),
        ("exact", c_bool),
        ("cuts", c_int64),
        ("threads", c_int),
        ("peak_bytes", c_size_t),
        ("hypotheses", c_int64),
        ("hypothesis", c_int64),
        ("gap", c_double),
        ("means", c_double * 2),
        ("shape", hpgc_placed_shape),
    )


_segment = declare(
    "hpgc_segment", hpgc_image, hpgc_segmenter, hpgc_options, c_void_p, hpgc_segmented
)
_create = declare("hpgc_scribbler_create", hpgc_image, hpgc_segmenter, hpgc_options, c_void_p)
_free = declare("hpgc_scribbler_free", c_void_p, result=None)
_paint = declare("hpgc_scribbler_paint", c_void_p, c_void_p, c_int64, c_int)
_solve = declare("hpgc_scribbler_solve", c_void_p, hpgc_options, c_void_p, hpgc_segmented)


@dataclass(frozen=True, eq=False)
class Segmented:
    """What `segment` found."""

    labels: Array
    """uint8: 0 for the background, 1 for the object, and for any class its seed less 1."""
    method: SegmentMethod
    classes: int
    energy: float
    exact: bool
    """The labels are a global optimum of the method's energy."""
    cuts: int
    threads: int
    peak_bytes: int
    hypotheses: int
    """Tried or ruled out, by "chan-vese", "shape" or "colour-search"."""
    hypothesis: int
    """The index of the best."""
    gap: float
    """No hypothesis has an energy that is lower by more than this, which may be infinite."""
    means: list[float]
    """For "chan-vese", the background's and the object's."""
    shape: PlacedShape | None
    """For "shape", the best; `Shapes.draw` gives its mask."""

    @property
    def mask(self) -> Array:
        """True but for the background."""
        return np.asarray(self.labels != 0)


def _segmented(labels: Array, result: hpgc_segmented) -> Segmented:
    fields = result.unpack()
    fields["shape"] = PlacedShape(**fields["shape"]) if fields["method"] == "shape" else None
    return Segmented(labels, **fields)


def _pixels(values: ArrayLike | None, name: str, *shapes: Shape) -> hpgc_array:
    """Broadcasting would hide a mask that was made for another picture."""
    if values is not None and np.shape(values) not in shapes:
        raise ValueError(f"{name} has shape {np.shape(values)}, but the image has {shapes[0]}")
    return view(values, name)


def _box(box: Sequence[int], dimensions: int) -> Any:
    if len(box) != 2 * dimensions:
        wanted = "(x, y, width, height)" if dimensions == 2 else "(x, y, z, width, height, depth)"
        raise ValueError(f"box must be {wanted}, not {len(box)} numbers")
    given = [fitting(c_int64, each, "box") for each in box]
    return (c_int64 * len(given))(*given[:dimensions][::-1], *given[dimensions:][::-1])


def _request(
    shape: Shape,
    seeds: ArrayLike | None,
    box: Sequence[int] | None,
    lasso: ArrayLike | None,
    probabilities: ArrayLike | None,
    **fields: Any,
) -> hpgc_segmenter:
    refuse_zeros(**{name: fields.get(name) for name in ("smoothness", "sigma", "time_limit")})
    classes = () if probabilities is None else np.shape(probabilities)[len(shape) :][:1]
    return hpgc_segmenter(
        seeds=_pixels(seeds, "seeds", shape),
        box=None if box is None else _box(box, len(shape)),
        lasso=_pixels(lasso, "lasso", shape),
        probabilities=_pixels(probabilities, "probabilities", shape, shape + classes),
        classes=classes[0] if classes and classes[0] != 1 else None,
        **fields,
    )


def segment(
    image: ArrayLike,
    seeds: ArrayLike | None = None,
    *,
    box: Sequence[int] | None = None,
    lasso: ArrayLike | None = None,
    method: SegmentMethod = "auto",
    regional: Regional = "auto",
    probabilities: ArrayLike | None = None,
    components: int | None = None,
    boundary: Boundary = "contrast",
    neighbours: int | None = None,
    smoothness: float | None = None,
    sigma: float | None = None,
    flux: float | None = None,
    rounds: int | None = None,
    band: int | None = None,
    time_limit: float | None = None,
    shapes: Shapes | None = None,
    spacing: Sequence[float] | None = None,
    colour: bool | None = None,
    **options: Unpack[Options],
) -> Segmented:
    """Separates an object from its background, or several classes from each other.

    seeds: for each pixel 0 (unmarked), 1 (background), 2 (object) or a further class up to 255.
    box: (x, y, width, height), or (x, y, z, width, height, depth). Outside it is background.
    lasso: a mask. Where it is 0 is background.
    method: "auto" is "grabcut" with a box or a lasso, and else "cut".
    regional: how "cut" learns each class from its seeds; by default as histograms.
    probabilities: in place of that, the object's; or each class's, along a last axis.
    components: of each Gaussian mixture.
    smoothness: the cost of a pixel's length of boundary, where there is no contrast.
    sigma: the difference in colour from which boundaries are cheap, in the picture's units.
    flux: keeps thin objects that are brighter than their outside; if negative, darker.
    rounds: the most times that "grabcut" learns its mixtures; how often "shape" learns.
    band: APPROXIMATE: cuts a smaller copy, and then only this many pixels around its boundary.
    time_limit: seconds after which a search gives its best mask so far, and the `gap`.
    shapes: the examples for "shape", which "auto" then is.
    spacing: between elements along each of ([Z,] Y, X).
    colour: whether the last axis is channels; by default, if it is a third or fourth of up to 4.
    """
    if shapes is not None and not isinstance(shapes, Shapes):
        raise TypeError("shapes must be an hpgc.Shapes, made from the example masks")
    values = numbers(image, "image")
    picture = image_of(values, "image", colour=colour, spacing=spacing)
    shape = values.shape[: picture.dimensions]
    request = _request(
        shape,
        seeds,
        box,
        lasso,
        probabilities,
        method=method,
        regional=regional,
        components=components,
        boundary=boundary,
        neighbours=neighbours,
        smoothness=smoothness,
        sigma=sigma,
        flux=flux,
        rounds=rounds,
        band=band,
        time_limit=time_limit,
        shapes=None if shapes is None else shapes.address,
    )
    labels, result = np.empty(shape, np.uint8), hpgc_segmented()
    with (
        keeping_best(lambda: _segmented(labels, result) if result.hypotheses else None),
        Run(options) as run,
    ):
        _segment(picture, request, run.options, labels.ctypes.data, result)
    return _segmented(labels, result)


class Scribbler:
    """A two-class segmentation that strokes can correct. Each solve goes on from the last.

    It takes the arguments of `segment`, for "cut" or "grabcut". The colours of each class stay as
    they were first learnt.
    """

    def __init__(self, image: ArrayLike, seeds: ArrayLike | None = None, **given: Any) -> None:
        values = numbers(image, "image")
        picture = image_of(values, "image", given.pop("colour", None), given.pop("spacing", None))
        self.shape: Shape = values.shape[: picture.dimensions]
        fields = {name: given.pop(name, None) for name, *_ in hpgc_segmenter._fields_}
        del fields["classes"], fields["seeds"]
        request = _request(self.shape, seeds, **fields)
        self._options = cast(Options, given)
        with Run(self._options) as run:
            self._handle = Handle(_create, _free, picture, request, run.options)

    def paint(self, where: Any, seed: int) -> None:
        """Marks pixels as background (1) or object (2).

        where: a boolean mask, or a tuple of ([z,] y, x) indices, slices or arrays, as in NumPy.
        """
        if isinstance(where, tuple | slice):
            axes = np.broadcast_arrays(*np.indices(self.shape, sparse=True))
            pixels = np.ravel_multi_index([axis[where] for axis in axes], self.shape)
        elif np.shape(where) == self.shape:
            pixels = np.flatnonzero(where)
        else:
            raise ValueError(f"the mask has shape {np.shape(where)}, not {self.shape}")
        pixels = np.ascontiguousarray(pixels, np.int64)
        self._handle.call(_paint, pixels.ctypes.data, pixels.size, fitting(c_int, seed, "seed"))

    def erase(self, where: Any) -> None:
        """Leaves pixels unmarked."""
        self.paint(where, 0)

    def solve(self, **options: Unpack[Options]) -> Segmented:
        """The labels, for the strokes so far."""
        labels, result = np.empty(self.shape, np.uint8), hpgc_segmented()
        with Run({**self._options, **options}) as run:
            self._handle.call(_solve, run.options, labels.ctypes.data, result)
        return _segmented(labels, result)
