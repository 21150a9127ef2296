#!/usr/bin/env python3
"""Time hpgc beside OR-Tools and igraph on the graph families that trouble max-flow solvers.

hpgc and OR-Tools are timed from arrays of arcs to the flow. igraph's time leaves out building its
graph, which is slow from Python. hpgc's reading time is all of its process's time but the solve.
Needs NumPy; a peer that is not installed is left out.
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

Arcs = NDArray[np.int64]  # rows of (tail, head, capacity); the first node is s and the last is t


def arcs(*groups: tuple[ArrayLike, ArrayLike, ArrayLike]) -> Arcs:
    """Join groups of (tails, heads, capacities), each broadcast, in order of their tails."""
    rows = np.vstack([np.stack(np.broadcast_arrays(*each), -1).reshape(-1, 3) for each in groups])
    return np.asarray(rows[np.argsort(rows[:, 0], kind="stable")], np.int64)


def ak(k: int) -> Arcs:
    """Cherkassky and Goldberg: one half is quadratic for push-relabel, and the other for Dinic."""
    upper, lower, path = np.split(1 + np.arange(4 * k + 4), [k + 1, 2 * k + 2])
    sink, plenty = 4 * k + 5, 10 * k
    return arcs(
        (0, [upper[0], path[0]], plenty),
        (upper[:-1], upper[1:], np.arange(k + 1, 1, -1)),
        (upper, lower[0], 1),
        (upper[-1], lower[-1], 1),
        (lower[:-1], lower[1:], k + 1),
        (path[:-1], path[1:], k),
        (path[:k], path[::-1][:k], 1),
        ([lower[-1], path[-1]], sink, plenty),
    )


def genrmf(random: Generator, side: int, frames: int, most: int = 10_000) -> Arcs:
    """Goldfarb and Grigoriadis: square grids, each matched to the next by a random permutation."""
    ids = np.arange(frames * side * side).reshape(frames, side, side)
    flat = ids.reshape(frames, -1)
    within = [(ids[:, 1:], ids[:, :-1]), (ids[:, :, 1:], ids[:, :, :-1])]
    return arcs(
        *[(p, q, most * side * side) for pair in within for p, q in (pair, pair[::-1])],
        (
            flat[:-1],
            random.permuted(flat[1:], axis=1),
            random.integers(most, size=flat[1:].shape) + 1,
        ),
    )


def choices(random: Generator, rows: int, count: int, among: int) -> NDArray[np.int64]:
    """In each row, `count` different numbers below `among`, by Floyd's sampling."""
    chosen = np.zeros((rows, count), np.int64)
    for column, top in enumerate(range(among - count, among)):
        drawn = random.integers(top + 1, size=rows)
        taken = (chosen[:, :column] == drawn[:, np.newaxis]).any(1)
        chosen[:, column] = np.where(taken, top, drawn)
    return chosen


