"""hpgc label, and profiles of its runs."""

import itertools
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

MODEL = ["--unary", "unary.npy", "--pairwise", "pairwise.npy", "--weights", "weights.npy"]
UAI = "MARKOV\n3\n2 3 2\n3\n1 0\n2 0 1\n2 2 1\n\n2\n.2 .8\n6\n1 2 0\n3 1 4\n6\n5 1 1\n1 1 .1\n"


def write_model(shape, labels=4):
    rng = np.random.default_rng(1)
    distance = np.abs(np.subtract.outer(np.arange(labels), np.arange(labels)))
    parts = {
        "unary": rng.integers(0, 30, (*shape, labels)),
        "pairwise": 4 * np.minimum(distance, 2),
        "weights": rng.integers(0, 4, (len(shape), *shape)),
    }
    for name, array in parts.items():
        np.save(f"{name}.npy", np.asfortranarray(array, np.int16))
    return parts.values()


def energy(unary, pairwise, weights, labels):
    total = np.take_along_axis(unary, labels[..., None], -1).sum()
    for axis, weight in enumerate(weights):
        along = np.moveaxis(labels, axis, 0)
        total += (np.moveaxis(weight, axis, 0)[:-1] * pairwise[along[:-1], along[1:]]).sum()
    return total


@pytest.mark.parametrize("shape", [(9, 14), (4, 5, 7)])
@pytest.mark.parametrize("method", ["auto", "expansion", "swap", "icm", "bp", "trws", "scanline"])
def test_the_energy_is_that_of_the_labels(hpgc, scratch, shape, method):
    model = write_model(shape)
    report = hpgc.json("label", *MODEL, "--method", method, "-o", "labels.npy")
    assert report["energy"] == energy(*model, np.load("labels.npy")) == report["energies"][-1]
    assert report["energies"] == sorted(report["energies"], reverse=True)


def test_named_smoothness_equals_its_matrix(hpgc, scratch):
    write_model((9, 14))
    named = ["--smoothness", "linear", "--truncation", 2, "--lambda", 4]
    assert (
        hpgc.json("label", *MODEL[:2], *named)["energy"] == hpgc.json("label", *MODEL[:4])["energy"]
    )


def test_outputs_agree(hpgc, scratch):
    write_model((9, 14), 16)
    for name in ("labels.npy", "labels.csv", "labels.png"):
        hpgc.json("label", *MODEL, "-o", name)
    labels = np.load("labels.npy")
    assert np.array_equal(np.loadtxt("labels.csv", delimiter=","), labels)
    assert np.array_equal(Image.open("labels.png"), 17 * labels)


def test_fusion_beats_both_labellings(hpgc, scratch):
    model = write_model((9, 14))
    both = np.random.default_rng(2).integers(0, 4, (2, 9, 14))
    np.save("a.npy", both[0])
    np.save("b.npy", both[1])
    fused = hpgc.json("label", *MODEL, "--start", "a.npy", "--fuse", "b.npy")
    assert fused["energy"] < min(energy(*model, labels) for labels in both)


@pytest.mark.parametrize(
    ("name", "array", "words"),
    [
        ("pairwise", np.zeros((3, 3)), "its shape is (3, 3), but the model needs (4, 4)"),
        ("weights", np.zeros((2, 14, 9)), "needs (2, 9, 14)"),
        ("unary", np.full((9, 14, 4), np.nan), "label 0 at node (0, 0) is nan"),
        ("unary", np.full((9, 14, 4), np.inf), "finite energy"),
        ("unary", np.full((9, 14, 4), 2**60), "64 bits"),
    ],
)
def test_a_bad_model_writes_nothing(hpgc, scratch, name, array, words):
    write_model((9, 14))
    np.save(f"{name}.npy", array)
    assert words in hpgc.error("label", *MODEL, "-o", "labels.npy")
    assert not Path("labels.npy").exists()


