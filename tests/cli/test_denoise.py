import numpy as np
import pytest
from PIL import Image


@pytest.fixture
def photograph(root, scratch):
    return np.asarray(Image.open(root / "examples/data/motorcycle-left.png"))[100:300, 200:460, :3]


def with_noise(picture, sigma):
    noisy = picture + np.random.default_rng(0).normal(0, sigma, picture.shape)
    return np.clip(noisy.round(), 0, np.iinfo(picture.dtype).max).astype(picture.dtype)


def error_of(picture, truth):
    return np.mean((picture.astype(float) - truth) ** 2)


def denoised(hpgc, noisy, *options):
    Image.fromarray(noisy).save("noisy.png")
    report = hpgc.json("denoise", "noisy.png", "-o", "clean.png", *options)
    return report, np.asarray(Image.open("clean.png"))


@pytest.mark.parametrize(("sigma", "share"), [(3, 1), (10, 0.65), (25, 0.35)])
def test_gaussian_noise_is_measured_and_reduced(hpgc, photograph, sigma, share):
    noisy = with_noise(photograph, sigma)
    report, clean = denoised(hpgc, noisy)
    assert (report["noise"], report["exact"], report["cuts"]) == ("gaussian", True, 24)
    assert report["sigma"] == pytest.approx(sigma, rel=0.2)
    assert error_of(clean, photograph) < share * error_of(noisy, photograph)


def test_a_clean_photograph_is_left_alone(hpgc, photograph):
    assert error_of(denoised(hpgc, photograph)[1], photograph) < 0.3


def test_impulses_are_recognised(hpgc, photograph):
    dice = np.random.default_rng(0)
    replaced = dice.random(photograph.shape) < 0.1
    noisy = np.where(replaced, dice.integers(0, 256, photograph.shape, np.uint8), photograph)
    report, clean = denoised(hpgc, noisy)
    assert report["noise"] == "impulse"
    assert error_of(clean, photograph) < error_of(noisy, photograph) / 4


@pytest.mark.parametrize("flip", [0, 0.02, 0.2])
def test_a_binary_picture_is_recognised(hpgc, scratch, flip):
    disc = np.hypot(*np.mgrid[-80:80, -90:90]) < 50
    report, clean = denoised(hpgc, disc ^ (np.random.default_rng(0).random(disc.shape) < flip))
    assert report["noise"] == "flips"
    assert report["flip"] == pytest.approx(flip, rel=0.25, abs=1e-4)
    assert np.mean((clean > 0) != disc) <= flip / 15


def test_sixteen_bits_take_sixteen_cuts(hpgc, photograph):
    truth = photograph[..., 1].astype(np.uint16) * 257
    noisy = with_noise(truth, 4000)
    report, clean = denoised(hpgc, noisy)
    assert report["cuts"] == 16
    assert error_of(clean, truth) < error_of(noisy, truth) / 2


def test_alpha_is_kept(hpgc, photograph):
    noisy, alpha = with_noise(photograph, 10), photograph[::-1, :, 0]
    expected = np.dstack([denoised(hpgc, noisy)[1], alpha])
    assert np.array_equal(denoised(hpgc, np.dstack([noisy, alpha]))[1], expected)


def test_holes_are_filled_from_either_kind_of_mask(hpgc, photograph):
    holes = np.zeros(photograph.shape, np.uint8)
    holes[20::30, :, 1] = 255
    Image.fromarray(holes).save("green.png")
    Image.fromarray(~holes.any(-1)).save("known.png")
    scratched = np.where(holes.any(-1, keepdims=True), np.uint8(255), photograph)
    clean = denoised(hpgc, scratched, "--holes", "green.png")[1]
    assert error_of(clean, photograph) < error_of(scratched, photograph) / 20
    assert np.array_equal(denoised(hpgc, scratched, "--known", "known.png")[1], clean)


def test_the_house_has_its_published_minimum(hpgc, public_data):
    house = public_data / "mrf/denoise/house"
    model = "--prior", "quadratic", "--smoothness", 5, "--known", f"{house}-mask.png"
    report = hpgc.json("denoise", f"{house}-input.png", *model)
    assert report["exact"]
    assert 37_580_519.6 <= report["energy"] <= 37_580_724


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--noise", "flips"], "two values"),
        (["--truncation", 3], "truncated prior"),
        (["--flip", 1], "probability"),
        (["--sigma", 3, "--noise", "impulse"], "only Gaussian"),
        (["--neighbours", 6], "4 or 8"),
        (["--smoothness", 1e30], "too large"),
        (["--levels", 5000, "--prior", "quadratic"], "4096"),
        (["--holes", "small.png"], "9x9"),
        (["--holes", "white.png"], "every pixel"),
    ],
)
def test_bad_requests_name_the_cause(hpgc, photograph, scratch, options, words):
    Image.fromarray(photograph).save("noisy.png")
    Image.new("L", (9, 9)).save("small.png")
    Image.new("L", photograph.shape[1::-1], 255).save("white.png")
    assert words in hpgc.error("denoise", "noisy.png", "-o", "clean.png", *options)
    assert not (scratch / "clean.png").exists()
