"""A damaged or oversized picture gets one line of explanation, and never a crash."""

import gzip
import os
import random
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from pictures import nifti_bytes, noise, npy_bytes, nrrd_bytes, pillow_bytes, tiff_bytes

pytestmark = pytest.mark.usefixtures("scratch")

COLOUR, VOLUME = noise((9, 11, 3)), noise((2, 5, 6), "i2")
FILES = {
    "png": pillow_bytes(COLOUR, "PNG"),
    "jpeg": pillow_bytes(COLOUR, "JPEG", progressive=True),
    "tiff": tiff_bytes(COLOUR),
    "tiles": tiff_bytes(VOLUME, tile=(16, 16), compression="zlib"),
    "raw": pillow_bytes(COLOUR, "PPM"),
    "plain": b"P2 3 2 9 1 2 3 4 5 6",
    "pfm": b"Pf\n3 2\n-1\n" + bytes(24),
    "nifti": nifti_bytes(VOLUME),
    "nifti.gz": gzip.compress(nifti_bytes(VOLUME), mtime=0),
    "nrrd": nrrd_bytes(VOLUME, "raw", "spacings: 1 2 3"),
    "nrrd.gz": nrrd_bytes(VOLUME, "gzip"),
    "npy": npy_bytes(VOLUME),
}


def refusal(hpgc, content):
    Path("picture").write_bytes(content)
    message = hpgc.error("convert", "picture", "out.npy")
    assert message.startswith("hpgc: picture: ") and message.count("\n") == 1
    assert not Path("out.npy").exists()
    return message


@pytest.mark.parametrize("kind", FILES)
def test_missing_ends(hpgc, kind):
    for tenths in (0, 1, 5, 8, 9):
        refusal(hpgc, FILES[kind][: len(FILES[kind]) * tenths // 10])


@pytest.mark.parametrize("kind", FILES)
def test_changed_bytes(hpgc, kind):
    chance = random.Random(kind)
    for _ in range(40 * int(os.environ.get("HPGC_TEST_ROUNDS", "100")) // 100):
        content = bytearray(FILES[kind])
        content[chance.randrange(min(len(content), 360))] = chance.choice(b"\0\1\3\x7f\xff9 -")
        Path("picture").write_bytes(content)
        done = hpgc.run("convert", "picture", "out.nii", errors="replace")
        lines = done.stderr.splitlines()
        assert (done.returncode, [line[:5] for line in lines]) in ((0, []), (1, ["hpgc:"])), lines


def claiming(side):
    """Small files whose headers say that they are `side` pixels wide and high."""
    header = b"IHDR" + struct.pack(">II", side, side) + FILES["png"][24:29]
    yield FILES["png"][:12] + header + struct.pack(">I", zlib.crc32(header)) + FILES["png"][33:]
    yield FILES["jpeg"].replace(struct.pack(">BHH", 8, 9, 11), struct.pack(">BHH", 8, side, side))
    tiff = FILES["tiff"]
    for tag, old in ((256, 11), (257, 9), (278, 9)):
        tiff = tiff.replace(*(struct.pack("<HHII", tag, 4, 1, value) for value in (old, side)))
    yield tiff
    yield b"P2 %d %d 255 1 2 3" % (side, side)
    yield b"Pf %d %d -1 " % (side, side)
    nifti = FILES["nifti"][:42] + struct.pack("<HH", side, side) + FILES["nifti"][46:]
    yield from (nifti, gzip.compress(nifti))
    for kind in ("nrrd", "nrrd.gz"):
        yield FILES[kind].replace(b"6 5 2", b"%d %d 2" % (side, side))


def test_false_sizes(hpgc):
    for content in claiming(30000):
        assert "too large" in refusal(hpgc, content)
    for content in claiming(10000):
        assert "too large" not in refusal(hpgc, content)


def test_data_that_ends_before_the_picture(hpgc):
    for mode, compression in (("1", "group4"), (None, "jpeg")):
        tiff = pillow_bytes(COLOUR, "TIFF", mode, compression=compression)
        for tag in (257, 278):
            tiff = tiff.replace(*(struct.pack("<HHII", tag, 3, 1, rows) for rows in (9, 900)))
        assert "damaged" in refusal(hpgc, tiff)
    assert "cut short" in refusal(
        hpgc, nrrd_bytes(VOLUME[:, :1, :1], "bzip2").replace(b"1 1 2", b"9000 9000 2")
    )


def test_more_data_than_declared(hpgc):
    assert "expands" in refusal(hpgc, FILES["nifti.gz"] + gzip.compress(bytes(1 << 20)) * 2000)


def test_a_wrong_checksum(hpgc):
    for content in (FILES["nifti.gz"], FILES["nrrd.gz"]):
        assert "damaged" in refusal(hpgc, content[:-8] + bytes(4) + content[-4:])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"GIF89a", "not a PNG"),
        (gzip.compress(FILES["png"]), "unpack it"),
        (b"P2 2 1 9 1 10", "sample 2"),
        (b"P2 2 1 9 1 2 3", "more samples"),
        (b"P2 0 1 9", "no pixels"),
        (tiff_bytes(noise((5, 6), "f2")), "16 bits"),
        (nifti_bytes(np.zeros((2, 2), "c8")), "data type"),
        (nrrd_bytes(VOLUME, "raw", "data file: other.raw"), "another file"),
        (nrrd_bytes(VOLUME, "raw", "kinds: " + "x" * 2000), "too long"),
        (nrrd_bytes(VOLUME, "raw", "colour: blue"), "colour"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_cause_is_named(hpgc, content, message):
    assert message in refusal(hpgc, content)
