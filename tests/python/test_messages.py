"""The bounds that message passing gives to labelling, stereo and denoising."""

import math

import numpy as np
import pytest

import hpgc


@pytest.mark.parametrize(("shape", "neighbours"), [((30, 41), 4), ((30, 41), 8), ((6, 7, 9), 6)])
@pytest.mark.parametrize("offset", [0, -1e6])
def test_the_bound_on_reals_lies_just_under_the_minimum(shape, neighbours, offset):
    unary = np.random.default_rng(2).random((*shape, 6)) + offset
    model = hpgc.Model(unary, "linear", 0.07, neighbours=neighbours)
    least, found = hpgc.label(model, method="exact"), hpgc.label(model, method="trws")
    assert least.energy - 0.5 < found.bound <= least.energy == least.bound
    assert found.gap == pytest.approx(found.energy - found.bound, abs=1e-6)
    assert hpgc.label(model, method="bp").bound == -math.inf


def test_a_tree_with_any_tables_equals_the_quadratic_programme():
    rng = np.random.default_rng(3)
    children = np.arange(1, 3000)
    parents = rng.integers(0, children)
    unary, tables = rng.integers(-9, 50, (3000, 7)), rng.integers(-9, 50, (2999, 7, 7))
    found = hpgc.label(hpgc.Model(unary, tables, edges=(parents, children)))
    for child in children[::-1]:
        unary[parents[child - 1]] += (tables[child - 1] + unary[child]).min(1)
    assert (found.method, found.exact, found.energy) == ("dp", True, unary[0].min())


@pytest.mark.parametrize("scale", [1, 0.37])
def test_denoising_gives_its_bound_in_the_pictures_units(scale):
    noisy = np.random.default_rng(4).integers(0, 40, (24, 30, 3)) * scale
    model = {"prior": "quadratic", "smoothness": 1.7, "sigma": 5, "levels": 20}
    least = hpgc.denoise(noisy, **model).energy
    early, late = (hpgc.denoise(noisy, **model, method="trws", cycles=n) for n in (1, 40))
    assert early.bound < late.bound <= least * (1 + 1e-12)
    assert late.bound > 0.99 * least
    assert early.energy > least


def test_stereo_takes_each_method():
    wall = np.random.default_rng(5).integers(0, 256, (40, 70), np.uint8)
    found = {
        method: hpgc.stereo(wall[:, :64], wall[:, 4:68], 9, preset="classic", method=method)
        for method in ("trws", "bp", "scanline", "expansion")
    }
    for each in found.values():
        assert np.mean(each.disparity[:, 9:] == 4) > 0.99
        assert 0 < found["trws"].bound <= each.energy
    assert found["bp"].gap == math.inf


@pytest.mark.parametrize("truncation", [1, 2, 30, 36, 200])
@pytest.mark.parametrize("method", ["dp", "scanline"])
def test_rows_of_many_labels_with_a_truncated_parabola(method, truncation):
    random = np.random.default_rng(truncation)
    levels = np.arange(120)
    picture = random.normal(random.integers(0, 120, 5).repeat(4), 4, (3, 20)).astype(int)
    unary = (picture[..., None] - levels) ** 2
    table = 5 * np.minimum((levels - levels[:, None]) ** 2, truncation)
    best = unary[:, 0]
    for x in range(1, 20):
        best = unary[:, x] + (best[..., None] + table).min(1)
    model = hpgc.Model(unary, "quadratic", [0, 5], truncation=truncation)
    assert hpgc.label(model, method=method).energy == best.min(1).sum()
