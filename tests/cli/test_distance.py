"""hpgc distance and hpgc match."""

import re

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

pytestmark = pytest.mark.usefixtures("scratch")


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB"])
def test_masks_as_people_save_them(hpgc, mode):
    mask = np.random.default_rng(0).random((30, 50)) > 0.02
    blue = np.uint8(mask[..., None] * [0, 0, 255])
    Image.fromarray(blue if mode in ("P", "RGB") else mask).convert(mode).save("mask.png")
    expected = ndimage.distance_transform_edt(mask)
    report = hpgc.json("distance", "mask.png", "-o", "out.npy", "--nearest", "nearest.npy")
    np.testing.assert_allclose(np.load("out.npy"), expected, 1e-6)
    assert report["greatest"] == pytest.approx(expected.max()) and report["unreached"] == 0
    assert not mask.flat[np.load("nearest.npy")].any()
    hpgc.json("distance", "mask.png", "-o", "out.png")
    assert abs(np.asarray(Image.open("out.png")) - 255 * expected / expected.max()).max() < 0.51


def test_a_long_row_is_exact(hpgc):
    np.save("row.npy", np.arange(6000))
    hpgc.json("distance", "row.npy", "--squared", "-o", "out.npy")
    assert np.load("out.npy")[4097] == 16_785_409


def test_a_volume_keeps_its_spacing(hpgc):
    mask = np.random.default_rng(0).random((9, 10, 11)) > 0.05
    np.save("mask.npy", np.asfortranarray(mask))
    hpgc.json("distance", "mask.npy", "--spacing", "3,2,1", "-o", "depth.nii.gz")
    assert hpgc.json("distance", "depth.nii.gz", "-o", "out.npy")["spacing"] == [3, 2, 1]
    expected = ndimage.distance_transform_edt(mask, (3, 2, 1))
    np.testing.assert_allclose(np.load("out.npy"), expected, 1e-6)


def test_costs_with_several_gauges(hpgc):
    costs = np.random.default_rng(0).integers(0, 200, 60)
    np.save("costs.npy", costs)
    gauges = ["--weight", "2", "--truncation", "40", "--or", "L1,3,5", "--or", "box,9,20"]
    hpgc.json("distance", "costs.npy", "--costs", *gauges, "-o", "out.npy")
    x = abs(np.arange(60) - np.arange(60)[:, None])
    d = np.min([2 * x * x, 3 * x + 5, np.where(x <= 9, 20, 40)], axis=0)
    assert np.array_equal(np.load("out.npy"), (costs + d).min(1))


def test_refusals(hpgc):
    np.save("row.npy", [0, 1, np.nan])
    assert "NaN at (2)" in hpgc.error("distance", "row.npy")
    assert "go in .npy" in hpgc.error("distance", "row.npy", "-o", "out.png")
    assert "2 values" in hpgc.error("distance", "row.npy", "--spacing", "1,2")
    assert "--radius" in hpgc.error("distance", "row.npy", "-m", "box", status=2)
    assert "l1,2,5" in hpgc.error("distance", "row.npy", "--or", "l3,1", status=2)


@pytest.mark.parametrize("score", ["chamfer", "hausdorff"])
def test_a_match_is_found_and_drawn(hpgc, root, score):
    path = root / "examples/data/motorcycle-left.png"
    Image.open(path).crop((210, 120, 310, 200)).save("piece.png")
    report = hpgc.json("match", path, "piece.png", "--score", score, "-o", "found.png")
    assert (report["x"], report["y"], report["distance"]) == (210, 120, 0)
    red = (np.asarray(Image.open("found.png")) == (255, 0, 0)).all(-1)
    assert red.sum() == red[120:200, 210:310].sum() == report["points"]
    assert "wider or taller" in hpgc.error("match", "piece.png", path)


def test_tiny_pictures_have_no_edges(hpgc):
    for shape in (1, 9), (9, 1), (5, 5), (6, 40):
        np.save("tiny.npy", np.random.default_rng(0).random(shape))
        assert "no edges" in hpgc.error("match", "tiny.npy", "tiny.npy")


@pytest.mark.parametrize("edges", ["auto", "given", "detect"])
def test_a_match_says_what_it_needs_before_it_starts(hpgc, root, edges):
    path = root / "examples/data/motorcycle-left.png"
    Image.open(path).crop((210, 120, 230, 140)).save("piece.png")
    job = "match", path, "piece.png", "--edges", edges, "--threads=1", "--memory-limit"
    need = int(re.search(r"needs at least (\d+)", hpgc.error(*job, 1))[1])
    assert "needs at least" in hpgc.error(*job, need - 1)
    assert hpgc.json(*job, need * 5 // 4)["points"]
