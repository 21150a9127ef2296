"""Pictures and volumes as other programs read and write them."""

import bz2
import gzip
import io
from pathlib import Path

import nibabel
import numpy as np
import png
import tifffile
from PIL import Image, ImageOps, ImageSequence


def noise(shape, dtype="u1"):
    chance = np.random.default_rng(0)
    if np.dtype(dtype).kind == "f":
        return chance.normal(size=shape).astype(dtype)
    limits = np.iinfo(dtype)
    native = np.dtype(dtype).newbyteorder("=")
    return chance.integers(limits.min, limits.max, shape, native, endpoint=True).astype(dtype)


def read(hpgc, path):
    """What hpgc makes of a file, with alpha last."""
    done = hpgc.run("convert", path, "read.npy")
    assert (done.returncode, done.stderr) == (0, ""), path
    return np.load("read.npy")


def same(got, expected):
    return got.shape == expected.shape and np.array_equal(got, expected, equal_nan=True)


def values_of(picture):
    colour = "RGBA" if "transparency" in picture.info else "RGB"
    mode = {"1": "L", "P": colour, "CMYK": "RGB"}.get(picture.mode)
    return np.asarray(picture.convert(mode) if mode else picture)


def by_pillow(path):
    return values_of(ImageOps.exif_transpose(Image.open(path)))


def by_pillow_as_a_stack(path):
    pages = [values_of(page) for page in ImageSequence.Iterator(Image.open(path))]
    stack = [page for page in pages if page.shape == pages[0].shape]
    return np.array(stack) if len(stack) > 1 else stack[0]


def by_pypng(path):
    """Pillow narrows 16-bit colour."""
    width, height, rows, about = png.Reader(bytes=Path(path).read_bytes()).asDirect()
    values = np.array(list(rows)).reshape(height, width, -1)
    return values[..., 0] if about["planes"] == 1 else values


def by_nibabel(path):
    values = np.asarray(nibabel.load(path).dataobj)
    return values.transpose(2, 1, 0, 3) if values.ndim == 4 else values.T


def by_pfm_rules(path):
    magic, size, scale, data = Path(path).read_bytes().split(b"\n", 3)
    shape = [*map(int, size.split()[::-1])] + [3] * (magic == b"PF")
    return np.frombuffer(data, "<f4" if float(scale) < 0 else ">f4").reshape(shape)[::-1]


def pillow_bytes(values, kind, mode=None, **options):
    picture, file = Image.fromarray(values), io.BytesIO()
    (picture.convert(mode) if mode else picture).save(file, kind, **options)
    return file.getvalue()


def tiff_bytes(values, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, values, **options)
    return file.getvalue()


def npy_bytes(values):
    file = io.BytesIO()
    np.save(file, values)
    return file.getvalue()


def nifti_bytes(values):
    return nibabel.Nifti1Image(values.T, np.eye(4)).to_bytes()


def nrrd_bytes(values, encoding="raw", *fields):
    encode = {
        "raw": values.tobytes,
        "gzip": lambda: gzip.compress(values.tobytes(), 1),
        "bzip2": lambda: bz2.compress(values.tobytes()),
        "ascii": lambda: " ".join(map(str, values.flat)).encode() + b"\n",
    }[encoding]
    lines = [
        "NRRD0004",
        f"type: {'float' if values.dtype.kind == 'f' else values.dtype.name}",
        f"dimension: {values.ndim}",
        f"sizes: {' '.join(map(str, values.shape[::-1]))}",
        f"endian: {'big' if values.dtype.byteorder == '>' else 'little'}",
        f"encoding: {encoding}",
        *fields,
    ]
    return "\n".join(lines).encode() + b"\n\n" + encode()
