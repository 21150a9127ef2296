#!/usr/bin/env python3
"""Make noise-N.npy.gz: unaries for two labels, uniform from 0 to 326 (mean 163, deviation 94)."""

import gzip
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).resolve().parent


def main() -> None:
    for side in (16, 64, 256):
        costs = np.random.default_rng(side).integers(0, 327, (side, side, 2))
        with gzip.GzipFile(FOLDER / f"noise-{side}.npy.gz", "wb", mtime=0) as file:
            np.save(file, costs.astype("<i2"))


if __name__ == "__main__":
    main()
