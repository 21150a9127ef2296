#!/usr/bin/env python3
"""Race `hpgc.distance` against OpenCV (DIST_MASK_PRECISE), edt and DIPlib, all from Python.

Each mask is made at each shape: "sparse" has 0.01% zeros, "dense" half, "blobs" and "lakes" are
smooth noise of two scales above its median, and "point" has one zero. OpenCV is 2D only. The ratio
is the fastest peer's time over hpgc's, and every result is checked against edt's.
"""

import argparse
from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import diplib
import edt
import numpy as np
from denoise import Array, fastest
from scipy import ndimage

import hpgc

MASKS = ["sparse", "dense", "blobs", "lakes", "point"]


def generate(name: str, shape: list[int]) -> Array:
    random = np.random.default_rng(0)
    if name in ("sparse", "dense"):
        return random.random(shape, np.float32) > (1e-4 if name == "sparse" else 0.5)
    if name == "point":
        mask = np.ones(shape, bool)
        mask[tuple(side // 3 for side in shape)] = False
        return mask
    field = random.random([max(side // (16 if name == "blobs" else 128), 4) for side in shape])
    for axis, side in enumerate(shape):
        stretch = ndimage.zoom(np.eye(field.shape[axis]), (side / field.shape[axis], 1))
        field = np.moveaxis(np.tensordot(stretch, field, (1, axis)), 0, axis)
    return np.ascontiguousarray(field > np.median(field))


def race(name: str, mask: Array, threads: int, repeats: int) -> None:
    cv2.setNumThreads(threads)
    diplib.SetNumberOfThreads(threads)
    peers: dict[str, Callable[[], Any]] = {
        "edt": partial(edt.edt, mask, parallel=threads),
        "DIPlib": partial(diplib.EuclideanDistanceTransform, mask, "object", "separable"),
    }
    if mask.ndim == 2:
        peers["OpenCV"] = partial(
            cv2.distanceTransform, mask.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE
        )
    ours, found = fastest(partial(hpgc.distance, mask, threads=threads), repeats)
    theirs = {peer: fastest(action, repeats) for peer, action in peers.items()}
    np.testing.assert_allclose(found, theirs["edt"][1], rtol=1e-6)
    times = "".join(f" {peer} {seconds * 1e3:6.1f}" for peer, (seconds, _) in theirs.items())
    ratio = min(seconds for seconds, _ in theirs.values()) / ours
    size = "x".join(map(str, mask.shape))
    print(f"{name:7} {size:12} {threads} threads, ms: hpgc {ours * 1e3:6.2f}{times} {ratio:5.1f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", nargs="*", default=["2048x2048", "181x217x181"])
    parser.add_argument("--masks", nargs="+", choices=MASKS, default=MASKS)
    parser.add_argument("--scan", help="a further mask as .npy, such as `hpgc convert` writes")
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--repeats", type=int, default=3)
    chosen = parser.parse_args()
    masks = [
        (name, generate(name, [int(side) for side in shape.split("x")]))
        for shape in chosen.shapes
        for name in chosen.masks
    ]
    if chosen.scan:
        scan = np.load(chosen.scan) != 0
        masks += [("scan", scan), ("outside", ~scan)]
    for name, mask in masks:
        for threads in chosen.threads:
            race(name, mask, threads, chosen.repeats)


if __name__ == "__main__":
    main()
