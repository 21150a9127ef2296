#!/usr/bin/env python3
"""Race `hpgc.denoise` against scikit-image's denoise_tv_chambolle, each at its defaults.

Gaussian noise is added to the photographs of skimage.data; sigma is on the scale of 0 to 255.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from skimage import data
from skimage.restoration import denoise_tv_chambolle

import hpgc

Array = NDArray[Any]

PEAKS = {"uint8": 255, "uint16": 65535, "float32": 1, "float64": 1}


def load(name: str) -> Array:
    """From 0 to 1. "volume" is a window that drifts across a photograph."""
    if name == "volume":
        return np.stack([load("camera")[100 + z : 228 + z, 200:328] for z in range(64)])
    return np.asarray(getattr(data, name)() / 255)


def psnr(image: Array, truth: Array) -> float:
    return float(-10 * np.log10(np.mean((image - truth) ** 2)))


def fastest(action: Callable[[], Any], repeats: int) -> tuple[float, Any]:
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = action()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def race(name: str, kind: str, sigma: float, threads: int | None) -> None:
    truth, peak = load(name), PEAKS[kind]
    noisy = truth + np.random.default_rng(0).normal(0, sigma / 255, truth.shape)
    noisy = (noisy if peak == 1 else np.round(np.clip(noisy, 0, 1) * peak)).astype(kind)
    axis = -1 if truth.shape[-1] == 3 else None
    ours, result = fastest(partial(hpgc.denoise, noisy, threads=threads), 3)
    theirs, smooth = fastest(partial(denoise_tv_chambolle, noisy, channel_axis=axis), 2)
    print(
        f"{name:10} {kind:8} {sigma:5g} {result.sigma * 255 / peak:9.1f} {result.cuts:4}"
        f" {psnr(noisy / peak, truth):8.2f} {psnr(result.image / peak, truth):7.2f}"
        f" {psnr(smooth, truth):7.2f} {ours * 1e3:7.1f} {theirs * 1e3:7.1f} {theirs / ours:6.1f}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pictures", nargs="+", default=["camera", "moon", "chelsea", "volume"])
    parser.add_argument("--types", nargs="+", choices=PEAKS, default=list(PEAKS)[:3])
    parser.add_argument("--sigmas", nargs="+", type=float, default=[5, 15, 30])
    parser.add_argument("--threads", type=int)
    chosen = parser.parse_args()
    print(
        "picture    type     sigma estimated cuts dB:noisy    hpgc skimage ms:hpgc skimage  ratio"
    )
    for name in chosen.pictures:
        for kind in chosen.types:
            for sigma in chosen.sigmas:
                race(name, kind, sigma, chosen.threads)


if __name__ == "__main__":
    main()
