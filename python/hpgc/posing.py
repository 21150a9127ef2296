"""Pictorial structures: the best placement of a tree of parts joined by springs."""

import json
import os
from collections.abc import Mapping, Sequence
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_int64, c_void_p
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hpgc._arrays import Array, hpgc_array, numbers, view
from hpgc._images import hpgc_image, image_of, refuse_zeros
from hpgc._library import Struct, declare
from hpgc._run import Options, Run, Unpack, hpgc_options

Figure = str | os.PathLike[str] | Mapping[str, Any]
Scale = float | tuple[float, float] | None


class hpgc_part(Struct):
    _fields_ = (
        ("name", c_char_p),
        ("parent", c_char_p),
        ("length", c_double),
        ("width", c_double),
        ("anchor", c_double * 2),
        ("pivot", c_double * 2),
        ("angle", c_double),
        ("position_spring", c_double),
        ("angle_spring", c_double),
        ("scale_spring", c_double),
    )


class hpgc_figure(Struct):
    _fields_ = (("parts", POINTER(hpgc_part)), ("count", c_int), ("either_way", c_bool))
    lengths = {"parts": "count"}  # noqa: RUF012


class hpgc_pose_grid(Struct):
    _fields_ = (
        ("step", c_double),
        ("angles", c_int),
        ("scales", c_int),
        ("smallest", c_double),
        ("largest", c_double),
    )


class hpgc_posing(Struct):
    _fields_ = (("grid", hpgc_pose_grid), ("dark", c_bool), ("refine", c_int))


class hpgc_placement(Struct):
    _fields_ = tuple((name, c_double) for name in ("x", "y", "angle", "scale", "length", "width"))


class hpgc_posed(Struct):
    _fields_ = (
        ("energy", c_double),
        ("overlap", c_double),
        ("mirrored", c_bool),
        ("exact", c_bool),
        ("grid", hpgc_pose_grid),
        ("placements", c_int64),
        ("threads", c_int),
    )


_OUTPUTS = hpgc_options, hpgc_placement, hpgc_posed
_figure_named = declare("hpgc_figure_named", c_char_p, result=POINTER(hpgc_figure))
_check_figure = declare("hpgc_check_figure", hpgc_figure)
_pose = declare("hpgc_pose", hpgc_image, hpgc_figure, hpgc_posing, *_OUTPUTS)
_pose_from_costs = declare(
    "hpgc_pose_from_costs", hpgc_array, c_int64, c_int64, hpgc_figure, hpgc_pose_grid, *_OUTPUTS
)
_draw_pose = declare("hpgc_draw_pose", hpgc_image, hpgc_placement, c_int, hpgc_options, c_void_p)


@dataclass(frozen=True)
class Placement:
    """A part's centre and size in pixels, and its angle in degrees from x towards y."""

    x: float
    y: float
    angle: float
    scale: float
    length: float
    width: float


@dataclass(frozen=True)
class Pose:
    """What `pose` or `pose_from_costs` found."""

    parts: dict[str, Placement]
    energy: float
    """The least on the grid, before any refinement."""
    overlap: float
    """Of the parts with a silhouette: intersection over union."""
    mirrored: bool
    exact: bool
    """The parts have that energy: no refinement moved them."""
    grid: dict[str, float]
    placements: int
    """Searched for each part."""
    threads: int

    def draw(self, picture: ArrayLike, **options: Unpack[Options]) -> Array:
        """The parts in colour over a dimmed picture, as RGB bytes."""
        image = image_of(picture, "picture")
        placed = [hpgc_placement(**asdict(each)) for each in self.parts.values()]
        drawing = np.empty((*image.shape[:2], 3), np.uint8)
        array = (hpgc_placement * len(placed))(*placed)
        with Run(options) as run:
            _draw_pose(image, array, len(placed), run.options, drawing.ctypes.data)
        return drawing


def _part_of(fields: Mapping[str, Any], number: int) -> hpgc_part:
    try:
        points = {key: tuple(fields[key]) for key in ("anchor", "pivot") if key in fields}
        if any(len(point) != 2 for point in points.values()):
            raise TypeError("an anchor or a pivot is two numbers")
        if not all(isinstance(fields.get(key), str | None) for key in ("name", "parent")):
            raise TypeError("a name or a parent is a string")
        return hpgc_part(**{**fields, **points})
    except (TypeError, AttributeError) as error:
        raise ValueError(f"part {number}: {error}") from None


