"""A segmentation that cannot fit says at once how much it needs: the truth, and most of it."""

import re

import numpy as np
import pytest

import hpgc
from silhouettes import letter

SEEDED = ["cut", "grabcut", "random-walker", "shortest-path", "watershed", "power-watershed"]


def scene(shape):
    """A noisy block, and a stroke of each class."""
    inside = tuple(slice(side // 4, side * 3 // 4) for side in shape)
    image, seeds = np.random.default_rng(0).normal(0, 10, shape), np.zeros(shape, np.uint8)
    image[inside] += 100
    seeds[..., 2, 2:-2], seeds[inside][..., 3, :] = 1, 2
    return image, seeds


def check(call, slack=2):
    """`call` takes options, and gives a result that has the peak."""
    with pytest.raises(MemoryError) as refusal:
        call(memory_limit=40_000, threads=1)
    need = int(re.search(r"needs at least (\d+) bytes", str(refusal.value))[1])
    assert need <= call(threads=1).peak_bytes <= slack * need
    assert call(threads=2, memory_limit=int(slack * need)).peak_bytes >= need


@pytest.mark.parametrize("shape", [(120, 130), (200, 310), (30, 40, 50)])
@pytest.mark.parametrize(
    "asked",
    [
        *({"method": method} for method in SEEDED),
        {"method": "chan-vese"},
        {"regional": "textons"},
        {"scheduler": "hierarchical"},
    ],
    ids=str,
)
def test_from_seeds(shape, asked):
    image, seeds = scene(shape)
    check(lambda **options: hpgc.segment(image, seeds, **asked, **options))


def test_more_classes():
    image, seeds = scene((200, 310))
    seeds[-3] = 3
    check(lambda **options: hpgc.segment(image, seeds, **options))


@pytest.mark.parametrize("method", ["grabcut", "colour-search"])
def test_a_box_needs_no_more_than_its_own_graph(method):
    image = np.pad(scene((300, 400))[0], 200)
    box = 200, 200, 400, 300
    check(lambda **options: hpgc.segment(image, box=box, method=method, **options))


@pytest.mark.parametrize("method", ["grabcut", "colour-search"])
def test_a_small_box_in_a_large_picture(method):
    image = np.pad(scene((40, 40))[0], 670)
    found = hpgc.segment(image, box=(670, 670, 40, 40), method=method)
    assert found.peak_bytes < 10 * image.size
    check(lambda **options: hpgc.segment(image, box=(670, 670, 40, 40), method=method, **options))


@pytest.mark.parametrize(
    "asked", [{"band": 3}, {"regional": "mixtures"}, {"smoothness": 2}], ids=str
)
def test_a_graph_that_depends_on_the_picture_gets_both_figures(asked):
    image, seeds = scene((1100, 1000))
    image[3:9, :9] = image[-9:, -9:] = 100
    seeds[5, 5] = seeds[-5, -5] = 2
    with pytest.raises(MemoryError) as refusal:
        hpgc.segment(image, seeds, memory_limit=40_000, **asked)
    least, whole = map(int, re.findall(r"(\d+) bytes", str(refusal.value)))
    peak = hpgc.segment(image, seeds, **asked).peak_bytes
    assert least <= peak and 0.9 * whole <= peak <= 1.2 * whole


def test_a_scribbler():
    image, seeds = scene((200, 310))
    check(lambda **options: hpgc.Scribbler(image, seeds, **options).solve())


def test_a_shape():
    image, shapes = scene((150, 160))[0], hpgc.Shapes([letter("T")])
    check(lambda **options: hpgc.segment(image, shapes=shapes, **options))


def test_a_tree_of_ones_own():
    image = scene((200, 310))[0].astype(int)

    def bound(branch):
        return hpgc.Bound(branch.first - image, image)

    check(lambda **options: hpgc.branch_and_mincut(image.shape, 4, bound, weights=9, **options))


def test_a_picture_past_the_machines_memory_is_not_read():
    image = np.broadcast_to(np.uint8(0), (1 << 21, 1 << 21))
    with pytest.raises(MemoryError):
        hpgc.Scribbler(image, image)
