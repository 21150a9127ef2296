"""What hpgc cut answers, and how."""

import contextlib
import math
import os
import pty
import re

import numpy as np
import pytest
from numpy.testing import assert_equal

from oracle import EXACT_SCHEDULERS, row_grid

pytestmark = pytest.mark.usefixtures("scratch")

INF = math.inf


@pytest.mark.parametrize("threads", [1, 2, 8])
@pytest.mark.parametrize("scheduler", EXACT_SCHEDULERS)
def test_exact_schedulers(hpgc, answer, scheduler, threads):
    flags = ["--scheduler", scheduler, "--threads", threads, "--block", 8, "--repeat", 2]
    report = hpgc.json("cut", "grid.npy", *flags, "--verify", "-o", "labels.npy")
    assert_equal((report["flow"], np.load("labels.npy")), answer)
    assert report["sink_nodes"] == answer[1].sum() and report["exact"] and report["verified"]
    assert report["scheduler"] in (EXACT_SCHEDULERS[1:] if scheduler == "auto" else [scheduler])
    assert 1 <= report["threads"] <= threads and report["seconds"] > 0


def test_a_partitioned_cut_says_that_it_is_not_exact(hpgc, answer):
    flags = ["--scheduler", "partitioned", "--block", 2, "--gap", "-o", "labels.npy"]
    report = hpgc.json("cut", "grid.npy", *flags)
    assert not report["exact"] and report["flow"] - answer[0] == report["gap"] > 0


def test_the_report_for_people(hpgc, answer):
    done = hpgc.run("cut", "grid.npy")
    assert (done.returncode, done.stderr) == (0, "")
    assert re.search(rf"^flow +{answer[0]}$", done.stdout, re.MULTILINE)


CASES = {
    "which side": ([(7, 2)], [], "i4", 2, [0]),
    "direction": ([(9, 0), (0, 9)], [(2, 7)], "i4", 2, [0, 1]),
    "other direction": ([(0, 9), (9, 0)], [(2, 7)], "i4", 7, [1, 0]),
    "ties": ([(5, 0), (0, 0), (0, 5), (0, 0)], [(1, 0), (1, 0)], "i4", 1, [0, 0, 1, 0]),
    "clamping": ([(5, 0), (0, 9)], [(3, 0)], "i4", 3, [0, 1]),
    "both terminals": ([(6, 1), (0, 9)], [(3, 4)], "i4", 4, [0, 1]),
    "negative terminals": ([(-3, -8), (0, 9)], [(2, 0)], "i1", -6, [0, 1]),
    "wide total": ([(2 * 10**9,) * 2] * 2, [], "i4", 4 * 10**9, [0, 0]),
    "wide residual": ([(2**58, 0), (0, 2**58)], [(2**58, 2**58)], "i8", 2**58, [0, 0]),
    "hard constraints": ([(INF, 0), (0, INF)], [(0.25, 0)], "f4", 0.25, [0, 1]),
    "nearly hard": ([(1e19, 0), (0, 1e19)], [(0.25, 0)], "f8", 0.25, [0, 1]),
}


@pytest.mark.parametrize("case", CASES)
def test_small_cases_as_a_grid_and_as_a_graph(hpgc, case):
    terminals, edges, dtype, flow, labels = CASES[case]
    np.save("grid.npy", row_grid(terminals, edges, dtype))
    assert_equal(hpgc.cut("grid.npy"), (flow, [labels]))
    hpgc.json("convert", "grid.npy", "graph.bbk")
    assert_equal(hpgc.cut("graph.bbk"), (flow, labels))


def test_floats_end(hpgc):
    arcs = ["4 1 1", "1 2 1", "2 1 1", "2 3 1", "3 2 1", "3 1 .5", "1 3 .5", f"3 5 {1 - 2**-53}"]
    text = "p max 5 8\nn 4 s\nn 5 t\n" + "".join(f"a {arc}\n" for arc in arcs)
    assert hpgc.json("cut", "-", input=text)["flow"] == pytest.approx(1, 1e-9)


def test_the_memory_limit(hpgc, answer):
    assert "limit" in hpgc.error("cut", "grid.npy", "--memory-limit", "1K")
    assert hpgc.json("cut", "grid.npy", "--memory-limit", "0.5g")["flow"] == answer[0]


def test_the_progress_bar_is_only_for_terminals(hpgc, root):
    move = root / "examples/data/motorcycle-move.npy.gz"
    repeats = 2 + int(0.5 / hpgc.json("cut", move, "--repeat", 5)["seconds"])  # it starts late

    def on_terminal(*flags):
        screen, terminal = pty.openpty()
        hpgc.json("cut", move, "--repeat", repeats, *flags, stderr=terminal)
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError), open(screen, "rb", 0) as file:  # EIO marks the end
            while chunk := file.read(4096):
                shown += chunk
        return shown.decode()

    shown = on_terminal()
    percentages = [int(number) for number in re.findall(r"\r\w+ +\[[# ]+\] +(\d+)%", shown)]
    assert percentages and percentages == sorted(percentages) and percentages[-1] <= 100
    assert shown.endswith("\r\033[K")
    assert on_terminal("--quiet") == ""
    assert hpgc.run("cut", move, "--repeat", repeats).stderr == ""
