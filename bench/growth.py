"""How each command's time and memory grow when its input has ten times the pixels.

python3 bench/growth.py build/release/hpgc [JOB]...
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

DATA = Path(__file__).resolve().parent.parent / "examples" / "data"
WIDTH, HEIGHT = 640, 432

JOBS = {
    "cut": "cut grid.npy -o out.npy",
    "label": "label --unary unary.npy --lambda 20 --cycles 2 -o out.npy",
    "stereo": "stereo left.png right.png -d 64 -o out.pfm",
    "profile": "profile grid.npy --pes 2 --repeat 1 -o out.json",
    "segment": "segment left.png --seeds seeds.png -o out.png",
    "grabcut": "segment left.png --lasso lasso.png -o out.png",
    "random-walker": "segment left.png --seeds seeds.png -m random-walker -o out.png",
    "classes": "segment left.png --seeds classes.png -o out.png",
    "watershed": "segment left.png --seeds seeds.png -m watershed -o out.png",
    "power-watershed": "segment left.png --seeds seeds.png -m power-watershed -o out.png",
    "chan-vese": "segment left.png -m chan-vese -o out.png",
    "colour-search": "segment left.png --lasso lasso.png -m colour-search -o out.png",
    "shape": "segment figure.png --shapes shapes --scales 0.8,1.2 -o out.png",
    "denoise": "denoise noisy.png -o out.png",
    "distance": "distance lasso.png -o out.npy",
    "match": "match left.png template.png -o out.png",
    "pose": "pose figure.png -o out.png",
    "convert": "convert grid.npy out.bbk",
}


def write_inputs(folder: Path, times: int) -> None:
    """The shipped pair `times` over, side by side, so that the larger job is no harder."""

    def save(name: str, values: np.ndarray) -> None:
        Image.fromarray(np.hstack([values] * times)).save(folder / name, compress_level=1)

    left, right = (
        Image.open(DATA / f"motorcycle-{side}.png").convert("RGB").crop((0, 0, WIDTH, HEIGHT))
        for side in ("left", "right")
    )
    noise = np.random.default_rng(0).normal(0, 20, (HEIGHT, WIDTH))
    noisy = (np.asarray(left.convert("L")) + noise).clip(0, 255).astype(np.uint8)
    seeds, lasso, figure = np.zeros((3, HEIGHT, WIDTH), np.uint8)
    seeds[10], seeds[220, 250:450], lasso[80:400, 100:600] = 1, 2, 255
    figure[60:380, 290:350] = figure[120:140, 200:440] = 255
    for name, values in (("left", left), ("right", right), ("noisy", noisy), ("seeds", seeds)):
        save(f"{name}.png", np.asarray(values))
    seeds[425] = 3
    save("classes.png", seeds)
    save("lasso.png", lasso)
    (folder / "shapes").mkdir()
    Image.fromarray(figure).save(folder / "shapes" / "cross.png")
    left.crop((300, 200, 364, 264)).save(folder / "template.png")
    Image.fromarray(np.pad(figure, ((0, 0), (0, WIDTH * (times - 1))))).save(folder / "figure.png")

    grey = np.hstack([noisy] * times).astype(np.int16)
    np.save(folder / "unary.npy", abs(grey[..., None] - np.arange(16, 256, 32, dtype=np.int16)))
    grid = np.stack([grey, 255 - grey, *[np.full_like(grey, 60)] * 4])
    grid[2, 0] = grid[3, :, 0] = grid[4, :, -1] = grid[5, -1] = 0
    np.save(folder / "grid.npy", grid)


def measure(hpgc: Path, job: str, folder: Path) -> tuple[float, float]:
    """Seconds and resident megabytes. GNU time forks the job, or it would inherit Python's peak."""
    words = ["time", "-f", "%M", os.fspath(hpgc), *JOBS[job].split()]
    start = time.perf_counter()
    done = subprocess.run(words, cwd=folder, capture_output=True, check=True)
    return time.perf_counter() - start, int(done.stderr) * 1024 / 1e6


def main(hpgc: Path, jobs: list[str]) -> None:
    with tempfile.TemporaryDirectory() as usual, tempfile.TemporaryDirectory() as tenfold:
        write_inputs(Path(usual), 1)
        write_inputs(Path(tenfold), 10)
        for job in jobs:
            small, large = (
                min(measure(hpgc, job, Path(folder)) for _ in range(3))
                for folder in (usual, tenfold)
            )
            print(
                f"{job:16}{small[0]:7.3f} s x {large[0] / small[0]:4.1f}"
                f"{small[1]:7.0f} MB x {large[1] / small[1]:4.1f}",
                flush=True,
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2:] or list(JOBS))
