"""Multi-label energies against brute force, and profiles."""

import itertools
import json

import numpy as np
import pytest

import hpgc

RANDOM = np.random.default_rng(0)
UNARY = RANDOM.integers(0, 30, (2, 3, 4))
WEIGHTS = RANDOM.integers(1, 5, (2, 2, 3))
LINEAR = abs(np.arange(4) - np.arange(4)[:, None])
ALL = np.array(list(itertools.product(range(4), repeat=6))).reshape(-1, 2, 3)


def energies(labels, table):
    down = WEIGHTS[0, :-1] * table[labels[:, :-1], labels[:, 1:]]
    right = WEIGHTS[1, :, :-1] * table[labels[..., :-1], labels[..., 1:]]
    return sum(each.sum((1, 2)) for each in (UNARY[(*np.indices((2, 3)), labels)], down, right))


@pytest.mark.parametrize(
    ("pairwise", "truncation", "table"),
    [
        ("potts", None, LINEAR > 0),
        ("linear", 1.5, np.minimum(LINEAR, 1.5)),
        ("quadratic", np.inf, LINEAR**2),
        (np.triu(LINEAR), None, np.triu(LINEAR)),
    ],
)
def test_models_mean_what_they_say(pairwise, truncation, table):
    model, expected = (
        hpgc.Model(UNARY, pairwise, WEIGHTS, truncation=truncation),
        energies(ALL, table),
    )
    assert [hpgc.energy(model, labels) for labels in ALL[::97]] == expected[::97].tolist()
    best = hpgc.label(model, method="exhaustive")
    assert (best.energy, best.exact, best.method) == (expected.min(), True, "exhaustive")
    found = hpgc.label(model)
    assert found.energy == energies(found.labels[None], table)[0]
    assert type(found.energy) is type(expected.item(0))


def test_a_general_graph_with_label_costs():
    tails, heads = [0, 1, 2, 0, 1, 3, 4], [3, 4, 5, 1, 2, 4, 5]
    weights = np.r_[WEIGHTS[0, 0], WEIGHTS[1, :, :-1].ravel()]
    least = (energies(ALL, LINEAR) + [9 * len(np.unique(each)) for each in ALL]).min()
    for pairwise, scale in ((LINEAR, weights), (weights[:, None, None] * LINEAR, 1)):
        model = hpgc.Model(
            UNARY.reshape(6, 4), pairwise, scale, edges=(tails, heads), label_costs=9
        )
        assert hpgc.label(model, method="exhaustive").energy == least


@pytest.mark.parametrize("scale", [1, 1.0, 1e-7])
def test_the_scale_of_costs_does_not_matter(scale):
    unary = np.array([[(3, 1, 2), (0, 4, 4), (5, 5, 1)]]) * scale
    assert hpgc.label(hpgc.Model(unary, weights=0)).labels.tolist() == [[1, 0, 2]]


def test_expansion_of_no_metric():
    model = hpgc.Model([[(0, 9, 9), (9, 9, 0)]], "quadratic")
    assert hpgc.label(model, method="expansion").energy == 4


def test_fusion_takes_the_best_of_both():
    first, second = np.zeros((2, 3), int), np.full((2, 3), 3)
    either = np.isin(ALL, (0, 3)).all((1, 2))
    fused = hpgc.fuse(hpgc.Model(UNARY, "linear", WEIGHTS), first, second)
    assert fused.energy == energies(ALL[either], LINEAR).min()


def test_costs_from_a_function_and_cycles_reported():
    unary, seen = RANDOM.integers(0, 50, (20, 30, 5)), []
    expected = hpgc.label(hpgc.Model(unary, weights=9), method="expansion", start=0)
    model = hpgc.Model(lambda label: unary[..., label], weights=9, labels=5)
    found = hpgc.label(model, method="expansion", start=0, after_cycle=lambda *at: seen.append(at))
    assert np.array_equal(found.labels, expected.labels)
    assert seen[-1] == (found.cycles, found.energy)


def test_a_labeller_goes_on_from_the_last_frame():
    model, labeller = hpgc.Model(RANDOM.integers(0, 50, (20, 30, 5)), weights=9), hpgc.Labeller()
    first, second = labeller.label(model), labeller.label(model)
    assert first.energy == second.energy == hpgc.energy(model, second.labels)
    assert second.cuts < first.cuts


@pytest.mark.parametrize(
    ("words", "call"),
    [
        ("unary must", lambda: hpgc.Model(UNARY[0])),
        ("pairwise has shape", lambda: hpgc.Model(UNARY, np.eye(3))),
        ("pairwise must", lambda: hpgc.Model(UNARY, "matrix")),
        ("truncation", lambda: hpgc.Model(UNARY, "linear", truncation=0)),
        ("method must", lambda: hpgc.label(hpgc.Model(UNARY), method="best")),
        ("start has shape", lambda: hpgc.label(hpgc.Model(UNARY), start=[0, 0])),
        ("4", lambda: hpgc.energy(hpgc.Model(UNARY), 4)),
    ],
)
def test_errors_name_their_cause(words, call):
    with pytest.raises(ValueError, match=words):
        call()


