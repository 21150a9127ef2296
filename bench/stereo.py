#!/usr/bin/env python3
"""Measure `hpgc stereo`.

race: the presets beside OpenCV's SGBM in full mode with holes filled, on the Middlebury scenes.
study: configs/partitioned-stereo.ini for each scene and block size, beside the published errors.
motorcycle: as race, on the shipped pair, with scikit-image's ground truth.

FOLDER has tsukuba, venus, teddy and cones, each with left, right, truth, nonocc, all and disc.png.
Needs NumPy, OpenCV and, for motorcycle, scikit-image.
"""

import argparse
import importlib
import json
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

cv2 = importlib.import_module("cv2")

ROOT = Path(__file__).resolve().parent.parent
REGIONS = ("nonocc", "all", "disc")
SCENES = {"tsukuba": (16, 16), "venus": (20, 8), "teddy": (60, 4), "cones": (60, 4)}  # count, scale
BLOCKS = (32, 64, 96, 128, None)
PUBLISHED = {
    "tsukuba": (16.2, 10.6, 9.4, 8.8, 8.6),
    "venus": (24.0, 10.0, 9.1, 8.4, 3.3),
    "teddy": (27.6, 19.1, 16.3, 15.2, 14.5),
    "cones": (24.4, 19.2, 15.1, 14.6, 14.5),
}


@dataclass
class Scene:
    name: str
    pair: tuple[Path, Path]
    disparities: int
    truth: NDArray[Any]
    masks: list[NDArray[np.bool_]]

    def errors(self, disparity: NDArray[Any]) -> list[float]:
        bad = ~(np.abs(disparity - self.truth) <= 1)
        return [100 * float(bad[mask].mean()) for mask in self.masks]


def middlebury(folder: Path, name: str) -> Scene:
    count, scale = SCENES[name]
    truth, *masks = (
        cv2.imread(str(folder / name / f"{part}.png"), cv2.IMREAD_GRAYSCALE)
        for part in ("truth", *REGIONS)
    )
    pair = folder / name / "left.png", folder / name / "right.png"
    return Scene(name, pair, count, truth / scale, [mask == 255 for mask in masks])


def motorcycle() -> Scene:
    truth = importlib.import_module("skimage.data").stereo_motorcycle()[2]
    left, right = (ROOT / f"examples/data/motorcycle-{side}.png" for side in ("left", "right"))
    return Scene("motorcycle", (left, right), 64, truth, [np.isfinite(truth)])


def filled(disparity: NDArray[Any]) -> NDArray[Any]:
    """Each hole takes the farther of the values at its ends in its row."""
    ends = []
    for step in (1, -1):
        rows = np.where(disparity < 0, np.inf, disparity)[:, ::step]
        known = np.maximum.accumulate(np.isfinite(rows) * np.arange(rows.shape[1]), axis=1)
        ends.append(np.take_along_axis(rows, known, axis=1)[:, ::step])
    return np.asarray(np.minimum(*ends))


def with_sgbm(scene: Scene, repeat: int) -> tuple[NDArray[Any], float]:
    """It gives up on the first `count` columns, so those are padding. Filling is not timed."""
    count = -(-scene.disparities // 16) * 16
    left, right = (
        np.pad(cv2.imread(str(path)), ((0, 0), (count, 0), (0, 0)), "edge") for path in scene.pair
    )
    matcher = cv2.StereoSGBM_create(
        numDisparities=count,
        blockSize=3,
        P1=8 * 27,
        P2=32 * 27,
        disp12MaxDiff=1,
        uniquenessRatio=10,
        speckleWindowSize=100,
        speckleRange=2,
        mode=cv2.STEREO_SGBM_MODE_HH,
    )
    times = []
    for _ in range(repeat):
        start = time.perf_counter()
        sixteenths = matcher.compute(left, right)
        times.append(time.perf_counter() - start)
    return filled(sixteenths[:, count:] / 16), min(times)


def with_hpgc(hpgc: str, scene: Scene, *words: object) -> tuple[NDArray[Any], float]:
    with tempfile.TemporaryDirectory() as folder:
        output = f"{folder}/disparity.npy"
        command = (hpgc, "stereo", *scene.pair, "-d", scene.disparities, "-o", output, *words)
        report = json.loads(subprocess.check_output([*map(str, command), "--json"]))
        return np.load(output), report["seconds"]


def race(options: argparse.Namespace, scenes: list[Scene]) -> None:
    rows = {"SGBM": [with_sgbm(scene, options.repeat) for scene in scenes]}
    for preset in ("accurate", "fast", "sad", "classic"):
        words = "--preset", preset, "--repeat", 1 if preset == "classic" else options.repeat
        rows[preset] = [with_hpgc(options.hpgc, scene, *words) for scene in scenes]
    print("| |", " | ".join(scene.name for scene in scenes), "| mean | time over SGBM's |")
    for name, results in rows.items():
        errors = [scene.errors(found) for scene, (found, _) in zip(scenes, results, strict=True)]
        cells = [
            " / ".join(f"{error:.1f}" for error in each) + f", {1000 * seconds:.0f} ms"
            for each, (_, seconds) in zip(errors, results, strict=True)
        ]
        ratio = sum(row[1] for row in results) / sum(row[1] for row in rows["SGBM"])
        print(f"| {name} |", " | ".join(cells), f"| {np.mean(errors):.2f} | {ratio:.2f} |")


def study(options: argparse.Namespace, scenes: list[Scene]) -> None:
    print("| |", " | ".join(str(block or "whole") for block in BLOCKS), "|")
    strips = []
    for scene in scenes:
        cells, tiles = [], []
        for block, published in zip(BLOCKS, PUBLISHED[scene.name], strict=True):
            words = (
                *("--config", ROOT / "configs/partitioned-stereo.ini"),
                *(("--lambda", 20) if scene.name == "tsukuba" else ()),
                *(("--block", block) if block else ("--scheduler", "auto")),
            )
            disparity, seconds = with_hpgc(options.hpgc, scene, *words)
            cells.append(f"{scene.errors(disparity)[0]:.1f} ({published}), {seconds:.2f} s")
            levels = (disparity * SCENES[scene.name][1]).astype(np.uint8)
            tiles.append(cv2.resize(levels, (200, 165), interpolation=cv2.INTER_NEAREST))
        print(f"| {scene.name} |", " | ".join(cells), "|")
        strips.append(np.hstack(tiles))
    cv2.imwrite(options.picture, np.vstack(strips), [cv2.IMWRITE_PNG_COMPRESSION, 9])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("what", choices=("race", "study", "motorcycle"))
    parser.add_argument("folder", metavar="FOLDER", type=Path, nargs="?")
    parser.add_argument("--hpgc", default="build/release/hpgc")
    parser.add_argument("--repeat", type=int, default=5)
    parser.add_argument("--picture", default="build/stereo-blocks.png", help="of the study")
    options = parser.parse_args()
    if options.what == "motorcycle":
        race(options, [motorcycle()])
    elif options.folder and options.folder.is_dir():
        scenes = [middlebury(options.folder, name) for name in SCENES]
        (race if options.what == "race" else study)(options, scenes)
    else:
        parser.error(f"{options.what} needs the FOLDER of scenes")


if __name__ == "__main__":
    main()
