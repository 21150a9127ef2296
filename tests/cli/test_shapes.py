import numpy as np
import pytest
from PIL import Image

from silhouettes import BARS, letter, overlap, scene

SEARCH = ("segment", "photo.png", "--method", "shape", "--shapes")


@pytest.fixture
def truth(scratch):
    picture, mask = scene("F", (40, 20), mirrored=True)
    Image.fromarray(picture).save("photo.png")
    Image.fromarray(mask).save("truth.png")
    (scratch / "letters").mkdir()
    (scratch / "letters/notes.txt").write_text("no picture")
    for name, mode in zip(BARS, ("1", "RGB", "P"), strict=True):
        Image.fromarray(letter(name)).convert(mode).save(f"letters/{name}.PNG")
    return mask


def test_it_reports_and_draws_the_shape(hpgc, truth):
    outputs = ("-o", "mask.png", "--shape-mask", "shape.png", "--overlay", "both.png")
    report = hpgc.json(*SEARCH, "letters", "--truth", "truth.png", *outputs)
    mask, shape, both = (np.array(Image.open(f"{n}.png")) for n in ("mask", "shape", "both"))
    assert (report["shape"], report["mirrored"], report["examples"]) == ("F.PNG", True, 3)
    assert report["hypotheses"] > 1000 * report["cuts"]
    assert report["overlap"] == pytest.approx(overlap(mask > 0, truth))
    assert report["overlap"] > 0.9 and overlap(shape > 0, truth) > 0.8
    outline = np.diff(shape, axis=1, prepend=0) != 0
    assert (both[outline, 1] > both[outline, 2] + 100).all()


def test_the_range_is_obeyed(hpgc, truth):
    report = hpgc.json(*SEARCH, "letters", "--scales", "1", "--rotation", "0", "--no-mirroring")
    assert (report["angle"], report["mirrored"]) == (0, False)
    assert report["hypotheses"] < 3 * truth.size


@pytest.mark.usefixtures("truth")
def test_a_survey_cut_short_has_no_gap(hpgc):
    report = hpgc.json(*SEARCH, "letters", "--time-limit", "1e-6")
    assert (report["exact"], report["gap"]) == (False, None)
    assert report["object_pixels"] > 0


@pytest.mark.usefixtures("truth")
def test_wrong_shapes_are_named(hpgc, scratch):
    (scratch / "shapes").mkdir()
    assert "shapes is empty" in hpgc.error(*SEARCH, "shapes")
    assert "cannot read the folder missing" in hpgc.error(*SEARCH, "missing")
    assert "--shapes FOLDER" in hpgc.error(*SEARCH[:-1], status=2)
    assert "scales must be" in hpgc.error(*SEARCH, "letters", "--scales", "2,1", status=2)
    assert "also an input" in hpgc.error(*SEARCH, "letters", "-o", "letters/F.PNG")
    Image.new("L", (300, 300), 255).save("shapes/wide.png")
    assert "larger than the picture of 130x110" in hpgc.error(*SEARCH, "shapes")
    Image.new("L", (30, 30)).save("shapes/blank.png")
    assert "blank.png is no shape" in hpgc.error(*SEARCH, "shapes")


def test_a_horse(hpgc, public_data, scratch):
    horses = public_data / "horses"
    for path in sorted((horses / "masks").iterdir())[8:]:
        (scratch / path.name).symlink_to(path)
    photo, truth = horses / "photos/horse007.jpg", horses / "masks/horse007.png"
    report = hpgc.json("segment", photo, "--shapes", ".", "--truth", truth)
    assert report["hypotheses"] >= max(10_000_000, 1000 * report["cuts"])
    assert report["overlap"] > 0.65
