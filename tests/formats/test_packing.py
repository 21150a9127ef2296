"""Flat masks open. A file that only claims to be one, or is too large, costs little."""

import gzip
import io
import os
import re
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
import tifffile
from pictures import by_nibabel, by_pypng, nifti_bytes, noise, npy_bytes, read, same, tiff_bytes

from oracle import random_grid

pytestmark = pytest.mark.usefixtures("scratch")

# A child starts with its parent's peak, so the parent is a small one.
WEIGH = """import os, sys
print(os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)[2].ru_maxrss * 1024)"""

WIDTH, BAND = 10000, 100


def zeros(count, times):
    """A zlib stream, made by repeating a block."""
    packer = zlib.compressobj()
    first = packer.compress(bytes(count)) + packer.flush(zlib.Z_FULL_FLUSH)
    return first + first[2:] * (times - 1) + b"\3\0" + struct.pack(">HH", count * times % 65521, 1)


def flat_png(rows, declared, bits=8):
    """In RGBA."""
    chunks = [
        b"IHDR" + struct.pack(">II5B", WIDTH, declared, bits, 6, 0, 0, 0),
        b"IDAT" + zeros(BAND * (1 + WIDTH * bits // 2), rows // BAND),
        b"IEND",
    ]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )


def flat_tiff(rows, declared, tiled=False):
    """In RGBA, as one strip or tile."""
    data = zeros(BAND * WIDTH * 4, rows // BAND)
    fields = {256: WIDTH, 257: declared, 258: 8, 259: 8, 262: 2, 277: 4, 338: 2}
    if tiled:
        fields |= {322: WIDTH, 323: declared, 324: 8, 325: len(data)}
    else:
        fields |= {273: 8, 279: len(data)}
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, fields[tag]) for tag in sorted(fields))
    start = b"II*\0" + struct.pack("<I", 8 + len(data))
    return start + data + struct.pack("<H", len(fields)) + entries + bytes(4)


def flat_nifti(slices, declared):
    header = nifti_bytes(np.zeros((1, 512, 512), "u1"))[:352]
    header = header[:46] + struct.pack("<H", declared) + header[48:]
    return gzip.compress(header) + gzip.compress(bytes(512 * 512)) * slices


@pytest.mark.parametrize(
    ("make", "key", "size"),
    [(flat_png, "height", 2500), (flat_tiff, "height", 2500), (flat_nifti, "depth", 400)],
)
def test_a_flat_mask_opens_if_there_is_memory(hpgc, make, key, size):
    Path("mask").write_bytes(make(size, size))
    Path("nowhere.npy").symlink_to(os.devnull)
    words = ["convert", "mask", "nowhere.npy", "--memory-limit"]
    assert hpgc.json(*words, "101M")[key] == size
    assert re.search(r"needs at least 10\d{7} bytes", hpgc.error(*words, "90M"))


REFUSED = {
    "a gigabyte of PNG": (flat_png(12000, 12000, bits=16), "too large"),
    "a PNG that stops": (flat_png(5000, 10000), "damaged"),
    "a PNG that is cut": (flat_png(5000, 5000)[:-40], "cut short"),
    "a tall TIFF": (flat_tiff(25000, 25000), "too large"),
    "a TIFF that stops": (flat_tiff(5000, 10000), "damaged"),
    "a TIFF of one tile": (flat_tiff(5000, 10000, tiled=True), "tiles are too large"),
    "a NIfTI that stops": (flat_nifti(2000, 2048), "cut short"),
}


@pytest.mark.parametrize(("content", "message"), REFUSED.values(), ids=REFUSED)
def test_a_refusal_costs_little(content, message):
    Path("mask").write_bytes(content)
    program = os.environ["HPGC"]
    words = [sys.executable, "-S", "-c", WEIGH, program, "convert", "mask", "out.npy"]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    assert re.fullmatch(f"hpgc: mask: .*{message}.*\n", done.stderr)
    assert int(done.stdout) < 30e6 or re.search(b"__[at]san_init", Path(program).read_bytes())


@pytest.mark.parametrize("planes", ["contig", "separate"])
def test_a_tall_strip(hpgc, planes):
    values = np.tile(noise((47, 50, 3), "u2"), (60, 60, 1))
    stored = values if planes == "contig" else np.moveaxis(values, 2, 0)
    layout = {"photometric": "rgb", "planarconfig": planes, "rowsperstrip": len(values)}
    Path("tall.tif").write_bytes(tiff_bytes(stored, byteorder=">", **layout))
    assert same(read(hpgc, "tall.tif"), values)


def test_gzip_as_other_programs_write_it(hpgc):
    values = random_grid(0, (100, 130))
    plain, named = npy_bytes(values), io.BytesIO()
    Path("values.npy").write_bytes(plain)
    flow = hpgc.cut("values.npy")[0]
    with gzip.GzipFile("values.npy", "w", fileobj=named) as stream:
        stream.write(plain)
    header = b"\x1f\x8b\x08\x1e" + bytes(6) + b"\6\0BC\2\0\0\0" + b"name\0comment\0"
    every_field = header + struct.pack("<H", zlib.crc32(header) & 0xFFFF)
    parts = [plain[:5], plain[5:70000], plain[70000:], b""]
    for packed in (
        named.getvalue(),
        every_field + gzip.compress(plain)[10:],
        gzip.compress(plain, 0),
        b"".join(map(gzip.compress, parts)),
    ):
        Path("values.npy.gz").write_bytes(packed)
        assert same(read(hpgc, "values.npy.gz"), values)
        assert hpgc.cut("values.npy.gz")[0] == flow


@pytest.mark.parametrize(
    ("name", "peer"), [("o.png", by_pypng), ("o.tif", tifffile.imread), ("o.nii.gz", by_nibabel)]
)
def test_an_output_of_many_blocks(hpgc, name, peer):
    values = noise((5, 70000), "u2")
    np.save("values.npy", values)
    hpgc.json("convert", "values.npy", name)
    assert same(peer(name), values)
