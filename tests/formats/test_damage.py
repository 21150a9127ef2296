"""A damaged file gives an answer or an error, and never a crash."""

import io
import random
from pathlib import Path

import numpy as np
import pytest
from records import bbk, bq

from oracle import dimacs_text, random_energy, random_grid, random_network


def small_files():
    grid = io.BytesIO()
    np.save(grid, random_grid(0, (2, 3)).astype(">f4"))
    network = random_network(0, nodes=4)
    return {
        "npy": grid.getvalue(),
        "dimacs": dimacs_text(4, network.edges[:, :3], 0, 3).encode(),
        "bbk": bbk(network, ("i8", "i8")),
        "snappy": bbk(network, ("f4", "f8"), compress=True),
        "bq": bq(*random_energy(0, submodular=False, nodes=3), "i8"),
    }


@pytest.mark.parametrize("kind", small_files())
def test_changed_and_missing_bytes(hpgc, scratch, kind):
    chance = random.Random(kind)
    whole = small_files()[kind]
    for _ in range(80):
        content = bytearray(whole)
        at = chance.randrange(len(content))
        content[at : at + chance.choice([1, 1, 1, 1, 0, 999])] = [chance.choice(b"\0\1\x7f\xff9 -")]
        Path("graph").write_bytes(content)
        done = hpgc.run("cut", "graph", "--verify", "--memory-limit", "16M")
        lines = done.stderr.splitlines()
        assert (done.returncode, [line[:5] for line in lines]) in ((0, []), (1, ["hpgc:"])), lines
