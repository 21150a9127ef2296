#!/usr/bin/env python3
"""The mean overlap (intersection over union) with the true mask, of each way to use scribbles.

DATA holds `grabcut`, `horses` and `middlebury`. The first has people's scribbles, and the pictures
that the defaults were chosen on. In the others, strokes are drawn at random, three times for each
picture. The objects of the stereo scenes are ranges of true depth.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from grabcut import Array, horse_cases, read
from scipy import ndimage
from shapes import PHOTOGRAPHS, collages

import hpgc

Case = tuple[Array, Array, Array]  # a picture, its seeds, and its truth with 128 for unscored

WAYS: dict[str, dict[str, Any]] = {
    "cut": {},
    "mixtures": {"regional": "mixtures"},
    "grabcut": {"method": "grabcut"},
    "walker": {"method": "random-walker"},
    "watershed": {"method": "watershed"},
}
DEPTHS = [("tsukuba", 220, 255), ("tsukuba", 155, 180), ("teddy", 125, 255), ("cones", 165, 255)]


def scribbled(data: Path, number: int) -> Iterator[Case]:
    for folder in sorted((data / "grabcut").iterdir()):
        drawn = read(folder / f"scribbles{number}.png", "RGB")
        seeds = (drawn == (219, 0, 0)).all(-1) + 2 * (drawn == (255, 255, 207)).all(-1)
        yield read(next(folder.glob("image.*")), "RGB"), seeds, read(folder / "truth.png", "L")


def stroked(image: Array, truth: Array) -> Iterator[Case]:
    """Four strokes on each side, of a quarter of the picture's width, clear of the outline."""
    for attempt in range(3):
        dice, seeds = np.random.default_rng(attempt), np.zeros(truth.shape, np.uint8)
        y, x = np.indices(truth.shape)
        for seed, side in enumerate((truth == 0, truth == 255), 1):
            room = ndimage.binary_erosion(side, iterations=3)
            for top, left in dice.choice(np.argwhere(room), 4):
                turned = (x - left + 1j * (y - top)) * np.exp(1j * dice.uniform(0, np.pi))
                seeds[room & (abs(turned.imag) < 1.5) & (abs(turned.real) < truth.shape[1] / 8)] = (
                    seed
                )
        yield image, seeds, truth


def horses(data: Path) -> Iterator[Case]:
    for _, image, truth, _ in horse_cases(data):
        yield from stroked(image[..., 0], truth)


def pasted(data: Path) -> Iterator[Case]:
    paths = sorted((data / "horses/masks").iterdir())[PHOTOGRAPHS:][:10]
    for _, image, truth in collages([read(path, "L") > 127 for path in paths]):
        yield from stroked(image, 255 * truth)


def scenes(data: Path) -> Iterator[Case]:
    for name, low, high in DEPTHS:
        depth = read(data / "middlebury" / name / "truth.png", "L")
        truth = np.where(depth == 0, 128, 255 * ((low <= depth) & (depth <= high)))
        yield from stroked(read(data / "middlebury" / name / "left.png", "RGB"), truth)


def overlap(case: Case, way: dict[str, Any]) -> float:
    image, seeds, truth = case
    mask = hpgc.segment(image, seeds, **way).mask & (truth != 128)
    return float((mask & (truth == 255)).sum() / (mask | (truth == 255)).sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    sets = {
        "sparse": scribbled(data, 1),
        "denser": scribbled(data, 2),
        "horses": horses(data),
        "collages": pasted(data),
        "scenes": scenes(data),
    }
    print(f"{'':10}", *(f"{name:>10}" for name in WAYS))
    for name, cases in sets.items():
        scores = np.mean([[overlap(case, way) for way in WAYS.values()] for case in cases], 0)
        print(f"{name:10}", *(f"{score:10.3f}" for score in scores), flush=True)


if __name__ == "__main__":
    main()