def random_level(random: Generator, width: int, levels: int, most: int = 10_000) -> Arcs:
    """Washington: each node has arcs to three random nodes of the next level."""
    tails = np.arange(width * (levels - 1))[:, np.newaxis]
    heads = (tails // width + 1) * width + choices(random, len(tails), 3, width)
    sink = width * levels + 1
    return arcs(
        (0, 1 + np.arange(width), 3 * most),
        (1 + tails, 1 + heads, random.integers(1, most + 1, heads.shape)),
        (np.arange(sink - width, sink), sink, 3 * most),
    )


def line(random: Generator, nodes: int, degree: int, width: int = 4, most: int = 10**6) -> Arcs:
    """Washington: each node has arcs to `degree` of the `width * degree` nodes after it."""
    tails = np.repeat(1 + np.arange(nodes), degree)
    heads = tails + 1 + choices(random, nodes, degree, width * degree).ravel()
    inside = heads <= nodes
    return arcs(
        (0, 1 + np.arange(width), degree * most),
        (tails[inside], heads[inside], random.integers(1, most + 1, inside.sum())),
        (nodes - np.arange(width), nodes + 1, degree * most),
    )


def matching(random: Generator, side: int, degree: int = 5) -> Arcs:
    """Bipartite matching: each node on the left knows `degree` random nodes on the right."""
    left = 1 + np.arange(side)
    return arcs(
        (0, left, 1),
        (left[:, np.newaxis], 1 + side + choices(random, side, degree, side), 1),
        (left + side, 2 * side + 1, 1),
    )


# Each makes a graph of about n nodes, or fewer if it is dense or hard.
FAMILIES: dict[str, Callable[[Generator, int], Arcs]] = {
    "ak": lambda _, n: ak(n // 2),
    "genrmf-long": lambda random, n: genrmf(random, round(n**0.25), round(n**0.5)),
    "genrmf-wide": lambda random, n: genrmf(random, round(n**0.4), round(n**0.2)),
    "level-long": lambda random, n: random_level(random, 64, n // 64),
    "level-wide": lambda random, n: random_level(random, n // 64, 64),
    "line": lambda random, n: line(random, n // 4, math.isqrt(n) // 8),
    "matching": lambda random, n: matching(random, n // 2),
}


def count_nodes(graph: Arcs) -> int:
    return int(graph[:, :2].max()) + 1


def write_dimacs(path: Path, graph: Arcs) -> None:
    nodes = count_nodes(graph)
    header = f"p max {nodes} {len(graph)}\nn 1 s\nn {nodes} t"
    np.savetxt(path, graph + np.array([1, 1, 0]), "a %d %d %d", header=header, comments="")


@dataclass
class Run:
    flow: int
    solving: float
    reading: float | None = None


def timed(action: Callable[[], Any]) -> tuple[Any, float]:
    start = time.perf_counter()
    return action(), time.perf_counter() - start


def run_hpgc(command: list[str], timeout: float, _: Arcs, path: Path) -> Run:
    words = [*command, str(path)]
    output, seconds = timed(lambda: subprocess.check_output(words, timeout=timeout))
    report = json.loads(output)
    return Run(report["flow"], report["seconds"], seconds - report["seconds"])


def run_ortools(graph: Arcs, _: Path) -> Run:
    from ortools.graph.python.max_flow import SimpleMaxFlow

    tails, heads = graph[:, :2].T.astype(np.int32, order="C")
    capacities, sink = graph[:, 2].copy(), count_nodes(graph) - 1

    def solve() -> Any:
        solver = SimpleMaxFlow()
        solver.add_arcs_with_capacity(tails, heads, capacities)
        solver.solve(0, sink)
        return solver.optimal_flow()

    return Run(*timed(solve))


def run_igraph(_: Arcs, path: Path) -> Run:
    from igraph import GraphBase

    (graph, *problem), reading = timed(lambda: GraphBase.Read_DIMACS(str(path), directed=True))
    flow, solving = timed(lambda: graph.maxflow_value(*problem))
    return Run(round(flow), solving, reading)


Solver = Callable[[Arcs, Path], Run]


def race(solvers: dict[str, Solver], graph: Arcs, path: Path, repeat: int) -> dict[str, float]:
    """The columns of one row, in seconds. A solver that runs out of time gets infinity."""
    solving, reading, flows = {}, {}, set()
    for name, solver in solvers.items():
        try:
            runs = [solver(graph, path) for _ in range(repeat)]
            flows |= {(name, run.flow) for run in runs}
        except subprocess.TimeoutExpired:
            runs = [Run(0, math.inf, math.inf)]
        solving[name] = min(run.solving for run in runs)
        if times := [run.reading for run in runs if run.reading is not None]:
            reading[f"{name} read"] = min(times)
    if len({flow for _, flow in flows}) > 1:
        sys.exit(f"{path.stem}: the flows differ: {sorted(flows)}")
    return solving | reading


def parse_arguments() -> argparse.Namespace:
    built = Path(__file__).resolve().parent.parent / "build/release/hpgc"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=FAMILIES, default=FAMILIES, help="families")
    parser.add_argument("--hpgc", default=str(built), help="the command (%(default)s)")
    parser.add_argument("--threads", default="1", help="for hpgc (%(default)s)")
    parser.add_argument("--scheduler", default="auto", help="for hpgc (%(default)s)")
    parser.add_argument("--timeout", type=float, default=60, help="for hpgc (%(default)s s)")
    parser.add_argument(
        "--size",
        type=int,
        default=16,
        choices=range(8, 25),
        metavar="8..24",
        help="about 2^SIZE nodes (%(default)s)",
    )
    parser.add_argument("--repeat", type=int, default=3, help="report the fastest of (%(default)s)")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the DIMACS files here")
    parser.add_argument("--no-peers", action="store_true", help="time hpgc alone")
    return parser.parse_args()


def main() -> None:
    chosen = parse_arguments()
    command = [chosen.hpgc, "cut", "--json", "-t", chosen.threads, "-s", chosen.scheduler]
    solvers: dict[str, Solver] = {"hpgc": partial(run_hpgc, command, chosen.timeout)}
    for name, peer in (("ortools", run_ortools), ("igraph", run_igraph)):
        if find_spec(name) and not chosen.no_peers:
            solvers[name] = peer
    with tempfile.TemporaryDirectory() as temporary:
        folder = chosen.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        for row, family in enumerate(chosen.only):
            graph = FAMILIES[family](np.random.default_rng(0), 2**chosen.size)
            path = folder / f"{family}.max"
            write_dimacs(path, graph)
            columns = race(solvers, graph, path, chosen.repeat)
            if row == 0:
                print(f"{'seconds':12}{'nodes':>9}{'arcs':>9}", *(f"{n:>12}" for n in columns))
            times = (f"{seconds:12.4f}" for seconds in columns.values())
            print(f"{family:12}{count_nodes(graph):9}{len(graph):9}", *times, flush=True)


if __name__ == "__main__":
    main()
