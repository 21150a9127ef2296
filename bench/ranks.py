#!/usr/bin/env python3
"""Time `hpgc-mpi cut` on ranks of one thread beside `hpgc cut` on as many threads.

Memory is the greatest of any rank, over what one process needs; both count the solver alone.
"""

import argparse
import json
import statistics
import subprocess
from pathlib import Path
from typing import Any


def cut(command: list[str], path: Path, threads: int) -> Any:
    words = ["cut", str(path), "--threads", str(threads), "--repeat", "3", "--json"]
    return json.loads(subprocess.check_output(command + words))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("grids", nargs="+", type=Path, help=".npy files")
    parser.add_argument("--build", type=Path, default=Path("build/release"))
    parser.add_argument("--ranks", type=int, default=2)
    chosen = parser.parse_args()
    launcher = ["mpirun", "--oversubscribe", "-n", str(chosen.ranks)]
    print("grid                   threads, ms  ranks, ms  ratio  memory  rounds     MB")
    ratios = []
    for path in chosen.grids:
        one = cut([str(chosen.build / "hpgc")], path, chosen.ranks)
        many = cut([*launcher, str(chosen.build / "hpgc-mpi")], path, 1)
        if one["sink_nodes"] != many["sink_nodes"]:
            raise SystemExit(f"{path}: the cuts differ")
        ratios.append(many["seconds"] / one["seconds"])
        print(
            f"{path.stem:22}{1e3 * one['seconds']:12.1f}{1e3 * many['seconds']:11.1f}"
            f"{ratios[-1]:7.2f}{many['peak_bytes'] / one['peak_bytes']:8.2f}"
            f"{many['rounds']:8}{many['bytes_exchanged'] / 1e6:7.1f}"
        )
    print(f"geometric mean of the ratios: {statistics.geometric_mean(ratios):.2f}")


if __name__ == "__main__":
    main()