def test_profiles_add_up():
    unary = RANDOM.integers(0, 50, (64, 64, 2))
    grid = hpgc.Grid.from_costs(unary, 9)
    report = json.loads(json.dumps(hpgc.profile(grid, pes=[1, 64], repeat=1, block=16, threads=1)))
    counts = report["counts"]
    assert report["cut"]["flow"] == hpgc.cut(grid).flow
    assert [level["tasks"] for level in counts["levels"]] == [16, 4, 1]
    assert counts["operations"]["read"] == sum(each["read"] for each in counts["stages"].values())
    assert [(row["pes"], row["modelled"]) for row in report["scaling"]] == [(1, False), (64, True)]
    network = hpgc.Network([9, 0], [0, 9], [0], [1], 2.5)
    assert hpgc.profile(network, repeat=1)["cut"]["flow"] == 2.5
    model = hpgc.Model(UNARY, weights=5)
    report = hpgc.profile(model, method="expansion", repeat=1)
    expected = hpgc.label(model, method="expansion")
    assert (report["cut"]["flow"], len(report["moves"])) == (expected.energy, expected.cuts)


@pytest.mark.parametrize("huge", [1e15, 1e30, np.inf])
@pytest.mark.parametrize("labels", [2, 3])
def test_huge_reals_do_not_swallow_the_other_costs(labels, huge):
    random = np.random.default_rng(labels)
    every = np.array(list(itertools.product(range(labels), repeat=6))).reshape(-1, 2, 3)
    apart = abs(np.subtract.outer(range(labels), range(labels)))
    for trial in range(60):
        unary = random.integers(0, 30, (2, 3, labels)).astype(["f4", "f8"][trial % 2])
        unary.flat[random.integers(unary.size)] = huge
        table = 7.0 * apart
        if walls := trial % 3:
            table += random.integers(0, 9, apart.shape) * (apart > 0)
            table[np.tril(apart) > 0 if walls == 1 else np.triu(apart) > 0] = huge
        least = min(
            unary[[[0], [1]], range(3), every].sum((1, 2), float)
            + table[every[:, :-1], every[:, 1:]].sum((1, 2))
            + table[every[..., :-1], every[..., 1:]].sum((1, 2))
        )
        for method in ("auto", "exhaustive"):
            found = hpgc.label(hpgc.Model(unary, table), method=method)
            assert found.exact or (walls and labels > 2 and method == "auto")
            assert found.energy == least or not found.exact


def test_a_number_for_each_axis_may_come_in_an_array():
    costs = np.random.default_rng(1).integers(0, 30, (9, 2, 4))
    found = [hpgc.label(hpgc.Model(costs, weights=w)) for w in ([1, 9], np.array([1, 9]))]
    assert found[0].energy == found[1].energy


def test_slips_are_named():
    with pytest.raises(ValueError, match="has a truncation"):
        hpgc.Model(UNARY, truncation=3)
    with pytest.raises(ValueError, match="the tails and the heads"):
        hpgc.Model(UNARY[0], edges=[(0, 1), (1, 2), (0, 2)])
    for call in (hpgc.label, hpgc.profile, lambda costs: hpgc.energy(costs, 0)):
        with pytest.raises(TypeError, match="Model is needed, not ndarray"):
            call(UNARY)


def test_auto_is_no_worse_than_expansion_where_it_swaps():
    random = np.random.default_rng(3)
    truth = np.kron(random.integers(0, 24, (3, 3)), np.ones((12, 12), int))
    unary = random.integers(0, 60, (36, 36, 24)) - 25 * (truth[..., None] == np.arange(24))
    model = hpgc.Model(unary, "quadratic", 6, truncation=9)
    found = hpgc.label(model)
    assert found.method == "swap"
    assert found.energy <= hpgc.label(model, method="expansion").energy
    assert found.energy < hpgc.label(model, method="swap").energy


def test_swaps_beside_a_huge_v_reach_a_local_minimum():
    random = np.random.default_rng(5)
    table = 4.0 * (1 - np.eye(4))
    table[0, 1] = table[2, 3] = table[3, 2] = 1e30
    for _ in range(20):
        unary = random.random((5, 6, 4)) * 30
        found = hpgc.label(hpgc.Model(unary, table), method="swap")
        whole = hpgc.Model(unary, table, label_costs=0)  # whose swaps cut the whole grid
        again = hpgc.label(whole, method="swap", start=found.labels)
        assert again.energy == pytest.approx(found.energy)
