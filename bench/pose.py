#!/usr/bin/env python3
"""Time `hpgc.pose` beside the quadratic dynamic programme, or score its fits."""

import argparse
import timeit
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from poses import Quadratic, generated, recovered

import hpgc

PARTS = hpgc.figure("human")["parts"]


def time_grids(threads: int) -> None:
    """The figure is as tall as the grid, which has 5 scales and 32 angles."""
    print("placements  seconds  ns for each placement of a part")
    for rows, columns in (4, 3), (10, 10), (40, 25), (100, 100):
        costs = np.random.default_rng(0).random((len(PARTS), 5, 32, rows, columns), np.float32)
        side = (rows * columns) ** 0.5
        scale = 0.4 * side, 0.6 * side
        search = partial(hpgc.pose_from_costs, costs, scale=scale, threads=threads)
        seconds = min(timeit.repeat(search, number=1, repeat=5))
        print(f"{costs[0].size:10} {seconds:8.4f} {seconds / costs.size * 1e9:6.1f}")
        if costs[0].size < 5000:
            slow = partial(Quadratic(costs.shape[1:], scale, 1).least, PARTS, costs)
            print(f"{'':10} {timeit.timeit(slow, number=1):8.4f} by the quadratic one, in NumPy")


def score_generated(threads: int) -> None:
    for flips in 0, 0.1, 0.2, 0.3:
        figures = [generated(PARTS, seed, flips) for seed in range(100, 130)]
        found = [recovered(hpgc.pose(mask, threads=threads), truth) for mask, truth in figures]
        print(f"{flips:.0%} of pixels flipped: {np.mean(found):.1%} of parts recovered")


def score_horses(folder: Path, threads: int) -> None:
    masks = [np.asarray(Image.open(path)) for path in sorted(folder.glob("*.png"))]
    for refine in 0, 2:
        start = timeit.default_timer()
        found = [hpgc.pose(mask, "horse", refine=refine, threads=threads) for mask in masks]
        fits = [each.overlap for each in found]
        seconds = (timeit.default_timer() - start) / len(masks)
        print(
            f"{len(masks)} horses, refine {refine}: overlap {np.mean(fits):.3f},",
            f"least {min(fits):.3f}, {sum(each.mirrored for each in found)} mirrored,",
            f"{seconds:.3f} s each",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=0)
    parser.add_argument("--generated", action="store_true", help="score generated figures")
    parser.add_argument("--horses", type=Path, help="score a folder of horses' silhouettes")
    given = parser.parse_args()
    if given.generated:
        score_generated(given.threads)
    if given.horses:
        score_horses(given.horses, given.threads)
    if not (given.generated or given.horses):
        time_grids(given.threads)


if __name__ == "__main__":
    main()
