import json
import re
import runpy

import numpy as np
import pytest
from PIL import Image


@pytest.fixture
def human(root):
    return json.loads((root / "figures/human.json").read_text())


@pytest.fixture
def centres(root, scratch, human):
    """Of the figure in figure.png, which this writes."""
    parts = [{"parent": None} | part for part in human["parts"]]
    mask, truth = runpy.run_path(root / "bench/poses.py")["generated"](parts, 0, 0.1)
    Image.fromarray(mask).save("figure.png")
    return truth


def test_finds_and_draws_a_human_by_default(hpgc, centres):
    report = hpgc.json("pose", "figure.png", "-o", "drawing.png")
    drawing = np.asarray(Image.open("drawing.png"))
    assert report["exact"] and report["overlap"] > 0.8
    for part, centre in zip(report["parts"], centres, strict=True):
        assert abs(complex(part["x"], part["y"]) - centre) < part["length"] / 4
        assert np.ptp(drawing[round(part["y"]), round(part["x"])]) > 20
    assert np.ptp(drawing[:10], axis=2).max() == 0


def test_a_model_file_and_a_file_of_placements(hpgc, centres, scratch, human):
    (scratch / "model.json").write_text(json.dumps(human, indent="\t"), "utf-8-sig", newline="\r\n")
    done = hpgc.run("pose", "figure.png", "--model", "model.json", "--angles=8", "-o", "pose.json")
    assert "left forearm" in done.stdout
    saved = json.loads((scratch / "pose.json").read_text())
    assert saved["parts"] == hpgc.json("pose", "figure.png", "--angles=8")["parts"]


def test_cost_maps(hpgc, centres):
    costs = np.zeros((10, 4, 24, 24), np.int16)
    costs[0, 1, 9, 12] = -1000
    np.save("costs.npy", costs)
    arguments = "pose", "--costs", "costs.npy", "--step=10", "--scale=100", "-o", "drawing.png"
    torso = hpgc.json(*arguments, "--over", "figure.png")["parts"][0]
    assert (torso["x"], torso["y"], torso["angle"]) == (120, 90, 90)
    assert "--over" in hpgc.error(*arguments, status=2)
    assert "12 parts" in hpgc.error("pose", "--costs", "costs.npy", "--figure", "horse")


@pytest.mark.parametrize(
    ("part", "change", "words"),
    [
        (0, {"parent": "left shin"}, "cycle"),
        (1, {"parent": "head"}, "'head' is its own ancestor"),
        (1, {"parent": "neck"}, "unknown part, 'neck'"),
        (1, {"parent": None}, "one tree"),
        (1, {"name": "torso"}, "two parts are called 'torso'"),
        (1, {"angle_spring": -1}, "angle_spring of part 'head' is negative"),
        (1, {"width": 0}, "width of part 'head'"),
        (1, {"width": float("nan")}, "NaN"),
        (1, {"width": "wide"}, "'head'"),
        (1, {"sprung": 1}, "sprung"),
        (1, {"pivot": [1, 2, 3]}, "'head'"),
    ],
)
def test_bad_models_are_named(hpgc, scratch, human, part, change, words):
    human["parts"][part] |= change
    (scratch / "model.json").write_text(json.dumps(human))
    Image.new("L", (4, 4)).save("blank.png")
    message = hpgc.error("pose", "blank.png", "--model", "model.json")
    assert words in message and "model.json" in message


@pytest.mark.parametrize("options", [[], ["--angles=4", "--scales=1", "--step=20"]])
def test_says_all_that_it_needs_before_it_starts(hpgc, centres, options):
    job = "pose", "figure.png", *options, "--threads=1", "--memory-limit"
    need = int(re.search(r"needs at least (\d+)", hpgc.error(*job, 1000))[1])
    assert "needs at least" in hpgc.error(*job, need - 1)
    assert hpgc.json(*job, need + 1000)["exact"]


def test_a_figure_is_found_on_a_vast_ground(hpgc, centres):
    figure = np.asarray(Image.open("figure.png"))
    np.save("wide.npy", np.pad(figure, ((0, 0), (9000, 0))))
    torso = hpgc.json("pose", "wide.npy")["parts"][0]
    assert abs(complex(torso["x"] - 9000, torso["y"]) - centres[0]) < torso["length"] / 4
