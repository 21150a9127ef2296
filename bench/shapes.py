#!/usr/bin/env python3
"""Segment horses under a prior of other horses' masks, and without it.

The overlap is the intersection with the true mask over the union. Without the prior the methods are
Chan-Vese (its better side) and GrabCut from a box just inside the picture. DATA holds `horses`.
"""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from grabcut import Array, read
from PIL import Image

import hpgc

PHOTOGRAPHS = 8  # the first masks are theirs


def overlap(a: Array, b: Array) -> float:
    return float((a & b).sum() / (a | b).sum())


def collages(masks: list[Array]) -> Iterator[tuple[str, Array, Array]]:
    """Each mask, cut out of one photograph and laid on another."""
    from skimage import data

    sources = [data.grass(), data.coffee(), data.brick(), data.chelsea(), data.gravel()]
    for i, mask in enumerate(masks):
        truth = mask[:, ::-1] if i % 2 else mask
        front, back = (
            np.array(Image.fromarray(sources[k % 5]).convert("RGB").resize(truth.shape[::-1]))
            for k in (i + 1 + i // 5, i)
        )
        yield f"collage{i + 1}", np.where(truth[..., None], front, back), truth


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--collages", action="store_true", help="in place of the photographs")
    given = parser.parse_args()
    masks = [read(path, "L") > 127 for path in sorted((given.data / "horses/masks").iterdir())]
    photos = sorted((given.data / "horses/photos").iterdir())
    examples = masks[PHOTOGRAPHS:]
    cases = [(path.stem, read(path, "L"), masks[i]) for i, path in enumerate(photos)]
    if given.collages:
        examples, cases = examples[:-10], list(collages(examples[-10:]))
    start = time.perf_counter()
    shapes = hpgc.Shapes(examples, threads=given.threads)
    print(f"a tree of {len(examples)} examples in {time.perf_counter() - start:.2f} s")
    print(f"{'':10}{'hypotheses':>12}{'cuts':>7}{'seconds':>9}    shape chan-vese   grabcut")
    overlaps = []
    for name, image, truth in cases:
        start = time.perf_counter()
        found = hpgc.segment(image, shapes=shapes, threads=given.threads)
        seconds = time.perf_counter() - start
        two_means = hpgc.segment(image, method="chan-vese").mask
        boxed = hpgc.segment(image, box=(3, 3, truth.shape[1] - 6, truth.shape[0] - 6)).mask
        better_side = max(overlap(two_means, truth), overlap(~two_means, truth))
        overlaps.append((overlap(found.mask, truth), better_side, overlap(boxed, truth)))
        scores = " ".join(f"{each:9.3f}" for each in overlaps[-1])
        print(f"{name:10}{found.hypotheses:12,}{found.cuts:7}{seconds:9.2f}{scores}")
    print(f"{'mean':38}" + " ".join(f"{each:9.3f}" for each in np.mean(overlaps, 0)))


if __name__ == "__main__":
    main()
