"""hpgc-mpi segment, beside hpgc segment."""

from pathlib import Path

import numpy as np
import pytest


def save_ball(shape, channels=(), kind="i2"):
    radius = np.linalg.norm(np.moveaxis(np.indices(shape), 0, -1) / shape - 0.45, axis=-1)
    noise = np.random.default_rng(0).normal(0, 30, shape + channels)
    scan = noise + 100 * (radius < 0.33).reshape(shape + (1,) * len(channels))
    np.save("scan.npy", scan.astype(kind))
    seeds = (2 * (radius < 0.2) + (radius > 0.55)).astype(np.uint8)
    np.save("seeds.npy", seeds)
    return seeds


@pytest.mark.parametrize(
    ("ranks", "shape", "channels", "options"),
    [
        (1, (12, 20, 21), (), ""),
        (2, (50, 45), (3,), "--flux 3"),
        (3, (23, 20, 21), (2,), "--neighbours 26 --sigma 40"),
        (4, (22, 20, 21), (), "--regional none"),
        (8, (6, 20, 21), (), "--boundary constant --smoothness 1"),
    ],
)
def test_the_mask_equals_one_process(hpgc, mpi, scratch, ranks, shape, channels, options):
    seeds = save_ball(shape, channels, "f4" if channels else "i2")
    words = ["segment", "scan.npy", "--seeds", "seeds.npy", *options.split(), "-o"]
    one = hpgc.json(*words, "whole.npy")
    many = mpi.json(ranks, *words, "parts.npy", "--repeat", 2)
    assert (seeds == 2).sum() < one["object_pixels"] == many["object_pixels"]
    assert one["energy"] == pytest.approx(many["energy"])
    assert Path("parts.npy").read_bytes() == Path("whole.npy").read_bytes()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda seeds: seeds % 2, "the object class is empty"),
        (lambda seeds: seeds[1:], "must both have shape"),
        (lambda seeds: np.where(seeds == 2, 3, seeds), "a seed of 3"),
    ],
)
def test_bad_seeds(mpi, scratch, change, message):
    np.save("seeds.npy", change(save_ball((9, 10, 11))))
    assert message in mpi.error(3, "segment", "scan.npy", "--seeds", "seeds.npy")
