"""UAI files as people save them."""

import math

import pytest

LINES = ["MARKOV", "2", "2 2", "2", "1 0", "2 0 1", "2", "0.25 0.75", "4", "0.9 0.1", "0.2 0.8"]


def save(folder, lines, ending="\n"):
    path = folder / "model.uai"
    path.write_bytes(ending.join(lines).encode())
    return path


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_any_line_ending_reads_and_counts_the_same(hpgc, tmp_path, ending):
    found = hpgc.json("label", save(tmp_path, LINES, ending))
    assert found["energy"] == pytest.approx(-math.log(0.75 * 0.8))
    assert "line 11:" in hpgc.error("label", save(tmp_path, [*LINES[:-1], "0.2 x"], ending))


def test_a_potential_too_small_for_a_double_is_not_zero(hpgc, tmp_path):
    found = hpgc.json("label", save(tmp_path, ["MARKOV 1 2 1 1 0", "2 1e-401 1e-400"]))
    assert found["energy"] == pytest.approx(400 * math.log(10))


def test_a_repeated_variable_is_named_with_its_line(hpgc, tmp_path):
    message = hpgc.error("label", save(tmp_path, ["MARKOV 1 2 1", "2 0 0", "4 1 2 3 4"]))
    assert "line 2: a factor names variable 0 twice" in message
