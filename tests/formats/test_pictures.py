"""Pictures and volumes have the values that other readers give, coming in and going out."""

import gzip
from pathlib import Path

import nibabel
import numpy as np
import png
import pytest
import tifffile
from pictures import (
    by_nibabel,
    by_pfm_rules,
    by_pillow,
    by_pillow_as_a_stack,
    by_pypng,
    noise,
    npy_bytes,
    nrrd_bytes,
    pillow_bytes,
    read,
    same,
    tiff_bytes,
)
from PIL import Image

from oracle import random_grid

pytestmark = pytest.mark.usefixtures("scratch")

COLOUR = noise((21, 35, 3))
AFFINE = np.array([[0, -2, 0, 10], [0.5, 0, 0, -20], [0, 0, -3, 30], [0, 0, 0, 1]])


def read_bytes(hpgc, content):
    Path("picture").write_bytes(content)
    return read(hpgc, "picture")


def by_a_peer(path):
    if path.parent.name == "png":
        header = png.Reader(bytes=path.read_bytes())
        header.preamble()
        return by_pypng(path) if header.bitdepth == 16 else by_pillow(path)
    if path.name == "tiff_16bit_RGB.tiff":
        return tiff_pages(path)
    if path.parent.name == "tiff":
        return by_pillow_as_a_stack(path)
    readers = {"nifti": by_nibabel, "npy": np.load, "pfm": by_pfm_rules}
    return readers.get(path.parent.name, by_pillow)(path)


def tiff_pages(path):
    with tifffile.TiffFile(path) as file:
        return file.asarray()


@pytest.mark.parametrize("kind", ["png", "jpeg", "tiff", "pnm", "pfm", "nifti", "npy"])
def test_public_files(hpgc, public_data, kind):
    paths = [
        path for path in (public_data / "formats" / kind).iterdir() if "LICENSE" not in path.name
    ]
    assert paths
    for path in paths:
        expected = by_a_peer(path)
        if expected.ndim < 2:
            assert "2 to 4 axes" in hpgc.error("convert", path, "out.npy")
            continue
        got = read(hpgc, path)
        if kind == "png" and got.size > expected.size:  # Pillow leaves a transparent colour be
            got = got[..., :-1].squeeze()
        assert same(got, expected), path


@pytest.mark.parametrize(
    ("kind", "mode", "options"),
    [
        *[("PNG", mode, {}) for mode in ("1", "L", "LA", "P", "RGB", "RGBA")],
        ("PNG", "P", {"transparency": 3}),
        *[("JPEG", mode, {"progressive": on}) for mode in ("L", "RGB", "CMYK") for on in (0, 1)],
        *[("TIFF", mode, {"compression": "tiff_lzw"}) for mode in ("1", "LA", "P", "CMYK", "F")],
        ("TIFF", "1", {"compression": "group4"}),
        ("TIFF", "RGB", {"compression": "jpeg"}),
        *[("PPM", mode, {}) for mode in ("1", "L", "RGB")],
    ],
)
def test_what_pillow_writes(hpgc, kind, mode, options):
    assert same(read_bytes(hpgc, pillow_bytes(COLOUR, kind, mode, **options)), by_pillow("picture"))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation(hpgc, orientation):
    exif = Image.Exif()
    exif[0x112] = orientation
    assert same(read_bytes(hpgc, pillow_bytes(COLOUR, "JPEG", exif=exif)), by_pillow("picture"))


@pytest.mark.parametrize("dtype", ["u1", ">u2", "i2", "u4", ">f4", "f8"])
@pytest.mark.parametrize("blocks", [{"rowsperstrip": 4}, {"tile": (16, 16), "compression": "zlib"}])
def test_tiff_stacks(hpgc, dtype, blocks):
    stack = noise((2, 21, 35, 3), dtype)
    assert same(read_bytes(hpgc, tiff_bytes(stack, photometric="rgb", **blocks)), stack)
    planar = tiff_bytes(np.moveaxis(stack, 3, 1), photometric="rgb", planarconfig=2, **blocks)
    assert same(read_bytes(hpgc, planar), stack)


def test_an_imagej_hyperstack_is_not_taken_for_a_volume(hpgc):
    stack = noise((4, 2, 21, 35), "u2")
    plain = tiff_bytes(stack[:, 0], imagej=True, metadata={"axes": "ZYX"})
    assert same(read_bytes(hpgc, plain), stack[:, 0])
    Path("cells.tif").write_bytes(tiff_bytes(stack, imagej=True, metadata={"axes": "ZCYX"}))
    assert "hyperstack" in hpgc.error("convert", "cells.tif", "cells.npy")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"P1 3 2 010\n1 1 0", [[255, 0, 255], [0, 0, 255]]),
        (b"\xef\xbb\xbfP2\r\n# 7 7\r\n3\t1 # wide\r\n\r\n15\r\n0 1 15\r\n", [[0, 17, 255]]),
        (b"P3 1 1 65535 1 2 300", [[[1, 2, 300]]]),
        (b"P5 2 1 255\n\n#", [[10, 35]]),
        (b"P5\r\n2 1\r\n255\r\n\1\2", [[1, 2]]),
        (b"P5 2 1 1023\n\0\1\3\xff", [[64, 65535]]),
        (b"Pf\n1 2\n1.0\n" + np.array([1.5, np.inf], ">f4").tobytes(), [[np.inf], [1.5]]),
    ],
)
def test_netpbm(hpgc, content, expected):
    assert same(read_bytes(hpgc, content), np.array(expected))


