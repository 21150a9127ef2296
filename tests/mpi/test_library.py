"""Runs test_slabs.c."""

import os

import pytest


@pytest.mark.parametrize("ranks", [1, 2, 3, 4, 8])
def test_slabs(mpi, ranks):
    seed = int(os.environ.get("HPGC_TEST_SEED", "0")) * 10 + ranks
    rounds = int(os.environ.get("HPGC_TEST_ROUNDS", "100")) * 2 // max(ranks, 2)
    settings = {"HPGC_TEST_SEED": str(seed), "HPGC_TEST_ROUNDS": str(rounds)}
    code, output, errors = mpi.run(ranks, "tests/test_mpi_slabs", **settings)
    assert code == 0, output + errors
