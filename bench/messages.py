#!/usr/bin/env python3
"""Time message passing beside expansion, hpgc's and gco-wrapper's, and as the labels grow.

The model is stereo of the shipped pair, or a FOLDER with unary.npy, pairwise.npy and weights.npy.
Needs NumPy and Pillow; a missing peer is left out.
"""

import argparse
import importlib.util
import json
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from expansion import DATA, LABELS, energy, stereo_costs, with_gco
from PIL import Image


def run(hpgc: str, *options: object) -> Any:
    command = [hpgc, "label", "--json", "--repeat", "2", *map(str, options)]
    return json.loads(subprocess.check_output(command))


def compare_methods(hpgc: str, folder: Path) -> None:
    model = [f"--{path.stem}={path}" for path in folder.glob("*.npy")]
    for method, cycles in ("trws", 100), ("trws", 0), ("bp", 0), ("scanline", 0), ("expansion", 0):
        one, two = (run(hpgc, *model, "-m", method, "--cycles", cycles, "-t", n) for n in (1, 2))
        print(
            f"{method:10}{one['cycles']:4} cycles  energy {one['energy']}  "
            f"bound {one.get('bound', '-'):<10}  {one['seconds']:.3f} s, "
            f"on two threads {two['seconds']:.3f} s"
        )


def compare_on_stereo(hpgc: str, folder: Path) -> None:
    distance = np.abs(np.subtract.outer(np.arange(LABELS), np.arange(LABELS)))
    unary, pairwise = stereo_costs(), np.asarray(10 * np.minimum(distance, 4), np.int32)
    np.save(folder / "unary.npy", unary)
    np.save(folder / "pairwise.npy", pairwise)
    compare_methods(hpgc, folder)
    if importlib.util.find_spec("gco"):
        start = time.perf_counter()
        labels = with_gco(unary, pairwise, "expansion")
        seconds = time.perf_counter() - start
        print(f"{'gco':23}energy {energy(unary, pairwise, labels)}  {seconds:.3f} s")


def grow_labels(hpgc: str, folder: Path) -> None:
    """Ten cycles of BP, which restore 256x256 noisy pixels in more and more grey levels."""
    clean = np.asarray(Image.open(DATA / "motorcycle-left.png").convert("L"))[100:356, 200:456]
    noisy = clean + np.random.default_rng(0).normal(0, 20, clean.shape)
    for smoothness, power in ("linear", 1), ("quadratic", 2):
        seconds = {}
        for labels in 16, 64, 256:
            step = 256 // labels
            costs = np.abs(noisy[..., None] - step * np.arange(labels)) ** power
            np.save(folder / "unary.npy", costs.astype(np.int32))
            model = "--unary", folder / "unary.npy", "--smoothness", smoothness
            search = "--lambda", 5 * step**power, "-m", "bp", "--cycles", 10, "-t", 1
            seconds[labels] = run(hpgc, *model, *search)["seconds"]
        times = ", ".join(f"{count} labels {each:.3f} s" for count, each in seconds.items())
        print(f"{smoothness}: {times}; ratio {seconds[256] / seconds[16]:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", help="stereo, labels, or a FOLDER")
    parser.add_argument("--hpgc", default="build/release/hpgc")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if study := {"stereo": compare_on_stereo, "labels": grow_labels}.get(options.what):
            study(options.hpgc, Path(folder))
        else:
            compare_methods(options.hpgc, Path(options.what))


if __name__ == "__main__":
    main()
