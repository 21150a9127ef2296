import nibabel
import numpy as np
import pytest
from PIL import Image


def read(path):
    return np.array(Image.open(path))


def save(path, values):
    Image.fromarray(np.asarray(values, np.uint8)).save(path)


@pytest.fixture
def truth(scratch):
    """The object of photo.png, which this writes in an empty working directory."""
    inside = np.pad(np.ones((20, 30), bool), ((10, 20), (25, 15)))
    noise = np.random.default_rng(0).integers(0, 30, (50, 70, 3))
    save("photo.png", np.where(inside[..., None], [200, 90, 40], [40, 90, 140]) + noise)
    return inside


def test_a_box_gives_a_mask_an_overlay_a_cutout_and_the_error(hpgc, truth):
    claimed = truth * 255
    claimed[0, :3], claimed[15, 30] = 255, 128
    save("truth.png", claimed)
    outputs = "-o", "mask.png", "--overlay", "over.png", "--cutout", "cut.png"
    report = hpgc.json(
        "segment", "photo.png", "--box", "20,5,40,30", "--truth", "truth.png", *outputs
    )
    assert (report["method"], report["error"]) == ("grabcut", pytest.approx(3 / 1200))
    assert np.array_equal(read("mask.png"), truth * 255)
    assert np.array_equal(read("cut.png"), np.dstack([read("photo.png"), truth * 255]))
    assert np.array_equal((read("over.png") != read("photo.png")).any(-1), truth)


def test_every_way_to_draw_seeds_is_the_same(hpgc, truth):
    seeds = np.zeros(truth.shape, int)
    seeds[20, 30:50], seeds[40, 5:60] = 2, 1
    strokes = np.array([[0, 0, 0], [0, 0, 255], [255, 0, 0]])[seeds]
    painted = np.where(seeds[..., None], strokes, read("photo.png"))
    layer = np.dstack([np.where(seeds[..., None], strokes, 255), 255 * (seeds > 0)])
    energies = set()
    for drawing in seeds, np.dstack([seeds] * 3), strokes, painted, layer, layer[..., :3]:
        save("seeds.png", drawing)
        report = hpgc.json("segment", "photo.png", "--seeds", "seeds.png", "-o", "mask.png")
        energies.add(report["energy"])
        assert np.array_equal(read("mask.png"), truth * 255)
    assert len(energies) == 1


def test_lassos_and_probabilities(hpgc, truth):
    lasso = np.pad(np.ones((30, 40), int), ((5, 15), (20, 10)))
    trimap = 64 + 64 * lasso
    trimap[20, 30:40] = 255
    chances = 50 + 150 * truth
    for option, drawing in ("lasso", lasso * 255), ("lasso", trimap), ("probabilities", chances):
        save("marks.png", drawing)
        hpgc.json("segment", "photo.png", f"--{option}", "marks.png", "-o", "mask.png")
        assert np.array_equal(read("mask.png"), truth * 255)


def test_a_scan_keeps_its_geometry_and_refuses_another(hpgc, scratch):
    inside = np.pad(np.ones((10, 8, 6), bool), ((4, 6), (5, 3), (3, 3)))
    scan = 900 * inside - np.random.default_rng(0).integers(400, 500, inside.shape)
    seeds = np.zeros(inside.shape, np.uint8)
    seeds[8, 7:11, 5], seeds[0] = 2, 1
    affine = np.diag([0.5, 0.5, 2, 1])
    nibabel.save(nibabel.Nifti1Image(scan.astype(np.int16), affine), "scan.nii.gz")
    nibabel.save(nibabel.Nifti1Image(seeds, affine), "seeds.nii")
    nibabel.save(nibabel.Nifti1Image(seeds, np.eye(4)), "moved.nii")
    for marks in ("--seeds", "seeds.nii"), ("--box", "2,3,1,14,12,10"):
        hpgc.json("segment", "scan.nii.gz", *marks, "-o", "mask.nii.gz")
        mask = nibabel.load("mask.nii.gz")
        assert np.array_equal(mask.get_fdata(), inside * 255) and np.allclose(mask.affine, affine)
    assert "differ in origin" in hpgc.error("segment", "scan.nii.gz", "--seeds", "moved.nii")
    assert "dimensions" in hpgc.error("segment", "scan.nii.gz", "--box", "1,1,5,5")


def test_bad_marks_name_their_cause_and_write_nothing(hpgc, truth, scratch):
    save("small.png", np.ones((5, 5)))
    save("soft.png", read("photo.png") // 2)
    start = "segment", "photo.png", "-o", "mask.png"
    assert "differ in size" in hpgc.error(*start, "--seeds", "small.png")
    assert "hard brush" in hpgc.error(*start, "--seeds", "soft.png")
    assert "background class is empty" in hpgc.error(*start, "--box", "0,0,70,50")
    assert "X,Y,W,H" in hpgc.error(*start, "--box", "1,2,3", status=2)
    assert "cut.ppm" in hpgc.error(*start, "--box", "20,5,40,30", "--cutout", "cut.ppm")
    assert not (scratch / "mask.png").exists()


def test_the_public_boxes(hpgc, public_data):
    errors = []
    for folder in (public_data / "grabcut").iterdir():
        if folder.name != "cross":  # its box is the whole picture
            box = ",".join((folder / "box.txt").read_text().split())
            marks = "--box", box, "--truth", folder / "truth.png"
            errors.append(hpgc.json("segment", *folder.glob("image.*"), *marks)["error"])
    assert np.mean(errors) < 0.055
