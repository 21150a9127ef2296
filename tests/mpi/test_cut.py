"""hpgc-mpi cut, beside hpgc cut."""

import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest


def volume(shape, kind="<i4"):
    planes = np.random.default_rng(0).random((8, *shape)) * 100
    planes[:2] *= 3
    planes[2, 0] = planes[3, :, 0] = planes[4, :, :, 0] = 0
    planes[7, -1] = planes[6, :, -1] = planes[5, :, :, -1] = 0
    return planes.astype(kind)


@pytest.mark.parametrize(
    ("ranks", "slices", "kind", "order"),
    [
        (1, 9, "<i4", "C"),
        (2, 9, ">i2", "F"),
        (3, 20, "<f4", "C"),
        (4, 1, "u1", "F"),
        (8, 5, "<f8", "C"),
    ],
)
def test_labels_equal_one_process(hpgc, mpi, scratch, ranks, slices, kind, order):
    np.save("grid.npy", np.asarray(volume((slices, 13, 17), kind), order=order))
    flow, labels = hpgc.cut("grid.npy")
    report = mpi.json(ranks, "cut", "grid.npy", "--verify", "-o", "parts.npy")
    assert report["flow"] == pytest.approx(flow, rel=1e-12)
    assert (report["ranks"], report["sink_nodes"]) == (ranks, labels.sum())
    assert Path("parts.npy").read_bytes() == Path("labels.npy").read_bytes()
    assert (report["rounds"] > 0) == (min(ranks, slices) > 1)


def test_each_rank_holds_only_its_share(hpgc, mpi, scratch):
    np.save("grid.npy", volume((128, 128, 80), "u1"))
    whole = hpgc.json("cut", "grid.npy")["peak_bytes"]
    assert mpi.json(2, "cut", "grid.npy")["peak_bytes"] < 1.3 / 2 * whole


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("bad.npy", "node (7, 2, 3)"),
        ("short.npy", "short.npy: the .npy is cut short"),
        ("absent.npy", "absent.npy: no such file"),
        ("grid.npy --memory-limit 1K", "the job needs"),
        ("grid.npy --scheduler serial", "needs the whole grid"),
        ("grid.npy -o grid.npy", "also an input"),
    ],
)
def test_an_error_on_any_rank_ends_all(mpi, scratch, words, message):
    planes = volume((8, 5, 6), "<f4")
    np.save("grid.npy", planes)
    planes[4, 7, 2, 3] = np.nan
    np.save("bad.npy", planes)
    Path("short.npy").write_bytes(Path("grid.npy").read_bytes()[:-1])
    Path("labels.npy").write_text("older")
    before = sorted(os.listdir())
    assert message in mpi.error(3, "cut", "-o", "labels.npy", *words.split())
    assert (sorted(os.listdir()), Path("labels.npy").read_text()) == (before, "older")


def test_a_killed_rank_harms_no_file(mpi, scratch):
    np.save("grid.npy", volume((20, 30, 30)))
    Path("labels.npy").write_text("older")
    words = ["cut", "grid.npy", "-o", "labels.npy", "--repeat", 10**9]
    with mpi.start(2, "hpgc-mpi", *words) as launcher:
        victims = []
        while len(victims) < 2 and launcher.poll() is None:
            time.sleep(0.3)
            victims = subprocess.getoutput(f"pgrep -P {launcher.pid}").split()
        os.kill(int(victims[1]), signal.SIGKILL)
        assert launcher.wait(60) != 0
    assert sorted(os.listdir()) == ["grid.npy", "labels.npy"]
    assert Path("labels.npy").read_text() == "older"
