"""Message passing through the commands, and on published models."""

import numpy as np
import pytest

HOUSE_MINIMUM = 37_580_521


def test_only_bounds_that_were_found_are_reported(hpgc, scratch):
    np.save("unary.npy", np.random.default_rng(1).integers(0, 30, (20, 30, 5)))
    model = "label", "--unary", "unary.npy", "--smoothness", "linear", "--lambda", 6
    exact, bounded = hpgc.json(*model), hpgc.json(*model, "--method", "trws", "--cycles", 1)
    assert exact["bound"] == exact["energy"]
    assert bounded["bound"] < exact["energy"] < bounded["energy"]
    assert bounded["gap"] == bounded["energy"] - bounded["bound"]
    assert not {"bound", "gap"} & set(hpgc.json(*model, "--method", "bp"))


def test_a_chain_is_solved_as_one_but_profiled_as_cuts(hpgc, scratch):
    np.save("unary.npy", np.random.default_rng(1).integers(0, 30, (1, 50, 3)))
    assert hpgc.json("label", "--unary", "unary.npy", "--lambda", 9)["method"] == "dp"
    assert hpgc.json("profile", "--unary", "unary.npy", "--lambda", 9)["operations"]["read"] > 0


def test_belief_propagation_comes_near_the_minimum_of_the_house(hpgc, public_data):
    house = public_data / "mrf/denoise/house"
    model = "--prior", "quadratic", "--smoothness", 5, "--known", f"{house}-mask.png"
    report = hpgc.json("denoise", f"{house}-input.png", *model, "--method", "bp", "--cycles", 3)
    assert HOUSE_MINIMUM <= report["energy"] <= 1.002 * HOUSE_MINIMUM


@pytest.mark.parametrize("name", ["Segmentation_11", "ObjectDetection_11"])
def test_the_gap_closes_on_uai_models(hpgc, public_data, name):
    path = public_data / f"mrf/uai/{name}.uai"
    report = hpgc.json("label", path, "--method", "trws")
    assert 0 <= report["gap"] < 1e-5
    assert report["bound"] <= hpgc.json("label", path)["energy"]
