import numpy as np
import pytest

import hpgc


def scene(shape, sigma=8):
    """Steps from 20 to 100, without and with noise."""
    truth = 20 + 40 * (sum(axis // 13 for axis in np.indices(shape)) % 3)
    return truth, np.clip(truth + np.random.default_rng(0).normal(0, sigma, shape), 0, 127).round()


@pytest.mark.parametrize("kind", ["i1", "u1", "i2", ">u2", "i4", "u4", "i8", "u8"])
def test_every_integer_type_and_layout_gives_one_answer(kind):
    noisy = scene((40, 50))[1]
    offset = -128 if "i" in kind else 0
    clean = hpgc.denoise(np.asfortranarray(noisy + offset).astype(kind)).image
    assert clean.dtype == kind
    assert np.array_equal(clean, hpgc.denoise(noisy.astype("i2")).image + offset)


@pytest.mark.parametrize("scale", [1e-20, 1 / 255, 1e20])
@pytest.mark.parametrize("shape", [(60, 70), (20, 30, 40)])
def test_reals_of_any_scale(shape, scale):
    truth, noisy = scene(shape)
    result = hpgc.denoise(noisy * scale)
    assert result.sigma == pytest.approx(8 * scale, rel=0.2)
    assert np.std(result.image / scale - truth) < 5


@pytest.mark.parametrize("prior", ["quadratic", "truncated-linear", "truncated-quadratic"])
def test_other_priors_have_useful_defaults(prior):
    truth, noisy = scene((40, 40), 12)
    result = hpgc.denoise(noisy.astype("u1"), prior=prior, cycles=2)
    assert result.exact == (prior == "quadratic")
    assert np.std(result.image - truth) < 0.9 * np.std(noisy - truth)


def test_threads_do_not_change_the_result():
    noisy = scene((300, 300))[1]
    one, three = (hpgc.denoise(noisy, threads=threads) for threads in (1, 3))
    assert one.energy == three.energy
    assert np.array_equal(one.image, three.image)


@pytest.mark.parametrize("picture", [[[0.1]], np.full((9, 9), 0.1), np.eye(30, dtype=bool)])
def test_what_has_no_noise_comes_back_unchanged(picture):
    assert np.array_equal(hpgc.denoise(picture).image, picture)


@pytest.mark.parametrize("prior", ["tv", "quadratic"])
@pytest.mark.parametrize("marker", [np.nan, -9999, np.inf])
def test_what_lies_in_holes_is_ignored(prior, marker):
    noisy = scene((100, 70))[1]
    holes = np.zeros(noisy.shape, bool)
    holes[:60] = holes[80, 10:20] = True
    marked = hpgc.denoise(np.where(holes, marker, noisy), holes=holes, prior=prior)
    assert np.array_equal(marked.image, hpgc.denoise(noisy, holes=holes, prior=prior).image)
    assert np.all(hpgc.denoise(np.where(holes, marker, 7), holes=holes, prior=prior).image == 7)
    with pytest.raises(ValueError, match=r"NaN.*\(80, 10\)"):
        hpgc.denoise(np.where(holes, np.nan, noisy), holes=holes & (np.arange(100) < 70)[:, None])


def test_small_print_is_not_impulse_noise():
    dice, page = np.random.default_rng(0), np.full((120, 120), 200, np.uint8)
    page[:40] = dice.choice([20, 80, 140, 200], (40, 120))
    assert np.array_equal(hpgc.denoise(page).image, page)
    assert hpgc.denoise(np.where(dice.random(page.shape) < 0.02, 0, page)).noise == "impulse"


def test_bad_input_names_the_cause():
    with pytest.raises(ValueError, match=r"NaN.*\(1, 0\)"):
        hpgc.denoise([[1, 2], [np.nan, 3]])
    with pytest.raises(ValueError, match="subtract"):
        hpgc.denoise(1e9 + 200 * np.eye(5))
    with pytest.raises(ValueError, match="shape"):
        hpgc.denoise([1, 2, 3])
    with pytest.raises(ValueError, match="holes"):
        hpgc.denoise(np.eye(5), holes=np.eye(4))
