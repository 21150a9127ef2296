"""Writes a few good inputs for each fuzz target: seeds.py HPGC FOLDER."""

import gzip
import io
import subprocess
import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
DIMACS = b"c a graph\np max 4 4\nn 1 s\nn 4 t\na 1 2 5\na 2 3 2\na 3 4 7\na 3 2 1\n"
REALS = DIMACS.replace(b" 2\n", b" 2.5\r\n").replace(b" 7\n", b" inf\n")
UAI = b"MARKOV\n3\n2 2 3\n3\n1 0\n2 0 1\n2 1 2\n\n2\n.4 .6\n4\n1 .1 .2 1\n6\n1 0 1e-3 .5 1 2\n"


def npy(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def grid(shape, kind, order):
    planes = np.zeros(shape, kind, order)
    planes[0], planes[1, -1], planes[-1, 0] = 3, 9, 2 * (shape[0] == 2 * len(shape))
    return npy(planes)


def records(hpgc, folder, extension):
    for text in (DIMACS, REALS):
        for options in ([], ["--compress"]):
            path = folder / f"seed.{extension}"
            words = [hpgc, "convert", "-", path, *options]
            subprocess.run(words, input=text, stdout=subprocess.DEVNULL, check=True)
            yield path.read_bytes()


def write_seeds(hpgc, folder):
    folder.mkdir(parents=True, exist_ok=True)
    seeds = {
        "dimacs": [DIMACS, REALS, gzip.compress(DIMACS)],
        "bbk": records(hpgc, folder, "bbk"),
        "bq": records(hpgc, folder, "bq"),
        "npy": [
            grid((6, 2, 3), "<i2", "C"),
            grid((8, 2, 2, 2), ">f4", "F"),
            grid((10, 1, 2), "?", "C"),
        ],
        "pnm": [
            b"P1 2 2 0 1 10",
            b"P2\n# c\n2 1 999\n7 999",
            b"P3 1 1 9 1 2 3",
            b"P4 9 1 ab",
            b"P5 1 1 300 \0b",
            b"P6 1 1 255 abc",
        ],
        "pfm": [b"Pf\n2 1\n-1.0\n12345678", b"PF\n1 1\n1\n123456789012"],
        "uai": [UAI, UAI.replace(b"MARKOV", b"BAYES")],
        "figure": [path.read_bytes() for path in ROOT.glob("figures/*.json")],
        "config": [path.read_bytes() for path in ROOT.glob("configs/*.ini")],
        "calls": [np.random.default_rng(seed).bytes(300) for seed in range(40)],
    }
    for target, contents in seeds.items():
        (folder / target).mkdir(exist_ok=True)
        for number, content in enumerate(contents):
            (folder / target / f"seed-{number}").write_bytes(content)
    return list(seeds)


if __name__ == "__main__":
    print(*write_seeds(sys.argv[1], Path(sys.argv[2])))
