import re

import numpy as np
import pytest

import hpgc
from silhouettes import BARS, letter, overlap, scene


@pytest.fixture(scope="module")
def shapes():
    return hpgc.Shapes(map(letter, BARS))


@pytest.mark.parametrize(
    ("name", "corner", "mirrored", "angle", "contrast"),
    [("F", (10, 5), False, 0, 70), ("F", (50, 25), True, 12, -70), ("L", (30, 20), True, -12, 50)],
)
def test_one_tree_finds_the_shape_in_each_frame(shapes, name, corner, mirrored, angle, contrast):
    picture, truth = scene(name, corner, mirrored=mirrored, angle=angle, contrast=contrast)
    found = hpgc.segment(picture, shapes=shapes)
    placed = found.shape
    assert (found.method, found.exact) == ("shape", True)
    assert (list(BARS)[placed.example], placed.mirrored) == (name, mirrored)
    assert placed.angle == pytest.approx(angle, abs=6.1)
    assert (placed.y, placed.x) == pytest.approx(np.argwhere(truth).mean(0), abs=2)
    assert overlap(shapes.draw(placed, picture.shape), truth) > 0.8
    assert overlap(found.mask, truth) > 0.9


def test_the_answer_is_the_same_at_every_thread_count(shapes):
    picture, _ = scene("T", (20, 10), contrast=15)
    first, *others = (hpgc.segment(picture, shapes=shapes, threads=n) for n in (1, 2, 5))
    for other in others:
        assert (other.energy, other.shape) == (first.energy, first.shape)
        assert np.array_equal(other.labels, first.labels)


def test_a_large_colour_picture():
    picture, truth = (np.kron(a, np.ones((4, 4), a.dtype)) for a in scene("L", (30, 20)))
    colours = np.dstack([picture, 255 - picture, np.zeros_like(picture)])
    found = hpgc.segment(colours, shapes=hpgc.Shapes(map(letter, BARS), scales=(3, 5), rotation=0))
    assert found.shape.scale == pytest.approx(4, rel=0.1)
    assert overlap(found.mask, truth) > 0.9


def test_a_box_chooses_between_two_objects(shapes):
    left, _ = scene("T", (0, 10))
    right, truth = scene("L", (20, 10), contrast=50)
    found = hpgc.segment(np.hstack([left, right]), shapes=shapes, box=(140, 5, 100, 100))
    assert overlap(found.mask, np.hstack([np.zeros_like(truth), truth])) > 0.9


def test_a_time_limit_stops_the_survey_and_still_gives_a_mask(shapes):
    picture, _ = scene("F", (10, 5), contrast=15)
    early = hpgc.segment(picture, shapes=shapes, time_limit=1e-6)
    assert (early.exact, early.gap, early.hypotheses) == (False, np.inf, 1)
    assert overlap(shapes.draw(early.shape, picture.shape), early.mask) > 0.3
    assert hpgc.segment(picture, shapes=shapes, time_limit=1e6).exact


def test_placements_that_all_tie_are_not_tried_one_by_one():
    shapes = hpgc.Shapes([letter("F")], scales=(1, 1), rotation=0)
    found = hpgc.segment(np.full((110, 130, 3), (255, 0, 0)), shapes=shapes)
    assert (found.exact, found.cuts) == (False, 3)
    assert 0 < found.gap < np.inf


def test_wrong_requests_are_refused(shapes):
    with pytest.raises(ValueError, match="no example shapes"):
        hpgc.Shapes([])
    with pytest.raises(ValueError, match="larger than the picture of 30x20"):
        hpgc.segment(np.zeros((20, 30)), shapes=shapes)
    with pytest.raises(ValueError, match="blank"):
        hpgc.segment(np.zeros((90, 90)), shapes=shapes)
    with pytest.raises(ValueError, match="not volumes"):
        hpgc.segment(np.zeros((9, 9, 9)), shapes=shapes)
    with pytest.raises(TypeError, match="from the example masks"):
        hpgc.segment(np.zeros((20, 30)), shapes=[letter("F")])


def test_the_manuals_example_runs(root):
    (block,) = re.findall(r"```python\n(.*?)```", (root / "docs/shapes.md").read_text(), re.DOTALL)
    frame, truth = scene("T", (20, 10))
    names = {"hpgc": hpgc, "masks": [letter("T")], "frames": [frame]}
    exec(block, names)
    assert overlap(names["chosen"], truth) > 0.8
