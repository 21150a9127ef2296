#!/usr/bin/env python3
"""Write a grid like a micro-CT scan of a porous stone, a slice at a time, so it can be of any size.

The scan is a sum of random waves, thresholded into two phases, with noise. Capacities are bytes.
"""

import argparse

import numpy as np
from numpy.lib.format import open_memmap

WAVES, NOISE, WEIGHT = 24, 60, 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", help="a .npy file")
    parser.add_argument("side", type=int, help="in voxels")
    chosen = parser.parse_args()
    random, side = np.random.default_rng(0), chosen.side
    planes = open_memmap(chosen.output, "w+", np.uint8, (8, side, side, side))
    phases = (
        random.normal(0, 0.08, (3, WAVES, 1)) * np.arange(side) + random.random((3, WAVES, 1)) * 7
    )
    z_waves, y_waves, x_waves = np.exp(1j * phases).astype(np.complex64)
    for z in range(side):
        solid = ((y_waves.T * z_waves[:, z]) @ x_waves).real > 0
        grey = random.standard_normal((side, side), np.float32) * NOISE + np.where(solid, 40, -40)
        planes[0, z], planes[1, z] = grey.clip(0, 255), (-grey).clip(0, 255)
        planes[2, z], planes[7, z] = WEIGHT * (z > 0), WEIGHT * (z < side - 1)
        planes[3, z, 1:] = planes[4, z, :, 1:] = planes[5, z, :, :-1] = planes[6, z, :-1] = WEIGHT


if __name__ == "__main__":
    main()