@pytest.mark.parametrize("text", [UAI, "\ufeff" + UAI.lower().replace("\n", "\r\n\t")])
def test_uai_equals_the_best_product(hpgc, scratch, text):
    Path("model.uai").write_bytes(text.encode())
    first, second = np.array([[1, 2, 0], [3, 1, 4]]), np.array([[5, 1, 1], [1, 1, 0.1]])
    products = {
        (a, b, c): (0.2, 0.8)[a] * first[a, b] * second[c, b]
        for a, b, c in itertools.product(range(2), range(3), range(2))
    }
    report = hpgc.json("label", "model.uai", "--method", "exhaustive", "-o", "labels.npy")
    assert tuple(np.load("labels.npy")) == max(products, key=products.get)
    assert report["energy"] == pytest.approx(-np.log(max(products.values())))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("2 2 1", "3 2 1 0", "line 7: expected a pairwise model's factor size"),
        ("2 2 1", "2 3 1", "line 7: expected a factor's variable"),
        (".2 .8", ".2 -1", "line 10: expected a finite potential"),
        ("1 1 .1\n", "", "the file ends"),
        ("MARKOV\n3", "MARKOV\n4000000000", "line 2: expected the count of variables"),
    ],
)
def test_uai_errors_name_their_line(hpgc, scratch, old, new, words):
    Path("model.uai").write_text(UAI.replace(old, new))
    assert words in hpgc.error("label", "model.uai")


def test_public_uai_models(hpgc, public_data):
    for path in sorted((public_data / "mrf" / "uai").glob("*.uai")):
        found = hpgc.json("label", path)
        assert found["exact"] or not path.name.startswith("Segmentation")
        if found["exact"]:
            assert found["energy"] <= hpgc.json("label", path, "--method", "icm")["energy"] + 1e-9


def test_the_house_model_lies_within_its_published_bounds(hpgc, scratch, public_data):
    picture, mask = (
        np.asarray(Image.open(public_data / "mrf" / "denoise" / f"house-{name}.png").convert("L"))
        for name in ("input", "mask")
    )
    unary = (picture[..., None] - np.arange(256)) ** 2 * (mask[..., None] != 0)
    np.save("unary.npy", unary.astype(np.uint16))
    found = hpgc.json("label", *MODEL[:2], "--smoothness", "quadratic", "--lambda", 5)
    assert found["exact"] and 37_580_520 <= found["energy"] <= 37_580_724


def test_the_pyramid_experiment(hpgc, root):
    small = root / "examples" / "data" / "noise-64.npy.gz"
    found = hpgc.json("label", "-c", root / "configs" / "pyramid.ini", "--unary", small)
    assert found["gap"] == found["energy"] - found["minimum"] > 0
    assert not found["exact"] and 0 < found["differing_share"] < 0.1


@pytest.mark.parametrize("policy", ["stealing", "levels"])
def test_a_profile_adds_up_its_moves(hpgc, scratch, policy):
    write_model((70, 64))
    run = hpgc.json("label", *MODEL, "--cycles", 2)
    options = ["--cycles", 2, "--repeat", 1, "--policy", policy, "--report", "report.html"]
    profile = hpgc.json("profile", *MODEL, *options)
    assert profile["energy"] == run["energy"] and len(profile["moves"]) == run["cuts"]
    assert sum(move["operations"] for move in profile["moves"]) == profile["total_operations"]
    assert profile["scaling"][0]["path_operations"] == profile["total_operations"]
    assert [level["tasks"] for level in profile["levels"]] == [6, 2, 1]
    assert "<h2>Moves</h2>" in Path("report.html").read_text()


def test_lambda_weighs_a_matrix_and_slips_are_named(hpgc, scratch):
    np.save("u.npy", np.random.default_rng(0).integers(0, 50, (9, 8, 4)))
    np.save("v.npy", 1 - np.eye(4, dtype=int))
    words = "label", "--unary", "u.npy", "--lambda", 9
    assert hpgc.json(*words, "--pairwise", "v.npy")["energy"] == hpgc.json(*words)["energy"]
    assert "needs --smoothness linear" in hpgc.error(*words, "--truncation", 2)
    assert "give it as --unary" in hpgc.error("label", "u.npy")
