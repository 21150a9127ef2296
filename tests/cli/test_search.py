"""hpgc segment, by branch-and-mincut."""

import os
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image


@pytest.fixture
def segment(hpgc, scratch):
    return lambda *arguments: hpgc.json("segment", *arguments)


@pytest.fixture
def photograph(root, scratch):
    Image.open(root / "examples/data/motorcycle-left.png").resize((512, 512)).save("photo.png")
    return "photo.png"


def test_chan_vese_needs_few_cuts_and_its_means_are_the_masks(segment, photograph):
    greys = np.asarray(Image.open(photograph).convert("L"))
    Image.fromarray(greys).save("grey.png")
    report = segment("grey.png", "--method", "chan-vese", "-o", "mask.png")
    mask = np.asarray(Image.open("mask.png")) == 255
    assert (report["hypotheses"], report["gap"], report["exact"]) == (65536, 0, True)
    assert report["cuts"] * 58 <= report["hypotheses"]
    assert report["means"] == pytest.approx([greys[~mask].mean(), greys[mask].mean()], abs=0.6)


def test_a_time_limit_gives_a_mask_and_the_gap(segment, photograph):
    best = segment(photograph, "-m", "chan-vese")
    early = segment(photograph, "-m", "chan-vese", "--time-limit", "1e-6")
    assert not early["exact"]
    assert early["object_pixels"] > 0
    assert early["energy"] - early["gap"] <= best["energy"] <= early["energy"]


def test_ctrl_c_keeps_the_older_mask(photograph):
    Path("mask.png").write_text("precious")
    reader, terminal = os.openpty()
    words = "segment", photograph, "-m", "chan-vese", "-o", "mask.png", "--repeat", "10000"
    with subprocess.Popen(
        [os.environ["HPGC"], *words],
        stderr=terminal,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(terminal)
        os.read(reader, 1)  # of the progress bar
        process.send_signal(signal.SIGINT)
    os.close(reader)
    assert process.returncode == -signal.SIGINT
    assert Path("mask.png").read_text() == "precious"


def test_the_colour_search_is_never_above_grabcut(segment, photograph):
    box = "--box", "150,200,90,70"
    assert (
        segment(photograph, *box, "-m", "colour-search")["energy"]
        <= segment(photograph, *box)["energy"]
    )
