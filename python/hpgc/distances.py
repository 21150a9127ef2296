"""Distance transforms, and matching of edge templates."""

from collections.abc import Sequence
from ctypes import POINTER, c_bool, c_double, c_int, c_int64, c_void_p
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from hpgc._arrays import TYPES, Array, hpgc_array, hpgc_type, numbers, view
from hpgc._images import hpgc_image, image_of, refuse_zeros
from hpgc._library import Enum, Struct, declare
from hpgc._run import Options, Run, Unpack, hpgc_options

Metric = Literal["auto", "euclidean", "squared", "l1", "box"]
Score = Literal["chamfer", "hausdorff"]
Edges = Literal["auto", "given", "detect"]


class hpgc_metric(Enum):
    prefix = "HPGC_METRIC_"
    names = get_args(Metric)


class hpgc_score(Enum):
    prefix = "HPGC_SCORE_"
    names = get_args(Score)


class hpgc_edges(Enum):
    prefix = "HPGC_EDGES_"
    names = get_args(Edges)


class hpgc_samples(Struct):
    _fields_ = (
        ("dimensions", c_int),
        ("shape", POINTER(c_int64)),
        ("values", hpgc_array),
        ("spacing", POINTER(c_double)),
        ("costs", c_bool),
        ("invert", c_bool),
    )


class hpgc_gauge(Struct):
    _fields_ = (
        ("metric", hpgc_metric),
        ("weight", c_double),
        ("truncation", c_double),
        ("offset", c_double),
        ("radius", c_double),
    )


class hpgc_distances(Struct):
    _fields_ = (
        ("values", c_void_p),
        ("type", hpgc_type),
        ("nearest", c_void_p),
        ("threads", c_int),
        ("disposable", c_bool),
    )


class hpgc_matcher(Struct):
    _fields_ = (
        ("score", hpgc_score),
        ("fraction", c_double),
        ("truncation", c_double),
        ("edges", hpgc_edges),
        ("contrast", c_double),
    )


class hpgc_matched(Struct):
    _fields_ = (
        ("x", c_int64),
        ("y", c_int64),
        ("distance", c_double),
        ("points", c_int64),
        ("threads", c_int),
    )


_type = declare("hpgc_distance_type", hpgc_samples, hpgc_gauge, c_int, result=hpgc_type)
_distance = declare("hpgc_distance", hpgc_samples, hpgc_gauge, c_int, hpgc_options, hpgc_distances)
_match = declare(
    "hpgc_match", hpgc_image, hpgc_image, hpgc_matcher, hpgc_options, c_void_p, hpgc_matched
)


@dataclass(frozen=True)
class Gauge:
    """The distance offset + min(weight * metric, truncation).

    "auto" is "euclidean" for a mask and "squared" for costs. "box" is 0 within `radius` along every
    axis, and infinite beyond.
    """

    metric: Metric = "auto"
    weight: float = 1
    truncation: float | None = None
    offset: float = 0
    radius: float | None = None

    def __post_init__(self) -> None:
        refuse_zeros(weight=self.weight, truncation=self.truncation)
        if self.metric == "box" and self.radius is None:
            raise ValueError('the box metric needs a radius, as in Gauge("box", radius=2)')


Gauges = Metric | Gauge | Sequence[Gauge]
Spacing = float | Sequence[float] | None


