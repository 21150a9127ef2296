"""Times hpgc convert beside Pillow and NiBabel, from a file to .npy and back.

python3 bench/pictures.py build/release/hpgc
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nibabel
import numpy as np
from PIL import Image

PICTURE = Path(__file__).resolve().parent.parent / "examples" / "data" / "motorcycle-left.png"


def peer_seconds(source: Path, target: Path) -> float:
    """With zlib's fastest level, whose files are about as large as hpgc's."""
    start = time.perf_counter()
    if source.suffix == ".gz":
        np.save(target, np.asarray(nibabel.Nifti1Image.from_filename(source).dataobj).T)
    elif source.suffix != ".npy":
        np.save(target, np.asarray(Image.open(source)))
    elif target.suffix == ".gz":
        nibabel.Nifti1Image(np.load(source).T, np.eye(4)).to_filename(target)
    else:
        Image.fromarray(np.load(source)).save(target, compress_level=1)
    return time.perf_counter() - start


def race(hpgc: str, source: Path, target: Path) -> None:
    """Gives the fastest of three runs of each."""
    words = [hpgc, "convert", str(source), str(target), "--json"]
    peer = min(peer_seconds(source, target) for _ in range(3))
    ours = min(json.loads(subprocess.check_output(words))["seconds"] for _ in range(3))
    print(f"{source.name:>12} to {target.name:12} hpgc {ours:.3f} s, peer {peer:.3f} s")


def main(hpgc: str, folder: Path) -> None:
    photo = Image.open(PICTURE).convert("RGB").resize((4000, 2700))
    photo.save(folder / "photo.jpg", quality=90)
    noise = np.random.default_rng(0).integers(0, 30, (200, 256, 256), np.int16)
    np.save(folder / "scan.npy", noise + np.asarray(photo.convert("L").resize((256, 256))))
    for source, target in (
        ("photo.jpg", "photo.npy"),
        ("photo.npy", "photo.png"),
        ("photo.png", "photo.npy"),
        ("scan.npy", "scan.nii.gz"),
        ("scan.nii.gz", "scan.npy"),
    ):
        race(hpgc, folder / source, folder / target)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
