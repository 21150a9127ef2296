"""hpgc stereo: its files, and its accuracy on real pictures."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_equal
from PIL import Image

PAIR = ("left0.png", "right0.png", "-d", 12)


def read(path, mode=None):
    return np.asarray(Image.open(path).convert(mode) if mode else Image.open(path))


@pytest.fixture(autouse=True)
def frames(scratch):
    """Three pairs of random dots, with disparities of 4, 5 and 6."""
    dots = np.random.default_rng(0).integers(0, 256, (30, 70, 3), np.uint8)
    for frame in range(3):
        Image.fromarray(dots[:, :60]).save(f"left{frame}.png")
        Image.fromarray(dots[:, 4 + frame : 64 + frame]).save(f"right{frame}.png")


def test_every_output(hpgc):
    files = (
        "-o d.npy --preview p.png --occluded o.png --depth z.npy --cloud c.ply --occlusions mark"
    )
    report = hpgc.json("stereo", *PAIR, *files.split(), "--focal", 50, "--baseline", 2)
    disparity = np.load("d.npy")
    known = np.isfinite(disparity)
    assert_allclose(disparity[:, 5:], 4, atol=0.5)
    assert_equal(read("o.png") == 255, ~known)
    assert_equal(read("p.png").any(-1), known)
    assert report["occluded"] == (~known).sum() > 0
    assert_allclose(np.load("z.npy"), 100 / disparity, rtol=1e-6)
    header, body = Path("c.ply").read_bytes().split(b"end_header\n", 1)
    assert f"element vertex {known.sum()}\n".encode() in header
    cloud = np.frombuffer(body, [("point", "f4", 3), ("colour", "u1", 3)])
    assert_equal(cloud["point"][:, 2], np.load("z.npy")[known])
    assert_equal(cloud["colour"], read("left0.png")[known])


def test_a_png_holds_256_times_the_disparity_and_serves_as_truth(hpgc):
    hpgc.json("stereo", *PAIR, "-o", "d.png")
    report = hpgc.json("stereo", *PAIR, "-o", "d.npy", "--truth", "d.png", "--errors", "e.png")
    assert_allclose(read("d.png") / 256, np.load("d.npy"), atol=1 / 256)
    assert report["all"] == 0 and read("e.png").min() == 255


def test_a_sequence(hpgc):
    words = "left%d.png right%d.png -d 12 --frames 2 --first-frame 1 -o d%03d.npy --repeat 2"
    assert hpgc.json("stereo", *words.split())["frames"] == 2
    assert [round(np.median(np.load(path))) for path in sorted(Path().glob("d*.npy"))] == [5, 6]


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("right0.png", 2, "--disparities"),
        ("right0.png -d 9 --depth z.npy", 2, "--focal"),
        ("right0.png -d 9 --errors e.png", 2, "--truth"),
        ("right0.png -d 9 --cost best", 2, "census"),
        ("small.png -d 9", 1, "small.png"),
        ("right0.png -d 9 --truth small.png", 1, "small.png"),
        ("right0.png -d 9 --min-disparity -3 -o d.png", 1, ".pfm"),
        ("right0.png -d 9 -o d.npy --preview p.doc", 1, "p.doc"),
        ("right%d.png -d 9 --frames 2", 1, "left0.png needs a %d"),
        ("right0.png -d 9 --frames 1 --preview left%d.png", 1, "also an input"),
    ],
)
def test_mistakes_are_named_and_nothing_is_written(hpgc, words, status, message):
    Image.new("L", (5, 5)).save("small.png")
    before = set(Path().iterdir())
    assert message in hpgc.error("stereo", "left0.png", *words.split(), status=status)
    assert set(Path().iterdir()) == before


def test_blocks_that_never_merge_cost_more(hpgc, root):
    words = ("stereo", *PAIR, "-c", root / "configs/partitioned-stereo.ini", "--block", 2)
    assert hpgc.json(*words)["energy"] > hpgc.json(*words, "--scheduler", "auto")["energy"]


@pytest.mark.parametrize(("preset", "most"), [("accurate", 5.5), ("fast", 8.5)])
def test_middlebury(hpgc, public_data, preset, most):
    figures = []
    for name, count, scale in (
        ("tsukuba", 16, 16),
        ("venus", 20, 8),
        ("teddy", 60, 4),
        ("cones", 60, 4),
    ):
        folder = public_data / "middlebury" / name
        report = hpgc.json(
            *("stereo", folder / "left.png", folder / "right.png", "-d", count, "-p", preset),
            *("--truth", folder / "truth.png", "--truth-scale", scale, "--masks", folder),
            *("-o", "d.npy"),
        )
        bad = abs(np.load("d.npy") - read(folder / "truth.png", "L") / scale) > 1
        for region in ("nonocc", "all", "disc"):
            figures.append(100 * bad[read(folder / f"{region}.png", "L") == 255].mean())
            assert_allclose(report[region], figures[-1])
    assert np.mean(figures) <= most