def _transform(
    values: ArrayLike,
    metric: Gauges,
    spacing: Spacing,
    dtype: DTypeLike | None,
    nearest: bool,
    options: Options,
    **kind: bool,
) -> tuple[Array, Array]:
    array = numbers(values, "values")
    each = [metric] if isinstance(metric, str | Gauge) else list(metric)
    if not each:
        raise ValueError("metric is an empty list")
    gauges = (hpgc_gauge * len(each))(
        *(hpgc_gauge(**vars(Gauge(one) if isinstance(one, str) else one)) for one in each)
    )
    steps = np.asarray(1 if spacing is None else spacing, float)
    if steps.shape not in ((), (array.ndim,)):
        raise ValueError(f"spacing must be one number or {array.ndim}, one for each axis")
    steps = np.full(array.ndim, steps)
    turned = array.flags.fnc and not nearest  # reading along the memory is faster
    if turned:
        array, steps = array.T, steps[::-1]
    samples = hpgc_samples(
        dimensions=array.ndim,
        shape=(c_int64 * array.ndim)(*array.shape),
        values=view(array, "values"),
        spacing=(c_double * array.ndim)(*steps),
        **kind,
    )
    if dtype is None:
        dtype = hpgc_type.names[_type(samples, gauges, len(each)).value]
    if np.dtype(dtype) not in (np.float32, np.float64):
        raise TypeError(f"dtype must be float32 or float64, not {np.dtype(dtype)}")
    found, indices = np.empty(array.shape, dtype), np.empty(array.shape if nearest else 0, np.int64)
    result = hpgc_distances(
        values=found.ctypes.data,
        type=hpgc_type.names[TYPES[found.dtype]],
        nearest=indices.ctypes.data if nearest else None,
        disposable=True,
    )
    with Run(options) as run:
        if array.size:
            _distance(samples, gauges, len(each), run.options, result)
    return found.T if turned else found, indices


def distance(
    values: ArrayLike,
    metric: Gauges = "auto",
    *,
    costs: bool = False,
    invert: bool = False,
    spacing: Spacing = None,
    dtype: DTypeLike | None = None,
    **options: Unpack[Options],
) -> Array:
    """The distance from each element of a mask to the nearest zero; infinite if there is none.

    metric: "euclidean", "squared" or "l1", a `Gauge`, or several gauges, of which the least counts.
    costs: the values are costs f, and the result is the least f(q) + d(p, q) at each p.
    invert: measure to the nearest element that is not zero.
    spacing: between elements, along every axis or along each.
    dtype: by default float32 for costs of that type, for a mask's Euclidean distances, and for its
        other distances if they cannot pass 2**24; otherwise float64.
    """
    return _transform(values, metric, spacing, dtype, False, options, costs=costs, invert=invert)[0]


def nearest(
    values: ArrayLike,
    metric: Gauges = "auto",
    *,
    costs: bool = False,
    invert: bool = False,
    spacing: Spacing = None,
    dtype: DTypeLike | None = None,
    **options: Unpack[Options],
) -> tuple[Array, Array]:
    """What `distance` gives, and the flat index of each nearest element, or -1 if there is none."""
    return _transform(values, metric, spacing, dtype, True, options, costs=costs, invert=invert)


@dataclass(frozen=True, eq=False)
class Match:
    """Where `match` put the template's top left pixel, and its score there, in pixels."""

    outline: Array
    """The template's edges, as booleans."""
    x: int
    y: int
    distance: float
    points: int
    threads: int


def match(
    image: ArrayLike,
    template: ArrayLike,
    *,
    score: Score = "chamfer",
    fraction: float | None = None,
    truncation: float | None = None,
    edges: Edges = "auto",
    contrast: float | None = None,
    **options: Unpack[Options],
) -> Match:
    """Finds the shift that puts the template's edges nearest to the picture's.

    score: "chamfer" is the mean distance from the template's edge points to the picture's edges.
        "hausdorff" is the distance that `fraction` of them, by default all, are within.
    truncation: no point counts as further away than this.
    edges: "given" takes what is not 0, and "detect" finds steps of at least `contrast` (0.15) of
        the range of values. "auto" takes the rarer value in a drawing of two, or else detects.
    """
    refuse_zeros(fraction=fraction, truncation=truncation, contrast=contrast)
    scene, pattern = image_of(image, "image"), image_of(template, "template")
    matcher = hpgc_matcher(
        score=score, fraction=fraction, truncation=truncation, edges=edges, contrast=contrast
    )
    outline, result = np.empty(pattern.shape[:2], bool), hpgc_matched()
    with Run(options) as run:
        _match(scene, pattern, matcher, run.options, outline.ctypes.data, result)
    return Match(outline, **result.unpack())
