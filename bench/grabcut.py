#!/usr/bin/env python3
"""Race `hpgc.segment` against cv2.grabCut with 5 iterations, from the same boxes.

The error is the wrong pixels over those in the box. DATA holds `grabcut` and `horses`; the box of a
horse is its truth's with a margin of 10 pixels. A box that leaves no background is skipped.
"""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

import hpgc

Array = NDArray[Any]
Box = tuple[int, ...]
Case = tuple[str, Array, Array, Box]


def read(path: Path, mode: str) -> Array:
    return np.array(Image.open(path).convert(mode))


def grabcut_cases(data: Path) -> Iterator[Case]:
    for folder in sorted((data / "grabcut").iterdir()):
        image = read(next(folder.glob("image.*")), "RGB")
        box = tuple(map(int, (folder / "box.txt").read_text().split()))
        if box[2] * box[3] < image[..., 0].size:
            yield folder.name, image, read(folder / "truth.png", "L"), box


def horse_cases(data: Path) -> Iterator[Case]:
    for path in sorted((data / "horses" / "photos").iterdir()):
        truth = read(next((data / "horses" / "masks").glob(f"*{path.stem[-3:]}.*")), "L") > 127
        places = np.argwhere(truth)
        low = np.maximum(places.min(0) - 10, 1)
        size = np.minimum(places.max(0) + 11, np.array(truth.shape) - 1) - low
        yield path.stem, read(path, "RGB"), truth * 255, (*map(int, (*low[::-1], *size[::-1])),)


def opencv(image: Array, box: Box) -> Array:
    mask = np.zeros(image.shape[:2], np.uint8)
    cv2.setRNGSeed(0)
    cv2.grabCut(image, mask, box, np.zeros((1, 65)), np.zeros((1, 65)), 5, cv2.GC_INIT_WITH_RECT)
    return mask & 1


def race(case: Case, threads: int | None) -> list[float]:
    """Each one's error in percent, and then each one's milliseconds."""
    _, image, truth, box = case
    start = time.perf_counter()
    ours = hpgc.segment(image, box=box, threads=threads).labels
    middle = time.perf_counter()
    theirs = opencv(image, box)
    end = time.perf_counter()
    wrong = [np.sum((labels != (truth == 255)) & (truth != 128)) for labels in (ours, theirs)]
    errors = [100 * count / (box[2] * box[3]) for count in wrong]
    return [*errors, 1e3 * (middle - start), 1e3 * (end - middle)]


def correct(case: Case, threads: int | None) -> list[float]:
    """Milliseconds from the box to the first mask, and for each of 10 strokes on wrong pixels."""
    _, image, truth, box = case
    start = time.perf_counter()
    scribbler = hpgc.Scribbler(image, box=box, threads=threads)
    mask = scribbler.solve().mask
    times = [time.perf_counter() - start]
    dice = np.random.default_rng(0)
    while len(times) <= 10 and np.any(wrong := (mask != (truth == 255)) & (truth != 128)):
        y, x = dice.choice(np.argwhere(wrong))
        start = time.perf_counter()
        scribbler.paint(np.s_[y : y + 3, x : x + 12], 2 if truth[y, x] else 1)
        mask = scribbler.solve().mask
        times.append(time.perf_counter() - start)
    return [1e3 * seconds for seconds in times]


def show(name: str, row: Any) -> None:
    print(f"{name:10}", *(f"{each:8.1f}" for each in (*row, row[3] / row[2])), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--horses", action="store_true")
    parser.add_argument("--strokes", action="store_true", help="time a Scribbler instead")
    parser.add_argument("--threads", type=int)
    chosen = parser.parse_args()
    cases = (horse_cases if chosen.horses else grabcut_cases)(chosen.data)
    if chosen.strokes:
        print("picture    ms:first   median stroke, worst")
        for case in cases:
            first, *strokes = correct(case, chosen.threads)
            print(f"{case[0]:10} {first:8.1f} {np.median(strokes):8.2f} {max(strokes):8.2f}")
        return
    print("picture      %:hpgc   OpenCV  ms:hpgc   OpenCV    ratio")
    rows = []
    for case in cases:
        rows.append(race(case, chosen.threads))
        show(case[0], rows[-1])
    show("mean", np.mean(rows, 0))


if __name__ == "__main__":
    main()
