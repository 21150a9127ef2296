"""The examples in docs/ run, on stand-ins for the pictures and arrays that they speak of."""

import os
import re
import subprocess
import sys
from pathlib import Path

import nibabel
import numpy as np
import pytest
from PIL import Image

import hpgc
from oracle import random_grid

ROOT = Path(__file__).resolve().parents[2]
PAGES = {page.name: page.read_text() for page in sorted((ROOT / "docs").glob("*.md"))}


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def commands(text):
    """Those in a shell block, or indented, that need only hpgc and Python."""
    indented = re.findall(r"^    (hpgc .*)", re.sub(r"```.*?```", "", text, flags=re.S), re.M)
    lines = "".join(blocks(text, "sh")).replace("\\\n", "").splitlines() + indented
    return [line for line in lines if line.startswith(("hpgc ", "python3 -c"))]


def pages_with(find, *more):
    """The figures of performance.md take minutes, and MPI has tests of its own."""
    found = {name: find(text, *more) for name, text in PAGES.items()}
    found = {name: each for name, each in found.items() if name not in ("performance.md", "mpi.md")}
    return pytest.mark.parametrize(
        "examples", [pytest.param(each, id=name) for name, each in found.items() if each]
    )


def stand_ins():
    chance = np.random.default_rng(0)
    mask = np.zeros((40, 80), np.uint8)
    mask[5:35, 30:45] = mask[12:17, 20:55] = 255
    picture = mask // 2 + chance.integers(0, 20, mask.shape, np.uint8)
    seeds = np.zeros_like(mask)
    seeds[0], seeds[20:25, 35:40] = 1, 2
    photo = chance.integers(0, 9, (380, 380, 3), np.uint8)
    photo[150:330, 160:320] += 150
    pictures = dict.fromkeys(["picture", "noisy", "left"], picture)
    return pictures | {
        "right": np.roll(picture, -3, 1),
        "photo": photo,
        "mask": mask,
        "masks": [np.kron(mask, np.ones((4, 2), np.uint8))],
        "frames": [photo[::2, ::2]],
        "scan": np.stack([picture] * 3),
        "seeds": np.stack([seeds] * 3),
    }


@pages_with(blocks, "python")
def test_python(examples):
    names = {"np": np, "hpgc": hpgc} | stand_ins()
    if not any("scan" in block and "picture" not in block for block in examples):
        names["seeds"] = names["seeds"][0]
    before = dict(names)
    exec("\n".join(examples), names)
    assert any(names[name] is not before.get(name) for name in names.keys() - {"__builtins__"})


def write_stand_ins():
    arrays = stand_ins()
    pictures = {
        "picture": "noisy.png cells.png house-input.png penguin-input.png street.jpg",
        "mask": "mask.png edges.png person.png house-mask.png penguin-mask.png masks/0.png "
        "truth.png nonocc.png all.png disc.png",
        "left": "left.png left0000.png left0001.png",
        "right": "right.png right0000.png right0001.png",
        "photo": "photo.jpg",
    }
    Path("masks").mkdir()
    for name, paths in pictures.items():
        for path in paths.split():
            Image.fromarray(arrays[name]).save(path)
    Image.fromarray(arrays["picture"][2:22, 15:50]).save("sign.png")
    for name, path in (("scan", "scan"), ("seeds", "seeds"), ("seeds", "brain")):
        nibabel.Nifti1Image(arrays[name].T, np.eye(4)).to_filename(f"{path}.nii.gz")
    header = b"NRRD0004\ntype: uchar\ndimension: 3\nsizes: 80 40 3\nencoding: raw\n\n"
    Path("scan.nrrd").write_bytes(header + arrays["scan"].tobytes())
    np.save("costs.npy", np.abs(arrays["picture"][::4, ::4, None] - np.arange(0, 150, 30)))
    np.save("volume.npy", random_grid(0, (4, 5, 6), 6))
    Path("lamp.json").write_text(blocks(PAGES["pose.md"], "json")[0])
    Path("examples").symlink_to(ROOT / "examples")


@pages_with(commands)
def test_commands(examples, build, scratch):
    write_stand_ins()
    if any("--over photo.jpg" in line for line in examples):  # which has the mask's size
        Image.open("mask.png").save("photo.jpg")
    settings = os.environ | {"PATH": f"{build}:{Path(sys.executable).parent}:{os.defpath}"}
    for line in examples:
        line = re.sub(r"--frames \d+", "--frames 2", line)
        subprocess.run(line, shell=True, env=settings, check=True)
        assert all(Path(path).exists() for path in re.findall(r" -o ([^% ]+)(?: |$)", line))


def test_the_config_file(hpgc, scratch):
    np.save("volume.npy", random_grid(0, (4, 5, 6), 6))
    Path("cut.ini").write_text(blocks(PAGES["command.md"], "ini")[0])
    assert hpgc.json("cut", "-c", "cut.ini")["scheduler"] == "hierarchical"


# What the fragments of C take for granted. A failure leaves a message, which this prints.
PROGRAM = """
#include <stdio.h>
#include <hpgc/hpgc.h>
enum { height = 4, width = 80, frames = 2 };
int32_t cost_of_0[height * width], cost_of_1[height * width];
uint8_t labels[height * width];
float disparity[height * width];
hpgc_cut cut;
const hpgc_image left = {2, {height, width}, 1, {labels, HPGC_UINT8}};
#define right left
#define costs_of(frame) cost_of_0
int main(void) { %s fputs(hpgc_error_message(), stdout); }
"""


@pages_with(blocks, "c")
def test_c(examples, build, scratch):
    flags = ["-std=c11", "-pedantic-errors", f"-I{ROOT}/include", f"-L{build}", "-lhpgc"]
    program = PROGRAM % "".join(examples)
    subprocess.run(["cc", "-xc", "-", *flags], input=program, text=True, check=True)
    assert subprocess.check_output("./a.out", env={"LD_LIBRARY_PATH": str(build)}) == b""
