"""Distances against SciPy's, and matches against trying every shift."""

import re

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import hpgc


def blobs(shape, seed=0):
    return ndimage.uniform_filter(np.random.default_rng(seed).random(shape), 9) > 0.48


@pytest.mark.parametrize("shape", [(5000,), (431, 517), (50, 61, 70), (7, 20, 9, 33)])
def test_masks_match_scipy_on_any_threads(shape):
    spacing = np.linspace(0.7, 1.9, len(shape))
    for mask in blobs(shape), np.random.default_rng(1).random(shape) > 0.001:
        squares = np.rint(ndimage.distance_transform_edt(mask) ** 2)
        assert np.array_equal(hpgc.distance(mask, "squared"), squares)
        assert np.array_equal(hpgc.distance(~mask, "squared", invert=True), squares)
        taxicab = ndimage.distance_transform_cdt(mask, "taxicab")
        assert np.array_equal(hpgc.distance(mask, "l1"), taxicab)
        one, two = (hpgc.nearest(mask, spacing=spacing, threads=threads) for threads in (1, 2))
        assert np.array_equal(one[0], two[0]) and np.array_equal(one[1], two[1])
        np.testing.assert_allclose(one[0], ndimage.distance_transform_edt(mask, spacing), 1e-6)
        steps = np.indices(shape) - np.unravel_index(one[1], shape)
        np.testing.assert_allclose(np.linalg.norm(steps.T * spacing, axis=-1).T, one[0], 1e-6)
        assert not mask.flat[one[1]].any()


@pytest.mark.parametrize("dtype", ["?", "i1", "u2", ">i4", "u8", "f2", "f4", "f8"])
def test_types_and_strides(dtype):
    mask = blobs((40, 70)).astype(dtype)
    for view in mask, mask.T, mask[::-1, ::2]:
        expected = ndimage.distance_transform_edt(view != 0, (2, 3))
        np.testing.assert_allclose(hpgc.distance(view, spacing=(2, 3)), expected, 1e-6)
        eroded = ndimage.minimum_filter(view.astype(float), 5, mode="nearest")
        assert np.array_equal(hpgc.distance(view, hpgc.Gauge("box", radius=2), costs=True), eroded)


def test_precision_and_emptiness():
    row = np.arange(6000)
    assert hpgc.distance(row, "squared")[4097] == 16_785_409
    assert np.array_equal(hpgc.distance(row), row)
    found, indices = hpgc.nearest(np.ones((3, 4)))
    assert np.isinf(found).all() and (indices == -1).all()
    assert hpgc.distance(np.ones((0, 4))).shape == (0, 4)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"values": [0, np.nan]}, r"NaN at \(1\)"),
        ({"spacing": [1, 2]}, "spacing"),
        ({"spacing": 0}, "spacing must be positive"),
        ({"metric": "box"}, "radius"),
        ({"metric": "l2"}, "one of"),
        ({"costs": True, "invert": True}, "inverted"),
    ],
)
def test_refusals(arguments, words):
    with pytest.raises(ValueError, match=words):
        hpgc.distance(**{"values": [0, 1]} | arguments)


@pytest.mark.parametrize("seed", range(12))
def test_matches_are_the_best_of_all_shifts(seed):
    random = np.random.default_rng(seed)
    scene = random.random(random.integers(30, 130, 2)) < 0.02
    template = random.random(random.integers(5, 25, 2)) < 0.2
    cap, fraction = (None, 3)[seed % 2], (1, 0.75, 0.5)[seed % 3]
    distances = np.minimum(ndimage.distance_transform_edt(~scene), cap or np.inf)
    each = np.lib.stride_tricks.sliding_window_view(distances, template.shape)[..., template]

    found = hpgc.match(scene, template, truncation=cap)
    assert np.array_equal(found.outline, template)
    assert found.distance == pytest.approx(each.mean(-1).min())
    assert found.distance == pytest.approx(each[found.y, found.x].mean())

    ranked = np.sort(each)[..., int(np.ceil(fraction * template.sum())) - 1]
    found = hpgc.match(~scene, template, score="hausdorff", fraction=fraction, truncation=cap)
    assert found.distance == pytest.approx(ranked.min())
    assert (found.y, found.x) == np.unravel_index(ranked.argmin(), ranked.shape)


def test_a_piece_of_a_photograph_is_found(root):
    photograph = np.asarray(Image.open(root / "examples/data/motorcycle-left.png"))
    piece = photograph[120:200, 210:310]
    found = hpgc.match(photograph, piece, score="hausdorff")
    assert (found.x, found.y, found.distance) == (210, 120, 0)
    noisy = 0.7 * photograph + np.random.default_rng(0).normal(0, 8, photograph.shape)
    found = hpgc.match(noisy, piece)
    assert (found.x, found.y) == (210, 120)
    with pytest.raises(ValueError, match="the template has no edges"):
        hpgc.match(photograph, np.zeros((9, 9)))
    with pytest.raises(ValueError, match="wider or taller"):
        hpgc.match(piece, photograph)


def test_the_manual_runs(root):
    names = {}
    for block in re.findall(r"```python\n(.*?)```", (root / "docs/distance.md").read_text(), re.S):
        exec(block, names)
    assert (names["found"].x, names["found"].y) == (25, 15)
