#!/usr/bin/env python3
"""Make motorcycle-move.npy.gz: one expansion move of Potts stereo on the Motorcycle pair.

The move starts from each pixel's best disparity over a small window. Label 1 (the sink side)
takes the disparity ALPHA, and label 0 keeps what the pixel had. Needs NumPy and Pillow.
"""

import gzip
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image

Integers = NDArray[np.int64]

FOLDER = Path(__file__).resolve().parent
TOP, LEFT, SIDE = 110, 250, 256
DISPARITIES, ALPHA = 64, 49
WINDOW = 5
WORST_MATCH = 60  # a larger difference of colour says no more
SMOOTHNESS, FLAT = 20, 24  # the Potts weight, which doubles where colours differ by under FLAT
SOURCE, SINK, UP, BACK, FORTH, DOWN = range(6)


def crop(name: str, shift: int = 0) -> Integers:
    with Image.open(FOLDER / name) as picture:
        box = (LEFT - shift, TOP, LEFT - shift + SIDE, TOP + SIDE)
        return np.asarray(picture.convert("RGB").crop(box), np.int64)


def matching_costs(left: Integers) -> Integers:
    """For each disparity and pixel."""
    gaps = [np.abs(left - crop("motorcycle-right.png", d)).sum(-1) for d in range(DISPARITIES)]
    return np.asarray(np.minimum(gaps, WORST_MATCH), np.int64)


def best_over_window(costs: Integers) -> Integers:
    margin = (WINDOW // 2, WINDOW // 2)
    padded = np.pad(costs, ((0, 0), margin, margin), "edge")
    windows = sliding_window_view(padded, (1, WINDOW, WINDOW))
    return np.asarray(windows.sum((3, 4, 5)).argmin(0), np.int64)


def expansion_move(left: Integers, costs: Integers, labels: Integers) -> Integers:
    planes = np.zeros((6, SIDE, SIDE), np.int64)
    planes[SOURCE] = costs[ALPHA]
    planes[SINK] = np.take_along_axis(costs, labels[np.newaxis], 0)[0]
    for p, q, forth, back in (
        (np.s_[:, :-1], np.s_[:, 1:], FORTH, BACK),
        (np.s_[:-1, :], np.s_[1:, :], DOWN, UP),
    ):
        weight = SMOOTHNESS * (1 + (np.abs(left[p] - left[q]).sum(-1) < FLAT))
        both_keep = weight * (labels[p] != labels[q])
        only_p_keeps, only_q_keeps = weight * (labels[p] != ALPHA), weight * (labels[q] != ALPHA)
        # What both pay for keeping is shared between them, and the arcs carry the rest.
        p_share = np.where(labels[q] == ALPHA, both_keep, np.minimum(both_keep // 2, only_p_keeps))
        q_share = both_keep - p_share
        planes[SINK][p] += p_share
        planes[SINK][q] += q_share
        planes[forth][p] = only_p_keeps - p_share
        planes[back][q] = only_q_keeps - q_share
    return planes


def main() -> None:
    left = crop("motorcycle-left.png")
    costs = matching_costs(left)
    planes = expansion_move(left, costs, best_over_window(costs))
    with gzip.GzipFile(FOLDER / "motorcycle-move.npy.gz", "wb", mtime=0) as file:
        np.save(file, planes.astype("<i2"))


if __name__ == "__main__":
    main()
