"""Cuts a grid of over 2^31 arcs whose answer is known. It takes about 5 GB.

python3 bench/huge_grid.py
"""

import time

import numpy as np

import hpgc

SIDE = 440


def main() -> None:
    """Slices go source, none, sink, none. Arcs carry 1 out of odd slices, and 2 out of even."""
    phase = (np.arange(SIDE) % 4)[:, None, None]

    def by_slice(*values: int) -> np.ndarray:
        return np.broadcast_to(np.array(values, np.int16)[phase], (SIDE,) * 3)

    arcs = [by_slice(2, 1, 2, 1)] * 26
    grid = hpgc.Grid(by_slice(100, 0, 0, 0), by_slice(0, 0, 100, 0), arcs, clip=True)
    start = time.perf_counter()
    cut = hpgc.cut(grid)
    seconds = time.perf_counter() - start

    between_slices = (3 * SIDE - 2) ** 2
    flow = (SIDE // 2 - 1) * between_slices  # no source lies beyond the last slice
    print(f"{(3 * SIDE - 2) ** 3 - SIDE**3:,} arcs, flow {cut.flow:,}")
    print(f"{seconds:.1f} s, {cut.peak_bytes / 1e9:.1f} GB")
    assert cut.flow == flow
    assert all((cut.labels[z] == (z % 4 == 2 or z == SIDE - 1)).all() for z in range(SIDE))


if __name__ == "__main__":
    main()