def _figure_of(given: Figure) -> hpgc_figure:
    if isinstance(given, str) and (named := _figure_named(os.fsencode(given))):
        built_in: hpgc_figure = named.contents
        return built_in
    if isinstance(given, str) and not os.path.exists(given):
        raise FileNotFoundError(f"the figure {given!r} is not 'human', 'horse' or a file")
    model = given if isinstance(given, Mapping) else json.loads(Path(given).read_bytes())
    if not isinstance(model, Mapping) or model.keys() - {"either_way"} != {"parts"}:
        raise ValueError("a figure has 'parts', perhaps 'either_way', and no other key")
    listed = model["parts"]
    if not isinstance(listed, Sequence) or not all(isinstance(part, Mapping) for part in listed):
        raise ValueError("a figure's parts are a list, with an object or dict for each")
    if not isinstance(model.get("either_way", False), bool):
        raise ValueError("either_way must be true or false")
    parts = [_part_of(part, number) for number, part in enumerate(listed, 1)]
    checked = hpgc_figure(
        parts=(hpgc_part * len(parts))(*parts), count=len(parts), either_way=model.get("either_way")
    )
    _check_figure(checked)
    return checked


def _grid_of(scale: Scale, **fields: float | None) -> hpgc_pose_grid:
    if scale is not None and np.shape(scale) not in ((), (2,)):
        raise ValueError(f"scale is one number, or the least and the greatest, not {scale}")
    smallest, largest = (None, None) if scale is None else np.broadcast_to(scale, 2).tolist()
    refuse_zeros(scale=smallest, **fields)
    return hpgc_pose_grid(smallest=smallest, largest=largest, **fields)


def _search(function: Any, arguments: tuple[Any, ...], model: hpgc_figure, given: Options) -> Pose:
    placements, result = (hpgc_placement * model.count)(), hpgc_posed()
    with Run(given) as run:
        function(*arguments, run.options, placements, result)
    parts = {
        model.parts[i].name.decode(): Placement(**at.unpack()) for i, at in enumerate(placements)
    }
    return Pose(parts, **result.unpack())


def figure(model: Figure = "human") -> dict[str, Any]:
    """A checked copy of a figure, to change or to save as JSON."""
    return _figure_of(model).unpack()


def pose(
    silhouette: ArrayLike,
    figure: Figure = "human",
    *,
    dark: bool = False,
    refine: int = 0,
    scale: Scale = None,
    scales: int | None = None,
    angles: int | None = None,
    step: float | None = None,
    **options: Unpack[Options],
) -> Pose:
    """The globally best fit of a figure to the lighter side of a picture, or else the `dark` one.

    figure: "human", "horse", the path of a JSON file, or what such a file holds.
    refine: passes of an approximate search afterwards, which moves limbs off each other.
    scale: pixels to a unit of the figure, or their range; by default from the silhouette's area.
    scales, angles: how many to try.
    step: pixels between positions.
    """
    model, grid = _figure_of(figure), _grid_of(scale, scales=scales, angles=angles, step=step)
    posing = hpgc_posing(grid=grid, dark=dark, refine=refine)
    return _search(_pose, (image_of(silhouette, "silhouette"), model, posing), model, options)


def pose_from_costs(
    costs: ArrayLike,
    figure: Figure = "human",
    *,
    scale: Scale = None,
    step: float = 1,
    **options: Unpack[Options],
) -> Pose:
    """The globally best pose under `costs` of shape (parts, [[scales,] angles,] Y, X).

    Infinity forbids a placement. Angles are evenly spaced from 0, scales run geometrically over
    the range `scale` (1 by default), and positions are `step` pixels apart from (0, 0).
    """
    model, maps = _figure_of(figure), numbers(costs, "costs")
    if not 3 <= maps.ndim <= 5 or len(maps) != model.count or not maps.size:
        raise ValueError(
            f"costs must have shape ({model.count} parts, [[scales,] angles,] Y, X), "
            f"not {maps.shape}"
        )
    maps = np.expand_dims(maps, tuple(range(1, 6 - maps.ndim)))
    _, scales, angles, rows, columns = maps.shape
    grid = _grid_of(scale, scales=scales, angles=angles, step=step)
    arguments = view(maps, "costs"), rows, columns, model, grid
    return _search(_pose_from_costs, arguments, model, options)
