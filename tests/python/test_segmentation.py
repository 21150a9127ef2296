import itertools

import numpy as np
import pytest

import hpgc


def ball(shape, radius, spacing=None):
    axes = zip(np.indices(shape), shape, spacing or (1,) * len(shape), strict=True)
    return sum(((axis - side // 2) * step) ** 2 for axis, side, step in axes) < radius**2


def scene(shape=(90, 120), radius=30, colour=True):
    """A noisy ball, its truth, and a few seeds."""
    truth = ball(shape, radius)
    image = np.where(truth[..., None], [170, 90, 60], [70, 110, 120])
    image = (image + np.random.default_rng(0).normal(0, 12, image.shape)).astype(np.uint8)
    seeds = 2 * ball(shape, radius / 3).astype(np.uint8)
    seeds[:3] = 1
    return image if colour else image[..., 0], truth, seeds


@pytest.mark.parametrize("seed", range(8))
def test_a_cut_is_the_least_of_all_labellings(seed):
    dice = np.random.default_rng(seed)
    image, chance = dice.normal(0, 1, (3, 4)), dice.uniform(0.05, 0.95, (3, 4))
    every = np.array(list(itertools.product([0, 1], repeat=12))).reshape(-1, 3, 4)
    costs = -np.log(np.where(every, chance, 1 - chance) / np.maximum(chance, 1 - chance))
    energies = costs.sum((1, 2))
    for axis in 0, 1:
        weights = 0.8 * np.pi / 4 * np.exp(-(np.diff(image, axis=axis) ** 2) / 2 / 1.5**2)
        energies += (np.abs(np.diff(every, axis=axis + 1)) * weights).sum((1, 2))
    found = hpgc.segment(image, probabilities=chance, smoothness=0.8, sigma=1.5, neighbours=4)
    assert found.exact
    assert found.energy == pytest.approx(energies.min(), abs=0.03)
    assert energies[(every == found.labels).all((1, 2))] <= energies.min() + 0.03


@pytest.mark.parametrize(
    ("shape", "spacing", "neighbours"),
    [
        ((99, 99), (1, 1), 4),
        ((99, 99), (1, 1), 8),
        ((60, 199), (2, 0.5), 8),
        ((50, 50, 50), (1, 1, 1), 6),
        ((25, 50, 99), (2, 1, 0.5), 26),
    ],
)
def test_cuts_measure_length_and_area(shape, spacing, neighbours):
    radius, measure = (40, 2 * np.pi * 40) if len(shape) == 2 else (20, 4 * np.pi * 400)
    seeds = 1 + ball(shape, radius, spacing)
    found = hpgc.segment(
        np.zeros(shape), seeds, spacing=spacing, neighbours=neighbours, smoothness=1
    )
    assert found.energy == pytest.approx(measure, rel=0.03)


@pytest.mark.parametrize("colour", [True, False])
@pytest.mark.parametrize(
    "asked",
    [
        {},
        {"regional": "mixtures"},
        {"band": 4},
        {"method": "grabcut"},
        {"boundary": "constant", "smoothness": 2},
    ],
)
def test_a_ball_is_found_from_seeds(asked, colour):
    for shape, radius in ((90, 120), 30), ((36, 40, 44), 14):
        image, truth, seeds = scene(shape, radius, colour)
        found = hpgc.segment(image, seeds, **asked)
        assert np.mean(found.mask != truth) < 0.003
        assert found.exact == ("band" not in asked and "method" not in asked)


def test_a_ball_is_found_from_a_box_or_a_lasso():
    image, truth, _ = scene()
    for asked in {"box": (22, 8, 76, 74)}, {"lasso": ball(truth.shape, 40)}:
        assert np.mean(hpgc.segment(image, **asked).mask != truth) < 0.002
    image, truth, _ = scene((36, 40, 44), 14, colour=False)
    assert np.mean(hpgc.segment(image, box=(5, 3, 1, 34, 34, 34)).mask != truth) < 0.002


def test_a_small_object_in_a_loose_box_stays_small():
    image, truth, _ = scene((150, 150), 15)
    for picture in image, truth:
        assert np.mean(hpgc.segment(picture, box=(10, 10, 130, 130)).mask != truth) < 0.001


def test_a_constant_channel_changes_no_mixture():
    image, _, seeds = scene()
    asked = {"regional": "mixtures", "smoothness": 0.1}
    plain = hpgc.segment(image // 8, seeds, **asked)
    padded = hpgc.segment(np.dstack([image // 8, np.full(seeds.shape, 12)]), seeds, **asked)
    assert np.array_equal(padded.labels, plain.labels)
    assert padded.energy == pytest.approx(plain.energy, rel=1e-3)


def test_textons_tell_stripes_apart():
    _, truth, seeds = scene((128, 128), 40)
    y, x = np.indices(truth.shape)
    image = np.where(truth, x, y) // 2 % 2 + np.random.default_rng(0).normal(0, 0.1, truth.shape)
    seeds[:12] = 1
    assert np.mean(hpgc.segment(image, seeds, regional="textons").mask != truth) < 0.06
    assert np.mean(hpgc.segment(image, seeds).mask != truth) > 0.1


@pytest.mark.parametrize("sign", [1, -1])
def test_flux_keeps_a_thin_line(sign):
    image, seeds = np.zeros((30, 80)), np.zeros((30, 80), int)
    image[15, 5:75] = sign
    seeds[15, 5], seeds[0] = 2, 1
    asked = {"regional": "none", "boundary": "constant", "smoothness": 1}
    assert hpgc.segment(image, seeds, **asked).mask.sum() == 1
    assert np.array_equal(hpgc.segment(image, seeds, flux=3 * sign, **asked).mask, image != 0)


@pytest.mark.parametrize("asked", [{}, {"regional": "mixtures"}, {"band": 3}])
def test_many_classes_of_which_one_is_absent(asked):
    truth = np.repeat([0, 1, 3], 30) * np.ones((50, 1), int)
    image = truth + np.random.default_rng(0).normal(0, 0.1, truth.shape)
    seeds = np.zeros_like(truth)
    seeds[20:25] = truth[20:25] + 1
    assert np.mean(hpgc.segment(image, seeds, **asked).labels != truth) < 0.002
    assert np.array_equal(hpgc.segment(image, probabilities=np.eye(4)[truth]).labels, truth)


def test_the_energy_of_three_classes():
    dice = np.random.default_rng(0)
    chances = dice.uniform(0.05, 1, (20, 30, 3))
    found = hpgc.segment(np.zeros((20, 30)), probabilities=chances, smoothness=0.4, neighbours=4)
    chosen = np.take_along_axis(chances, found.labels[..., None], -1)[..., 0]
    edges = sum(np.count_nonzero(np.diff(found.labels, axis=axis)) for axis in (0, 1))
    energy = np.log(chances.max(-1) / chosen).sum() + 0.4 * np.pi / 4 * edges
    assert found.energy == pytest.approx(energy, rel=0.002)


def test_classes_without_seeds_cost_nothing():
    image, _, seeds = scene()
    plain, sparse = hpgc.segment(image, seeds), hpgc.segment(image, seeds * 127)
    assert np.array_equal(sparse.labels, 126 + 127 * plain.labels)
    assert sparse.exact and sparse.energy == pytest.approx(plain.energy, rel=1e-3)
    assert sparse.cuts <= 2


def test_leaving_out_forced_pixels_changes_nothing():
    inside = ball((1030, 1030), 60)
    chance = np.where(inside, np.random.default_rng(0).uniform(0.2, 1, inside.shape), 0)
    small = hpgc.segment(inside[400:630, 400:630], probabilities=chance[400:630, 400:630], sigma=1)
    large = hpgc.segment(inside, probabilities=chance, sigma=1)
    assert np.array_equal(large.labels, np.pad(small.labels, 400))
    assert large.energy == small.energy
    assert large.peak_bytes < 6 * inside.size


@pytest.mark.parametrize("method", ["cut", "grabcut"])
def test_the_same_bytes_for_any_threads_strides_and_type(method):
    image, _, seeds = scene((200, 210), 60)
    first = hpgc.segment(image, seeds, method=method, threads=1, smoothness=0.5)
    twins = np.asfortranarray(image), image.astype(np.int16) - 99, image * np.float32(2**-20)
    for threads, twin in zip((1, 2, 8), twins, strict=True):
        again = hpgc.segment(twin, seeds, method=method, threads=threads, smoothness=0.5)
        assert np.array_equal(again.labels, first.labels) and again.energy == first.energy


@pytest.mark.parametrize("shape", [(1, 9), (9, 1), (20, 30), (1, 3, 9), (9, 9, 1), (2, 1500)])
@pytest.mark.parametrize(
    "asked", [{}, {"regional": "mixtures"}, {"regional": "textons"}, {"method": "grabcut"}]
)
def test_flat_colour_and_few_seeds(shape, asked):
    seeds = np.zeros(shape, np.uint8)
    seeds.flat[:3] = 1, 2, 2
    grey = np.random.default_rng(0).uniform(-3e38, 3e38, (*shape, 1))
    for image in np.full((*shape, 3), 7), grey.repeat(3, -1), grey.repeat(16, -1):
        found = hpgc.segment(image, seeds, colour=True, **asked)
        assert np.isfinite(found.energy) and list(found.labels.flat[:3]) == [0, 1, 1]


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ({}, "background class is empty"),
        ({"seeds": np.ones((9, 9))}, "object class is empty"),
        ({"box": (0, 0, 9, 9)}, "background class is empty"),
        ({"box": (2, 2, 0, 3)}, "object class is empty"),
        ({"box": (9, 2, 3, 3)}, "object class is empty"),
        ({"lasso": np.zeros((9, 9))}, "object class is empty"),
        ({"seeds": np.ones(9)}, "shape"),
        ({"seeds": np.eye(9) / 2}, r"seed at \(0, 0\) is 0.5"),
        ({"probabilities": np.eye(9) * 2}, "not within 0 to 1"),
        ({"box": (2, 2, 3, 3), "band": 2}, "takes no band"),
        ({"box": (2, 2, 3, 3), "smoothness": np.nan}, "smoothness"),
    ],
)
def test_bad_requests_name_their_cause(asked, words):
    with pytest.raises(ValueError, match=words):
        hpgc.segment(np.zeros((9, 9)), **asked)


def test_strokes_give_what_a_fresh_cut_gives():
    dice = np.random.default_rng(0)
    image, _, seeds = scene()
    asked = {"probabilities": dice.uniform(0.3, 0.7, seeds.shape)}
    scribbler = hpgc.Scribbler(image, seeds, **asked)
    for _ in range(20):
        y, x, seed = dice.integers((90, 120, 3))
        seeds[y : y + 9, x : x + 20] = seed
        scribbler.paint(np.s_[y : y + 9, x : x + 20], seed)
        edited, fresh = scribbler.solve(), hpgc.segment(image, seeds, **asked)
        assert np.array_equal(edited.labels, fresh.labels) and edited.energy == fresh.energy


def test_strokes_correct_a_box_and_can_be_erased():
    image, truth, _ = scene()
    scribbler = hpgc.Scribbler(image, box=(22, 8, 76, 74))
    first, hole = scribbler.solve().mask, ball(truth.shape, 5)
    assert np.array_equal(first, hpgc.segment(image, box=(22, 8, 76, 74)).mask)
    scribbler.paint(hole, 1)
    assert not scribbler.solve().mask[hole].any()
    scribbler.erase(hole)
    assert np.array_equal(scribbler.solve().mask, first)
