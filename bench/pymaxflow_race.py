"""Races PyMaxflow programs under PyMaxflow and under hpgc.pymaxflow, with only the import changed.

Each run is a process of its own. Time is from the first call to the labels. Memory is the rise in
the peak of resident memory over the same span, so it needs Linux and glibc.
"""

import argparse
import ctypes
import importlib
import json
import re
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Program = Callable[[Any], tuple[float, NDArray[Any]]]
PICTURE = Path(__file__).resolve().parent.parent / "examples" / "data" / "motorcycle-left.png"


def scene(shape: tuple[int, ...]) -> NDArray[Any]:
    """Grey levels with noise: a photograph, or a volume of blobs."""
    if len(shape) == 2:
        clean = np.asarray(Image.open(PICTURE).convert("L").resize(shape[::-1]), float)
    else:
        z, y, x = np.ogrid[: shape[0], : shape[1], : shape[2]]
        clean = 128 + 35 * (np.sin(x / 9 + z / 23) + np.sin(y / 11 + x / 31) + np.sin(z / 7))
    return np.asarray(np.clip(clean + np.random.default_rng(0).normal(0, 20, shape), 0, 255))


def restoration(shape: tuple[int, ...], number: type) -> Program:
    """One weight for all edges, as in PyMaxflow's tutorial."""
    grey: NDArray[Any] = scene(shape).astype(number)
    dark = 255 - grey

    def program(maxflow: Any) -> tuple[float, NDArray[Any]]:
        graph = maxflow.Graph[number]()
        nodes = graph.add_grid_nodes(shape)
        graph.add_grid_edges(nodes, 50)
        graph.add_grid_tedges(nodes, grey, dark)
        return graph.maxflow(), graph.get_grid_segments(nodes)

    return program


def segmentation(shape: tuple[int, ...], number: type) -> Program:
    """An array of weights for each axis, which are weaker where the contrast is high."""
    grey = scene(shape)
    source, sink = np.array([grey, 255 - grey], number)
    axes = range(len(shape))
    contrasts = [(grey - np.roll(grey, -1, axis)) / 40 for axis in axes]
    weights = [(5 + 80 * np.exp(-(contrast**2))).astype(number) for contrast in contrasts]

    def program(maxflow: Any) -> tuple[float, NDArray[Any]]:
        graph = maxflow.Graph[number]()
        nodes = graph.add_grid_nodes(shape)
        for axis in axes:
            structure = np.zeros((3,) * len(shape))
            structure[tuple(1 + (each == axis) for each in axes)] = 1
            graph.add_grid_edges(nodes, weights[axis], structure, symmetric=True)
        graph.add_grid_tedges(nodes, source, sink)
        return graph.maxflow(), graph.get_grid_segments(nodes)

    return program


def irregular(masked: bool, shape: tuple[int, int] = (1200, 1700)) -> Program:
    """A disc, with ids of -1 outside it; or a grid made by add_edges."""
    grey = scene(shape).astype(int)
    dark, weights = 255 - grey, np.full(shape, 50)
    y, x = np.ogrid[: shape[0], : shape[1]]
    outside = np.hypot(y - shape[0] / 2, x - shape[1] / 2) > shape[1] / 2

    def program(maxflow: Any) -> tuple[float, NDArray[Any]]:
        graph = maxflow.Graph[int]()
        nodes = ids = graph.add_grid_nodes(shape)
        if masked:
            ids = np.where(outside, -1, nodes)
            graph.add_grid_edges(ids, weights, symmetric=True)
        else:
            graph.add_edges(nodes[:-1], nodes[1:], weights[1:], weights[1:])
            graph.add_edges(nodes[:, :-1], nodes[:, 1:], weights[:, 1:], weights[:, 1:])
        graph.add_grid_tedges(ids, grey, dark)
        return graph.maxflow(), graph.get_grid_segments(nodes)

    return program


