"""Disparities from a rectified pair of pictures."""

import math
from collections.abc import Callable, Mapping
from ctypes import c_double, c_int, c_int64, c_size_t, c_void_p
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hpgc._handle import Handle
from hpgc._images import hpgc_image, image_of, refuse_zeros
from hpgc._library import Enum, Struct, declare
from hpgc._run import Options, Run, Unpack, hpgc_options
from hpgc.labelling import Method, hpgc_search

Preset = Literal["accurate", "fast", "classic", "sad"]
Cost = Literal["absolute", "squared", "bt", "bt-squared", "census", "ad-census"]
Smoothness = Literal["none", "potts", "linear"]
Region = Literal["nonocc", "all", "disc"]
Occlusions = Literal["ignore", "fill", "mark"]


class hpgc_stereo_preset(Enum):
    prefix = "HPGC_STEREO_"
    names = get_args(Preset)


class hpgc_stereo_cost(Enum):
    prefix = "HPGC_COST_"
    names = ("preset", *get_args(Cost))


class hpgc_stereo_smoothness(Enum):
    prefix = "HPGC_SMOOTHNESS_"
    names = ("preset", *get_args(Smoothness))


class hpgc_occlusions(Enum):
    prefix = "HPGC_OCCLUSIONS_"
    names = ("preset", *get_args(Occlusions))


class hpgc_toggle(Enum):
    prefix = "HPGC_TOGGLE_"
    names = ("preset", "no", "yes")


class hpgc_matching(Struct):
    _fields_ = (
        ("disparities", c_int),
        ("min_disparity", c_int),
        ("preset", hpgc_stereo_preset),
        ("cost", hpgc_stereo_cost),
        ("cost_limit", c_int),
        ("window", c_int),
        ("smoothness", hpgc_stereo_smoothness),
        ("weight", c_int),
        ("truncation", c_int),
        ("contrast", hpgc_toggle),
        ("search", hpgc_search),
        ("occlusions", hpgc_occlusions),
        ("median", hpgc_toggle),
        ("subpixel", hpgc_toggle),
    )


class hpgc_stereo_result(Struct):
    _fields_ = (
        ("energy", c_int64),
        ("bound", c_double),
        ("gap", c_double),
        ("occluded", c_int64),
        ("cuts", c_int64),
        ("threads", c_int),
        ("peak_bytes", c_size_t),
    )


class hpgc_stereo_rig(Struct):
    _fields_ = (
        ("focal", c_double),
        ("baseline", c_double),
        ("offset", c_double),
        ("centre", c_double * 2),
    )


class hpgc_stereo_truth(Struct):
    _fields_ = (
        ("disparity", hpgc_image),
        ("scale", c_double),
        ("threshold", c_double),
        ("masks", hpgc_image * 3),
    )


class hpgc_stereo_errors(Struct):
    _fields_ = (("percent", c_double * 3), ("pixels", c_int64 * 3))


_FRAME = (hpgc_image, hpgc_image, hpgc_matching, hpgc_options, c_void_p, c_void_p)
_stereo = declare("hpgc_stereo", *_FRAME, hpgc_stereo_result)
_create = declare("hpgc_stereo_stream_create", hpgc_options, c_void_p)
_free = declare("hpgc_stereo_stream_free", c_void_p, result=None)
_next = declare("hpgc_stereo_stream_next", c_void_p, *_FRAME, hpgc_stereo_result)
_depth = declare("hpgc_stereo_depth", hpgc_image, hpgc_stereo_rig, c_void_p, c_void_p)
_preview = declare("hpgc_stereo_preview", hpgc_image, c_double, c_double, c_void_p)
_score = declare(
    "hpgc_stereo_score", hpgc_image, hpgc_stereo_truth, hpgc_options, c_void_p, hpgc_stereo_errors
)


class Matching(Options, total=False):
    """The keyword arguments of `stereo`, beside those of Options. The preset fills in the rest.

    min_disparity: the first disparity that is tried; may be negative.
    preset: "accurate" (the default), "fast", "classic", or "sad" for block matching.
    cost, cost_limit: how two pixels are compared, and the most that that can cost.
    window: sums costs over squares of this odd side, in place of edge-aware means.
    smoothness, weight, truncation: what neighbours pay to differ.
    contrast: weigh the smoothness less across edges in the picture.
    method, cycles, seed, flow_budget: as in `label`.
    occlusions: "fill" those that fail a left-right check, "mark" them with NaN, or "ignore".
    median, subpixel: the two last refinements.
    """

    min_disparity: int
    preset: Preset
    cost: Cost | None
    cost_limit: int | None
    window: int | None
    smoothness: Smoothness | None
    weight: int | None
    truncation: int | None
    contrast: bool | None
    method: Method | None
    cycles: int | None
    seed: int | None
    flow_budget: int | None
    occlusions: Occlusions | None
    median: bool | None
    subpixel: bool | None


@dataclass(frozen=True, eq=False)
class Disparities:
    """What `stereo` found."""

    disparity: NDArray[np.float32]
    """Left pixel (x, y) shows what right pixel (x - disparity, y) does."""
    occluded: NDArray[np.bool_]
    """The pixels that failed the left-right check."""
    energy: int
    bound: float
    """On the energy, as in `Labelling`."""
    gap: float
    """The energy less the bound."""
    cuts: int
    threads: int
    peak_bytes: int