@pytest.mark.parametrize(
    ("shape", "depth", "channels"),
    [((5, 6), 1, 1), ((5, 6, 3), 1, 3), ((5, 6, 4), 1, 3), ((5, 6, 7), 5, 1), ((5, 6, 7, 4), 5, 4)],
)
def test_npy_axes(hpgc, shape, depth, channels):
    values = np.asfortranarray(noise(shape, ">i2"))
    assert same(read_bytes(hpgc, gzip.compress(npy_bytes(values))), values)
    report = hpgc.json("convert", "picture", "out.npy")
    assert (report["depth"], report["channels"]) == (depth, channels)


@pytest.mark.parametrize("version", [nibabel.Nifti1Image, nibabel.Nifti2Image])
@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize(("shape", "scale"), [((7, 6, 5), (1, -1024)), ((7, 6, 5, 2), (0.3, 2))])
def test_nifti_keeps_values_and_geometry(hpgc, version, order, shape, scale):
    scan = version(noise(shape, "i2"), AFFINE, version.header_class(endianness=order), dtype="i2")
    scan.set_qform(AFFINE, "scanner")
    scan.header.set_slope_inter(*scale)
    scan.to_filename("in.nii.gz")
    assert same(read(hpgc, "in.nii.gz"), by_nibabel("in.nii.gz"))
    hpgc.json("convert", "in.nii.gz", "out.nii")
    copy = nibabel.load("out.nii")
    assert type(copy) is version and same(by_nibabel("out.nii"), by_nibabel("in.nii.gz"))
    assert np.allclose([copy.get_sform(), copy.get_qform()], AFFINE, atol=1e-5)
    assert copy.header.get_zooms() == scan.header.get_zooms()


@pytest.mark.parametrize("encoding", ["raw", "gzip", "bzip2", "ascii"])
def test_nrrd(hpgc, encoding):
    volume = noise((5, 6, 7), ">i2")
    content = nrrd_bytes(volume, encoding, "spacings: 0.5 2 3", "note:=" + "long " * 500)
    assert same(read_bytes(hpgc, content), volume)
    hpgc.json("convert", "picture", "out.nii")
    assert nibabel.load("out.nii").header.get_zooms() == (0.5, 2, 3)
    assert same(
        read_bytes(hpgc, nrrd_bytes(COLOUR, encoding, "kinds: RGB-color space space")), COLOUR
    )


@pytest.mark.parametrize("axis", [0, 3])
def test_nrrd_geometry_reaches_nifti(hpgc, axis):
    volume = noise((5, 6, 7, 2), "f4")
    directions = ["(0,-0.5,0)", "(2,0,0)", "(0,0,-3)"]
    directions.insert(axis, "none")
    fields = "space: LPS", f"space directions: {' '.join(directions)}", "space origin: (-10,20,30)"
    Path("in.nrrd").write_bytes(nrrd_bytes(np.moveaxis(volume, 3, 3 - axis), "raw", *fields))
    hpgc.json("convert", "in.nrrd", "out.nii.gz")
    copy = nibabel.load("out.nii.gz")
    assert same(by_nibabel("out.nii.gz"), volume)
    assert np.allclose([copy.get_sform(), copy.get_qform()], AFFINE, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "peer", "shapes", "dtypes"),
    [
        ("out.png", by_pypng, [(9, 7), (9, 7, 3), (9, 7, 4)], ["u1", "u2"]),
        ("out.TIF", tiff_pages, [(600, 500), (9, 7, 4), (5, 9, 7), (2, 9, 7, 3)], ["i2", "f4"]),
        ("out.pgm", by_pillow, [(300, 250)], ["u1", "u2"]),
        ("out.ppm", by_pillow, [(9, 7, 3)], ["u1"]),
        ("out.pfm", by_pfm_rules, [(9, 7), (9, 7, 3)], ["i2", "f4"]),
        ("out.nii.gz", by_nibabel, [(2, 40000), (5, 9, 7), (5, 9, 7, 3)], ["u1", "f8"]),
    ],
)
def test_writing(hpgc, name, peer, shapes, dtypes):
    for values in (noise(shape, dtype) for shape in shapes for dtype in dtypes):
        np.save("in.npy", values)
        hpgc.json("convert", "in.npy", name)
        assert same(peer(name), values) and same(read(hpgc, name), values)


@pytest.mark.parametrize(
    ("values", "name", "message"),
    [
        (noise((5, 6, 7)), "out.png", "volumes go in"),
        (noise((5, 6), "f4"), "out.png", "8 or 16 bits"),
        (noise((2, 5, 6, 7)), "out.tif", "7 channels"),
        (noise((5, 6)), "out.jpg", ".png, .tif"),
    ],
)
def test_what_a_format_cannot_hold(hpgc, values, name, message):
    np.save("in.npy", values)
    assert message in hpgc.error("convert", "in.npy", name)
    assert not Path(name).exists()


def test_the_labels_of_a_volume(hpgc):
    np.save("volume.npy", random_grid(0, (3, 4, 5), 6))
    labels = hpgc.cut("volume.npy")[1]
    for name, peer in (("labels.tif", tiff_pages), ("labels.nii.gz", by_nibabel)):
        hpgc.json("cut", "volume.npy", "-o", name)
        assert same(peer(name), labels)


def test_many_labels(hpgc):
    labels = np.array([[0, 1, 150], [256, 298, 299]])
    np.save("unary.npy", (np.arange(300) != labels[..., None]) * 100)
    np.save("pairwise.npy", 1 - np.eye(300, dtype=int))
    for name, expected in (("out.tif", labels), ("out.png", labels * 65535 // 299)):
        hpgc.json("label", "--unary", "unary.npy", "--pairwise", "pairwise.npy", "-o", name)
        assert same(by_pillow(name), expected)