def single_calls(number: type, solve: bool, side: int = 300) -> Program:
    """A call for each edge. Without `solve`, nothing else."""
    grey = scene((side, side)).astype(number).tolist()

    def program(maxflow: Any) -> tuple[float, NDArray[Any]]:
        graph = maxflow.Graph[number]()
        nodes = graph.add_nodes(side * side)
        for y in range(side):
            for x in range(side):
                node = y * side + x
                if x + 1 < side:
                    graph.add_edge(node, node + 1, 50, 50)
                if y + 1 < side:
                    graph.add_edge(node, node + side, 50, 50)
        if not solve:
            return graph.get_edge_count(), nodes
        for node in range(side * side):
            level = grey[node // side][node % side]
            graph.add_tedge(node, level, 255 - level)
        return graph.maxflow(), graph.get_grid_segments(nodes)

    return program


def strokes(shape: tuple[int, int] = (600, 800), count: int = 200) -> Program:
    """Many cuts, each after a few seeds more."""
    grey = scene(shape).astype(int)
    places = np.random.default_rng(1).integers(0, np.subtract(shape, 5), (count, 2))

    def program(maxflow: Any) -> tuple[float, NDArray[Any]]:
        graph = maxflow.Graph[int]()
        nodes = graph.add_grid_nodes(shape)
        graph.add_grid_edges(nodes, 50, symmetric=True)
        graph.add_grid_tedges(nodes, grey, 255 - grey)
        flow = graph.maxflow()
        for y, x in places:
            graph.add_grid_tedges(nodes[y : y + 5, x : x + 5], 10_000, 0)
            graph.mark_grid_nodes(nodes[y : y + 5, x : x + 5])
            flow, labels = graph.maxflow(reuse_trees=True), graph.get_grid_segments(nodes)
        return flow, labels

    return program


def moves(name: str, side: int = 200, labels: int = 12) -> Program:
    levels = np.linspace(0, 255, labels)
    unary = np.abs(scene((side, side))[..., None] - levels).astype(int)
    binary = 10 * np.abs(np.arange(labels)[:, None] - np.arange(labels))
    return lambda maxflow: (0, getattr(maxflow.fastmin, name)(unary, binary))


SHAPES = {"picture": (1200, 1700), "volume": (160, 160, 160), "small": (64, 64)}
CASES: dict[str, Callable[[], Program]] = {
    f"{size}-{make.__name__}-{number.__name__}": partial(make, shape, number)
    for size, shape in SHAPES.items()
    for make in (restoration, segmentation)
    for number in (int, float)
}
CASES |= {
    f"calls-{number.__name__}": partial(single_calls, number, True) for number in (int, float)
}
CASES |= {"calls-unsolved": partial(single_calls, int, False), "strokes": strokes}
CASES |= {"masked": partial(irregular, True), "listed": partial(irregular, False)}
CASES |= {f"moves-{name}": partial(moves, f"{name}_grid") for name in ("aexpansion", "abswap")}


def kilobytes(field: str) -> int:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def measure(case: str, module: str) -> dict[str, float]:
    """The memory of a first run, and the fastest of those that fit in half a second."""
    maxflow, program = importlib.import_module(module), CASES[case]()
    ctypes.CDLL(None).malloc_trim(0)  # or memory that the set-up freed would be had for nothing
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before, seconds = kilobytes("VmRSS"), list[float]()
    while sum(seconds) < 0.5:
        start = time.perf_counter()
        flow, labels = program(maxflow)
        seconds.append(time.perf_counter() - start)
        if len(seconds) == 1:
            result = {"mb": (kilobytes("VmHWM") - before) / 1e3, "first": seconds[0]}
    return result | {"seconds": min(seconds), "flow": flow, "ones": int(labels.sum())}


def race(case: str) -> None:
    theirs, ours = (
        json.loads(subprocess.check_output([sys.executable, __file__, case, "--module", module]))
        for module in ("maxflow", "hpgc.pymaxflow")
    )
    error = abs(ours["flow"] - theirs["flow"]) / (theirs["flow"] or 1)
    print(
        f"{case:27} {theirs['seconds'] * 1e3:8.2f} {ours['seconds'] * 1e3:7.2f}"
        f" {theirs['seconds'] / ours['seconds']:6.1f}x {theirs['first'] / ours['first']:6.1f}x"
        f" {theirs['mb']:6.0f} {ours['mb']:5.0f} {error:9.1e} {ours['ones'] - theirs['ones']:5}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help=f"picks from: {', '.join(CASES)}")
    parser.add_argument("--module", help="measure one case under this module, and print JSON")
    arguments = parser.parse_args()
    if arguments.module:
        print(json.dumps(measure(arguments.pattern, arguments.module)))
        return
    print(f"{'':27} peer, ms    hpgc fastest   first  peer, MB hpgc  flow error  ones")
    for case in CASES:
        if re.search(arguments.pattern, case):
            race(case)


if __name__ == "__main__":
    main()
