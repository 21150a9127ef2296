"""Stereo against NumPy's versions of its costs, and on scenes whose answer is known."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_equal
from scipy import ndimage

import hpgc

COUNT = 19


def scene(seed=0):
    """A red square at disparity 10 before a wall at 3, and the truth."""
    wall, square = np.random.default_rng(seed).integers(0, 150, (2, 60, 110, 3), np.uint8)
    square[..., 0] += 105
    left, right, truth = wall[:, :100].copy(), wall[:, 3:103].copy(), np.full((60, 100), 3.0)
    left[15:45, 40:70] = right[15:45, 30:60] = square[15:45, 40:70]
    truth[15:45, 40:70] = 10
    return left, right, truth


def costs_of(left, right, cost):
    """Of shape (Y, X, COUNT)."""
    columns = np.maximum(np.arange(left.shape[1])[:, None] - np.arange(COUNT), 0)

    def paired(feature):
        return feature(left.astype(int))[:, :, None], feature(right.astype(int))[:, columns]

    def luma(picture):
        return (picture @ [77, 150, 29] + 128) >> 8

    def around(picture, offsets):
        padded = np.pad(luma(picture), 3, "edge")
        return np.stack([np.roll(padded, (-v, -u), (0, 1))[3:-3, 3:-3] for v, u in offsets], -1)

    if cost in ("absolute", "squared"):
        gaps = np.abs(np.subtract(*paired(lambda picture: picture)))
        return gaps.sum(-1) if cost == "absolute" else np.minimum((gaps**2).sum(-1), 1000)
    if cost == "census":
        window = [(v, u) for v in range(-2, 3) for u in range(-3, 4)][1:-1]
        return np.not_equal(*paired(lambda p: around(p, window) < luma(p)[..., None])).sum(-1)
    a, b = paired(lambda p: (around(p, [(0, -1), (0, 0), (0, 1)]) + luma(p)[..., None]) // 2)
    outside = [
        np.maximum(p[..., 1] - q.max(-1), q.min(-1) - p[..., 1]) for p, q in ((a, b), (b, a))
    ]
    gap = np.maximum(np.minimum(*outside), 0)
    return gap if cost == "bt" else np.minimum(gap**2, 16383)


@pytest.mark.parametrize("window", [1, 7])
@pytest.mark.parametrize("cost", ["absolute", "squared", "bt", "bt-squared", "census"])
def test_block_matching_takes_the_least_sum(cost, window):
    left, right, _ = scene()
    sums = ndimage.convolve(
        costs_of(left, right, cost), np.ones((window, window, 1)), mode="nearest"
    )
    sums = np.minimum(sums, 32767)
    found = hpgc.stereo(left, right, COUNT, preset="sad", cost=cost, window=window)
    assert_equal(found.disparity, sums.argmin(-1))
    assert found.energy == sums.min(-1).sum()


@pytest.mark.parametrize("window", [41, 255])
@pytest.mark.parametrize("cost", ["absolute", "bt", "census"])
def test_wide_windows_round_their_sums(cost, window):
    left, right, _ = scene()
    costs = costs_of(left, right, cost).astype(float)
    sums = ndimage.uniform_filter(costs, (window, window, 1), mode="nearest") * window**2
    found = hpgc.stereo(left, right, COUNT, preset="sad", cost=cost, window=window)
    assert np.mean(found.disparity == sums.argmin(-1)) > 0.99
    assert found.energy == pytest.approx(sums.min(-1).sum(), rel=0.005)


@pytest.mark.parametrize("preset", ["accurate", "fast"])
def test_a_window_of_the_default_cost_bears_noise(preset):
    left, right, truth = scene()
    right = (right + np.random.default_rng(1).normal(0, 8, right.shape)).clip(0, 255)
    found = hpgc.stereo(left, right, COUNT, preset=preset, window=9)
    assert hpgc.stereo_errors(found.disparity, truth).nonocc < 5


def test_values_that_the_library_would_misread():
    left, right, truth = scene()
    with pytest.raises(TypeError, match="median"):
        hpgc.stereo(left, right, COUNT, median="no")
    with pytest.raises(ValueError, match="weight"):
        hpgc.stereo(left, right, COUNT, weight=0)
    assert_allclose(hpgc.stereo_points([[2, 2]], 10, 1, centre=(0, 0))[0, :, 0], [0, 0.5])
    for white in np.uint8(1), np.uint16(65535):
        masks = {"nonocc": (truth > 5) * white}
        assert hpgc.stereo_errors(0 * truth + 3, truth, masks=masks).nonocc == 100


@pytest.mark.parametrize(
    "how",
    [
        {},
        {"method": "swap", "cycles": 1},
        {"method": "icm"},
        {"scheduler": "hierarchical"},
        {"scheduler": "partitioned", "block": 16},
        {"smoothness": "linear", "truncation": 3},
    ],
)
def test_the_classic_energy_is_that_of_the_result(how):
    left, right, _ = scene()
    found = hpgc.stereo(left, right, COUNT, preset="classic", weight=60, **how)
    labels, costs = found.disparity.astype(int), costs_of(left, right, "bt-squared")
    jumps = (np.minimum(abs(np.diff(labels, axis=a)), how.get("truncation", 1)) for a in (0, 1))
    data = np.take_along_axis(costs, labels[..., None], -1).sum()
    assert found.energy == data + 60 * sum(each.sum() for each in jumps)


@pytest.mark.parametrize("preset", ["accurate", "fast", "classic"])
def test_occlusions_are_filled_from_behind_or_marked(preset):
    left, right, truth = scene()
    found = hpgc.stereo(left, right, COUNT, preset=preset, occlusions="fill")
    assert (abs(found.disparity - truth) > 1).mean() < 0.01
    assert found.occluded[15:45, 33:40].mean() > 0.9 > 0.1 > found.occluded.mean()
    marked = hpgc.stereo(left, right, COUNT, preset=preset, occlusions="mark")
    assert_equal(np.isnan(marked.disparity), found.occluded)


def test_subpixel_finds_a_fraction():
    left = ndimage.gaussian_filter(np.random.default_rng(0).random((40, 90)), 1)
    right = ndimage.shift(left, (0, -4.3), mode="nearest")
    assert abs(np.median(hpgc.stereo(left, right, 9).disparity) - 4.3) < 0.15
    assert np.median(hpgc.stereo(left, right, 9, subpixel=False).disparity) == 4


def test_types_and_strides_change_nothing():
    left, right, _ = scene()
    usual = hpgc.stereo(left, right, COUNT).disparity
    for convert in (lambda p: p / 255, lambda p: p * np.uint16(257), np.float32, np.asfortranarray):
        assert_equal(hpgc.stereo(convert(left), convert(right), COUNT).disparity, usual)
        assert_equal(hpgc.stereo(left, convert(right), COUNT).disparity, usual)


def test_exposure_and_grey():
    left, right, truth = scene()
    for pair in ((left, right // 3), (left // 8, right // 8), (left, right.mean(-1))):
        assert (abs(hpgc.stereo(*pair, COUNT).disparity - truth) > 1).mean() < 0.03


def test_a_stream_goes_on_from_its_last_frame():
    stream, (left, right, truth) = hpgc.StereoStream(), scene()
    energies = [stream.match(left, right, COUNT, preset="classic", cycles=1).energy for _ in "123"]
    assert energies[0] > energies[1] >= energies[2]
    moved = stream.match(*(np.roll(each, 9, 0) for each in scene(1)[:2]), COUNT).disparity
    assert (abs(moved - np.roll(truth, 9, 0)) > 1).mean() < 0.01
    shifted = stream.match(left, right, COUNT, min_disparity=2)
    assert shifted.energy == hpgc.stereo(left, right, COUNT, min_disparity=2).energy


def test_a_frame_owes_nothing_to_the_memory_of_the_last():
    stream, (left, right, _) = hpgc.StereoStream(), scene()
    for occlusions in "mark", "ignore":
        found = stream.match(left, right, COUNT, preset="fast", occlusions=occlusions)
        alone = hpgc.stereo(left, right, COUNT, preset="fast", occlusions=occlusions)
        assert_equal(found.disparity, alone.disparity)
        assert_equal(found.occluded, alone.occluded)


def test_little_memory_changes_nothing():
    left, right, _ = scene()
    usual = hpgc.stereo(left, right, 256)
    tight = hpgc.stereo(left, right, 256, memory_limit=usual.peak_bytes * 3 // 4)
    assert_equal(tight.disparity, usual.disparity)
    assert tight.peak_bytes <= usual.peak_bytes * 3 // 4


def test_errors_by_region():
    truth = scene()[2]
    found = truth + 1
    found[15:45, 33:40] = np.nan  # all that the square hides
    found[0, 10], found[30, 70], truth[59, 99] = 0, 0, np.inf
    errors = hpgc.stereo_errors(found, truth)
    assert_allclose((errors.nonocc, errors.all), (200 / (5999 - 210 - 180), 21200 / 5999))
    assert_allclose(errors.disc, 100 / (40 * 40 - 4 - 20 * 20 - 5 * 30))
    assert [errors.map[at] for at in ((0, 10), (20, 35), (5, 5))] == [0, 128, 255]
    assert hpgc.stereo_errors(found, truth, masks={"disc": np.isnan(found)}).disc == 100
    assert hpgc.stereo_errors(found, truth, threshold=0.5).nonocc == 100


def test_points_and_colours():
    disparity = np.array([[3, np.nan, -1], [1, 1, 7]])
    points = hpgc.stereo_points(disparity, 100, 2, offset=1)
    assert_equal(points[..., 2], [[50, np.nan, np.inf], [100, 100, 25]])
    assert_equal(points[0, 0], [-0.5, -0.25, 50])
    colours = hpgc.stereo_preview(disparity, 0, 7)
    assert not colours[0, 1].any() and (colours[0, 2].argmax(), colours[1, 2].argmax()) == (2, 0)
    with pytest.raises(ValueError, match="focal length"):
        hpgc.stereo_points(disparity, 0, 2)
