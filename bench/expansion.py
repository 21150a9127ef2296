#!/usr/bin/env python3
"""Race `hpgc label` against PyMaxflow's fastmin and gco-wrapper, on stereo of the shipped pair.

Each runs expansion, or with --method swap swaps, until nothing changes.
Needs NumPy and Pillow; a missing peer is left out.
"""

import argparse
import importlib
import importlib.util
import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Integers = NDArray[np.int32]

DATA = Path(__file__).resolve().parent.parent / "examples" / "data"
LABELS = 32


def stereo_costs() -> Integers:
    """Truncated absolute differences at half size, of shape (Y, X, labels)."""
    left, right = (
        np.asarray(Image.open(DATA / f"motorcycle-{side}.png").convert("RGB").reduce(2), np.int32)
        for side in ("left", "right")
    )
    gaps = [np.abs(left - np.roll(right, d, 1)).sum(-1) for d in range(LABELS)]
    return np.ascontiguousarray(np.minimum(np.stack(gaps, -1), 60), np.int32)


def energy(unary: Integers, pairwise: Integers, labels: Integers) -> int:
    terms = (
        np.take_along_axis(unary, labels[..., np.newaxis], -1),
        pairwise[labels[:-1], labels[1:]],
        pairwise[labels[:, :-1], labels[:, 1:]],
    )
    return sum(int(term.sum()) for term in terms)


def with_pymaxflow(unary: Integers, pairwise: Integers, method: str) -> Integers:
    fastmin = importlib.import_module("maxflow.fastmin")
    start = np.zeros(unary.shape[:-1], np.int32)
    solve = fastmin.abswap_grid if method == "swap" else fastmin.aexpansion_grid
    return np.asarray(
        solve(unary.astype(np.int64), pairwise.astype(np.int64), labels=start), np.int32
    )


def with_gco(unary: Integers, pairwise: Integers, method: str) -> Integers:
    labels = importlib.import_module("gco").cut_grid_graph_simple(
        unary, pairwise, n_iter=-1, algorithm=method
    )
    return np.asarray(labels, np.int32).reshape(unary.shape[:-1])


PEERS: dict[str, Callable[[Integers, Integers, str], Integers]] = {
    "maxflow": with_pymaxflow,
    "gco": with_gco,
}


def with_hpgc(
    hpgc: str, unary: Integers, pairwise: Integers, method: str, threads: int
) -> tuple[float, int]:
    with tempfile.TemporaryDirectory() as folder:
        command = [hpgc, "label", "--method", method, "--threads", str(threads), "--json"]
        for name, array in (("unary", unary), ("pairwise", pairwise)):
            np.save(f"{folder}/{name}.npy", array)
            command += [f"--{name}", f"{folder}/{name}.npy"]
        report = json.loads(subprocess.check_output(command))
    return report["seconds"], report["energy"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hpgc", default="build/release/hpgc")
    parser.add_argument("--method", choices=["expansion", "swap"], default="expansion")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS)
    options = parser.parse_args()
    unary = stereo_costs()
    distance = np.abs(np.subtract.outer(np.arange(LABELS), np.arange(LABELS)))
    for name, weight, truncation in (("Potts", 25, 1), ("truncated linear", 10, 4)):
        pairwise = np.asarray(weight * np.minimum(distance, truncation), np.int32)
        rows = {
            f"hpgc -t {n}": with_hpgc(options.hpgc, unary, pairwise, options.method, n)
            for n in (1, 2)
        }
        for peer in options.peers:
            if importlib.util.find_spec(peer):
                start = time.perf_counter()
                labels = PEERS[peer](unary, pairwise, options.method)
                rows[peer] = time.perf_counter() - start, energy(unary, pairwise, labels)
        print(f"{name}, {unary.shape}")
        for solver, (seconds, reached) in rows.items():
            print(f"  {solver:12}{seconds:8.3f} s   energy {reached}")


if __name__ == "__main__":
    main()