def _match(
    function: Callable[..., Any], pair: tuple[ArrayLike, ArrayLike], count: int, given: Matching
) -> Disparities:
    rest: Any = dict(given)
    own = {key: rest.pop(key) for key in given.keys() & dict(hpgc_matching._fields_)}
    search = {
        key: rest.pop(key) for key in given.keys() & {"method", "cycles", "seed", "flow_budget"}
    }
    for key in ("contrast", "median", "subpixel"):
        if own.get(key) not in (None, False, True):
            raise TypeError(f"{key} must be True or False, not {own[key]!r}")
        if own.get(key) is not None:
            own[key] = "yes" if own[key] else "no"
    refuse_zeros(**{key: own.get(key) for key in ("cost_limit", "window", "weight", "truncation")})
    matching = hpgc_matching(disparities=count, search=hpgc_search(**search), **own)
    left, right = image_of(pair[0], "left"), image_of(pair[1], "right")
    disparity, occluded = np.empty(left.shape[:2], np.float32), np.empty(left.shape[:2], np.bool_)
    result = hpgc_stereo_result()
    with Run(rest) as run:
        outputs = disparity.ctypes.data, occluded.ctypes.data, result
        function(left, right, matching, run.options, *outputs)
    fields: dict[str, Any] = result.unpack() | {"occluded": occluded}
    return Disparities(disparity, **fields)


def stereo(
    left: ArrayLike, right: ArrayLike, disparities: int, **matching: Unpack[Matching]
) -> Disparities:
    """Matches two rectified pictures of shape (Y, X) or (Y, X, 3), trying so many disparities."""
    return _match(_stereo, (left, right), disparities, matching)


class StereoStream:
    """For video: starts each frame from the last one's disparities, in the same memory."""

    def __init__(self, *, memory_limit: int | None = None) -> None:
        self._handle = Handle(_create, _free, hpgc_options(memory_limit=memory_limit))

    def match(
        self, left: ArrayLike, right: ArrayLike, disparities: int, **matching: Unpack[Matching]
    ) -> Disparities:
        """As `hpgc.stereo`. A frame of another size or range of disparities starts afresh."""
        return _match(partial(self._handle.call, _next), (left, right), disparities, matching)


def stereo_points(
    disparity: ArrayLike,
    focal: float,
    baseline: float,
    *,
    offset: float = 0,
    centre: tuple[float, float] | None = None,
) -> NDArray[np.float32]:
    """Each pixel's x, y and depth, of shape (Y, X, 3), in the unit of the baseline.

    Depth is focal * baseline / (disparity + offset). `centre` is the principal point (x, y), by
    default the picture's middle.
    """
    given = image_of(disparity, "disparity", colour=False)
    rig = hpgc_stereo_rig(focal=focal, baseline=baseline, offset=offset)
    if centre is not None:
        x, y = centre
        rig.centre[:] = x or math.ulp(0), y  # to the library, (0, 0) is the middle
    points = np.empty((*given.shape[:2], 3), np.float32)
    _depth(given, rig, None, points.ctypes.data)
    return points


def stereo_preview(disparity: ArrayLike, least: float, greatest: float) -> NDArray[np.uint8]:
    """RGB from blue at `least`, which is far, to red at `greatest`. NaN is black."""
    given = image_of(disparity, "disparity", colour=False)
    colours = np.empty((*given.shape[:2], 3), np.uint8)
    _preview(given, least, greatest, colours.ctypes.data)
    return colours


@dataclass(frozen=True, eq=False)
class StereoErrors:
    """Percentages of bad pixels: of those seen twice, of all, and of those near discontinuities."""

    nonocc: float
    all: float
    disc: float
    map: NDArray[np.uint8]
    """0 if bad, 128 if bad but occluded, and otherwise 255."""


def stereo_errors(
    disparity: ArrayLike,
    truth: ArrayLike,
    *,
    threshold: float = 1,
    masks: Mapping[Region, ArrayLike] | None = None,
) -> StereoErrors:
    """Scores a result the Middlebury way. In `truth`, 0, NaN and infinity mean unknown.

    masks: True, 1 or 255 at a region's pixels. One that is left out is worked out from the truth.
    """
    if not threshold > 0:
        raise ValueError(f"threshold must be positive, not {threshold}")
    known = hpgc_stereo_truth(disparity=image_of(truth, "truth"), threshold=threshold)
    for region, mask in (masks or {}).items():
        if region not in get_args(Region):
            raise ValueError(f"a region must be one of {get_args(Region)}, not {region!r}")
        known.masks[get_args(Region).index(region)] = image_of(mask, region)
    given, errors = image_of(disparity, "disparity", colour=False), hpgc_stereo_errors()
    drawn = np.empty(given.shape[:2], np.uint8)
    with Run({}) as run:
        _score(given, known, run.options, drawn.ctypes.data, errors)
    if not errors.pixels[1]:
        raise ValueError("the truth leaves no pixel to score")
    nonocc, everywhere, disc = errors.percent
    return StereoErrors(nonocc, everywhere, disc, drawn)
