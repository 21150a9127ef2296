"""The examples do what they say."""

import gzip
import runpy
import subprocess

import numpy as np
from PIL import Image


def run(build, example, *arguments):
    return subprocess.check_output([build / "examples" / example, *arguments], text=True)


def test_five_calls(build):
    assert run(build, "five_calls") == "flow 2, labels 0 1\n"


def test_edit_and_solve(build):
    assert run(build, "edit_and_solve") == "flow 3, changed: 2 3 4 5\nflow 5, changed: 2 3\n"


def test_restore_labels(build):
    *rows, summary = run(build, "restore_labels").splitlines()
    noisy, restored = (np.array([list(row.split()[side]) for row in rows]) for side in (0, 1))
    assert np.array_equal(restored, np.repeat(np.repeat([["a", "b"], ["c", "d"]], 4, 0), 12, 1))
    assert summary == f"energy {2 * (noisy != restored).sum() + 8 + 24}, by expansion"


def test_near_and_far_finds_the_motorcycle(build, root, scratch):
    left, right = (root / f"examples/data/motorcycle-{side}.png" for side in ("left", "right"))
    assert "proved minimal" in run(build, "near_and_far", left, right, "near.png")
    near = (np.asarray(Image.open("near.png")) == np.asarray(Image.open(left))).all(-1)
    engine, shelves = near[270:350, 320:420], near[10:100, 520:700]
    assert engine.mean() > 0.95 and shelves.mean() < 0.05


def test_the_shipped_move_is_what_its_script_makes_and_costs_the_potts_energy(hpgc, root, scratch):
    script = runpy.run_path(root / "examples/data/make_move.py")
    left = script["crop"]("motorcycle-left.png")
    costs = script["matching_costs"](left)
    before = script["best_over_window"](costs)
    move = root / "examples/data/motorcycle-move.npy.gz"
    with gzip.open(move) as file:
        assert np.array_equal(np.load(file), script["expansion_move"](left, costs, before))

    def energy(labels):
        total = np.take_along_axis(costs, labels[np.newaxis], 0).sum()
        for axis in (0, 1):
            flat = np.abs(np.diff(left, axis=axis)).sum(-1) < script["FLAT"]
            total += (script["SMOOTHNESS"] * (1 + flat))[np.diff(labels, axis=axis) != 0].sum()
        return total

    flow = hpgc.json("cut", move, "-o", "taken.npy")["flow"]
    assert flow == energy(np.where(np.load("taken.npy"), script["ALPHA"], before)) < energy(before)
