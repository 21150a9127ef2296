"""Pictorial structures, against the quadratic dynamic programme and figures of known pose."""

import json
import runpy
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import hpgc

HUMAN = hpgc.figure("human")["parts"]


@pytest.fixture
def poses(root):
    return SimpleNamespace(**runpy.run_path(root / "bench/poses.py"))


def random_parts(dice):
    parts = [
        {
            "name": f"part {i}",
            "parent": f"part {dice.integers(i)}" if i else None,
            "length": 1,
            "width": 1,
            "anchor": dice.uniform(-3, 3, 2).tolist(),
            "pivot": dice.uniform(-3, 3, 2).tolist(),
            "angle": dice.uniform(-500, 500),
        }
        | {
            f"{kind}_spring": dice.choice([0, 0.05, 1, 30]) * dice.random()
            for kind in ("position", "angle", "scale")
        }
        for i in range(dice.integers(1, 7))
    ]
    return list(dice.permutation(parts))


def energy_of(found, oracle, parts, costs):
    places = {
        name: np.argmin(
            abs(oracle.centre * oracle.step - complex(at.x, at.y))
            + abs(oracle.scale - at.scale)
            + abs(oracle.turn * 360 / oracle.shape[1] - at.angle)
        )
        for name, at in found.parts.items()
    }
    total = 0
    for part, own in zip(parts, costs, strict=True):
        above = part["parent"]
        springs = oracle.springs(part)[places[above]] if above else oracle.bend(part, oracle.turn)
        total += (own.ravel() + springs)[places[part["name"]]]
    return total


@pytest.mark.parametrize("seed", range(60))
def test_equals_the_quadratic_dynamic_programme(poses, seed):
    dice = np.random.default_rng(seed)
    parts, shape = random_parts(dice), tuple(dice.integers(1, [4, 10, 7, 7]))
    costs = dice.normal(0, 5, (*shape[::-1], len(parts))).T
    costs[dice.random(costs.shape) < dice.choice([0, 0.5])] = np.inf
    scale, step = (0.7, 1.6) if shape[0] > 1 else (1.3, 1.3), dice.uniform(0.8, 3)
    oracle = poses.Quadratic(shape, scale, step)
    least = oracle.least(parts, costs)
    if np.isinf(least):
        with pytest.raises(hpgc.InfeasibleError):
            hpgc.pose_from_costs(costs, {"parts": parts}, scale=scale, step=step)
        return
    found = hpgc.pose_from_costs(costs, {"parts": parts}, scale=scale, step=step)
    assert found.energy == pytest.approx(least, rel=1e-5, abs=1e-4)
    assert energy_of(found, oracle, parts, costs) == pytest.approx(least, rel=1e-5, abs=1e-4)


@pytest.mark.parametrize("flips", [0, 0.2])
def test_recovers_generated_figures(poses, flips):
    figures = [poses.generated(HUMAN, seed, flips) for seed in range(200, 208)]
    assert np.mean([poses.recovered(hpgc.pose(mask), truth) for mask, truth in figures]) > 0.9


def test_type_colour_and_polarity_change_nothing(poses):
    mask, _ = poses.generated(HUMAN, 1, 0.1)
    found = hpgc.pose(mask)
    assert hpgc.pose(mask[..., None] * np.array([0, 0.5, 0])) == found
    assert hpgc.pose(~mask * np.uint16(60000), dark=True) == found
    head = found.parts["head"]
    red, green, _ = found.draw(mask)[round(head.y), round(head.x)]
    assert red > green


def test_fits_real_horses_facing_either_way(public_data):
    masks = [np.asarray(Image.open(path)) for path in sorted(public_data.glob("horses/masks/*"))]
    fits = [hpgc.pose(mask, "horse") for mask in masks[40::7]]
    assert np.mean([fit.overlap for fit in fits]) > 0.75
    facing_left = [fit.parts["head"].x < fit.parts["body"].x < fit.parts["tail"].x for fit in fits]
    assert np.mean(facing_left) > 0.8
    for fit in fits:
        cannons = [at.y for name, at in fit.parts.items() if "cannon" in name]
        assert min(cannons) > fit.parts["body"].y
    flipped = hpgc.pose(masks[40][:, ::-1], "horse")
    assert flipped.mirrored and flipped.parts["head"].x > flipped.parts["body"].x
    refined = hpgc.pose(masks[40], "horse", refine=2)
    assert refined.overlap > fits[0].overlap and not refined.exact


@pytest.mark.parametrize("name", ["human", "horse"])
def test_built_in_figures_are_their_files(root, scratch, name):
    assert hpgc.figure(name) == hpgc.figure(root / f"figures/{name}.json")
    (scratch / "copy.json").write_text(json.dumps(hpgc.figure(name)), "utf-8-sig")
    assert hpgc.figure("copy.json") == hpgc.figure(name)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"angle": np.nan}, "angle of part 'head' is NaN"),
        ({"spring": 1}, "part 2: .*'spring'"),
        ({"pivot": [1]}, "two numbers"),
        ({"parent": 1}, "string"),
    ],
)
def test_bad_figures_are_named(change, words):
    with pytest.raises(ValueError, match=words):
        hpgc.figure({"parts": [HUMAN[0], HUMAN[1] | change]})


def test_bad_arrays_are_named():
    costs = np.zeros((10, 4, 5, 6))
    with pytest.raises(ValueError, match="10 parts"):
        hpgc.pose_from_costs(costs[1:])
    with pytest.raises(hpgc.TooLargeError, match="too fine"):
        hpgc.pose_from_costs(costs, scale=1e6)
    costs[1, 2, 3, 4] = np.nan
    with pytest.raises(ValueError, match=r"'head' at \(0, 2, 3, 4\) is NaN"):
        hpgc.pose_from_costs(costs)
    with pytest.raises(ValueError, match="NaN"):
        hpgc.pose(costs[1, 2])
    with pytest.raises(ValueError, match="blank"):
        hpgc.pose(costs[0, 0])


def test_mistaken_arguments_are_named():
    mask = np.pad(np.ones((60, 20), np.uint8), 20)
    with pytest.raises(ValueError, match=r"no ground.*alpha"):
        hpgc.pose(np.dstack([mask, mask, mask, mask | 1]))
    with pytest.raises(FileNotFoundError, match="'horse'"):
        hpgc.pose(mask, "hors")
    for wrong in {"step": 0}, {"scale": 0}, {"scale": (1, 2, 3)}, {"figure": {"parts": None}}:
        with pytest.raises(ValueError, match=next(iter(wrong))):
            hpgc.pose(mask, **wrong)
