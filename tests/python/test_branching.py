"""Branch-and-mincut from Python, and its priors."""

import re
import threading

import numpy as np
import pytest

import hpgc

SHAPE = (70, 130)


def family(seed, count=12, steps=2):
    random = np.random.default_rng(seed)
    return (
        random.integers(0, 40, SHAPE) + random.integers(0, 3, (count, *SHAPE)),
        random.integers(0, 40, SHAPE) + random.integers(0, 3, (count, *SHAPE)),
        random.integers(0, 99, count),
        random.integers(0, 9, (count, steps, *SHAPE)),
    )


def least(terms, branch):
    return [each[branch.first : branch.first + branch.count].min(axis=0) for each in terms]


def disc(seed=0, side=96):
    y, x = np.indices((side, side))
    truth = np.hypot(y - side / 2, x - side / 2) < side / 4
    noise = np.random.default_rng(seed).normal(0, 30, truth.shape)
    return np.where(truth, 170, 80) + noise, truth


@pytest.mark.parametrize("concurrent", [False, True])
@pytest.mark.parametrize(("neighbours", "varying"), [(4, False), (8, False), (8, True)])
def test_it_equals_trying_all(neighbours, varying, concurrent):
    terms = family(neighbours, steps=neighbours // 2)
    threads = set()

    def bound(branch):
        threads.add(threading.current_thread())
        return hpgc.Bound(*least(terms[: 3 + varying], branch))

    weights = None if varying else terms[3][0]
    found = hpgc.branch_and_mincut(
        SHAPE, 12, bound, weights=weights, neighbours=neighbours, concurrent=concurrent, threads=2
    )
    cuts = [
        hpgc.cut_grid(np.stack([b, f], -1), own if varying else weights, neighbours=neighbours)
        for f, b, _, own in zip(*terms, strict=True)
    ]
    energies = [cut.flow + constant for cut, constant in zip(cuts, terms[2], strict=True)]
    assert (found.energy, found.best.first) == (min(energies), np.argmin(energies))
    assert (found.exact, found.gap, found.hypotheses) == (True, 0, 12)
    assert np.array_equal(found.labels, cuts[found.best.first].labels)
    assert concurrent or threads == {threading.current_thread()}


def test_a_trillion_hypotheses_are_never_stored():
    target = 777_123_456_789

    def bound(branch):
        return hpgc.Bound(
            1, 0, max(branch.first - target, target - branch.first - branch.count + 1, 0)
        )

    found = hpgc.branch_and_mincut((2, 2), 10**12, bound, weights=1, guess=hpgc.Branch(target + 9))
    assert (found.best.first, found.energy, found.hypotheses) == (target, 0, 10**12)
    assert found.bounds < 200


def test_an_interrupted_search_keeps_its_best_mask():
    terms, seen = family(1), []

    def bound(branch):
        if 1 in seen:
            raise KeyboardInterrupt
        seen.append(branch.count)
        return hpgc.Bound(*least(terms[:3], branch))

    with pytest.raises(KeyboardInterrupt) as caught:
        hpgc.branch_and_mincut(SHAPE, 12, bound, weights=3)
    best = caught.value.best_so_far
    f, b, constant, _ = least(terms, best.best)
    cut = hpgc.cut_grid(np.stack([b, f], -1), 3)
    assert (best.energy, best.exact) == (cut.flow + constant, False)
    assert best.gap > 0
    assert np.array_equal(best.labels, cut.labels)


@pytest.mark.parametrize(
    ("bound", "split", "error", "words"),
    [
        (hpgc.Bound(0.5, 0), [], TypeError, "foreground must be integers"),
        (hpgc.Bound(0, 2**31), [], OverflowError, "background"),
        (hpgc.Bound(np.zeros(7, int), 0), [], ValueError, "foreground"),
        (hpgc.Bound(0, 0, 0, 1), [], ValueError, "not both"),
        (hpgc.Bound(0, 0), [hpgc.Branch(i) for i in range(20)], ValueError, "2 to 16"),
        (hpgc.Bound(0, 0), [hpgc.Branch(0), hpgc.Branch(1)], ValueError, "share out"),
    ],
)
def test_faults_are_named(bound, split, error, words):
    with pytest.raises(error, match=words):
        hpgc.branch_and_mincut((3, 3), 20, lambda _: bound, split=lambda _: split, weights=1)


@pytest.mark.parametrize("method", ["chan-vese", "colour-search"])
def test_a_prior_finds_a_disc_alike_on_any_threads(method):
    picture, truth = disc(side=150)
    box = (20, 20, 110, 110) if method == "colour-search" else None
    one, three = (hpgc.segment(picture, box=box, method=method, threads=n) for n in (1, 3))
    assert (one.mask != truth).mean() < 0.01
    assert (one.energy, one.hypothesis) == (three.energy, three.hypothesis)
    assert np.array_equal(one.labels, three.labels)
    assert (one.hypotheses, one.gap) == (65536, 0)


def test_a_flat_picture_has_no_object():
    found = hpgc.segment(np.full((9, 9), 7), method="chan-vese")
    assert (found.mask.any(), found.energy, found.means) == (False, 0, [7, 7])


def test_the_manuals_example_runs(root):
    names = {}
    exec(
        re.search(r"```python\n(.*?)```", (root / "docs/branching.md").read_text(), re.S)[1], names
    )
    assert names["found"].best.first == 120
