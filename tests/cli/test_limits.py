"""What is too large is refused before it has cost much."""

import gzip
import os
import re
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from oracle import random_grid

pytestmark = pytest.mark.usefixtures("scratch")

# A child starts with its parent's peak, so the parent is a small one.
WEIGH = """import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(os.waitstatus_to_exitcode(status), usage.ru_maxrss * 1024)"""

MEGABYTE = gzip.compress(bytes(1 << 20))
NRRD = b"NRRD0004\ntype: uchar\ndimension: 3\nsizes: 1000 1000 %d\nencoding: gzip\n\n"


def npy_header(*shape):
    text = f"{{'descr': '|u1', 'fortran_order': False, 'shape': {shape}}}\n".encode()
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(text)) + text


BOMB = gzip.compress(npy_header(6, 10000, 10000)) + MEGABYTE * 600
CLAIM = npy_header(6, 1 << 20, 1 << 20)
ARRAY_READERS = [
    "cut FILE",
    "profile FILE",
    "convert FILE out.bbk",
    "convert FILE out.tif",
    "label --lambda 1 --unary FILE",
    "distance FILE",
    "pose --costs FILE",
]
REFUSED = {
    **{f"claim, {job}": (job, CLAIM, "cut short|too large") for job in ARRAY_READERS},
    **{f"bomb, {job}": (job, BOMB, "expands|too large") for job in ARRAY_READERS},
    "bomb, uai": ("label FILE", BOMB, "expands"),
    "dimacs nodes": ("cut FILE", b"p max 2000000000 0\nn 1 s\nn 2 t\n", "nodes"),
    "dimacs arcs": ("cut FILE", b"p max 2 2000000000\nn 1 s\nn 2 t\n", "arcs"),
    "bbk nodes": ("cut FILE", b"BBQ\5\5" + struct.pack("<3Q", 1 << 31, 0, 0), "nodes"),
    "bq edges": ("cut FILE", b"BQPBO\5" + struct.pack("<3Q", 2, 0, 1 << 31), "cut short"),
    "snappy": (
        "cut FILE",
        b"bbq\5\5" + struct.pack("<4Q", 1, 1 << 27, 0, 5) + b"\x80\x80\x80\x80\x08",
        "damaged",
    ),
    "uai variables": ("label FILE", b"MARKOV 2000000000 2", "variables"),
    "uai tables": ("label FILE", b"MARKOV 2 4096 4096 9" + b" 2 0 1" * 9, "too short"),
    "picture that goes on": ("denoise FILE", NRRD % 300 + MEGABYTE * 600, "more data"),
    "picture that stops": ("denoise FILE", NRRD % 300 + MEGABYTE * 200, "cut short"),
    "picture that is cut": ("denoise FILE", (NRRD % 300 + MEGABYTE * 200)[:-99], "cut short"),
    "pgm": ("denoise FILE", b"P2 11000 11000 65535 1 2 3", "short|ends"),
}


@pytest.mark.parametrize(("job", "content", "message"), REFUSED.values(), ids=REFUSED)
def test_false_sizes_and_bombs_cost_little(job, content, message):
    Path("file.npy").write_bytes(content)
    program = os.environ["HPGC"]
    words = [sys.executable, "-S", "-c", WEIGH, program, *job.replace("FILE", "file.npy").split()]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    assert re.fullmatch(f"hpgc: file.npy: .*({message}).*\n", done.stderr)
    status, peak = map(int, done.stdout.split())
    assert status == 1
    assert peak < 100e6 or re.search(b"__[at]san_init", Path(program).read_bytes())


def test_distance_reads_a_gzipped_array(hpgc):
    Path("mask.npy.gz").write_bytes(gzip.compress(npy_header(1, 4) + b"\0\1\1\1"))
    assert hpgc.json("distance", "mask.npy.gz")["greatest"] == 3


def need_of(hpgc, job, limit):
    """What it says that it needs, or None if it runs."""
    done = hpgc.run(*job.split(), "--threads", 1, "--memory-limit", limit)
    if done.returncode == 0:
        return None
    found = re.search(r"needs at least (\d+) bytes .* the limit is (\d+)", done.stderr)
    assert found and int(found[1]) > int(found[2]) == limit, done.stderr
    return int(found[1])


@pytest.mark.parametrize(
    "job",
    [
        "cut grid.npy",
        "profile grid.npy --pes 1 --repeat 1",
        "label --unary unary.npy --lambda 2 --cycles 1",
        "label --unary unary.npy --lambda 2 --cycles 1 -m trws",
        "stereo noise.png noise.png -d 16",
        "stereo noise.png noise.png -d 16 -m bp --cycles 1",
        "segment noise.png --seeds seeds.png",
        "segment noise.png --seeds seeds.png -m random-walker",
        "segment noise.png --seeds seeds.png -m watershed",
        "segment noise.png --seeds seeds.png -m power-watershed",
        "segment noise.png --box 5,5,30,20",
        "segment noise.png --box 5,5,30,20 -m colour-search",
        "segment noise.png -m chan-vese",
        "denoise noise.png",
        "denoise noise.png --prior truncated-linear --levels 4 --cycles 1",
        "distance seeds.png",
        "match noise.png noise.png",
        "pose seeds.png --angles 4 --scales 1 --step 4",
    ],
)
def test_a_job_that_cannot_fit_says_what_it_needs(hpgc, job):
    """Each figure is for the whole job, so following them leads to a limit that is enough."""
    chance = np.random.default_rng(0)
    np.save("grid.npy", random_grid(0, (40, 50)))
    np.save("unary.npy", chance.integers(0, 9, (40, 50, 8)))
    Image.fromarray(chance.integers(0, 256, (40, 50), np.uint8)).save("noise.png")
    seeds = np.zeros((40, 50), np.uint8)
    seeds[0], seeds[15:25, 20:30] = 1, 2
    Image.fromarray(seeds).save("seeds.png")
    needs = [need_of(hpgc, job, 100)]
    while need := need_of(hpgc, job, needs[-1] * 5 // 4):
        needs.append(need)
    assert needs[0] and len(needs) < 16
    if job.startswith(("label", "stereo")) and " -m " not in job:  # messages pad small grids
        assert needs[0] > needs[-1] / 2
