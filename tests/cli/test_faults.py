"""Whatever befalls a command, its files are whole or as they were."""

import os
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from oracle import random_grid

# Each command's inputs, and each of its outputs with an extension that it takes.
COMMANDS = {
    "cut grid.npy": ["-o .npy", "-o .txt", "-o .png"],
    "label --unary unary.npy --lambda 2": ["-o .csv"],
    "stereo left.png right.png -d 4 --focal 1 --baseline 1 --truth mask.png": [
        "-o .pfm",
        "--preview .ppm",
        "--occluded .png",
        "--depth .tif",
        "--cloud .ply",
        "--errors .png",
    ],
    "profile grid.npy --pes 1 --repeat 1": ["-o .csv", "--report .html", "--trace .json"],
    "segment left.png --lasso mask.png": ["-o .nii.gz", "--overlay .png", "--cutout .tif"],
    "denoise left.png --holes mask.png": ["-o .nii"],
    "distance mask.png": ["-o .npy", "--nearest .npy"],
    "match left.png mask.png": ["-o .png"],
    "pose mask.png --angles 4 --scales 1 --step 4": ["-o .json", "-o .png"],
    "convert grid.npy": ["-o .max", "-o .bbk", "-o .bq"],
    "convert left.png": ["-o .npy"],
}
each_output = pytest.mark.parametrize(
    ("words", "output"),
    [
        pytest.param([*job.split(), option], "out" + end, id=f"{job.split()[0]} {option} {end}")
        for job, outputs in COMMANDS.items()
        for option, end in map(str.split, outputs)
    ],
)


@pytest.fixture(autouse=True)
def _inputs(scratch):
    chance = np.random.default_rng(0)
    np.save("grid.npy", random_grid(0, (20, 37)))
    np.save("unary.npy", chance.integers(0, 9, (20, 37, 3)))
    for name in ("left.png", "right.png"):
        Image.fromarray(chance.integers(0, 256, (30, 40), np.uint8)).save(name)
    Image.fromarray(np.pad(np.full((14, 16), 255, np.uint8), ((8,), (12,)))).save("mask.png")


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def test_every_command_is_here(hpgc):
    listing = hpgc.run("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    named = {line.split()[0] for line in listing.splitlines()}
    assert named == {job.split()[0] for job in COMMANDS}


@each_output
def test_a_full_disk(hpgc, words, output):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))

    for _ in ("with no older file", "with one"):
        before = contents()
        assert f"{output}: File too large" in hpgc.error(*words, output, preexec_fn=limit_files)
        assert contents() == before
        Path(output).write_text("precious")


@each_output
def test_a_closed_pipe_costs_only_the_report(hpgc, words, output):
    before = contents()
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing) as pipe:
        assert hpgc.run(*words, output, stdout=pipe).returncode == -signal.SIGPIPE
    assert set(contents()) == {*before, output} and contents()[output]


@each_output
def test_no_input_is_an_output_under_another_name(hpgc, words, output):
    Path("settings.ini").touch()
    before = contents()
    for name in {"settings.ini", *words} & set(before):
        Path(output).symlink_to(name)
        assert "also an input" in hpgc.error(*words, output, "--config", "settings.ini")
        Path(output).unlink()
    assert contents() == before


def test_standard_input_is_an_input(hpgc):
    with open("grid.npy") as grid:
        assert "also an input" in hpgc.error("cut", "-", "-o", "grid.npy", stdin=grid)


def test_two_outputs_differ(hpgc):
    assert "both" in hpgc.error("distance", "mask.png", "-o", "d.npy", "--nearest", "./d.npy")


@pytest.mark.parametrize(
    ("frames", "pattern", "message"),
    [
        (11, "left%d.png", "also an input"),
        (11, "left1%d.png", "left10.png: it is also an input"),
        (12, "out%d.png", "left11.png: No such file"),
    ],
)
def test_every_frame_is_checked_before_the_first(hpgc, frames, pattern, message):
    for frame in range(11):
        shutil.copy("left.png", f"left{frame}.png")
    before = contents()
    words = ["left%d.png", "left%d.png", "-d", 4, "--frames", frames, "-o", pattern]
    assert message in hpgc.error("stereo", *words)
    assert contents() == before


def is_writing(process):
    """Whether it has put something in a file of this folder, whatever that is called."""
    try:
        return any(
            Path(os.readlink(link)).parent == Path.cwd()
            and link.lstat().st_mode & 0o200
            and link.stat().st_size
            for link in Path(f"/proc/{process.pid}/fd").iterdir()
        )
    except FileNotFoundError:
        return False


@pytest.mark.parametrize("older", [False, True])
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_during_a_write(older, ending):
    try:
        os.close(os.open(".", os.O_TMPFILE | os.O_WRONLY))
    except (AttributeError, OSError):
        pytest.skip("this file system has no unnamed files")
    np.save("large.npy", np.tile(random_grid(0, (20, 20)), (25, 25)))
    if older:
        Path("out.max").write_text("precious")
    before = contents()
    with subprocess.Popen(
        [os.environ["HPGC"], "convert", "large.npy", "out.max"],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not is_writing(process):
            time.sleep(0.001)
        process.send_signal(ending)
    assert process.returncode == -ending
    assert contents() == before
