#!/usr/bin/env python3
"""Race hpgc's random walker against each mode of scikit-image's, on the same weights.

Beside each of the peer's times is the share of pixels that it labels differently. The ratio is to
its fastest mode that differs on at most one pixel in a thousand, or else to the closest.
cg_mg needs pyamg.
"""

import argparse
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from skimage import data
from skimage.segmentation import random_walker

import hpgc

Array = NDArray[Any]

MOST_DIFFERENT = 1e-3
LARGEST_FACTORED_VOLUME = 32**3  # beyond it, bf takes minutes


def strokes(name: str, step: int, classes: int) -> tuple[Array, Array, float]:
    """A photograph, with twelve short strokes at random."""
    picture = getattr(data, name)()[::step, ::step] / 255
    seeds = np.zeros(picture.shape[:2], np.uint8)
    dice = np.random.default_rng(0)
    for stroke in range(12):
        y, x = dice.integers(0, seeds.shape, size=2)
        seeds[y, x : x + len(seeds) // 16] = stroke % classes + 1
    return picture, seeds, 130


def blobs(side: int, dimensions: int, dense: bool) -> tuple[Array, Array, float]:
    """Noisy blobs. The seeds are their extreme values, as in scikit-image's example, or are few."""
    dice = np.random.default_rng(0)
    truth = data.binary_blobs(side, n_dim=dimensions, rng=1)
    picture = (truth + dice.normal(0, 0.35, truth.shape) - 0.5) / 0.85
    if dense:
        return picture, ((picture < -0.95) + 2 * (picture > 0.95)).astype(np.uint8), 10
    return picture / 4, ((truth + 1) * (dice.random(truth.shape) < 1e-3)).astype(np.uint8), 130


CASES = {
    "camera-64": partial(strokes, "camera", 8, 2),
    "coins": partial(strokes, "coins", 1, 2),
    "chelsea-4-classes": partial(strokes, "chelsea", 1, 4),
    "camera": partial(strokes, "camera", 1, 2),
    "retina-706": partial(strokes, "retina", 2, 2),
    "blobs-128-dense": partial(blobs, 128, 2, True),
    "blobs-1024-dense": partial(blobs, 1024, 2, True),
    "volume-32": partial(blobs, 32, 3, False),
    "volume-64": partial(blobs, 64, 3, False),
    "volume-128-dense": partial(blobs, 128, 3, True),
}


def fastest(action: Callable[[], Any]) -> tuple[float, Any]:
    """Of up to five runs, while they take less than a second in all."""
    seconds: list[float] = []
    while len(seconds) < 5 and sum(seconds) < 1:
        start = time.perf_counter()
        result = action()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def race(name: str, modes: list[str], threads: int | None) -> None:
    picture, seeds, beta = CASES[name]()
    colour = picture.ndim > seeds.ndim
    sigma = np.sqrt(5 * picture.std() * np.sqrt(3 if colour else 1) / beta)
    ours, result = fastest(
        partial(
            hpgc.segment, picture, seeds=seeds, method="random-walker", sigma=sigma, threads=threads
        )
    )
    line, results = f"{name:18} hpgc {ours * 1e3:7.1f} ms", []
    for mode in modes:
        if mode == "bf" and seeds.ndim == 3 and seeds.size > LARGEST_FACTORED_VOLUME:
            continue
        theirs, labels = fastest(
            partial(random_walker, picture, seeds, beta, mode, channel_axis=-1 if colour else None)
        )
        different = np.mean(labels != result.labels + 1)
        line += f" | {mode} {theirs * 1e3:7.1f} ms {different:7.3%}"
        results.append((max(float(different), MOST_DIFFERENT), theirs))
    print(f"{line} | ratio {min(results)[1] / ours:.1f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--modes", nargs="+", default=["bf", "cg_j", "cg_mg"])
    parser.add_argument("--threads", type=int)
    chosen = parser.parse_args()
    warnings.filterwarnings("ignore", "The probability range")
    for name in chosen.cases:
        race(name, chosen.modes, chosen.threads)


if __name__ == "__main__":
    main()
