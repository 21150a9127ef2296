"""The probabilities behind the random walker's and the power watershed's labels."""

from collections.abc import Sequence
from ctypes import c_int, c_void_p
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from hpgc._arrays import Array, numbers
from hpgc._images import hpgc_image, image_of
from hpgc._library import declare
from hpgc._run import Options, Run, Unpack, hpgc_options
from hpgc.segmentation import Boundary, _request, hpgc_segmenter

_MOST_CLASSES = 255

_chances = declare(
    "hpgc_segment_chances", hpgc_image, hpgc_segmenter, hpgc_options, c_int, c_void_p
)


def segment_chances(
    image: ArrayLike,
    seeds: ArrayLike,
    *,
    method: Literal["random-walker", "power-watershed"] = "random-walker",
    boundary: Boundary = "contrast",
    neighbours: int | None = None,
    sigma: float | None = None,
    spacing: Sequence[float] | None = None,
    colour: bool | None = None,
    **options: Unpack[Options],
) -> Array:
    """The chance that a walk from each pixel first meets a seed of each class.

    Returns float32 of shape (classes, [Z,] Y, X), whose argmax along the first axis is the labels
    of `segment`. The arguments are as there.
    """
    values, marks = numbers(image, "image"), numbers(seeds, "seeds")
    picture = image_of(values, "image", colour=colour, spacing=spacing)
    shape = values.shape[: picture.dimensions]
    fields = {"method": method, "boundary": boundary, "neighbours": neighbours, "sigma": sigma}
    request = _request(shape, marks, None, None, None, **fields)
    greatest = marks.max(initial=0)
    classes = int(greatest) if 2 < greatest <= _MOST_CLASSES else 2  # the library refuses bad seeds
    chances = np.empty((classes, *shape), np.float32)
    with Run(options) as run:
        _chances(picture, request, run.options, classes, chances.ctypes.data)
    return chances
